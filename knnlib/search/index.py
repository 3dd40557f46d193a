"""The training rows, ready to be searched in bounded blocks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np

from knnlib.search.duplicates import group_rows
from knnlib.search.finders import BLOCK_CELLS, Exhaustive, Finder
from knnlib.search.metrics import Metric, Table
from knnlib.search.neighbourhood import Neighbourhood
from knnlib.search.planner import Planner
from knnlib.search.rowwise import put_rows
from knnlib.search.threads import blocks, one_blas_thread, run_all, thread_count

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")

Answers = tuple[np.ndarray, ...]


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
        rows = self._encode(table)
        self.metric, self.algorithm, self.n_rows = metric, algorithm, len(rows)
        self.groups = group_rows(rows, kinds)
        if not self.groups.all_distinct:
            rows = rows.take(self.groups.first_rows, axis=0)
        self.points = rows
        self._planner = Planner(rows, metric, algorithm)

    def __getstate__(self) -> dict[str, Any]:
        # Trees and tiles suit one processor, and are quick to build again.
        return {**vars(self), "_planner": Planner(self.points, self.metric, self.algorithm)}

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
        row for each. If it holds many numbers for each candidate, say how many, and the blocks
        shrink. With no ``table``, the training rows are the queries, each without itself.
        """
        own = table is None
        self._check_k(k, own)
        if table is not None:
            queries = self._encode(table)
        else:
            queries = self.points if self.groups.all_distinct else self.points[self.groups.point_of]
        search = _Search(self, queries, k, own, cells_per_candidate)
        finder = self._planner.choose(queries, search.n_points, n_jobs)
        return search.run(finder, answer, n_jobs)

    def _check_k(self, k: int, own: bool) -> None:
        if k > self.n_rows - own:
            available = f"{self.n_rows - 1} other" if own else self.n_rows
            raise ValueError(
                f"n_neighbors={k}, but there are only {available} training rows to ask "
                f"(n_samples={self.n_rows}). Use a smaller k, or more rows."
            )


class _Search:
    """One call's worth of searching."""

    def __init__(
        self, index: Index, queries: np.ndarray, k: int, own: bool, cells_per_candidate: int
    ) -> None:
        self.index, self.queries, self.k, self.own = index, queries, k, own
        self.cells_per_candidate = cells_per_candidate
        self.over = False
        self.n_points = min(k + own, len(index.points))

    def run(
        self, finder: Finder, answer: Callable[[Neighbourhood], Answers], n_jobs: int | None
    ) -> Answers:
        n_queries, width = len(self.queries), finder.first_width(self.n_points)
        size = self._block_size(finder, width)
        if isinstance(finder, Exhaustive) and n_queries <= size:
            found = finder.find(self.queries, self.n_points, width)
            own_rows = np.arange(n_queries) if self.own else None
            return answer(Neighbourhood(self.index.groups, self.queries, *found[:2], own_rows))

        self.width = width
        outputs: list[np.ndarray] = []
        lock = threading.Lock()
        order = finder.visiting_order(self.queries)
        order = np.arange(n_queries) if order is None else order

        def work(block: slice) -> None:
            for which, neighbourhood in self._settle(finder, order[block], self.width):
                parts = answer(neighbourhood)
                with lock:
                    if not outputs:
                        outputs.extend(np.empty((n_queries, *a.shape[1:]), a.dtype) for a in parts)
                for output, part in zip(outputs, parts, strict=True):
                    put_rows(output, which, part)

        n_threads = thread_count(n_jobs) if finder.is_worth_threads(n_queries, self.n_points) else 1
        n_blocks = -(-n_queries // size)
        if n_queries >= 32 * n_threads:
            n_blocks += -n_blocks % n_threads
        try:
            with one_blas_thread() if finder.uses_blas and n_threads > 1 else nullcontext():
                run_all(work, blocks(n_queries, -(-n_queries // n_blocks)), n_threads)
        finally:
            self.over = True  # After an interrupt, this stops the threads that are still busy.
        return tuple(outputs)

    def _block_size(self, finder: Finder, width: int) -> int:
        return max(
            1, min(finder.block_size(width), 8 * BLOCK_CELLS // (width * self.cells_per_candidate))
        )

    def _settle(
        self, finder: Finder, which: np.ndarray, width: int
    ) -> Iterator[tuple[np.ndarray, Neighbourhood]]:
        """Yield neighbourhoods that provably hold every tie, widening the others' lists."""
        for block in blocks(len(which), self._block_size(finder, width)):
            if self.over:
                return
            asked = which[block]
            queries = self.queries.take(asked, axis=0)
            points, distances, floor = finder.find(queries, self.n_points, width)
            own_rows = asked if self.own else None
            near = Neighbourhood(self.index.groups, queries, points, distances, own_rows)
            if floor is None or (complete := floor > near.reach(self.k)).all():
                yield asked, near
                continue
            if complete.any():
                yield asked[complete], near.select(complete)
            wider = finder.wider(width)
            if not finder.serves(wider):
                exhaustive = Exhaustive(self.index.points, self.index.metric)
                yield from self._settle(exhaustive, asked[~complete], wider)
                continue
            if len(asked) >= 32 and complete.mean() < 0.5:
                self.width = wider  # Later blocks will tie as much, so let them start there.
            yield from self._settle(finder, asked[~complete], wider)
