"""The kd-tree and the ball tree.

Both split the points at medians down to tiles. Several levels of splits then make one node of
``LANES`` children, so that a query weighs all of their boxes, or balls, in one vector.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knnlib.search.compiled import layout, shortlist
from knnlib.search.compiled.simd import LANES
from knnlib.search.compiled.tiled import TiledFinder, aligned_empty
from knnlib.search.metrics import Metric
from knnlib.search.rounding import Frame
from knnlib.search.threads import blocks, run_all

_HOME_DEPTH = 10
_SUBTREE_POINTS = 2**16


def _halvings(n_tiles: int) -> Iterator[np.ndarray]:
    """Yield the runs of tiles (first, middle, last) that each level of the tree splits."""
    edges = np.array([0, n_tiles])
    while len(edges) <= n_tiles:
        long = np.diff(edges) > 1
        first, last = edges[:-1][long], edges[1:][long]
        # In whole powers of LANES, so that every node holds a whole subtree.
        powers = LANES ** np.arange(8)
        unit = powers[np.searchsorted(powers, last - first) - 1]
        middle = first + ((last - first + unit - 1) // unit + 1) // 2 * unit
        yield np.column_stack([first, middle, last])
        edges = np.sort(np.concatenate([edges, middle]))


class Splits:
    """An order for the points in which each tile, and each aligned run of tiles, is compact."""

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        n_tiles, scale = -(-len(points) // LANES), 1 / Frame(points, metric).unit
        keys, levels = np.arange(len(points)), list(_halvings(n_tiles))
        # Indexed by the tile just after a split: its column and value, and the splits below it.
        self._splits = np.zeros((n_tiles, 2))
        self._next = np.arange(n_tiles).repeat(2).reshape(-1, 2)
        self._top = levels[0][0, 1] if levels else 0
        depths = np.full(n_tiles + 1, -1)
        depths[self._top] = 0
        for depth, (first, middle, last) in enumerate(
            (runs.T for runs in levels[1:_HOME_DEPTH]), 1
        ):
            right = depths[first] > depths[last]
            self._next[np.where(right, first, last), right * 1] = middle
            depths[middle] = depth

        def split(runs: np.ndarray) -> None:
            work = np.empty((2, points.shape[1]))
            layout.split_runs(points, scale, keys, runs, self._splits, work)

        while levels and np.ptp(levels[0], axis=1).max() * LANES > _SUBTREE_POINTS:
            run_all(split, list(levels.pop(0)[:, None]), n_threads)
        if levels:
            # Depth first from here on, so that a subtree's points stay in the cache.
            runs = np.concatenate(levels)
            runs = runs[runs[:, 0].argsort(kind="stable")]
            subtrees = np.split(runs, np.searchsorted(runs[:, 0], levels[0][1:, 0]))
            run_all(split, subtrees, n_threads)
        keys &= layout.ROW_BITS
        self.order = keys

    def by_home(self, queries: np.ndarray) -> np.ndarray:
        """Return an order for the queries in which near ones follow each other."""
        homes = np.full(len(queries), self._top)
        layout.find_homes(queries, self._splits, self._next, _HOME_DEPTH, homes)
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

    def visiting_order(self, queries: np.ndarray) -> np.ndarray | None:
        return self._splits.by_home(queries) if self.tiles.nbytes > 2**19 else None

    def _shortlist(self, near: np.ndarray, lists: shortlist.Shortlists) -> int:
        path = np.empty(len(self._levels), np.int64)
        return shortlist.descend(
            self.term, self._nodes, self._levels, self._shrink, self.tiles, near, lists, path
        )

    def visits(self, queries: np.ndarray, k: int) -> float:
        """Return how many nodes and tiles these queries read, on average."""
        near = self.frame.place(queries, self.dtype)
        return self._shortlist(
            near, self.new_lists(self.error.reach(near), k, self.first_width(k))
        ) / len(near)

    def _sharper(self) -> "KdTree | None":
        if self.dtype == np.float64:
            return None
        return type(self)(self.points, self.metric, self.n_threads, np.float64)


class BallTree(KdTree):
    """Bounds each child by a ball: its centre, then minus its radius, so that infinity is no ball."""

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
