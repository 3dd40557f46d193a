"""Brute force, compiled: every query meets every tile."""

import math
from typing import Any

import numpy as np

from knnlib.search.compiled import layout, shortlist, terms
from knnlib.search.compiled.lists import Shortlists
from knnlib.search.compiled.simd import SCAN_LANES
from knnlib.search.compiled.tiled import TiledFinder
from knnlib.search.metrics import Formula, Metric
from knnlib.search.rounding import PackedError, ProductError


class Scan(TiledFinder):
    """Measures the differences in every column. It serves every metric with a formula."""

    lanes = SCAN_LANES

    def __init__(
        self, points: np.ndarray, metric: Metric, n_threads: int, dtype: Any = np.float32
    ) -> None:
        super().__init__(points, metric, np.arange(len(points)), n_threads, dtype)
        self.tiles = self._lay_out()
        self._caps = np.resize(metric.caps, self.tiles.shape[1]).astype(dtype)
        self._shared = terms.Shared(*self.term) if metric.takes_gaps else None
        # A step near the golden ratio spreads the early tiles evenly over the table.
        self._stride = int(len(self.tiles) * 0.618)
        while math.gcd(self._stride, len(self.tiles)) > 1:
            self._stride += 1

    def _lay_out(self) -> np.ndarray:
        return self._make_tiles(self.points.shape[1])

    def first_width(self, k: int) -> int:
        # Room for ties costs next to nothing, unlike a second scan.
        return super().first_width(2 * k + 100)

    def _shortlist(self, near: np.ndarray, lists: Shortlists) -> None:
        if_none = 1.0 if self.metric.formula == Formula.GOWER else math.inf
        fours = near.reshape(-1, 4, near.shape[1]).swapaxes(1, 2).ravel()
        shortlist.scan(
            self.term, self._shared, if_none, self._caps, self.tiles, self._stride, fours, lists
        )

    def _sharper(self) -> "Scan | None":
        if self.dtype == np.float64:
            return None
        return Scan(self.points, self.metric, self.n_threads, np.float64)


class ProductScan(Scan):
    """A Euclidean scan by dot products. Each tile has a last column of squared lengths."""

    def _lay_out(self) -> np.ndarray:
        self.term = terms.Products(*self.term)
        self.error = ProductError(self.metric, self.frame, self.points)
        return self._make_tiles(self.points.shape[1] + 1)

    def _fill(self, tiles: np.ndarray, part: slice) -> None:
        super()._fill(tiles, part)
        tiles[part, -1] = np.einsum("ijk,ijk->ik", tiles[part, :-1], tiles[part, :-1])

    def _shortlist(self, near: np.ndarray, lists: Shortlists) -> None:
        super()._shortlist(np.column_stack([-2 * near, np.ones(len(near), near.dtype)]), lists)

    def _sharper(self) -> Scan:
        return Scan(self.points, self.metric, self.n_threads)


class PackedScan(Scan):
    """The same in 16-bit whole numbers, which an x86 processor multiplies twice as fast.

    A float32 of a tile or a query holds two of them.
    """

    _sharp_enough = 0.99

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        super().__init__(points, metric, n_threads)
        self._caps = self._caps[:-2]

    def _lay_out(self) -> np.ndarray:
        self.term = terms.PackedProducts(*self.term)
        self.error = error = PackedError(self.metric, self.frame, self.points)
        self._keep_whole, self._row_size = error.points_are_whole, (self.points.shape[1] + 5) // 2
        return self._make_tiles(self._row_size)

    def _pack(self, points: np.ndarray, n_rows: int) -> np.ndarray:
        rows, near = np.zeros((n_rows, self._row_size), np.float32), np.empty(points.shape[1])
        frame = self.frame.centre, self.frame.scale
        layout.pack_rows(points, frame, self._keep_whole, rows.view(np.int16), rows, near)
        return rows

    def _fill(self, tiles: np.ndarray, part: slice) -> None:
        first, last = part.start * self.lanes, part.stop * self.lanes
        rows = self._pack(self.points[first:last], last - first).view(np.int32)
        tiles.view(np.int32)[part] = rows.reshape(-1, self.lanes, self._row_size).swapaxes(1, 2)

    def _place(self, queries: np.ndarray) -> np.ndarray:
        rows = self._pack(queries, len(queries))
        rows[:, -2] *= -2
        return rows

    def _sharper(self) -> Scan:
        return Scan(self.points, self.metric, self.n_threads)
