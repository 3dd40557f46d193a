"""Choosing the quickest way to find candidates. The choice never changes an answer."""

import numpy as np

from knnlib.search.finders import Exhaustive, Finder, MatrixProduct, NarrowTree
from knnlib.search.metrics import Formula, Metric

# Below this many query-point pairs, any preparation costs more than measuring them all.
FEW_PAIRS = 30_000


class Planner:
    """Builds finders for one set of points when they are first needed, and keeps them."""

    def __init__(self, points: np.ndarray, metric: Metric, algorithm: str) -> None:
        self.points, self.metric, self.algorithm = points, metric, algorithm
        self._exhaustive = Exhaustive(points, metric)
        self._plain: Finder | None = None

    def choose(self, queries: np.ndarray, k: int, n_jobs: int | None) -> Finder:
        n_points = len(self.points)
        if len(queries) * n_points < FEW_PAIRS or k * 8 > n_points:
            return self._exhaustive
        if self._plain is None:
            self._plain = self._plain_finder()
        return self._plain

    def _plain_finder(self) -> Finder:
        formula, n_columns = self.metric.formula, self.points.shape[1]
        if n_columns <= 4 and formula in (Formula.EUCLIDEAN, Formula.MANHATTAN, Formula.CHEBYSHEV):
            return NarrowTree(self.points, self.metric)
        if formula == Formula.EUCLIDEAN:
            return MatrixProduct(self.points, self.metric)
        return self._exhaustive
