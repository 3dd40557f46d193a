"""Operations on each row of a matrix that NumPy lacks, or does slowly on short rows."""

import numpy as np


def pick(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return ``values[i, columns[i, j]]``: ``take_along_axis`` at a third of the cost."""
    if len(values) > 1:
        columns = columns + np.arange(0, values.size, values.shape[1])[:, None]
    return values.take(columns)


def put_rows(target: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """Do ``target[rows] = values``, moving each row as one item."""
    if target.ndim > 1 and target.size and target.dtype == values.dtype != object:
        item = np.dtype((np.void, target[0].nbytes))
        target, values = (
            np.ascontiguousarray(a).reshape(len(a), -1).view(item)[:, 0] for a in (target, values)
        )
    target[rows] = values


def count_below(ascending: np.ndarray, limits: np.ndarray, *, inclusive: bool) -> np.ndarray:
    """Count each sorted row's values under each of that row's limits."""
    if limits.shape[1] == 1:
        below = ascending <= limits if inclusive else ascending < limits
        return np.count_nonzero(below, axis=1, keepdims=True)

    def with_row_numbers(values: np.ndarray) -> np.ndarray:
        # Complex numbers sort by real part first, so one search serves every row.
        pairs = np.empty(values.shape, complex)
        pairs.real, pairs.imag = np.arange(len(values))[:, None], values
        return pairs

    places = np.searchsorted(
        with_row_numbers(ascending).ravel(),
        with_row_numbers(limits),
        side="right" if inclusive else "left",
    )
    return places - np.arange(0, ascending.size, ascending.shape[1])[:, None]


def total(values: np.ndarray) -> np.ndarray:
    """Sum each row. Neither the order of its values nor extra zeros can change the rounding."""
    return np.sort(values, axis=1).cumsum(axis=1)[:, -1]


def kth_at_most(values: np.ndarray, k: int) -> np.ndarray:
    """Return a number for each row that is its k-th smallest value, or a little more."""
    n_rows, n_columns = values.shape
    fold = max(1, min(16, n_columns // (8 * k)))
    # Minima are ten times cheaper than a partition, and few small values share a bundle.
    minima = values[:, : n_columns // fold * fold].reshape(n_rows, fold, -1).min(axis=1)
    minima.partition(k - 1, axis=1)
    return minima[:, k - 1]


def in_rows(
    places: np.ndarray, shape: tuple[int, int], least: int, enough: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Group ascending flat places in a matrix by their rows, as positions in ``places``.

    Rows are padded with -1 to a width of ``least`` or more. They may be ``enough`` wide, or up to
    ``most`` where long rows are the rule. Longer ones are left empty, and are returned too.
    """
    starts = np.searchsorted(places, np.arange(shape[0] + 1) * shape[1])
    lengths = np.diff(starts)
    crowded = lengths > min(max(4 * len(places) // shape[0], enough), most)
    lengths[crowded] = 0
    steps = np.arange(max(least, lengths.max()))
    return np.where(steps < lengths[:, None], starts[:-1, None] + steps, -1), crowded


def unroll(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end, return each item's run and place within it."""
    runs = np.repeat(np.arange(len(lengths)), lengths)
    return runs, np.arange(len(runs)) - (lengths.cumsum() - lengths)[runs]
