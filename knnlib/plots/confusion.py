"""The confusion matrix: which classes are taken for which."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike, NDArray

from knnlib.plots import inputs
from knnlib.plots.scatter import MOST_CLASSES
from knnlib.plots.style import BLUE, GREY, INK, canvas, literal

SHADES = LinearSegmentedColormap.from_list("confusion", ["#F7F9FB", BLUE])


def confusion_matrix(
    actual: ArrayLike,
    predicted: ArrayLike,
    *,
    names: Mapping[Hashable, str] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Count the rows of each true class (down) by the class predicted for them (across).

    A cell is shaded by its share of the true class, so a rare class shows as clearly as a
    common one. ``names`` renames classes, as in ``{0: "declined", 1: "accepted"}``.

    >>> ax = confusion_matrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> [text.get_text() for text in ax.texts]
    ['1', '1', '0', '1']
    """
    truth, answers = inputs.paired(actual, predicted, "predictions")
    classes = inputs.classes_of(np.concatenate([truth, answers], dtype=object))
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"There are {len(classes)} different labels and predictions, and a confusion matrix "
            f"can show {MOST_CLASSES} at most. Are they probabilities or amounts, not classes?"
        )
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, tuple(inputs.class_numbers(part, classes) for part in (truth, answers)), 1)
    side = min(2.6 + 0.3 * len(classes), 10)
    ax = canvas(ax, title, (side + 1.4, side))
    draw_counts(ax, counts, [(names or {}).get(name, name) for name in classes])
    return ax


def draw_counts(ax: Axes, counts: NDArray, names: Sequence[Hashable]) -> None:
    """Draw a square table of counts."""
    write_counts(ax, counts)
    ticks = [literal(name) for name in names]
    ax.set_yticks(range(len(ticks)), ticks)
    if len(ticks) * max(map(len, ticks)) > 32:
        ax.set_xticks(range(len(ticks)), ticks, rotation=40, ha="right", rotation_mode="anchor")
    else:
        ax.set_xticks(range(len(ticks)), ticks)
    ax.set(xlabel="Predicted", ylabel="Actual", ylim=(len(ticks) - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)


def write_counts(ax: Axes, counts: NDArray) -> None:
    """Shade and number the cells, in place of any that are there."""
    for old in [*ax.collections, *ax.texts]:
        old.remove()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    edges = np.arange(len(counts) + 1) - 0.5
    ax.pcolormesh(edges, edges, shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", lw=2)
    size = 13 if len(counts) <= 4 else 9
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.7 else INK if count else GREY
        ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=size)
