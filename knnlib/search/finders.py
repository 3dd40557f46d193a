"""Ways to find candidate neighbours that need no compiling, and what every finder promises."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from knnlib.search.metrics import Metric, Minkowski
from knnlib.search.neighbourhood import TOLERANCE
from knnlib.search.rounding import Frame, ProductError
from knnlib.search.rowwise import kth_at_most, marked_columns, pick, smallest
from knnlib.search.threads import blocks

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

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        self.points, self.metric = points, metric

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
        cells = BLOCK_CELLS if self.metric.formula is not None else BLOCK_CELLS // 16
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


class _RoughFinder(Finder):
    """Shortlists by a rough distance, then measures the shortlist exactly."""

    metric: Minkowski

    def _shortlist(self, queries: np.ndarray, k: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the points, padded with -1, and the floor under all the others."""
        raise NotImplementedError

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        points, floor = self._shortlist(queries, k, width)
        with np.errstate(over="ignore"):
            distances = self.metric.report(self.metric.paired(queries, self.points, points))
        distances[points < 0] = np.inf
        return Candidates(*nearest_first(points.clip(0), distances), self.metric.report(floor))


class NarrowTree(_RoughFinder):
    """Shortlists with SciPy's kd-tree, which beats any scan on a table of a few columns."""

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        super().__init__(points, metric)
        self._tree = KDTree(points, balanced_tree=False, compact_nodes=False)

    def block_size(self, width: int) -> int:
        return BLOCK_CELLS // (width * self.points.shape[1])

    def _shortlist(self, queries: np.ndarray, k: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        distances, points = self._tree.query(queries, width, p=self.metric.p)
        # SciPy marks an overflowed distance with a point past the last.
        overflowed = distances[:, -1] == np.inf
        points[overflowed] = 0
        underflow = 1e-300 ** (1 / self.metric.p) if self.metric.p < np.inf else 0
        return points, np.where(overflowed, 0, distances[:, -1] * (1 - 1e-12) - underflow).clip(0)


class MatrixProduct(_RoughFinder):
    """Shortlists Euclidean neighbours with one float32 matrix product."""

    uses_blas = True

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        super().__init__(points, metric)
        self._frame = Frame(points, metric)
        self._error = ProductError(metric, self._frame)
        self._rows = np.empty((len(points), points.shape[1] + 1), np.float32)
        for part in blocks(len(points), BLOCK_CELLS // 8 // points.shape[1] + 1):
            self._rows[part, :-1] = near = self._frame.place(points[part])
            self._rows[part, -1] = self._error.reach(near)

    def first_width(self, k: int) -> int:
        return 2 * k + 64

    def block_size(self, width: int) -> int:
        n_points, n_columns = self.points.shape
        return max(
            32,
            min(n_columns, 256),
            min(4 * BLOCK_CELLS // n_points, 32 * BLOCK_CELLS // (width * n_columns)),
        )

    def _shortlist(self, queries: np.ndarray, k: int, width: int) -> tuple[np.ndarray, np.ndarray]:
        near = self._frame.place(queries)
        rough = np.column_stack([-2 * near, np.ones(len(near), np.float32)]) @ self._rows.T
        squares = self._error.reach(near)
        stretch, slacks, _ = self._error.allowance(squares)
        limits = (kth_at_most(rough, k) + squares).clip(0) * stretch + slacks
        cut_offs = (limits - squares).astype(np.float32)
        points, crowded = marked_columns(rough <= cut_offs[:, None], k, width)
        return points, self._error.floor(cut_offs + squares, squares) * ~crowded
