"""Choosing the quickest way to find candidates. The choice never changes an answer."""

import os
from typing import Any

import numpy as np

from knnlib.search.finders import Exhaustive, Finder
from knnlib.search.metrics import Formula, Metric
from knnlib.search.rounding import are_whole
from knnlib.search.threads import thread_count
from knnlib.search.uncompiled import GappyProduct, MatrixProduct, NarrowTree, PlainProduct

# Below this many query-point pairs or queries, preparing costs more than measuring everything.
FEW_PAIRS = 30_000
FEW_QUERIES = 12
# Below this many queries, a product in float64 is over before a rounded copy could be made.
PLAIN_QUERIES = 64
# Up to about 5,000 rows, NumPy answers sooner than numba can be loaded, let alone compile.
LESSON_POINTS = 6_000
LESSON_PAIRS = 36_000_000
LESSON_WORK = 2_500_000_000
# The widest table on which a tree beats measuring everything.
_TREE_COLUMNS: dict[Formula | None, int] = {
    Formula.MANHATTAN: 7,
    Formula.CHEBYSHEV: 12,
    Formula.MINKOWSKI: 24,
}


class Planner:
    """Builds finders for one set of points when they are first needed, and keeps them."""

    def __init__(self, points: np.ndarray, metric: Metric, algorithm: str) -> None:
        self.points, self.metric, self.algorithm = points, metric, algorithm
        self._built: dict[type[Finder], Finder] = {Exhaustive: Exhaustive(points, metric)}
        self._compiled: Any = None
        self._queries_so_far = self._cost_so_far = 0

    def choose(self, queries: np.ndarray, k: int, n_jobs: int | None) -> Finder:
        """Return a finder for the k nearest points of these queries."""
        n_points, n_columns = self.points.shape
        pairs = len(queries) * n_points
        is_few = pairs * max(1, n_columns // 32) < FEW_PAIRS
        if is_few or self.metric.formula is None or k * 8 > n_points or k > 2000:
            return self._built[Exhaustive]
        self._queries_so_far += len(queries)
        # However few its queries, a call reads every point.
        self._cost_so_far += max(len(queries), PLAIN_QUERIES // 4)
        is_wide = self.metric.formula == Formula.EUCLIDEAN and n_columns >= 24
        if is_wide and self._cost_so_far < PLAIN_QUERIES:
            return self._uncompiled(PlainProduct if len(queries) > 2 else Exhaustive, n_jobs)
        if n_points <= LESSON_POINTS:
            large = pairs > LESSON_PAIRS or pairs * n_columns > LESSON_WORK
        else:
            large = self._queries_so_far * n_points * n_columns > LESSON_PAIRS
        if (large or self._compiled) and os.environ.get("NUMBA_DISABLE_JIT", "0") == "0":
            if self._compiled is None:
                from knnlib.search.compiled.chooser import Chooser

                self._compiled = Chooser(self.points, self.metric, self.algorithm)
            return self._compiled.choose(queries, k, thread_count(n_jobs))
        return self._uncompiled(self._uncompiled_kind(k), n_jobs)

    def _uncompiled(self, kind: type[Finder], n_jobs: int | None) -> Finder:
        if kind not in self._built:
            self._built[kind] = kind(self.points, self.metric, thread_count(n_jobs))
        return self._built[kind]

    def _uncompiled_kind(self, k: int) -> type[Finder]:
        formula, (n_points, n_columns) = self.metric.formula, self.points.shape
        if self._queries_so_far < FEW_QUERIES:
            return Exhaustive
        if formula == Formula.EUCLIDEAN:
            # Fitted to timings. Whole numbers tie, and a tree must then search again.
            fewest = (6 if are_whole(self.points[:16]) else 3) * n_columns**3 * (k + 4)
            pays = n_points > max(fewest, 64 * k) and self._queries_so_far > 8 * FEW_QUERIES
            return NarrowTree if pays else MatrixProduct
        if formula == Formula.NAN_EUCLIDEAN:
            return GappyProduct
        return NarrowTree if n_columns <= _TREE_COLUMNS.get(formula, 0) else Exhaustive
