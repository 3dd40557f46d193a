"""Reading shopping baskets, and measuring how alike two items are."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, issparse

from knnlib.search import Metric


def read_baskets(baskets: Any) -> tuple[pd.Index, csc_array]:
    """Return the items, and a sparse (baskets, items) matrix with 1 for each purchase.

    >>> items, bought = read_baskets([["tea", "milk"], ["tea"]])
    >>> items.tolist(), bought.toarray().tolist()
    (['milk', 'tea'], [[1.0, 1.0], [0.0, 1.0]])
    """
    if issparse(baskets) or getattr(baskets, "ndim", 1) == 2:
        return _read_table(baskets)
    if isinstance(baskets, str | dict) or not isinstance(baskets, Iterable):
        raise ValueError(
            "The baskets must be a table of 0s and 1s, or a list of baskets such as "
            f"[['tea', 'milk'], ['tea']]; got a {type(baskets).__name__}."
        )
    return _read_lists(list(baskets))


def _read_table(table: Any) -> tuple[pd.Index, csc_array]:
    named = isinstance(table, pd.DataFrame)
    items = table.columns if named else pd.RangeIndex(table.shape[1])
    if items.has_duplicates:
        raise ValueError(f"Two columns are called {items[items.duplicated()][0]!r}. Merge them.")
    if issparse(table):
        bought = csc_array(table, dtype=np.float64, copy=True)
        bought.sum_duplicates()
        bought.eliminate_zeros()
        if (bought.data != 1).any():
            raise ValueError("Each cell must be 1 (bought) or 0. For quantities, pass table > 0.")
        return items, bought
    table = pd.DataFrame(table)
    cells = table.to_numpy()
    if cells.dtype.kind in "fiub":
        odd = cells != (marks := cells == 1)
    else:
        odd = ~table.isin([0, 1, False, True]).to_numpy(dtype=bool)
        marks = table.isin([1, True]).to_numpy(dtype=bool)
    if odd.any():
        row, column = np.argwhere(odd)[0]
        raise ValueError(
            f"Column {items.tolist()[column]!r}, row {table.index[row]} holds "
            f"{table.iat[row, column]}, but each cell must be 1 (bought) or 0. Make an ID column "
            "the index. For quantities, or empty cells that mean 0, pass table > 0."
        )
    # pandas stores a table by columns, and SciPy would search it by rows.
    places, firsts = np.flatnonzero(marks.T), np.arange(len(items) + 1) * len(marks)
    starts = places.searchsorted(firsts)
    places -= firsts[:-1].repeat(np.diff(starts))
    return items, csc_array((np.ones(len(places)), places, starts), marks.shape)


def _read_lists(baskets: list[Any]) -> tuple[pd.Index, csc_array]:
    for number, basket in enumerate(baskets):
        if isinstance(basket, str | dict) or not isinstance(basket, Iterable):
            raise ValueError(f"Basket {number} is {basket!r}, but each must be a list of items.")
    baskets = [list(basket) for basket in baskets]
    lengths = [len(basket) for basket in baskets]
    purchases = pd.Series([item for basket in baskets for item in basket], dtype=object)
    rows = np.repeat(np.arange(len(baskets)), lengths)
    try:
        columns, items = pd.factorize(purchases, sort=True)
    except TypeError as error:
        raise ValueError(f"Each item must be a name or a number ({error}).") from None
    if (columns < 0).any():
        raise ValueError(f"Basket {rows[columns.argmin()]} holds a missing value (NaN).")
    bought = csc_array((np.ones(len(rows)), (rows, columns)), shape=(len(baskets), len(items)))
    if set(items) <= {0, 1} and (bought.data > 1).any():
        raise ValueError(
            "These lists look like rows of 0s and 1s, not names of items. "
            "Pass pandas.DataFrame(rows, columns=item_names)."
        )
    return pd.Index(items.tolist(), tupleize_cols=False), bought.sign()


class ItemCosine(Metric):
    """The cosine distance between columns of a sparse 0/1 matrix. A point is a column's number.

    The counts behind it are whole numbers, so the order of the baskets cannot change a bit.
    """

    def __init__(self, bought: csc_array) -> None:
        self._sales = np.maximum(np.diff(bought.indptr), 1.0)
        n_baskets, n_items = bought.shape
        # BLAS counts hundreds of pairs of cells while SciPy counts one pair of purchases.
        sizes, n_cells = np.bincount(bought.indices).astype(float), n_baskets * n_items
        is_full = n_cells <= 2**24 and 300 * np.square(sizes).sum() > n_cells * n_items
        self._buyers: Any = bought.T
        if is_full:
            self._buyers = np.zeros((n_items, n_baskets), np.float32)
            firsts = np.arange(0, n_cells, n_baskets).repeat(np.diff(bought.indptr))
            self._buyers.ravel()[firsts + bought.indices] = 1
        self._bought = self._buyers.T if is_full else bought.tocsr()

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        ours, theirs = queries[:, 0].astype(np.intp), points[:, 0].astype(np.intp)
        if len(ours) == len(self._sales):  # A matrix times its own transpose is half the work.
            together = (self._buyers @ self._bought)[ours]
        else:
            together = self._buyers[ours] @ self._bought
        together = (together.toarray() if issparse(together) else together)[:, theirs]
        return 1 - together / np.sqrt(self._sales[ours, None] * self._sales[theirs])
