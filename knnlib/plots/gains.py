"""The gains chart: how soon a ranking finds the rows that matter."""

from collections.abc import Hashable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike, NDArray

from knnlib.plots import inputs
from knnlib.plots.style import GREY, canvas, class_look, literal

DASHES = ("-", "--", "-.")


def gains_chart(
    actual: ArrayLike,
    scores: ArrayLike | Mapping[str, ArrayLike],
    *,
    positive: Hashable = 1,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the share of ``positive`` rows found against the share tried, highest score first.

    ``scores`` has one number a row, such as ``predict_proba(X)[:, 1]``, or is a dict of those
    by model name. Rows with equal scores are taken together, so row order changes nothing.
    Both axes run from 0 to 1, and are labelled as percentages.

    >>> ax = gains_chart([1, 0, 1, 0], [0.9, 0.1, 0.8, 0.1])
    >>> ax.lines[0].get_xydata().tolist()
    [[0.0, 0.0], [0.25, 0.5], [0.5, 1.0], [1.0, 1.0]]
    """
    rankings = scores if isinstance(scores, Mapping) else {"model": scores}
    curves = {name: tally(actual, ranking, positive) for name, ranking in rankings.items()}
    ax = canvas(ax, title)
    key = []
    for number, (name, (_, tried, found)) in enumerate(curves.items()):
        colour, dashes = class_look(number)[0], DASHES[number % len(DASHES)]
        shares = tried / tried[-1], found / found[-1]
        key += ax.plot(*shares, color=colour, ls=dashes, zorder=3, label=literal(name))
    rate = np.mean(np.asarray(actual) == positive)
    key += ax.plot([0, rate, 1], [0, 1, 1], color=GREY, lw=1, label="a perfect ranking")
    key += ax.plot([0, 1], [0, 1], color=GREY, lw=1.2, ls=":", label="at random")
    ax.set(xlabel="Rows tried, highest score first", ylabel="Positive rows found")
    ax.set(xlim=(0, 1), ylim=(0, 1.03))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(key, [str(line.get_label()) for line in key], loc="lower right")
    return ax


def tally(
    actual: ArrayLike, scores: ArrayLike, positive: Hashable
) -> tuple[NDArray, NDArray, NDArray]:
    """Each threshold from infinity down, the rows that reach it, and the positives among them."""
    truth, values = inputs.paired(actual, scores, "scores")
    if values.dtype.kind not in "biuf":
        raise ValueError("The scores must be numbers, such as predict_proba(X)[:, 1].")
    if not np.any(truth == positive):
        raise ValueError(
            f"No row has the label {positive!r}. Name the class that you are looking for, "
            f"as in positive={truth.tolist()[0]!r}."
        )
    # The winner of a level vote is raised by a hair, which must not count as a higher score.
    levels, level_of = np.unique(-values.astype(float).round(10), return_inverse=True)
    tried = np.bincount(level_of).cumsum()
    found = np.bincount(level_of[truth == positive], minlength=len(levels)).cumsum()
    return np.r_[np.inf, -levels], np.r_[0, tried], np.r_[0, found]
