"""Finders that shortlist with NumPy or SciPy, so that a lesson never waits for a compile."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from knnlib.search.finders import BLOCK_CELLS, Candidates, Finder, nearest_first
from knnlib.search.metrics import Metric
from knnlib.search.rounding import Frame, GappyProductError, ProductError
from knnlib.search.rowwise import in_rows, kth_at_most
from knnlib.search.threads import blocks, run_all


class _RoughFinder(Finder):
    """Shortlists by a rough distance, then measures the shortlist exactly."""

    def _measure(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Measure from each query to its row of points. A point of -1 is padding."""
        distances, listed = np.empty(points.shape), np.flatnonzero(points >= 0)
        n_columns = queries.shape[1]

        @np.errstate(over="ignore")
        def measure(part: slice) -> None:
            places = listed[part]
            gaps = self.points.take(points.take(places), axis=0).astype(float, copy=False)
            gaps -= queries.take(places // points.shape[1], axis=0)
            distances.put(places, self.metric.across(gaps))

        # SciPy measures four rows at a time.
        size = 4 * (BLOCK_CELLS // (4 if n_columns > 100 else 16) // n_columns + 1)
        parts = blocks(len(listed), size)
        run_all(measure, parts, self._measuring_threads() if len(parts) > 3 else 1)
        return distances

    def _measuring_threads(self) -> int:
        return 1  # The queries are already shared among threads.

    def _candidates(
        self, points: np.ndarray, distances: np.ndarray, floor: np.ndarray
    ) -> Candidates:
        distances[points < 0] = np.inf
        points, distances = nearest_first(points.clip(0), distances)
        with np.errstate(over="ignore"):
            return Candidates(points, self.metric.report(distances), self.metric.report(floor))


class NarrowTree(_RoughFinder):
    """Shortlists with SciPy's kd-tree, which beats any scan on a table of a few columns."""

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        super().__init__(points, metric, n_threads)
        self._tree = KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def block_size(self, width: int) -> int:
        return BLOCK_CELLS // (width * self.points.shape[1])

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        rough, points = self._tree.query(queries, width, p=self.metric.p)
        # SciPy marks an overflowed distance with a point past the last.
        overflowed = rough[:, -1] == np.inf
        points[overflowed] = 0
        underflow = 1e-300 ** (1 / self.metric.p) if self.metric.p < np.inf else 0
        floor = np.where(overflowed, 0, rough[:, -1] * (1 - 1e-12) - underflow).clip(0)
        return self._candidates(points, self._measure(queries, points), floor)


class CutOffs:
    """For each query, the rough total beyond which no point can be as near as its k-th."""

    def __init__(self, error: ProductError, reach: np.ndarray, dtype: Any) -> None:
        self.reach, self.offs = reach, np.full(len(reach), np.inf, dtype)
        self._stretch, self._slacks, self.offsets = error.allowance(reach)

    def lower(self, kth: np.ndarray, which: slice = slice(None)) -> np.ndarray:
        """Take in totals that k points do not exceed, and return those queries' cut-offs."""
        offsets = self.offsets[which]
        offs = (kth + offsets).clip(0, 1e38) * self._stretch + self._slacks[which] - offsets
        return np.fmin(self.offs[which], offs, out=self.offs[which], casting="same_kind")


# Places in a (queries, points) matrix, grouped by query, with their totals and the cut-offs.
Shortlist = tuple[np.ndarray, np.ndarray, CutOffs]


class Product(_RoughFinder):
    """Shortlists Euclidean neighbours by the rough totals |x|² - 2q·x."""

    uses_blas = True
    _error: ProductError

    def first_width(self, k: int) -> int:
        return 2 * k + 64

    def _shortlist(self, queries: np.ndarray, k: int, most: int) -> Shortlist:
        """List the points whose totals may be as small as the k-th, if not over ``most``."""
        raise NotImplementedError

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        n_points, most = len(self.points), max(width, 2 * BLOCK_CELLS // len(queries))
        listed, totals, cut = self._shortlist(queries, k, most)
        entries, crowded = in_rows(listed, (len(queries), n_points), k, width, most)
        points = np.append(listed % n_points, -1).take(entries)
        limits = (cut.offs + cut.offsets).clip(0)
        # To learn that totals are exact, every point must be read. A short list is sooner measured.
        is_long = 2 * len(listed) > n_points
        if is_long and (unit := self._error.exact_unit(queries, cut.reach, limits)):
            squares = np.append(totals, np.inf).take(entries) + cut.offsets[:, None]
            distances = np.sqrt(squares) * unit
        else:
            distances = self._measure(queries, points)
        return self._candidates(points, distances, self._error.floor(limits, cut.reach) * ~crowded)


class MatrixProduct(Product):
    """Keeps a centred float32 copy of the points, and multiplies a few queries at a time."""

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        super().__init__(points, metric, n_threads)
        self._lay_out()

    def _lay_out(self) -> None:
        n_points, n_columns = self.points.shape
        self._frame = Frame(self.points, self.metric)
        self._rows = np.empty((n_points, n_columns + 1), np.float32)
        self._error = ProductError(self.metric, self._frame, self.points)

        def place(part: slice) -> None:
            self._rows[part, :-1] = near = self._frame.place(self.points[part], np.float64)
            self._rows[part, -1] = self._error.reach(near)

        n_threads = self.n_threads if self.points.size > 2**20 else 1
        run_all(place, blocks(n_points, BLOCK_CELLS // 2 // n_columns + 1), n_threads)

    def _factors(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the queries' side of the product, and their reach."""
        near = self._frame.place(queries, np.float64)
        factors = np.ones((len(near), self._rows.shape[1]), np.float32)
        np.multiply(near, -2, out=factors[:, :-1], casting="same_kind")
        return factors, self._error.reach(near)

    def _totals(self, factors: np.ndarray, queries: np.ndarray, space: np.ndarray) -> np.ndarray:
        """Return the rough total from each query to each point, written into ``space``."""
        totals = space[: len(factors) * len(self._rows)].reshape(len(factors), -1)
        return np.matmul(factors, self._rows.T, out=totals)

    def block_size(self, width: int) -> int:
        n_points, n_columns = self.points.shape
        return min(32 * BLOCK_CELLS // max(n_points, n_columns) + 1, BLOCK_CELLS // width)

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        n_points, n_columns = self.points.shape
        return n_queries * (n_points * (1 + n_columns / 64) + 100 * k) > 2_500_000

    def _shortlist(self, queries: np.ndarray, k: int, most: int) -> Shortlist:
        factors, reach = self._factors(queries)
        n_points, n_columns = self.points.shape
        cut, places, totals = CutOffs(self._error, reach, factors.dtype), [], []
        # The totals of a few queries fit in the cache. The rest is done for many at once, because
        # threads that make small calls spend their time handing over the interpreter.
        step = max(32, min(3 * n_columns, 256), 2 * BLOCK_CELLS // n_points)
        # Untouched memory is free, and having held this much, malloc keeps its pages between calls.
        space = np.empty(max(min(step, len(queries)) * n_points, 2**21), factors.dtype)
        for part in blocks(len(queries), step):
            rough = self._totals(factors[part], queries[part], space)
            listed = np.flatnonzero(rough <= cut.lower(kth_at_most(rough, k), part)[:, None])
            places.append(listed + part.start * n_points)
            totals.append(rough.take(listed))
        return np.concatenate(places), np.concatenate(totals), cut


class GappyProduct(MatrixProduct):
    """The same where cells are missing. A total is a mean over the columns that both rows have."""

    def _lay_out(self) -> None:
        self._frame = Frame(self.points, self.metric)
        self._error = GappyProductError(self.metric, self._frame, self.points)
        self._categories = np.flatnonzero(self.metric.caps == 1)
        self._codes = self.points[:, self._categories].T.astype(np.float32, order="C")
        self._present, near = self._split(self.points)
        self._rows = np.hstack([self._present, near, near * near])

    def _split(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return 1 for each cell that is there, and the placed numbers with 0 in other cells."""
        near = self._frame.place(points)
        present = near == near
        near[~present] = near[:, self._categories] = 0
        return present.astype(np.float32), near

    def _factors(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        present, near = self._split(queries)
        return np.hstack([near * near, -2 * near, present]), self._error.reach(near)

    def _totals(self, factors: np.ndarray, queries: np.ndarray, space: np.ndarray) -> np.ndarray:
        totals = super()._totals(factors, queries, space)
        for place, codes in zip(self._categories, self._codes, strict=True):
            asked = queries[:, place, None].astype(np.float32)
            totals += (asked < codes) | (asked > codes)
        shared = factors[:, -queries.shape[1] :] @ self._present.T
        totals[shared == 0] = np.inf
        totals /= shared
        return totals
