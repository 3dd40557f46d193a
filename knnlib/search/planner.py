"""Choosing the quickest way to find candidates. The choice never changes an answer."""

from typing import Any

import numpy as np

from knnlib.search.finders import Exhaustive, Finder, MatrixProduct, NarrowTree
from knnlib.search.metrics import Formula, Metric
from knnlib.search.threads import thread_count

# Below this many query-point pairs or queries, preparing costs more than measuring everything.
FEW_PAIRS = 30_000
FEW_QUERIES = 24
# Up to about 5,000 rows, NumPy answers sooner than numba can be loaded, let alone compile.
LESSON_POINTS = 6_000
LESSON_PAIRS = 36_000_000
LESSON_WORK = 2_500_000_000
# The widest table on which a tree beats NumPy's way of scanning under each formula.
_TREE_COLUMNS: dict[Formula | None, int] = {
    Formula.EUCLIDEAN: 5,
    Formula.MANHATTAN: 7,
    Formula.CHEBYSHEV: 12,
    Formula.MINKOWSKI: 24,
}


class Planner:
    """Builds finders for one set of points when they are first needed, and keeps them."""

    def __init__(self, points: np.ndarray, metric: Metric, algorithm: str) -> None:
        self.points, self.metric, self.algorithm = points, metric, algorithm
        self._exhaustive = Exhaustive(points, metric)
        self._plain: Finder | None = None
        self._compiled: Any = None
        self._queries_so_far = 0

    def choose(self, queries: np.ndarray, k: int, n_jobs: int | None) -> Finder:
        """Return a finder for the k nearest points of these queries."""
        n_points, n_columns = self.points.shape
        pairs = len(queries) * n_points
        if pairs < FEW_PAIRS or self.metric.formula is None or k * 8 > n_points or k > 2000:
            return self._exhaustive
        self._queries_so_far += len(queries)
        if n_points <= LESSON_POINTS:
            large = pairs > LESSON_PAIRS or pairs * n_columns > LESSON_WORK
        else:
            large = self._queries_so_far * n_points * n_columns > LESSON_PAIRS
        if large or self._compiled:
            if self._compiled is None:
                from knnlib.search.compiled.chooser import Chooser

                self._compiled = Chooser(self.points, self.metric, self.algorithm)
            return self._compiled.choose(queries, k, thread_count(n_jobs))
        if self._queries_so_far < FEW_QUERIES:
            return self._exhaustive
        if self._plain is None:
            self._plain = self._plain_finder()
        return self._plain

    def _plain_finder(self) -> Finder:
        euclidean, n_columns = self.metric.formula == Formula.EUCLIDEAN, self.points.shape[1]
        if n_columns <= _TREE_COLUMNS.get(self.metric.formula, 0):
            return NarrowTree(self.points, self.metric)
        return MatrixProduct(self.points, self.metric) if euclidean else self._exhaustive
