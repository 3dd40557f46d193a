"""What the scan and the trees share: tiles of rounded points, and a proof that none was missed."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from knnlib.search.compiled import exact, layout, lists, terms
from knnlib.search.compiled.lists import EMPTY_KEY, NO_LIMIT, Shortlists
from knnlib.search.compiled.simd import KEYS, LANES
from knnlib.search.finders import BLOCK_CELLS, Candidates, Finder
from knnlib.search.metrics import Formula, Metric
from knnlib.search.rounding import DirectError, Frame
from knnlib.search.threads import blocks, run_all

_TERMS = {
    Formula.EUCLIDEAN: terms.Squares,
    Formula.MANHATTAN: terms.Absolutes,
    Formula.CHEBYSHEV: terms.Maxima,
    Formula.MINKOWSKI: terms.Powers,
    Formula.HAMMING: terms.Mismatches,
    Formula.GOWER: terms.GappyAbsolutes,
    Formula.NAN_EUCLIDEAN: terms.GappySquares,
}
# A block reads at most about this many numbers, so that an interrupt is noticed soon.
_BLOCK_WORK = 2**32


def aligned_empty(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Return an array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class TiledFinder(Finder):
    """Shortlists on rounded copies of the points, in a given order, then measures exactly."""

    lanes = LANES
    # A full list whose floor is under this part of its k-th distance is rounding's fault.
    _sharp_enough = 0.999

    def __init__(
        self, points: np.ndarray, metric: Metric, order: np.ndarray, n_threads: int, dtype: Any
    ) -> None:
        super().__init__(points, metric, n_threads)
        assert metric.formula is not None
        self.order, self.dtype = order, dtype
        self.frame = Frame(points, metric)
        self.error = DirectError(metric, self.frame, dtype)
        power = self.error.power
        self.term = _TERMS[metric.formula](
            int(power) if power % 1 == 0 and power < 64 else power, 1 / power
        )
        self._blurred = False

    def _make_tiles(self, n_columns: int) -> np.ndarray:
        n_tiles = -(-len(self.order) // self.lanes)
        tiles = aligned_empty((n_tiles, n_columns, self.lanes), self.dtype)
        parts = blocks(len(tiles), 2**17 // tiles[0].size + 1)
        run_all(partial(self._fill, tiles), parts, self.n_threads)
        return tiles

    def _fill(self, tiles: np.ndarray, part: slice) -> None:
        centre, scale = self.frame.centre, self.frame.scale
        layout.fill_tiles(self.points, self.order, centre, scale, tiles, part.start, part.stop)

    def first_width(self, k: int) -> int:
        return -(-(k + 3 + k // 8) // KEYS) * KEYS

    def wider(self, width: int) -> int:
        return width * (16 if width <= 64 else 4)

    def serves(self, width: int) -> bool:
        return width <= 8192 and width < len(self.points)

    def block_size(self, width: int) -> int:
        slowness = 64 if self.metric.formula == Formula.MINKOWSKI else 1
        by_time = max(_BLOCK_WORK // (self.points.size * slowness), 64 // slowness, 4)
        return min(BLOCK_CELLS // width, by_time, 16 * BLOCK_CELLS // self.points.shape[1])

    def _place(self, queries: np.ndarray) -> np.ndarray:
        return self.frame.place(queries, self.dtype)

    def _shortlist(self, near: np.ndarray, shortlists: Shortlists) -> object:
        raise NotImplementedError

    def _sharper(self) -> "TiledFinder | None":
        """Return a slower finder that rounds less, if there is one."""
        raise NotImplementedError

    @cached_property
    def sharper(self) -> "TiledFinder | None":
        return self._sharper()

    def new_lists(self, reach: np.ndarray, k: int, width: int) -> Shortlists:
        keys, head = aligned_empty((len(reach), width), np.float64), -(-(k + 1) // KEYS) * KEYS
        keys[:, :head] = EMPTY_KEY
        stretch, slacks, offsets = self.error.allowance(reach)
        margins = self.error.margins(reach)
        return Shortlists(
            keys,
            np.full(len(reach), head),
            np.full(len(reach), NO_LIMIT),
            np.full(len(reach), NO_LIMIT),
            np.float32(stretch),
            None if margins is None else margins.astype(np.float32),
            slacks.clip(max=NO_LIMIT).astype(np.float32),
            offsets.astype(np.float32),
            k,
            head,
            len(self.order),
            aligned_empty((16, self.lanes), self.dtype),
            np.empty(self.lanes),
        )

    def find(self, queries: np.ndarray, k: int, width: int) -> Candidates:
        if self._blurred and self.sharper:
            return self.sharper.find(queries, k, width)
        n_queries, metric = len(queries), self.metric
        near = self._place(queries)
        near = np.concatenate([near, near[-1:].repeat(-n_queries % 4, axis=0)])
        reach = self.error.reach(near)
        shortlists = self.new_lists(reach, k, width)
        self._shortlist(near, shortlists)
        shape = n_queries, max(k, lists.close(shortlists, n_queries))
        keys, lengths, limits = shortlists.keys, shortlists.lengths, shortlists.limits[:n_queries]
        found, distances = np.empty(shape, np.int64), np.empty(shape)
        unit = self.error.exact_unit(queries, reach, limits)
        recipe = int(metric.formula or 0), metric.p, metric.weights, metric.caps, unit
        exact.measure(recipe, self.points, self.order, queries, keys, lengths, found, distances)
        floor = self.error.floor(limits, reach[:n_queries])

        n_blurred = np.count_nonzero(floor < distances[:, k - 1] * self._sharp_enough) * (not unit)
        if n_blurred * 2 > max(n_queries, 32):
            self._blurred = True
        if n_blurred and (self._blurred or width > self.first_width(k)) and self.sharper:
            return self.sharper.find(queries, k, width)
        return Candidates(found, metric.report(distances), metric.report(floor))
