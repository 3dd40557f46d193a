"""An explorer for a decision: how sure to be before a call, given what a call costs."""

from collections.abc import Hashable

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike, NDArray

from knnlib.plots.confusion import draw_counts, write_counts
from knnlib.plots.explorer import Explorer, round_step, slider
from knnlib.plots.gains import tally
from knnlib.plots.style import BLUE, GREY, INK, ORANGE, literal

THRESHOLDS = np.arange(101) / 100


def explore_threshold(
    actual: ArrayLike,
    scores: ArrayLike,
    *,
    gain: float,
    cost: float,
    threshold: float = 0.5,
    positive: Hashable = 1,
) -> Explorer:
    """Move the threshold and the cost of a call, and see the confusion matrix and the profit.

    Everyone whose score, from 0 to 1, reaches the threshold is called. Each call costs ``cost``
    dollars, and each ``positive`` row among those called brings in ``gain``. Give scores of
    rows that the model was not fitted on. Make the call the last line of a cell.

    >>> explorer = explore_threshold([1, 0, 1, 0], [0.9, 0.6, 0.3, 0.1], gain=100, cost=10)
    >>> explorer.controls["threshold"].value = 0.25
    >>> explorer.finding.split(". ")[0]
    'At a threshold of 0.25, 3 calls find 2 of the 2 who accept, for a profit of $170'
    """
    if not (0 < gain < np.inf and 0 <= cost < np.inf):
        raise ValueError(f"The gain must be above 0 and the cost 0 or more, not {gain} and {cost}.")
    if not 0 <= threshold <= 1:
        raise ValueError(f"The threshold must be from 0 to 1, not {threshold}.")
    scene = _Scene(actual, scores, positive, gain)
    controls = {
        "threshold": slider("threshold", threshold, 0, 1, 0.01),
        "cost": slider("call cost ($)", cost, 0, gain, round_step(gain, 100)),
    }
    return Explorer(controls, scene.figure, scene.draw)


def dollars(amount: float) -> str:
    """An amount as people write it: whole dollars unless there are cents."""
    return ("−" if amount < 0 else "") + f"${abs(amount):,.2f}".removesuffix(".00")


class _Scene:
    """A confusion matrix beside the profit at every threshold."""

    def __init__(self, actual: ArrayLike, scores: ArrayLike, positive: Hashable, gain: float):
        self.levels, self.tried, self.found = tally(actual, scores, positive)
        if self.levels[1] > 1 or self.levels[-1] < 0:
            raise ValueError("The scores must be from 0 to 1, as predict_proba(X)[:, 1] is.")
        self.gain = gain
        self.figure = Figure((6.6, 3.1))
        self.matrix, self.chart = self.figure.subplots(1, 2, width_ratios=(1, 1.5))
        draw_counts(self.matrix, np.zeros((2, 2), int), ["declines", "accepts"])
        self.matrix.set_xticks([0, 1], ["no call", "call"])
        self.matrix.set_xlabel("Decision")

        # The scale stays put, so that a dearer call visibly lowers the curve.
        most = gain * self.found[-1]
        self.floor = -0.25 * most
        self.chart.set(xlim=(-0.03, 1.03), ylim=(self.floor, 1.08 * most))
        self.chart.set(xlabel="Threshold", ylabel="Profit")
        self.chart.yaxis.set_major_formatter(FuncFormatter(lambda at, _: literal(dollars(at))))
        self.chart.axhline(0, color=GREY, lw=1)
        (self.curve,) = self.chart.plot([], [], color=BLUE)
        (self.best,) = self.chart.plot([], [], "o", ms=13, mfc="none", mec=INK, label="best")
        (self.yours,) = self.chart.plot([], [], "D", ms=7, color=ORANGE, label="yours")
        self.chart.legend(loc="lower center", ncols=2, frameon=False)

    def calls(self, thresholds: float | NDArray) -> tuple[NDArray, NDArray]:
        """How many are called at each threshold, and how many of them accept."""
        last = np.searchsorted(-self.levels, -np.round(thresholds, 10), side="right") - 1
        return self.tried[last], self.found[last]

    def draw(self, threshold: float, cost: float) -> str:
        """Bring the picture up to date, and say what it shows."""
        tried, found = self.calls(THRESHOLDS)
        profits = self.gain * found - cost * tried
        best = np.flatnonzero(profits == profits.max())[-1]
        called, hits = map(int, self.calls(threshold))
        profit = self.gain * hits - cost * called
        missed, wasted = self.found[-1] - hits, called - hits

        spared = self.tried[-1] - called - missed
        write_counts(self.matrix, np.array([[spared, wasted], [missed, hits]]))
        self.matrix.set_title(f"{called:,} calls")
        self.chart.set_title(literal(f"Profit: {dollars(profit)}"))
        self.curve.set_data(THRESHOLDS, profits)
        self.best.set_data([THRESHOLDS[best]], [profits[best]])
        self.yours.set_data([threshold], [max(profit, self.floor)])
        return (
            f"At a threshold of {threshold:.10g}, {called:,} calls find {hits:,} of the "
            f"{self.found[-1]:,} who accept, for a profit of {dollars(profit)}. "
            f"At {dollars(cost)} a call the best threshold is {THRESHOLDS[best]:g}, "
            f"with {dollars(profits[best])}."
        )
