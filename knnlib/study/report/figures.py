"""The page's drawn figures. They hold no text from the file, which only the browser sets."""

from collections.abc import Callable

import matplotlib as mpl
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from knnlib import plots
from knnlib.plots.display import picture
from knnlib.study.words import roughly

MOST_DOTS = 3_000
SKEWED = 8  # times the median


def _drawn(draw: Callable[[Axes], object], alt: str) -> Markup:
    with mpl.rc_context():
        plots.use_style()
        figure = Figure(figsize=(4.3, 3.1), layout="constrained")
        draw(figure.add_subplot())
        return Markup(picture(figure, alt)[0]["text/html"])


def _readable(*axes: Axis) -> None:
    """Write 2M and 100, not a 2 with 1e6 in the corner, or 10²."""
    for axis in axes:
        if np.ptp(axis.get_view_interval()) >= 10_000:
            axis.set_major_formatter(EngFormatter(sep=""))
        elif axis.get_scale() == "log":
            axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")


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
        if min(actual.min(), predicted.min()) > 0 and actual.max() > SKEWED * np.median(actual):
            ax.set(xscale="log", yscale="log", xlabel="Actual (each step is ten times the last)")
        _readable(ax.xaxis, ax.yaxis)

    def histogram(ax: Axes) -> None:
        reach = np.abs(misses).max() or 1.0
        ax.hist(misses, bins=15 if len(misses) < 200 else 41, range=(-reach, reach), rwidth=0.9)
        ax.axvline(0, color=plots.INK, linewidth=1)
        ax.set(title="Left is too low, right is too high", ylabel="Test rows")
        ax.locator_params(axis="y", integer=True)
        ax.locator_params(axis="x", nbins=5)
        ax.set(xlabel="Error (predicted − actual)")
        _readable(ax.xaxis)

    return [
        _drawn(scatter, "Each test row's predicted value against its actual value."),
        _drawn(histogram, f"The errors, from {roughly(misses.min())} to {roughly(misses.max())}."),
    ]
