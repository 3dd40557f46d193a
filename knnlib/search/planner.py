"""Choosing the quickest way to find candidates. The choice never changes an answer."""

import os
from functools import cached_property
from typing import Any

import numpy as np

from knnlib.search.finders import ByteCounts, Exhaustive, Finder
from knnlib.search.floats import as_floats
from knnlib.search.metrics import Formula, Metric
from knnlib.search.rounding import are_whole
from knnlib.search.streamed import StreamedProduct, StreamedSingleProduct, suits_float32
from knnlib.search.threads import thread_count
from knnlib.search.uncompiled import GappyProduct, MatrixProduct, NarrowTree

# Below this many query-point pairs or queries, preparing costs more than measuring everything.
FEW_PAIRS = 30_000
FEW_QUERIES = 12
# Below this many queries, one pass over the points is over before a copy could be made.
STREAMED_QUERIES = 64
# From this many queries on, that pass gains more from float32 than it spends on rounding.
ROUNDING_QUERIES = 4
# Up to about 5,000 rows, NumPy answers sooner than numba can be loaded, let alone compile.
LESSON_POINTS = 6_000
LESSON_PAIRS = 36_000_000
LESSON_WORK = 2_600_000_000
# To measure a point takes longer than to multiply this many.
MEASURING_COST = 10
# The widest table on which a tree beats measuring everything.
_TREE_COLUMNS: dict[Formula | None, int] = {
    Formula.MANHATTAN: 7,
    Formula.CHEBYSHEV: 12,
    Formula.MINKOWSKI: 12,
}


class Planner:
    """Builds finders for one set of points when they are first needed, and keeps them."""

    def __init__(self, stored: np.ndarray, metric: Metric, algorithm: str) -> None:
        self.stored, self.metric, self.algorithm = stored, metric, algorithm
        self._built: dict[type[Finder], Finder] = {}
        self._compiled: Any = None
        self._queries_so_far = self._cost_so_far = 0

    @property
    def points(self) -> np.ndarray:
        """The points in float64. Those stored as float32 are widened, once and for good."""
        if self.stored.dtype != np.float64:
            self.stored, self._built = as_floats(self.stored, np.float64, None)[0], {}
        return self.stored

    def choose(self, queries: np.ndarray, k: int, n_jobs: int | None) -> Finder:
        """Return a finder for the k nearest points of these queries."""
        (n_points, n_columns), n_queries = self.stored.shape, len(queries)
        is_few = n_queries * n_points * max(1, n_columns // 32) < FEW_PAIRS
        if is_few or self.metric.formula is None:
            return self._uncompiled(Exhaustive, n_jobs)
        self._queries_so_far += n_queries
        # However few its queries, a call reads every point.
        self._cost_so_far += max(n_queries, STREAMED_QUERIES // 4)
        can_stream = self.metric.formula == Formula.EUCLIDEAN and n_columns >= 16
        # A product is so quick that it pays even if a third of the points must then be measured.
        if k * (3 if can_stream else 8) > n_points or k > 2000:
            kind = self._exhaustive_kind()
        elif can_stream and self._cost_so_far < STREAMED_QUERIES:
            is_small = n_queries <= 2 and self.stored.size < 2**21
            kind = Exhaustive if is_small else self._streamed_kind(n_queries)
        elif self._is_worth_compiling(n_queries, k):
            if self._compiled is None:
                from knnlib.search.compiled.chooser import Chooser

                self._compiled = Chooser(self.points, self.metric, self.algorithm)
            return self._compiled.choose(queries, k, thread_count(n_jobs))
        elif can_stream and STREAMED_QUERIES <= n_queries <= min(n_columns, 2 * n_points):
            kind = self._streamed_kind(n_queries)
        else:
            kind = self._uncompiled_kind(k)
        return self._uncompiled(kind, n_jobs)

    def _is_worth_compiling(self, n_queries: int, k: int) -> bool:
        n_points, n_columns = self.stored.shape
        if n_points <= LESSON_POINTS:
            work = n_queries * n_columns * (n_points + MEASURING_COST * k)
            large = n_queries * n_points > LESSON_PAIRS or work > LESSON_WORK
        else:
            large = self._queries_so_far * n_points * n_columns > LESSON_PAIRS
        return bool(large or self._compiled) and os.environ.get("NUMBA_DISABLE_JIT", "0") == "0"

    def successor(self, finder: Finder, n_jobs: int | None) -> Finder:
        """Return a slower finder, for the queries that this one cannot settle."""
        is_rounded = isinstance(finder, StreamedSingleProduct)
        return self._uncompiled(StreamedProduct if is_rounded else Exhaustive, n_jobs)

    def _uncompiled(self, kind: type[Finder], n_jobs: int | None) -> Finder:
        points = self.stored if issubclass(kind, StreamedProduct) else self.points
        if (finder := self._built.get(kind)) is None:
            finder = self._built[kind] = kind(points, self.metric, thread_count(n_jobs))
        return finder

    def _streamed_kind(self, n_queries: int) -> type[Finder]:
        pays = self.stored.dtype == np.float32 or n_queries >= ROUNDING_QUERIES
        return StreamedSingleProduct if pays and suits_float32(self.stored) else StreamedProduct

    def _uncompiled_kind(self, k: int) -> type[Finder]:
        formula, (n_points, n_columns) = self.metric.formula, self.points.shape
        if self._queries_so_far < FEW_QUERIES:
            return Exhaustive
        # The sizes are fitted to timings. Whole numbers tie, and a tree must then search again.
        has_ties = are_whole(self.points[:16])
        if formula == Formula.EUCLIDEAN:
            fewest = (6 if has_ties else 3) * n_columns**3 * (k + 4)
            pays = n_points > max(fewest, 64 * k) and self._queries_so_far > 8 * FEW_QUERIES
            return NarrowTree if pays else MatrixProduct
        if formula == Formula.NAN_EUCLIDEAN:
            return GappyProduct
        is_narrow = n_columns <= _TREE_COLUMNS.get(formula, 0)
        is_long = n_points > (256 if has_ties else 32) * n_columns**2
        return NarrowTree if is_narrow and is_long else self._exhaustive_kind()

    def _exhaustive_kind(self) -> type[Finder]:
        is_many = self.metric.formula == Formula.HAMMING and self._queries_so_far >= FEW_QUERIES
        return ByteCounts if is_many and self._fit_in_bytes else Exhaustive

    @cached_property
    def _fit_in_bytes(self) -> bool:
        return bool(-128 < self.points.min() <= self.points.max() < 128) and are_whole(self.points)
