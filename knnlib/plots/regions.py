"""Decision regions: what a classifier would answer at every place in the picture."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray

from knnlib.plots import inputs
from knnlib.plots.scatter import drawable_classes, points
from knnlib.plots.style import canvas, class_look, tint


def decision_regions(
    model: Any,
    table: pd.DataFrame,
    x: Hashable,
    y: Hashable,
    label: Hashable,
    *,
    resolution: int = 200,
    title: str | None = None,
    ax: Axes | None = None,
    **marks: Any,
) -> Axes:
    """Shade each place by the class that ``model`` predicts there, under the table's points.

    ``model`` is any classifier or pipeline fitted on just the columns ``x`` and ``y``. It is
    asked about ``resolution`` x ``resolution`` places. ``marks`` go to `points`: ``query``,
    ``neighbours``, ``names`` and so on.

    >>> from knnlib import KNNClassifier, datasets
    >>> table = datasets.load_fifteen_points()
    >>> x, y, label = table.columns
    >>> model = KNNClassifier(1).fit(table[[x, y]], table[label])
    >>> decision_regions(model, table, x, y, label, resolution=50).get_ylabel()
    'Y_Coordinate'
    """
    places = inputs.coordinates(table, x, y)
    classes = drawable_classes(table, label)
    if marks.get("query") is not None:
        places = np.vstack([places, inputs.place(marks["query"], x, y)])
    window = frame(places)
    answers = np.asarray(model.predict(_as_fitted(model, grid(window, resolution), x, y)))
    codes = inputs.class_numbers(answers, classes)
    if (codes < 0).any():
        raise ValueError(
            f"The model predicts {answers[codes < 0].tolist()[0]!r}, which is not in column "
            f"{label!r}. Decision regions need a classifier that was fitted on those labels."
        )
    ax = points(table, x, y, label, ax=canvas(ax, title, (6.4, 4.4)), **marks)
    draw_regions(ax, window, codes.reshape(resolution, resolution))
    return ax


def frame(places: NDArray) -> NDArray[np.float64]:
    """The low and the high corner of a window around the places, with a margin."""
    known = places[np.isfinite(places).all(axis=1)]
    low, high = known.min(axis=0), known.max(axis=0)
    margin = np.where(high > low, 0.08 * (high - low), 1)
    return np.array([low - margin, high + margin])


def grid(window: NDArray, resolution: int) -> NDArray[np.float64]:
    """Evenly spaced places that fill a window, row by row from the bottom."""
    across, up = np.meshgrid(*np.linspace(window[0], window[1], resolution).T)
    return np.column_stack([across.ravel(), up.ravel()])


def draw_regions(ax: Axes, window: NDArray, codes: NDArray) -> list[Artist]:
    """Shade a square grid of class numbers, and fit the picture to its window."""
    across, up = np.linspace(window[0], window[1], len(codes)).T
    shades: list[Artist] = []
    for code in np.unique(codes):
        colour = class_look(code)[0]
        inside = (codes == code).astype(float)
        shade = ax.contourf(across, up, inside, [0.5, 2], colors=[tint(colour, 0.2)], zorder=0)
        shade.set(edgecolor=tint(colour, 0.45), linewidth=0.6, antialiased=True)
        shades.append(shade)
    ax.set(xlim=window[:, 0].tolist(), ylim=window[:, 1].tolist())
    ax.grid(False)
    return shades


def _as_fitted(model: Any, places: NDArray, x: Hashable, y: Hashable) -> Any:
    """The places in the form that the model was fitted on: by name, if it knows names."""
    names = getattr(model, "feature_names_in_", None)
    if getattr(model, "n_features_in_", 2) != 2 or (names is not None and set(names) != {x, y}):
        raise ValueError(
            f"A picture has two axes, so fit the model on just the columns {x!r} and {y!r}."
        )
    return places if names is None else pd.DataFrame(places, columns=[x, y])[list(names)]
