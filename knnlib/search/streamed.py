"""One pass over the points as they lie, where a prepared copy would not repay its making."""

import threading
from typing import Any

import numpy as np

from knnlib.search.finders import BLOCK_CELLS
from knnlib.search.metrics import Metric
from knnlib.search.rounding import ProductError, Unmoved
from knnlib.search.rowwise import kth_at_most
from knnlib.search.threads import blocks, one_blas_thread, run_all
from knnlib.search.uncompiled import CutOffs, Product, Shortlist

# Columns are summed in runs, since the error grows with the number of terms in one sum.
RUN = 1024


def suits_float32(points: np.ndarray) -> bool:
    """Say whether most points, uncentred and unscaled, would stay distinct in float32 totals."""
    sample = points[:: len(points) // 16 + 1, :: points.shape[1] // 512 + 1].astype(float)
    if not 1e-8 < np.abs(sample).max() < 1e8:
        return False
    gaps = np.diff(sample, axis=0)
    spread = np.sort(np.vecdot(gaps, gaps))[len(gaps) // 4]
    return bool(np.vecdot(sample, sample).mean() * (_n_terms(points) + 64) < 8000 * spread)


class StreamedProduct(Product):
    """Threads share out the points, and multiply each part with all the queries in float64."""

    dtype: Any = np.float64

    def __init__(self, points: np.ndarray, metric: Metric, n_threads: int) -> None:
        super().__init__(points, metric, n_threads)
        limits = np.finfo(self.dtype)
        frame, roundoff = Unmoved(points.shape[1]), float(limits.eps) / 2
        self._error = ProductError(metric, frame, points, roundoff, _n_terms(points))
        self._longest = float(limits.max) / 16

    def serves(self, width: int) -> bool:
        return False  # Far from the origin all totals blur, and no list would be long enough.

    def is_worth_threads(self, n_queries: int, k: int) -> bool:
        return False  # Each would read every point.

    def block_size(self, width: int) -> int:
        return min(BLOCK_CELLS // width, 64 * BLOCK_CELLS // self.points.shape[1] + 1)

    def _threads_for(self, n_queries: int) -> int:
        return self.n_threads if self.points.size * (8 + n_queries) > 2**24 else 1

    def _parts(self, n_queries: int, k: int, n_threads: int) -> list[slice]:
        """Cut the points into parts that fit in the cache, with at least k in each."""
        n_points, n_columns = self.points.shape
        size = max(4 * BLOCK_CELLS // (min(n_columns, RUN) + n_queries), 256, 16 * k)
        count = min((n_points // (size * n_threads) + 1) * n_threads, n_points // k)
        return [slice(n_points * i // count, n_points * (i + 1) // count) for i in range(count)]

    def _half_totals(self, factors: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
        """Return |x|²/2 - q·x, which spares doubling the queries, and the largest |x|²."""
        sums: list[np.ndarray] = []
        for run in blocks(points.shape[1], RUN):
            rows = points[:, run].astype(self.dtype, copy=False)
            terms = [factors[:, run] @ rows.T, _squared_lengths(rows)]
            sums = [np.add(a, b, out=a) for a, b in zip(sums, terms, strict=False)] or terms
        products, lengths = sums
        return np.subtract(lengths / 2, products, out=products), lengths.max()

    def _shortlist(self, queries: np.ndarray, k: int, most: int) -> Shortlist:
        n_threads, lock, found = self._threads_for(len(queries)), threading.Lock(), []
        parts, counts = self._parts(len(queries), k, n_threads), np.zeros(len(queries), int)
        with np.errstate(over="ignore"):
            factors = queries.astype(self.dtype, copy=False)
            reach = _squared_lengths(queries).clip(max=self._longest)
        cut = CutOffs(self._error, reach, self.dtype)
        # A cut-off of minus infinity gives a query up, and leaves it to a slower finder.
        cut.offs[reach == self._longest] = -np.inf

        @np.errstate(over="ignore", invalid="ignore")
        def multiply(part: slice) -> None:
            halves, longest = self._half_totals(factors, self.points[part])
            kth = 2 * kth_at_most(halves, k)
            with lock:
                if longest > self._longest:
                    cut.offs[:] = -np.inf
                offs = cut.lower(kth) / 2
            listed = np.flatnonzero(halves <= offs[:, None])
            asked, points = np.divmod(listed, halves.shape[1])
            with lock:
                found.append((asked, points + part.start, 2 * halves.take(listed)))
                counts[:] += np.bincount(asked, minlength=len(counts))
                cut.offs[counts > most + 2 * k * len(parts)] = -np.inf

        with one_blas_thread():
            run_all(multiply, parts, n_threads)
        asked, points, totals = map(np.concatenate, zip(*found, strict=True))
        # Each part knew only its own k-th total. Together they give a tighter one.
        order = totals.argsort()
        order = order[asked.astype(np.uint16)[order].argsort(kind="stable")]  # A radix sort.
        kth_places = (counts.cumsum() - counts + k - 1).clip(max=len(order))
        cut.lower(np.where(counts >= k, np.append(totals[order], np.inf)[kth_places], np.inf))
        kept = order[(totals <= cut.offs[asked])[order] & (cut.offs[asked] > -np.inf)[order]]
        return asked[kept] * len(self.points) + points[kept], totals[kept], cut

    def _measuring_threads(self) -> int:
        return self.n_threads


class StreamedSingleProduct(StreamedProduct):
    """The same in float32, which is twice as fast. Each part is rounded as it is read."""

    dtype = np.float32


def _n_terms(points: np.ndarray) -> int:
    """The most additions that any product goes through."""
    return min(points.shape[1], RUN) + points.shape[1] // RUN


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    # vecdot is the faster, but makes a call to BLAS for each row.
    return np.vecdot(rows, rows) if rows.shape[1] > 64 else np.einsum("ij,ij->i", rows, rows)
