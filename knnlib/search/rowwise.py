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


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the columns of each row's ``count`` smallest values, in no particular order."""
    n_rows, n_columns = values.shape
    fold = int(np.sqrt(n_columns / count))
    if fold < 3 or n_rows == 1:
        return values.argpartition(count - 1, axis=1)[:, :count]
    # A minimum is ten times cheaper than a partition. The smallest values lie in the bundles
    # of columns with the smallest minima, so only those bundles need partitioning.
    n_bundles = n_columns // fold
    minima = values[:, : fold * n_bundles].reshape(n_rows, fold, n_bundles).min(axis=1)
    bundles = minima.argpartition(count - 1, axis=1)[:, None, :count]
    columns = np.empty((n_rows, fold * count + n_columns % n_bundles), np.intp)
    columns[:, : fold * count] = (bundles + n_bundles * np.arange(fold)[:, None]).reshape(
        n_rows, -1
    )
    columns[:, fold * count :] = np.arange(fold * n_bundles, n_columns)
    return pick(columns, pick(values, columns).argpartition(count - 1, axis=1)[:, :count])


def unroll(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end, return each item's run and place within it."""
    runs = np.repeat(np.arange(len(lengths)), lengths)
    return runs, np.arange(len(runs)) - (lengths.cumsum() - lengths)[runs]
