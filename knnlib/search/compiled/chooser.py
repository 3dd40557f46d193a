"""Choosing between the compiled scan and the trees.

How much of a table a tree can skip depends on the data's shape, not only on its size, so "auto"
tries a tree on a sample. The costs, in nanoseconds, were fitted to timings; only ratios matter.
"""

import math

import numpy as np

from knnlib.search.compiled.scan import PackedScan, ProductScan, Scan
from knnlib.search.compiled.simd import HAS_PAIR_PRODUCTS, LANES, SCAN_LANES
from knnlib.search.compiled.tiled import TiledFinder
from knnlib.search.compiled.tree import BallTree, KdTree
from knnlib.search.metrics import Formula, Metric

_SAMPLE_STEP = 16
_PILOT_QUERIES = 32


class Chooser:
    """Builds compiled finders for one set of points when they are first needed, and keeps them."""

    def __init__(self, points: np.ndarray, metric: Metric, algorithm: str) -> None:
        self.points, self.metric, self.algorithm = points, metric, algorithm
        self._built: dict[str, TiledFinder] = {}
        self._fractions: dict[int, float] = {}
        self._queries_so_far = 0

    def choose(self, queries: np.ndarray, k: int, n_threads: int) -> TiledFinder:
        name = self.algorithm
        if name == "auto":
            # Counting earlier calls lets a tree pay for itself over many small ones.
            self._queries_so_far += max(len(queries), 4)
            name = "kd_tree" if self._tree_is_cheaper(queries, k) else "brute"
        if name not in self._built:
            kinds = {"brute": self._scan_kind(), "kd_tree": KdTree, "ball_tree": BallTree}
            self._built[name] = kinds[name](self.points, self.metric, n_threads)
        return self._built[name]

    def _scan_kind(self) -> type[Scan]:
        if self.metric.formula != Formula.EUCLIDEAN or self.points.shape[1] < 8:
            return Scan
        return PackedScan if HAS_PAIR_PRODUCTS else ProductScan

    def _tree_is_cheaper(self, queries: np.ndarray, k: int) -> bool:
        if not self.metric.has_geometry:
            return False
        n_points, n_columns = self.points.shape
        n_tiles, arithmetic = n_points / LANES, 0.0
        if self.metric.formula == Formula.MINKOWSKI:
            arithmetic = n_columns * (200 if self.metric.p % 1 else self.metric.p)
        # In narrow registers, a scan in floats gains less from sharing its tiles.
        slowness = 1 if SCAN_LANES == LANES or self._scan_kind() is PackedScan else 2.8
        scan = n_tiles * (slowness * (1.5 + 0.55 * n_columns) + arithmetic)
        # A scan meets the nearest points late, so it lists many more on the way.
        scan += 12 * k * math.log(n_points / k)
        build = n_points * math.log2(n_tiles + 1) * (6 + 0.25 * n_columns)
        build *= ("kd_tree" not in self._built) / self._queries_so_far
        if build > scan:
            return False
        if n_columns <= 4 or n_tiles < 32:
            return n_columns <= 6
        # A scan shares each tile among many queries. A tree fetches it again for each one.
        fetch = 2.7 if n_points * n_columns < 2**22 else 6
        visit = 15 + fetch * n_columns + arithmetic
        return build + self._fraction_visited(queries, k) * n_tiles * visit < scan

    def _fraction_visited(self, queries: np.ndarray, k: int) -> float:
        """Estimate what part of its tiles a tree on all the points would read."""
        if k not in self._fractions:
            step = min(_SAMPLE_STEP, len(self.points) // (16 * LANES))
            rows = np.arange(0, len(self.points) - step, step)
            rows += np.random.default_rng(0).integers(step, size=len(rows))
            tree = KdTree(self.points.take(rows, axis=0), self.metric, 1)
            # A sample's nearest points are further off, so fewer of them span the same space.
            fewer = max(1, round(k / step))
            visits = tree.visits(queries[:: len(queries) // _PILOT_QUERIES + 1], fewer)
            coarse = min(1, visits / len(tree.tiles))
            # Smaller tiles fit the neighbourhood more closely, unless nothing could be skipped.
            refinement = step**-0.4 * (k / step / fewer) ** 0.2
            self._fractions[k] = coarse * refinement ** (1 - coarse**2)
        return self._fractions[k]
