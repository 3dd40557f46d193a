"""Time knnlib beside its peers, check that the answers agree, and print the ratios."""

import argparse
import platform
from importlib.metadata import version
from pathlib import Path

import joblib

from benchmarks import chart, estimators, jobs, models, processes, reading, search

PARTS = {
    "headline": search.headline,
    "varied": search.varied,
    "untuned": search.untuned,
    "algorithms": search.algorithms,
    "estimators": estimators.fit_and_predict,
    "one-row": estimators.one_row,
    "choose-k": estimators.choosing_k,
    "awkward": estimators.awkward,
    "any-job": jobs.any_job,
    "models": models.other_models,
    "reading": reading.reading,
    "start-up": processes.start_up,
    "memory": processes.memory,
}
PACKAGES = ("numpy", "numba", "scikit-learn", "scipy", "pykdtree", "faiss-cpu", "imbalanced-learn")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(f"{name:12}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all of those below")
    parser.add_argument(
        "--chart",
        type=Path,
        default=Path("docs/_static/speed.png"),
        help="where the headline chart goes",
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print(
        f"{platform.system()} {platform.machine()}, {joblib.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    for name in args.parts or PARTS:
        races = PARTS[name]()
        if name == "headline":
            chart.draw(races, args.chart)


if __name__ == "__main__":
    main()
