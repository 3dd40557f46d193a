"""What every finder of candidate neighbours promises, and the one that measures everything."""

from typing import NamedTuple

import numpy as np

from knnlib.search.metrics import Formula, Metric, UserFunction
from knnlib.search.neighbourhood import TOLERANCE
from knnlib.search.rowwise import in_rows, kth_at_most, pick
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
    # With fewer queries than this for each thread, it is quicker to take them together.
    fewest_in_a_share = 32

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
        """A small search is over too soon."""
        return n_queries * len(self.points) > 1_000_000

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

    fewest_in_a_share = 1

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        if self.metric.formula is None:
            return False  # A user's function holds the interpreter.
        slowness = 5 if self.metric.formula == Formula.MINKOWSKI else 1
        return n_queries * (self.points.size + 8 * len(self.points)) * slowness > 5_000_000

    def block_size(self, width: int) -> int:
        # A user's function holds the interpreter, so its blocks stay short enough to interrupt.
        cells = BLOCK_CELLS // 16 if isinstance(self.metric, UserFunction) else BLOCK_CELLS
        return cells // len(self.points)

    def _distances(self, queries: np.ndarray) -> np.ndarray:
        return self.metric.report(self.metric.pairwise(queries, self.points))

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        distances = self._distances(queries)
        if distances.size < 2048 or width * 2 > len(self.points):
            points = distances.argsort(axis=1)
            nearest = pick(distances, points)
            reach = nearest[:, k - 1 : k] * (1 + TOLERANCE)
            if width < len(self.points) and not (nearest[:, width - 1 : width] > reach).all():
                width = np.count_nonzero(nearest <= reach, axis=1).max()
            points, nearest = points[:, :width], nearest[:, :width].copy()
        else:
            limits = kth_at_most(distances, k)[:, None] * (1 + TOLERANCE)
            listed = np.flatnonzero(distances <= limits)
            entries, _ = in_rows(listed, distances.shape, k, len(self.points), len(self.points))
            points = np.append(listed % len(self.points), 0).take(entries)
            nearest = np.append(distances.take(listed), np.inf).take(entries)
            points, nearest = nearest_first(points, nearest)
        if nearest[:, k - 1].max() == np.inf:
            raise ValueError(
                "The distances are too large for floating-point numbers. "
                "Look for a stray huge value, or scale the columns."
            )
        return Candidates(points, nearest, None)


class ByteCounts(Exhaustive):
    """Hamming distances to points whose cells are whole numbers from -127 to 127.

    As bytes, a column of them is compared ten times as fast.
    """

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int = 1) -> None:
        super().__init__(points, metric, n_threads)
        self._columns = np.ascontiguousarray(points.astype(np.int8).T)

    def block_size(self, width: int) -> int:
        return 2 * super().block_size(width)

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        return n_queries * len(self.points) > 8 * BLOCK_CELLS

    def _distances(self, queries: np.ndarray) -> np.ndarray:
        codes = queries.clip(-128, 127).astype(np.int8)
        codes[codes != queries] = -128  # Equal to no point's cell.
        asked = np.ascontiguousarray(codes.T)
        # NumPy is quick only if the longer side is the inner one.
        if len(queries) > len(self.points):
            counts = _mismatches(self._columns, asked).T
        else:
            counts = _mismatches(asked, self._columns)
        return np.divide(counts, len(asked), order="C")


def _mismatches(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Count the differences between each row of one table and each of another, given by column."""
    shape = ours.shape[1], theirs.shape[1]
    counts, differs = np.zeros(shape, np.int32), np.empty(shape, bool)
    for run in blocks(len(ours), 255):
        some = np.zeros(shape, np.uint8)
        for a, b in zip(ours[run], theirs[run], strict=True):
            some += np.not_equal(a[:, None], b, out=differs).view(np.uint8)
        counts += some
    return counts
