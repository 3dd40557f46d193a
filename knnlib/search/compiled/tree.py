"""The kd-tree and the ball tree.

Both split the points at medians down to tiles. Several levels of splits then make one node of
``LANES`` children, so that a query weighs all of their boxes, or balls, in one vector.
"""

from typing import Any

import numpy as np

from knnlib.search.compiled import layout, shortlist
from knnlib.search.compiled.lists import Shortlists
from knnlib.search.compiled.simd import LANES
from knnlib.search.compiled.tiled import TiledFinder, aligned_empty
from knnlib.search.metrics import Metric
from knnlib.search.rounding import Frame
from knnlib.search.threads import blocks, run_all

_HOME_DEPTH = 10


class Splits:
    """An order for the points in which each tile, and each aligned run of tiles, is compact."""

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        n_splits, scale = (len(points) - 1) // LANES, 1 / Frame(points, metric).unit
        self._runs, self._splits = np.empty((n_splits, 3), np.int64), np.empty((n_splits, 2))
        self.order = np.arange(len(points))
        if n_splits:
            layout.plan_runs(self._runs)

        def split(part: slice) -> None:
            work = np.empty((2, points.shape[1]))
            layout.split_runs(points, scale, self.order, self._runs[part], self._splits[part], work)

        # Large runs are split one at a time. The others are finished while in one core's cache.
        largest = np.clip(len(points) * 0.7 // n_threads, 2**15, 2**16) // LANES
        ready = [0] if n_splits else []
        while ready:
            parts, waiting = [], []
            for i in ready:
                first, middle, last = self._runs[i].tolist()
                if last - first <= largest:
                    parts.append(slice(i, i + last - first - 1))
                else:
                    parts.append(slice(i, i + 1))
                    waiting += [i + 1, i + middle - first][: 1 + (last - middle > 1)]
            run_all(split, parts, n_threads)
            ready = waiting
        self.order &= layout.ROW_BITS

    def by_home(self, queries: np.ndarray) -> np.ndarray:
        """Return an order for the queries in which near ones follow each other."""
        homes = np.zeros(len(queries), np.int64)
        layout.find_homes(queries, self._runs, self._splits, _HOME_DEPTH, homes)
        homes <<= 32
        homes |= np.arange(len(queries))
        homes.sort()
        return homes & layout.ROW_BITS


class KdTree(TiledFinder):
    """Bounds each child by a box: its lowest values, then its highest."""

    _shrink: float | None = None

    def __init__(
        self, points: np.ndarray, metric: Metric, n_threads: int, dtype: Any = np.float32
    ) -> None:
        self._splits = Splits(points, metric, n_threads)
        super().__init__(points, metric, self._splits.order, n_threads, dtype)
        self.tiles = self._make_tiles(points.shape[1])
        low, high = self.tiles.min(axis=2), self.tiles.max(axis=2)
        levels: list[np.ndarray] = []
        while not levels or len(levels[0]) > 1:
            levels.insert(0, _in_nodes(self._bounds(low, high, LANES ** len(levels))))
            starts = np.arange(0, len(low), LANES)
            low, high = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
        self._levels = np.cumsum([0, *map(len, levels[:-1])])
        self._nodes = aligned_empty((sum(map(len, levels)), *levels[0].shape[1:]), dtype)
        np.concatenate(levels, out=self._nodes)

    def _bounds(self, low: np.ndarray, high: np.ndarray, n_tiles: int) -> np.ndarray:
        """Return a row of bounds for each child of ``n_tiles`` tiles, given its box."""
        return np.hstack([low, high])

    def first_width(self, k: int) -> int:
        # In more columns a descent costs enough that room for ties beats making it twice.
        return super().first_width(k + 16 * (self.points.shape[1] > 3))

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        return n_queries * (k + 10) * self.points.shape[1] ** 2 > 500_000

    def visiting_order(self, queries: np.ndarray) -> np.ndarray | None:
        return (
            self._splits.by_home(queries)
            if len(self.tiles) > 1 and self.tiles.nbytes > 2**19
            else None
        )

    def _shortlist(self, near: np.ndarray, lists: Shortlists) -> int:
        path = np.empty(len(self._levels), np.int64)
        return shortlist.descend(
            self.term, self._nodes, self._levels, self._shrink, self.tiles, near, lists, path
        )

    def visits(self, queries: np.ndarray, k: int) -> float:
        """Return how many nodes and tiles these queries read, on average."""
        near = self._place(queries)
        return self._shortlist(
            near, self.new_lists(self.error.reach(near), k, self.first_width(k))
        ) / len(near)

    def _sharper(self) -> "KdTree | None":
        if self.dtype == np.float64:
            return None
        return type(self)(self.points, self.metric, self.n_threads, np.float64)


class BallTree(KdTree):
    """Bounds each child by a ball: its centre, then minus its radius, so infinity is no ball."""

    def _bounds(self, low: np.ndarray, high: np.ndarray, n_tiles: int) -> np.ndarray:
        self._shrink = 1 - self.error.relative
        centres, farthest = (low + high) / 2, np.empty(len(self.tiles))
        for part in blocks(len(self.tiles), 2**17 // self.tiles[0].size + 1):
            own_centres = centres[np.arange(part.start, part.stop) // n_tiles, :, None]
            gaps = np.abs(self.tiles[part] - own_centres.astype(np.float64))
            unit = gaps.max(axis=(1, 2)) + 1e-300  # So that a high power cannot overflow.
            lengths = np.linalg.norm(gaps / unit[:, None, None], self.metric.p, axis=1)
            farthest[part] = lengths.max(axis=1) * unit
        radii = np.maximum.reduceat(farthest, np.arange(0, len(farthest), n_tiles))
        return np.column_stack([centres, -radii / self._shrink])


def _in_nodes(bounds: np.ndarray) -> np.ndarray:
    """Turn a row for each child into (nodes, numbers, LANES). Spare children are out of reach."""
    padded = np.full((-(-len(bounds) // LANES) * LANES, bounds.shape[1]), np.inf, bounds.dtype)
    padded[: len(bounds)] = bounds
    return padded.reshape(-1, LANES, bounds.shape[1]).transpose(0, 2, 1)
