"""Copying a matrix as floats, and checking its cells on the way."""

from typing import Any

import numpy as np

from knnlib.search.threads import blocks, run_all, thread_count

# From this many cells on, a copy takes long enough to share among threads.
MANY_CELLS = 2**21


def as_floats(matrix: np.ndarray, dtype: Any, n_jobs: int | None) -> tuple[np.ndarray, bool]:
    """Return a copy of a matrix, row by row, and whether all of it is surely finite."""
    if matrix.size < MANY_CELLS:
        floats = np.array(matrix, dtype, order="C")
        return floats, all_finite(floats)
    floats, finite = np.empty(matrix.shape, dtype), []

    def convert(part: slice) -> None:
        floats[part] = matrix[part]
        finite.append(all_finite(floats[part]))

    run_all(convert, blocks(len(matrix), 2**19 // matrix.shape[1] + 1), thread_count(n_jobs))
    return floats, all(finite)


def all_finite(matrix: np.ndarray) -> bool:
    """Say whether no cell is NaN or infinite. Cells whose sum overflows also give False."""
    if matrix.size < 10_000:
        return np.count_nonzero(np.isfinite(matrix)) == matrix.size
    return bool(np.isfinite(np.einsum("ij->", matrix)))
