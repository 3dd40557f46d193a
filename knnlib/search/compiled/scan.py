"""Brute force, compiled: every query meets every tile."""

import math
from typing import Any

import numpy as np

from knnlib.search.compiled import shortlist, terms
from knnlib.search.compiled.tiled import TiledFinder
from knnlib.search.metrics import Formula, Metric
from knnlib.search.rounding import ProductError


class Scan(TiledFinder):
    """Measures the differences in every column. It serves every metric with a formula."""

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
        # A long list costs far less than a second scan, and counts of mismatches always tie.
        return super().first_width(4 * k + 32 if self.metric.formula == Formula.HAMMING else k + 20)

    def _shortlist(self, near: np.ndarray, lists: shortlist.Shortlists) -> None:
        if_none = 1.0 if self.metric.formula == Formula.GOWER else math.inf
        shortlist.scan(
            self.term, self._shared, if_none, self._caps, self.tiles, self._stride, near, lists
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

    def _shortlist(self, near: np.ndarray, lists: shortlist.Shortlists) -> None:
        super()._shortlist(np.column_stack([-2 * near, np.ones(len(near), near.dtype)]), lists)

    def _sharper(self) -> Scan:
        return Scan(self.points, self.metric, self.n_threads)
