"""Checks on what a figure is given, with errors in a learner's words."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def column(table: pd.DataFrame, name: Hashable) -> pd.Series:
    """One column of a table."""
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"The table must be a pandas DataFrame, not {type(table).__name__}.")
    if name not in table.columns:
        known = ", ".join(map(repr, table.columns))
        raise ValueError(f"The table has no column called {name!r}. Its columns are {known}.")
    if isinstance(table[name], pd.DataFrame):
        raise ValueError(f"The table has more than one column called {name!r}. Rename one.")
    return table[name]


def coordinates(table: pd.DataFrame, x: Hashable, y: Hashable) -> NDArray[np.float64]:
    """Two columns as an array of places, with NaN for an empty cell."""
    for name in (x, y):
        if not pd.api.types.is_numeric_dtype(column(table, name)):
            raise ValueError(f"Column {name!r} does not hold numbers, so it cannot be an axis.")
    places = np.column_stack([table[name].to_numpy(float, na_value=np.nan) for name in (x, y)])
    if not np.isfinite(places).all(axis=1).any():
        raise ValueError(f"No row has a number in both {x!r} and {y!r}: there is nothing to draw.")
    return places


def place(query: ArrayLike, x: Hashable, y: Hashable) -> NDArray[np.float64]:
    """A query as (x, y): from a pair of numbers, or from a row that names both columns."""
    if isinstance(query, pd.DataFrame | pd.Series | dict) and x in query and y in query:
        query = [query[x], query[y]]
    pair = np.asarray(query).ravel()
    if pair.size != 2 or pair.dtype.kind not in "iuf" or not np.isfinite(pair).all():
        raise ValueError(f"The query must be two numbers, its {x} and its {y}, not {query!r}.")
    return pair.astype(float)


def classes_of(labels: ArrayLike) -> list[Hashable]:
    """The distinct labels, in the order that gives each its colour."""
    distinct = list(dict.fromkeys(np.asarray(labels).tolist()))
    return pd.Categorical(distinct).categories.tolist()


def class_numbers(labels: ArrayLike, classes: list[Hashable]) -> NDArray[np.intp]:
    """Each label's position in ``classes``, or -1. As in Python, True is the same label as 1."""
    numbers = {name: number for number, name in enumerate(classes)}
    return np.array([numbers.get(label, -1) for label in np.asarray(labels).tolist()])


def paired(actual: ArrayLike, other: ArrayLike, called: str) -> tuple[NDArray, NDArray]:
    """The true labels and one value for each of them."""
    truth, values = np.asarray(actual), np.asarray(other)
    if truth.ndim != 1 or truth.shape != values.shape or not truth.size:
        raise ValueError(
            f"The true labels and the {called} must be two lists of the same length, one entry "
            f"for each row, but their shapes are {truth.shape} and {values.shape}."
        )
    if pd.isna(truth).any() or pd.isna(values).any():
        raise ValueError(f"Some true labels or {called} are missing (NaN). Leave those rows out.")
    return truth, values
