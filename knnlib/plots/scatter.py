"""Labelled points, with a query and the neighbours that vote on it."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike, NDArray

from knnlib.plots import inputs
from knnlib.plots.style import GREY, INK, canvas, class_look, literal

NORMS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
MOST_CLASSES = 30


def points(
    table: pd.DataFrame,
    x: Hashable,
    y: Hashable,
    label: Hashable | None = None,
    *,
    query: ArrayLike | None = None,
    neighbours: pd.DataFrame | Iterable[Hashable] | None = None,
    predicted: Hashable | None = None,
    metric: str = "euclidean",
    names: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw two columns of ``table``, with a colour and a marker for each class in ``label``.

    ``query`` is an (x, y) pair, drawn as a star: white, or in the colour of the class
    ``predicted``. ``neighbours`` is ``model.explain(query)``, some rows of ``table``, or a list
    of their index labels. Each is joined to the query: by a dashed line if its ``share`` is
    less than a whole vote, which is how a tie shows. If their ``distance`` column is the
    ``metric`` distance on this picture, the neighbourhood is outlined and both axes get one
    scale. ``names`` writes each row's index label beside it.

    >>> from knnlib import datasets
    >>> table = datasets.load_fifteen_points()
    >>> ax = points(table, *table.columns, query=(5, 7), neighbours=["A12", "A4"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['C1', 'C2', 'C3', 'query', 'neighbour']
    """
    places = inputs.coordinates(table, x, y)
    classes = [] if label is None else drawable_classes(table, label)
    centre = None if query is None else inputs.place(query, x, y)
    if centre is None and (neighbours is not None or predicted is not None):
        raise ValueError("Neighbours and a prediction belong to a query: pass query=(x, y) too.")
    if predicted is not None and predicted not in classes:
        raise ValueError(f"The prediction {predicted!r} is none of the classes {classes}.")
    voters = None if neighbours is None else _voters(table, neighbours)

    ax = canvas(ax, title, (6.4, 4.4))
    key = draw_classes(ax, places, None if label is None else table[label], classes)
    if names:
        draw_names(ax, places, table.index, None if voters is None else centre)
    if centre is not None:
        colour = "white" if predicted is None else class_look(classes.index(predicted))[0]
        called = "query" if predicted is None else f"query: {literal(predicted)}"
        key.append(draw_query(ax, centre, colour, called))
    if centre is not None and voters is not None:
        ends = places[table.index.get_indexer(voters.index)]
        key += draw_votes(ax, centre, ends, np.asarray(voters.get("share", np.ones(len(ends)))))
        if metric in NORMS and "distance" in voters:
            on_page = np.linalg.norm(ends - centre, NORMS[metric], axis=1)
            if np.allclose(on_page, voters["distance"], rtol=1e-2, atol=0):
                draw_reach(ax, centre, on_page.max(), metric)
                ax.set_aspect("equal")
    ax.set(xlabel=literal(x), ylabel=literal(y))
    if key:
        draw_key(ax, key, label)
    return ax


def drawable_classes(table: pd.DataFrame, label: Hashable) -> list[Hashable]:
    """The classes in a column, if they are few enough to tell apart."""
    classes = inputs.classes_of(inputs.column(table, label))
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"Column {label!r} has {len(classes)} different values, and a picture can show "
            f"{MOST_CLASSES} classes at most. Is it a measurement or a name, not a class?"
        )
    return classes


def _voters(table: pd.DataFrame, neighbours: pd.DataFrame | Iterable[Hashable]) -> pd.DataFrame:
    if not isinstance(neighbours, pd.DataFrame):
        neighbours = pd.DataFrame(index=list(neighbours))
    if not table.index.is_unique:
        raise ValueError(
            "Some rows of the table share an index label, so a neighbour's label could mean "
            "either. Use table.reset_index(drop=True), and fit the model on that."
        )
    strangers = neighbours.index[~neighbours.index.isin(table.index)].tolist()
    if strangers:
        raise ValueError(
            f"The neighbour {strangers[0]!r} is not in the table's index. Fit the model on "
            "columns of this same DataFrame, so that both call the rows by the same labels."
        )
    return neighbours


def draw_classes(
    ax: Axes, places: NDArray, labels: pd.Series | None, classes: list[Hashable]
) -> list[Artist]:
    """Scatter the rows, smaller when they are many, and return the legend's entries."""
    size = float(np.clip(700 / np.sqrt(2 * len(places)), 9, 70))
    look = {"s": size, "edgecolors": "white", "linewidths": size / 90, "zorder": 3}
    if labels is None:
        ax.scatter(*places.T, color=class_look(0)[0], **look)  # type: ignore[arg-type]
        return []
    codes = inputs.class_numbers(labels, classes)
    groups = [(codes == at, name, *class_look(at)) for at, name in enumerate(classes)]
    if (codes < 0).any():
        groups.append((codes < 0, "(no label)", GREY, "."))
    key: list[Artist] = []
    for rows, name, colour, marker in groups:
        # A rare class goes on top, where a common one cannot bury it.
        look["zorder"] = 4 - rows.mean()
        dots = ax.scatter(*places[rows].T, color=colour, marker=marker, **look)  # type: ignore[arg-type]
        dots.set_label(literal(name))
        key.append(dots)
    return key


def draw_names(ax: Axes, places: NDArray, names: Iterable[Hashable], query: NDArray | None) -> None:
    """Write each row's name beside it, clear of its line to the query."""
    for name, spot in zip(names, places, strict=True):
        offset = (5, -12) if query is not None and (spot < query).all() else (6, 5)
        ax.annotate(literal(name), spot, offset, textcoords="offset points", size=8.5, zorder=5)
    ax.margins(0.08)


def draw_query(ax: Axes, centre: NDArray, colour: str, called: str) -> Artist:
    """Mark the query with a star."""
    (star,) = ax.plot(*centre, "*", ms=17, mfc=colour, mec=INK, mew=1.2, zorder=6, label=called)
    star.set_path_effects([withStroke(linewidth=4, foreground="white")])
    return star


def draw_votes(ax: Axes, centre: NDArray, ends: NDArray, shares: NDArray) -> list[Artist]:
    """Join the query to each voter, and return the legend's entries."""
    key: list[Artist] = []
    whole = np.isclose(shares, 1)
    for rows, dashes in ((whole, "solid"), (~whole, "dashed")):
        if rows.any():
            called = "neighbour" if dashes == "solid" else f"tied: {shares[rows][0]:.2g} of a vote"
            spokes = [(centre, end) for end in ends[rows]]
            lines = LineCollection(spokes, colors=INK, lw=1.2, ls=dashes, zorder=2.5, label=called)
            key.append(ax.add_collection(lines, autolim=False))
    return key


def draw_reach(ax: Axes, centre: NDArray, radius: float | NDArray, metric: str) -> Artist:
    """Outline the places within ``radius`` of the query. Each axis may have its own radius."""
    turn = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    outline = centre + radius * circle / np.linalg.norm(circle, NORMS[metric], 1, keepdims=True)
    return ax.fill(*outline.T, facecolor=(INK, 0.05), edgecolor=GREY, lw=1, zorder=2)[0]


def draw_key(ax: Axes, key: list[Artist], title: Hashable | None) -> None:
    """Put the legend beside the picture, where it hides no point."""
    legend = ax.legend(
        key,
        [str(entry.get_label()) for entry in key],
        title=None if title is None else literal(title),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        alignment="left",
        labelspacing=0.7,
        ncols=1 + len(key) // 17,
    )
    for handle in legend.legend_handles:
        if hasattr(handle, "set_sizes"):
            handle.set_sizes([55])  # type: ignore[union-attr]
