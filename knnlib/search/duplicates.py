"""Identical rows, found once so that a search treats them as one point."""

from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from knnlib.search.rowwise import unroll
from knnlib.search.threads import blocks


class Groups:
    """Which rows are identical. Points are numbered in the order of their first rows.

    Attributes
    ----------
    point_of : the point of each row.
    sizes : how many rows each point stands for.
    """

    def __init__(self, point_of: np.ndarray, n_points: int) -> None:
        self.point_of = point_of
        self.n_points = n_points
        self.all_distinct = n_points == len(point_of)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.point_of)

    @cached_property
    def members(self) -> np.ndarray:
        """The rows of point 0 in training order, then those of point 1, and so on."""
        n_rows = len(self.point_of)
        return np.sort(self.point_of * n_rows + np.arange(n_rows)) % n_rows

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each point's rows begin in ``members``."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def first_rows(self) -> np.ndarray:
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.point_of), prepend=-1))

    def rows_at(self, points: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List the first ``counts`` rows at each point: its place in ``points``, and the row."""
        which, places = unroll(counts)
        return which, self.members.take(self.starts.take(points.take(which)) + places)


@lru_cache(maxsize=16)
def _irregular_weights(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0.5, 1, count) / count


def _fingerprints(rows: np.ndarray, kinds: np.ndarray | None) -> np.ndarray:
    # Unlike BLAS, einsum rounds a row the same way wherever it stands in the table.
    weights = _irregular_weights(rows.shape[1] + 1)
    prints = np.einsum("ij,j->i", rows, weights[1:])
    gaps = np.isnan(prints)
    if gaps.any():
        prints[gaps] = np.einsum("ij,j->i", np.nan_to_num(rows[gaps], nan=np.pi), weights[1:])
    return prints if kinds is None else prints + kinds * weights[0]


def _all_differ(values: np.ndarray) -> bool:
    ascending = np.sort(values)
    return not (ascending[1:] == ascending[:-1]).any()


def _few_columns_differ(rows: np.ndarray) -> bool:
    """Try to tell a large table's rows apart by 4 measurements, or by 64 answers of yes or no."""
    n_columns = rows.shape[1]
    for count in (4, 64):
        some = rows[:, n_columns // 2 :][:, :count]
        is_worth_a_try = n_columns > 4 * count and rows.size > 2**15
        if is_worth_a_try and all(_all_differ(_fingerprints(p, None)) for p in (some[:500], some)):
            return True
    return False


def group_rows(rows: np.ndarray, kinds: np.ndarray | None = None) -> Groups:
    """Group the identical rows of a float matrix. Rows of different ``kinds`` stay apart.

    >>> group_rows(np.array([[1.0, 2.0], [3.0, 4.0], [1.0, 2.0]])).point_of.tolist()
    [0, 1, 0]
    """
    if _few_columns_differ(rows) or _all_differ(prints := _fingerprints(rows, kinds)):
        return Groups(np.arange(len(rows)), len(rows))

    point_of, distinct = pd.factorize(prints)
    groups = Groups(point_of, len(distinct))
    leaders = groups.first_rows[point_of]
    followers = np.flatnonzero(leaders != np.arange(len(rows)))

    def contents(which: np.ndarray) -> np.ndarray:
        cells = rows.take(which, axis=0).astype(float, copy=False)
        cells = cells if kinds is None else np.column_stack([cells, kinds[which]])
        return (cells + 0.0).view(np.int64)  # As bits, so that NaN equals NaN and -0 equals 0.

    def strays_among(some: np.ndarray) -> np.ndarray:
        firsts = leaders.take(some)
        is_alike = np.array_equal(rows.take(some, axis=0), rows.take(firsts, axis=0))
        if is_alike and (kinds is None or np.array_equal(kinds[some], kinds[firsts])):
            return some[:0]
        return some[(contents(some) != contents(firsts)).any(axis=1)]

    # Different rows can share a fingerprint, as when one column dwarfs the others.
    parts = blocks(len(followers), 2**15 // rows.shape[1] + 1)
    strays = np.concatenate([strays_among(followers[part]) for part in parts])
    if not len(strays):
        return groups
    point_of[strays] = len(distinct) + np.unique(contents(strays), axis=0, return_inverse=True)[1]
    point_of, distinct = pd.factorize(point_of)
    return Groups(point_of, len(distinct))


def content_order(rows: np.ndarray, kinds: np.ndarray | None = None) -> np.ndarray:
    """Return an order for the rows that depends only on what they hold. Seeded steps start here.

    >>> content_order(np.array([[2.0, 0.0], [1.0, 9.0], [1.0, 3.0]])).tolist()
    [2, 1, 0]
    """
    order = rows[:, 0].argsort()
    first_column = rows[:, 0].take(order)
    if (first_column[1:] > first_column[:-1]).all():
        return order
    return np.lexsort([*([] if kinds is None else [kinds]), *rows.T[::-1]])
