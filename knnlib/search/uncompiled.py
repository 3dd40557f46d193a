"""Finders that shortlist with NumPy or SciPy, so that a lesson never waits for a compile."""

import numpy as np
from scipy.spatial import KDTree

from knnlib.search.finders import BLOCK_CELLS, Candidates, Finder, nearest_first
from knnlib.search.metrics import Metric
from knnlib.search.rounding import Frame, GappyProductError, ProductError
from knnlib.search.rowwise import kth_at_most, marked_columns, pick
from knnlib.search.threads import blocks


class _RoughFinder(Finder):
    """Shortlists by a rough distance, then measures the shortlist exactly."""

    def _measure(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Measure from each query to its row of points. A point of -1 is padding."""
        distances, listed = np.empty(points.shape), np.flatnonzero(points >= 0)
        with np.errstate(over="ignore"):
            for part in blocks(len(listed), BLOCK_CELLS // 4 // queries.shape[1] + 4):
                places = listed[part]
                gaps = self.points.take(points.take(places), axis=0)
                gaps -= queries.take(places // points.shape[1], axis=0)
                distances.put(places, self.metric.across(gaps))
        return distances

    def _candidates(
        self, points: np.ndarray, distances: np.ndarray, floor: np.ndarray
    ) -> Candidates:
        distances[points < 0] = np.inf
        points, distances = nearest_first(points.clip(0), distances)
        with np.errstate(over="ignore"):
            return Candidates(points, self.metric.report(distances), self.metric.report(floor))


class NarrowTree(_RoughFinder):
    """Shortlists with SciPy's kd-tree, which beats any scan on a table of a few columns."""

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        super().__init__(points, metric)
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


class MatrixProduct(_RoughFinder):
    """Shortlists Euclidean neighbours with one float32 matrix product."""

    uses_blas = True

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        super().__init__(points, metric)
        self._frame = Frame(points, metric)
        self._lay_out()

    def _lay_out(self) -> None:
        n_points, n_columns = self.points.shape
        self._rows = np.empty((n_points, n_columns + 1), np.float32)
        self._error = ProductError(self.metric, self._frame, self.points)
        for part in blocks(n_points, BLOCK_CELLS // 4 // n_columns + 1):
            self._rows[part, :-1] = near = self._frame.place(self.points[part], np.float64)
            self._rows[part, -1] = self._error.reach(near)

    def _totals(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rough total from each query to each point, and the queries' reach."""
        near = self._frame.place(queries, np.float64)
        factors = np.ones((len(near), self._rows.shape[1]), np.float32)
        np.multiply(near, -2, out=factors[:, :-1], casting="same_kind")
        return factors @ self._rows.T, self._error.reach(near)

    def first_width(self, k: int) -> int:
        return 2 * k + 64

    def block_size(self, width: int) -> int:
        n_points, n_columns = self.points.shape
        return max(
            32,
            min(n_columns, 256),
            min(4 * BLOCK_CELLS // n_points, 32 * BLOCK_CELLS // (width * n_columns)),
        )

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        rough, reach = self._totals(queries)
        stretch, slacks, offsets = self._error.allowance(reach)
        limits = (kth_at_most(rough, k) + offsets).clip(0, 1e38) * stretch + slacks
        cut_offs = (limits - offsets).astype(np.float32)
        most = max(width, BLOCK_CELLS // len(queries))
        points, crowded = marked_columns(rough <= cut_offs[:, None], k, width, most)
        if unit := self._error.exact_unit(queries, reach, limits):
            distances = np.sqrt(pick(rough, points.clip(0)) + offsets[:, None]) * unit
        else:
            distances = self._measure(queries, points)
        floor = self._error.floor(cut_offs + offsets, reach) * ~crowded
        return self._candidates(points, distances, floor)


class GappyProduct(MatrixProduct):
    """The same where cells are missing. A total is a mean over the columns that both rows have."""

    def _lay_out(self) -> None:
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

    def _totals(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        present, near = self._split(queries)
        totals = np.hstack([near * near, -2 * near, present]) @ self._rows.T
        for place, codes in zip(self._categories, self._codes, strict=True):
            asked = queries[:, place, None].astype(np.float32)
            totals += (asked < codes) | (asked > codes)
        shared = present @ self._present.T
        totals[shared == 0] = np.inf
        totals /= shared
        return totals, self._error.reach(near)
