"""The page's drawn figures. They hold no text from the file, which only the browser sets."""

from collections.abc import Callable

import matplotlib as mpl
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knnlib import plots
from knnlib.plots.display import picture

MOST_DOTS = 3_000


def _drawn(draw: Callable[[Axes], object], alt: str) -> Markup:
    with mpl.rc_context():
        plots.use_style()
        figure = Figure(figsize=(4.3, 3.1), layout="constrained")
        draw(figure.add_subplot())
        return Markup(picture(figure, alt)[0]["text/html"])


def k_curve(curve: dict[str, list[float]], k: int) -> Markup:
    scores = pd.DataFrame(curve).set_index("k")
    best = scores.loc[k, "chosen"]
    scores = scores.rename(columns={"plain": "all columns equal", "chosen": "the chosen model"})

    def draw(ax: Axes) -> None:
        plots.score_curve(scores, ylabel="Skill (1 is perfect)", title=f"k = {k} did best", ax=ax)

    return _drawn(draw, f"Skill for each number of neighbours. It peaks at {best:.2f}, at k = {k}.")


def residuals(actual: np.ndarray, predicted: np.ndarray) -> list[Markup]:
    """Return predictions against the truth, and the spread of the errors."""
    misses = predicted - actual
    dots = slice(None, None, 1 + len(actual) // MOST_DOTS)
    faint = float(np.clip(8 / np.sqrt(len(actual[dots])), 0.2, 0.8))

    def scatter(ax: Axes) -> None:
        ax.scatter(actual[dots], predicted[dots], s=14, alpha=faint, linewidths=0)
        ends = [actual.min(), actual.max()]
        ax.plot(ends, ends, color=plots.INK, linewidth=1)
        ax.set(title="On the line is exactly right", xlabel="Actual", ylabel="Predicted")

    def histogram(ax: Axes) -> None:
        reach = np.abs(misses).max() or 1.0
        ax.hist(misses, bins=15 if len(misses) < 200 else 41, range=(-reach, reach), rwidth=0.9)
        ax.axvline(0, color=plots.INK, linewidth=1)
        ax.set(title="Left is too low, right is too high", ylabel="Test rows")
        ax.locator_params(axis="y", integer=True)
        ax.set(xlabel="Error (predicted − actual)")

    return [
        _drawn(scatter, "Each test row's predicted value against its actual value."),
        _drawn(histogram, f"The errors, which run from {misses.min():.3g} to {misses.max():.3g}."),
    ]
