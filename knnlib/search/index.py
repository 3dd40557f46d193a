"""The training rows, ready to be searched in bounded blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knnlib.search.duplicates import group_rows
from knnlib.search.metrics import Metric, Table
from knnlib.search.neighbourhood import Neighbourhood
from knnlib.search.planner import Planner
from knnlib.search.rounds import Answers, Search

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")


class Index:
    """Training rows, with identical ones collapsed into one point.

    Parameters
    ----------
    table : a float matrix or, if the metric takes text, a DataFrame whose numbers are float64.
        It is not copied, so it must not change.
    metric : the distance, which is fitted here.
    algorithm : how large searches find candidates. It never changes an answer.
    kinds : a whole number for each row. Identical rows of different kinds are not collapsed.
    encoded : whether the metric is already fitted, and has encoded the table and all queries.

    >>> from knnlib.search import make_metric
    >>> index = Index(np.array([[0.0], [2.0], [5.0]]), make_metric("euclidean"))
    >>> distances, rows = index.search(np.array([[4.0]]), 2, lambda near: near.nearest_rows(2))
    >>> rows.tolist()
    [[2, 1]]
    """

    def __init__(
        self,
        table: Table,
        metric: Metric,
        algorithm: str = "auto",
        kinds: np.ndarray | None = None,
        *,
        encoded: bool = False,
    ) -> None:
        if algorithm in ("kd_tree", "ball_tree") and not metric.has_geometry:
            raise ValueError(
                f"algorithm={algorithm!r} cannot serve this metric: a tree needs euclidean, "
                "manhattan, minkowski, chebyshev or cosine. Use algorithm='auto' or 'brute'."
            )
        if not encoded:
            metric.fit(table)
        self._encode: Callable[[Table], np.ndarray] = np.asarray if encoded else metric.encode
        # Float32 rows take half the time to copy and to read, so they are widened only at need.
        is_single = metric.takes_singles and getattr(table, "dtype", None) == np.float32
        rows = np.asarray(table) if is_single else self._encode(table)
        self.metric, self.algorithm, self.n_rows = metric, algorithm, len(rows)
        self.groups = group_rows(rows, kinds)
        if not self.groups.all_distinct:
            rows = rows.take(self.groups.first_rows, axis=0)
        self._planner = Planner(rows, metric, algorithm)

    @property
    def points(self) -> np.ndarray:
        """The distinct rows, encoded as float64."""
        return self._planner.points

    def __getstate__(self) -> dict[str, Any]:
        # Trees and tiles suit one processor, and are quick to build again.
        planner = Planner(self._planner.stored, self.metric, self.algorithm)
        return {**vars(self), "_planner": planner}

    def search(
        self,
        table: Table | None,
        k: int,
        answer: Callable[[Neighbourhood], Answers],
        *,
        n_jobs: int | None = None,
        cells_per_candidate: int = 1,
    ) -> Answers:
        """Find each query's neighbourhood, and return what ``answer`` makes of them.

        ``answer`` sees a block of queries at a time, from any thread, and returns arrays with a
        row for each. It may see identical queries only once. If it holds many numbers for each
        candidate, say how many, and the blocks shrink.
        With no ``table``, the training rows are the queries, each without itself.
        """
        own = table is None
        self._check_k(k, own)

        def run(queries: np.ndarray) -> Answers:
            search = Search(self.groups, queries, k, own, answer, cells_per_candidate)
            return search.run(self._planner, n_jobs)

        if table is None:
            is_plain = self.groups.all_distinct
            return run(self.points if is_plain else self.points[self.groups.point_of])
        queries = self._encode(table)
        # Where training rows repeat, so do queries, and each of them meets many ties.
        if len(queries) >= 200 and not self.groups.all_distinct:
            twins = group_rows(queries)
            if twins.n_points < 0.8 * len(queries):
                answers = run(queries.take(twins.first_rows, axis=0))
                return tuple(each.take(twins.point_of, axis=0) for each in answers)
        return run(queries)

    def _check_k(self, k: int, own: bool) -> None:
        if k > self.n_rows - own:
            available = f"{self.n_rows - 1} other" if own else self.n_rows
            raise ValueError(
                f"n_neighbors={k}, but there are only {available} training rows to ask "
                f"(n_samples={self.n_rows}). Use a smaller k, or more rows."
            )
