"""A kd-tree and a ball tree, and one search for both that counts its own work.

>>> points = np.array([[0, 0], [1, 0], [8, 8], [9, 9]])
>>> found = search(kd_tree(points, leaf_size=2), [2, 0])
>>> found.point.tolist(), found.distance, found.n_points
([1.0, 0.0], 1.0, 2)
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike


class Box:
    """The smallest upright box round some points.

    >>> Box(np.array([[0, 0], [2, 1]])).gap(np.array([5, 5]))
    5.0
    """

    def __init__(self, points: np.ndarray) -> None:
        self.low, self.high = points.min(axis=0), points.max(axis=0)

    def gap(self, query: np.ndarray) -> float:
        """Return a distance from the query that no point inside can beat."""
        return math.dist(query, query.clip(self.low, self.high))


class Ball:
    """A ball round some points, centred on their mean.

    >>> Ball(np.array([[0, 0], [2, 0]])).gap(np.array([1, 4]))
    3.0
    """

    def __init__(self, points: np.ndarray) -> None:
        self.centre = points.mean(axis=0)
        self.radius = float(_distances(points, self.centre).max())

    def gap(self, query: np.ndarray) -> float:
        """Return a distance from the query that no point inside can beat."""
        return max(0.0, math.dist(query, self.centre) - self.radius)


@dataclass(eq=False)
class Node:
    """Some points, a shape that holds them, and their two halves. A leaf has no halves."""

    points: np.ndarray
    shape: Box | Ball
    halves: list["Node"] = field(default_factory=list)

    def level(self, depth: float = math.inf) -> list["Node"]:
        """Return the nodes that many splits below this one: by default, the leaves."""
        if depth == 0 or not self.halves:
            return [self]
        return [node for half in self.halves for node in half.level(depth - 1)]


def kd_tree(points: ArrayLike, leaf_size: int = 16) -> Node:
    """Halve the points along their widest column, again and again, and box each part.

    >>> [leaf.points.tolist() for leaf in kd_tree([[9], [1], [8], [2]], 2).level()]
    [[[1.0], [2.0]], [[8.0], [9.0]]]
    """
    return _grow(_checked(points, leaf_size), leaf_size, Box, _widest_column)


def ball_tree(points: ArrayLike, leaf_size: int = 16) -> Node:
    """Halve the points along the line between two far-apart ones, and put a ball round each part.

    >>> [leaf.shape.radius for leaf in ball_tree([[9], [1], [8], [2]], 2).level()]
    [0.5, 0.5]
    """
    return _grow(_checked(points, leaf_size), leaf_size, Ball, _longest_line)


@dataclass
class Found:
    """The nearest point and its distance, the leaves opened in order, and the shapes measured."""

    point: np.ndarray
    distance: float = math.inf
    leaves: list[Node] = field(default_factory=list)
    n_shapes: int = 0

    @property
    def n_points(self) -> int:
        """How many points were measured."""
        return sum(len(leaf.points) for leaf in self.leaves)


def search(tree: Node, query: ArrayLike, max_leaves: float = math.inf) -> Found:
    """Find a nearest point: open the nearest shape, until none could hold a better one.

    With ``max_leaves`` it gives up after that many leaves, and so may miss.

    >>> search(ball_tree([[0], [3], [10], [11]], 2), [9]).distance
    1.0
    """
    query = np.asarray(query, dtype=float)
    if query.shape != tree.points.shape[1:] or not np.isfinite(query).all():
        raise ValueError(f"The query must be {tree.points.shape[1]} finite numbers, one a column.")
    if max_leaves < 1:
        raise ValueError(f"max_leaves must be 1 or more, not {max_leaves!r}.")
    found = Found(tree.points[0])
    waiting = [(0.0, 0, tree)]  # The middle number settles equal gaps, as nodes have no order.
    while waiting and len(found.leaves) < max_leaves:
        gap, _, node = heapq.heappop(waiting)
        if gap >= found.distance:
            break
        for half in node.halves:
            found.n_shapes += 1
            heapq.heappush(waiting, (half.shape.gap(query), found.n_shapes, half))
        if not node.halves:
            found.leaves.append(node)
            distances = _distances(node.points, query)
            if distances.min() < found.distance:
                found.point = node.points[distances.argmin()]
                found.distance = float(distances.min())
    return found


def _grow(
    points: np.ndarray,
    leaf_size: int,
    shape: type[Box] | type[Ball],
    positions: Callable[[np.ndarray], np.ndarray],
) -> Node:
    if len(points) <= leaf_size:
        return Node(points, shape(points))
    ranked = points[positions(points).argsort(kind="stable")]
    halves = [_grow(half, leaf_size, shape, positions) for half in np.array_split(ranked, 2)]
    return Node(points, shape(points), halves)


def _widest_column(points: np.ndarray) -> np.ndarray:
    return points[:, np.ptp(points, axis=0).argmax()]


def _longest_line(points: np.ndarray) -> np.ndarray:
    one_end = points[_distances(points, points[0]).argmax()]
    other_end = points[_distances(points, one_end).argmax()]
    return (points * (other_end - one_end)).sum(axis=1)


def _distances(points: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.sqrt(((points - query) ** 2).sum(axis=1))


def _checked(points: ArrayLike, leaf_size: int) -> np.ndarray:
    points = np.array(points, dtype=float)
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise ValueError("A tree needs a table of finite numbers, with a row for each point.")
    if leaf_size < 1:
        raise ValueError(f"leaf_size must be 1 or more, not {leaf_size!r}.")
    return points
