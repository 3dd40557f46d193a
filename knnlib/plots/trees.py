"""The teaching trees of `knnlib.scratch.trees`, drawn as they grow and as they prune."""

from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Rectangle
from numpy.typing import ArrayLike

from knnlib.plots.regions import frame
from knnlib.plots.scatter import draw_query
from knnlib.plots.style import BLUE, GREY, INK, ORANGE, literal
from knnlib.scratch.trees import Box, Found, Node, search

PANELS = 3


def draw_levels(tree: Node, labels: tuple[str, str], title: str) -> Figure:
    """Draw a tree's shapes after one round of halving, after three, and at its leaves.

    ``labels`` name the two axes.

    >>> from knnlib.scratch.trees import kd_tree
    >>> tree = kd_tree(np.random.default_rng(0).random((64, 2)), leaf_size=4)
    >>> [len(ax.patches) for ax in draw_levels(tree, ("x", "y"), "Halving").axes]
    [2, 8, 16]
    """
    figure, axes = _panels(tree.points, PANELS, labels, title)
    for ax, depth in zip(axes, (1, 3, np.inf), strict=True):
        nodes = tree.level(depth)
        ax.plot(*tree.points.T, "o", ms=2.7, mew=0, color=INK)
        for node in nodes:
            ax.add_patch(_outline(node, facecolor=(BLUE, 0.1), edgecolor=BLUE))
        size = max(len(node.points) for node in nodes)
        ax.set_title(f"{len(nodes)} parts of {size} points", weight="normal", loc="left")
    return figure


def draw_search(tree: Node, query: ArrayLike, labels: tuple[str, str], title: str) -> Figure:
    """Draw a close-up of a search after each of its first two leaves, and at its end.

    >>> from knnlib.scratch.trees import kd_tree
    >>> tree = kd_tree([[0, 0], [1, 1], [8, 8], [9, 9]], leaf_size=2)
    >>> draw_search(tree, [2, 2], ("x", "y"), "One leaf").axes[-1].get_title("left")
    'Leaf 1: best 1.41, and done'
    """
    leaves, centre = search(tree, query).leaves, np.asarray(query, dtype=float)
    steps = [*range(1, min(PANELS, len(leaves))), len(leaves)]
    reach = 1.2 * max(np.abs(leaf.points - centre).max() for leaf in leaves)
    figure, axes = _panels(np.array([centre - reach, centre + reach]), len(steps), labels, title)
    for ax, step in zip(axes, steps, strict=True):
        found = search(tree, centre, max_leaves=step)
        key = _draw_step(ax, tree, centre, found)
        ending = ", and done" if step == len(leaves) else ""
        ax.set_title(f"Leaf {step}: best {found.distance:.2f}{ending}", weight="normal", loc="left")
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), columnspacing=1.2)
    return figure


def _draw_step(ax: Axes, tree: Node, query: np.ndarray, found: Found) -> list[Any]:
    """Draw the search after some leaves, and return the legend's entries."""
    looks: dict[str, dict[str, Any]] = {
        "opened": {"facecolor": (BLUE, 0.25), "edgecolor": BLUE},
        "could hold a nearer point": {"facecolor": (ORANGE, 0.2), "edgecolor": ORANGE, "ls": "--"},
        "ruled out": {"facecolor": "none", "edgecolor": (GREY, 0.45)},
    }
    opened, possible, ruled_out = looks.values()
    for leaf in tree.level():
        is_open, is_near = leaf in found.leaves, leaf.shape.gap(query) < found.distance
        ax.add_patch(_outline(leaf, **(opened if is_open else possible if is_near else ruled_out)))
        ax.plot(*leaf.points.T, "o", ms=4 if is_open else 3, mew=0, c=INK if is_open else GREY)
    reach = Circle(tuple(query), found.distance, fill=False, color=INK, lw=1.3, zorder=4)
    ax.add_patch(reach)
    (best,) = ax.plot(*found.point, "D", color=INK, mec="white", ms=7, zorder=7, label="best yet")
    star = draw_query(ax, query, "white", "query")
    star.set(markersize=11)
    return [star, best, *(Patch(label=name, **look) for name, look in looks.items())]


def _panels(
    places: np.ndarray, count: int, labels: tuple[str, str], title: str
) -> tuple[Figure, list[Axes]]:
    if places.shape[1] != 2:
        raise ValueError(f"A picture has two axes, but the tree has {places.shape[1]} columns.")
    size = (0.6 + 3 * count, 4.4)
    figure, axes = plt.subplots(
        1, count, figsize=size, sharex=True, sharey=True, squeeze=False, layout="compressed"
    )
    across, up = frame(places).T.tolist()
    for ax in axes[0]:
        ax.set(xlim=across, ylim=up, aspect="equal", xlabel=literal(labels[0]))
        ax.grid(False)
    axes[0, 0].set_ylabel(literal(labels[1]))
    figure.suptitle(literal(title))
    return figure, list(axes[0])


def _outline(node: Node, **look: Any) -> Patch:
    shape = node.shape
    if isinstance(shape, Box):
        return Rectangle(tuple(shape.low), *(shape.high - shape.low), lw=1, **look)
    return Circle(tuple(shape.centre), shape.radius, lw=1, **look)
