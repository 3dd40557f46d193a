"""The course's figures and explorers.

Call `use_style` once. Each drawing function takes ``ax=None`` and returns a matplotlib Axes
to add to. End the figure with `show`, which needs a description for those who cannot see it.

For figures of your own, `COLOURS` and `MARKERS` give each class its look, and the colours have
names: `BLUE`, `ORANGE`, `GREEN`, `PURPLE`, `RED`, `SKY`, `YELLOW`, `INK` and `GREY`.

>>> from knnlib import KNNClassifier, datasets, plots
>>> table = datasets.load_fifteen_points()
>>> x, y, label = table.columns
>>> voters = KNNClassifier(3).fit(table[[x, y]], table[label]).explain([5, 7])
>>> ax = plots.points(table, x, y, label, query=(5, 7), neighbours=voters, names=True)
>>> ax.get_xlabel()
'X_Coordinate'
"""

from knnlib.plots.confusion import confusion_matrix
from knnlib.plots.curves import error_curve, score_curve
from knnlib.plots.display import show
from knnlib.plots.gains import gains_chart
from knnlib.plots.neighbour_explorer import explore_neighbours
from knnlib.plots.regions import decision_regions
from knnlib.plots.scatter import points
from knnlib.plots.style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    YELLOW,
    literal,
    use_style,
)
from knnlib.plots.threshold_explorer import explore_threshold

__all__ = [
    "BLUE",
    "COLOURS",
    "GREEN",
    "GREY",
    "INK",
    "MARKERS",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "YELLOW",
    "confusion_matrix",
    "decision_regions",
    "error_curve",
    "explore_neighbours",
    "explore_threshold",
    "gains_chart",
    "literal",
    "points",
    "score_curve",
    "show",
    "use_style",
]
