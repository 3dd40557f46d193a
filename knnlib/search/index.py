"""The training rows, ready to be searched in bounded blocks."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from knnlib.search.duplicates import Groups, group_rows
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
        row for each. If it holds many numbers for each candidate, say how many, and the blocks
        shrink. With no ``table``, the training rows are the queries, each without itself.
        """
        own = table is None
        self._check_k(k, own)
        if table is not None:
            queries = self._encode(table)
        else:
            queries = self.points if self.groups.all_distinct else self.points[self.groups.point_of]
        search = _Search(self.groups, queries, k, own, answer, cells_per_candidate)
        return search.run(self._planner, n_jobs)

    def _check_k(self, k: int, own: bool) -> None:
        if k > self.n_rows - own:
            available = f"{self.n_rows - 1} other" if own else self.n_rows
            raise ValueError(
                f"n_neighbors={k}, but there are only {available} training rows to ask "
                f"(n_samples={self.n_rows}). Use a smaller k, or more rows."
            )


class _Search:
    """One call's worth of searching, in rounds. Each asks again the queries left unsettled."""

    def __init__(
        self,
        groups: Groups,
        queries: np.ndarray,
        k: int,
        own: bool,
        answer: Callable[[Neighbourhood], Answers],
        cells_per_candidate: int,
    ) -> None:
        self.groups, self.queries, self.k, self.own = groups, queries, k, own
        self.answer, self.cells_per_candidate = answer, cells_per_candidate
        self.n_points = min(k + own, groups.n_points)
        self.outputs: list[np.ndarray] = []
        self.lock = threading.Lock()
        self.over = False

    def run(self, planner: Planner, n_jobs: int | None) -> Answers:
        finder = planner.choose(self.queries, self.n_points, n_jobs)
        n_queries, width = len(self.queries), finder.first_width(self.n_points)
        if isinstance(finder, Exhaustive) and n_queries <= self._block_size(finder, width):
            found = finder.find(self.queries, self.n_points, width)
            own_rows = np.arange(n_queries) if self.own else None
            return self.answer(Neighbourhood(self.groups, self.queries, *found[:2], own_rows))

        order = finder.visiting_order(self.queries)
        which = np.arange(n_queries) if order is None else order
        try:
            while len(which := self._round(finder, which, width, n_jobs)):
                if finder.serves(finder.wider(width)):
                    width = finder.wider(width)
                else:
                    finder = planner.successor(finder, n_jobs)
        finally:
            self.over = True  # After an interrupt, this stops the threads that are still busy.
        return tuple(self.outputs)

    def _block_size(self, finder: Finder, width: int) -> int:
        return max(
            1, min(finder.block_size(width), 8 * BLOCK_CELLS // (width * self.cells_per_candidate))
        )

    def _round(
        self, finder: Finder, which: np.ndarray, width: int, n_jobs: int | None
    ) -> np.ndarray:
        """Answer those of these queries whose lists hold every tie, and return the others."""
        settled, self.width = np.zeros(len(which), bool), width

        def work(block: slice) -> None:
            asked, width = which[block], self.width
            for part in blocks(len(asked), self._block_size(finder, width)):
                if not self.over:
                    settled[block][part] = self._settle(finder, asked[part], width)

        is_first = width == finder.first_width(self.n_points)
        is_long = finder.is_worth_threads(len(which), self.n_points if is_first else width)
        n_threads = thread_count(n_jobs) if is_long else 1
        n_blocks = -(-len(which) // self._block_size(finder, width))
        if len(which) >= 32 * n_threads:
            n_blocks += -n_blocks % n_threads
        # Once woken, BLAS's threads spin for longer than a later round lasts, in everyone's way.
        holds_blas = finder.uses_blas and (n_threads > 1 or not is_first)
        with one_blas_thread() if holds_blas else nullcontext():
            run_all(work, blocks(len(which), -(-len(which) // n_blocks)), n_threads)
        return which[~settled]

    def _settle(self, finder: Finder, asked: np.ndarray, width: int) -> np.ndarray | bool:
        """Answer the queries whose neighbourhoods are provably complete, and mark them."""
        is_all = len(asked) == len(self.queries) and (asked[1:] > asked[:-1]).all()
        queries = self.queries if is_all else self.queries.take(asked, axis=0)
        points, distances, floor = finder.find(queries, self.n_points, width)
        near = Neighbourhood(self.groups, queries, points, distances, asked if self.own else None)
        if floor is None or (complete := floor > near.reach(self.k)).all():
            self._record(asked, near)
            return True
        if complete.any():
            self._record(asked[complete], near.select(complete))
        if len(asked) >= 32 and complete.mean() < 0.5 and finder.serves(finder.wider(width)):
            self.width = finder.wider(width)  # Later blocks will tie as much: let them start there.
        return complete

    def _record(self, asked: np.ndarray, near: Neighbourhood) -> None:
        parts = self.answer(near)
        with self.lock:
            if not self.outputs:
                self.outputs = [np.empty((len(self.queries), *a.shape[1:]), a.dtype) for a in parts]
        for output, part in zip(self.outputs, parts, strict=True):
            put_rows(output, asked, part)
