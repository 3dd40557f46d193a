"""What every finder of candidate neighbours promises, and the one that measures everything."""

from typing import NamedTuple

import numpy as np

from knnlib.search.metrics import Metric, UserFunction
from knnlib.search.neighbourhood import TOLERANCE
from knnlib.search.rowwise import pick, smallest

# How many numbers a block of work may hold: it bounds memory, and keeps a block in the cache.
BLOCK_CELLS = 2**17


class Candidates(NamedTuple):
    """Points near each query, nearest first, with exact distances as the metric reports them.

    ``points`` and ``distances`` are (queries, candidates), padded with point 0 at infinity. No
    point left out is nearer than the query's ``floor``; None means that no tie is left out.
    """

    points: np.ndarray
    distances: np.ndarray
    floor: np.ndarray | None


class Finder:
    """Lists at least the k nearest points of each query, and at most about ``width``."""

    uses_blas = False

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int = 1) -> None:
        self.points, self.metric, self.n_threads = points, metric, n_threads

    def first_width(self, k: int) -> int:
        """How many candidates to list at first. A query with more ties is asked again."""
        return k + 2

    def wider(self, width: int) -> int:
        """How many candidates to list for a query whose ties did not fit."""
        return width * 4

    def serves(self, width: int) -> bool:
        """Whether a list this wide is still cheaper than measuring everything."""
        return width * 3 < len(self.points)

    def block_size(self, width: int) -> int:
        """How many queries to take at once."""
        return BLOCK_CELLS // width

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        """A user's function holds the interpreter, and a small search is over too soon."""
        return self.metric.formula is not None and n_queries * len(self.points) > 1_000_000

    def visiting_order(self, queries: np.ndarray) -> np.ndarray | None:
        """An order in which the queries are cheaper to answer, if there is one."""
        return None

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        raise NotImplementedError


def nearest_first(points: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort each query's candidates by distance."""
    if (distances[:, 1:] >= distances[:, :-1]).all():
        return points, distances
    order = distances.argsort(axis=1)
    return pick(points, order), pick(distances, order)


class Exhaustive(Finder):
    """Measures every point. It serves any metric, and any number of ties."""

    def block_size(self, width: int) -> int:
        # A user's function holds the interpreter, so its blocks stay short enough to interrupt.
        cells = BLOCK_CELLS // 16 if isinstance(self.metric, UserFunction) else BLOCK_CELLS
        return cells // len(self.points)

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        distances = self.metric.report(self.metric.pairwise(queries, self.points))
        n_points = len(self.points)
        if distances.size < 512 or width * 2 > n_points:
            points = distances.argsort(axis=1)
            nearest = pick(distances, points[:, :width])
        else:
            points = smallest(distances, width)
            points, nearest = nearest_first(points, pick(distances, points))
        reach = nearest[:, k - 1] * (1 + TOLERANCE)
        if (nearest[:, -1] > reach).all():
            return Candidates(points[:, :width], nearest, None)
        if reach.max() == np.inf:
            raise ValueError(
                "The distances are too large for floating-point numbers. "
                "Look for a stray huge value, or scale the columns."
            )
        points = smallest(distances, np.count_nonzero(distances <= reach[:, None], axis=1).max())
        return Candidates(*nearest_first(points, pick(distances, points)), None)
