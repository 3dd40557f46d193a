"""One call's worth of searching: in blocks, on threads, until every list is provably whole."""

import threading
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from knnlib.search.duplicates import Groups
from knnlib.search.finders import BLOCK_CELLS, Exhaustive, Finder
from knnlib.search.neighbourhood import Neighbourhood
from knnlib.search.planner import Planner
from knnlib.search.rowwise import put_rows
from knnlib.search.threads import blocks, one_blas_thread, run_all, thread_count

Answers = tuple[np.ndarray, ...]


class Search:
    """Searches in rounds. Each asks again, with a longer list, the queries left unsettled."""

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
        is_one_block = n_queries == 1 or (
            n_queries <= self._block_size(finder, width)
            and not finder.is_worth_threads(n_queries, self.n_points)
        )
        if is_one_block and isinstance(finder, Exhaustive):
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
        if len(which) >= finder.fewest_in_a_share * n_threads:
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
