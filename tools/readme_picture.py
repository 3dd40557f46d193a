"""Draw the README's picture: ``python -m tools.readme_picture``."""

from pathlib import Path

import matplotlib.pyplot as plt

from knnlib import KNNClassifier, datasets, plots

FILE = Path(__file__).parents[1] / "docs" / "_static" / "fifteen-points.png"


def main() -> None:
    plots.use_style()
    points, query = datasets.load_fifteen_points(), (5, 7)
    x, y, label = points.columns
    model = KNNClassifier(3).fit(points[[x, y]], points[label])
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
    plots.points(points, x, y, label, query=query, neighbours=model.explain(query), ax=left)
    plots.decision_regions(model, points, x, y, label, query=query, ax=right)
    left.set_title("Four points tie for two votes, so they share")
    right.set_title("The same map in any order of the rows")
    right.get_legend().remove()
    figure.savefig(FILE, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
