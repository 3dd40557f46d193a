"""Filling missing cells from the nearest rows that have them (Troyanskaya and others, 2001)."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from knnlib.models.donors import Choices, Donors
from knnlib.models.inputs import check_count, read_features
from knnlib.search.metrics import NanEuclidean, Table


class KNNImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each missing cell from the k nearest training rows that have it: its donors.

    A number gets the donors' mean. A category or a yes/no column gets their vote, so always one
    of its own values. Rows are compared on the columns that both have, and rows as far away as
    the k-th share its place, so the order of the rows never matters.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many donors. A column with fewer values than this uses them all.
    scale : bool, default=True
        Compare numbers in standard deviations, so that units do not matter. The result is in the
        table's own units either way.

    Examples
    --------
    >>> people = pd.DataFrame(
    ...     {
    ...         "height": [150, 154, 152, 190, 186],
    ...         "weight": [50, 54, None, 90, 84],
    ...         "size": ["S", "S", "S", "L", None],
    ...     }
    ... )
    >>> filled = KNNImputer(2).fit_transform(people)
    >>> float(filled.loc[2, "weight"]), filled.loc[4, "size"]
    (52.0, 'L')
    """

    _donors: Donors | None

    def __init__(self, n_neighbors: int = 5, *, scale: bool = True) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale

    def fit(self, X: Any, y: Any = None) -> Self:
        """Remember the rows of X, which may have gaps themselves. ``y`` is ignored."""
        check_count("n_neighbors", self.n_neighbors)
        if not isinstance(self.scale, bool | np.bool_):
            raise ValueError(f"scale must be True or False; got {self.scale!r}.")
        # If this fit fails half-way, the old rows must not be searched under the new columns.
        if hasattr(self, "_donors"):
            del self._donors
        table, given = read_features(self, X, NanEuclidean(), reset=True), _as_frame(X)
        self._dtypes = given.dtypes.tolist()
        self._choices: dict[int, Choices] = {}
        units = np.empty(table.shape[1])
        for place, cells in enumerate(_columns_of(table)):
            votes, units[place] = _describe(cells)
            if votes:
                self._choices[place] = Choices(given.iloc[:, place])
        self._is_empty = np.isnan(units)
        if self._is_empty.any():
            warnings.warn(
                f"No training row has a value in {given.columns[self._is_empty].tolist()}, so "
                "gaps there cannot be filled and stay missing. Drop any such column.",
                stacklevel=2,
            )
        # A column that never varies says nothing about who is near, and needs no search.
        self._varied = varied = np.flatnonzero(units > 0)
        choices = {n: self._choices[p] for n, p in enumerate(varied.tolist()) if p in self._choices}
        units = units[varied] if self.scale else np.ones(len(varied))
        self._donors = Donors(table.take(varied, axis=1), choices, units) if len(varied) else None
        return self

    def transform(self, X: Any) -> Any:
        """Return a copy of X with its gaps filled. No other cell changes.

        A DataFrame keeps its index, columns and dtypes, so a column of integers gets the mean
        rounded to a whole number. Anything else comes back as an array.
        """
        check_is_fitted(self, "_donors")
        k = check_count("n_neighbors", self.n_neighbors)
        table, given = read_features(self, X, NanEuclidean(), reset=False), _as_frame(X)
        gaps, lent = np.asarray(pd.isna(table)) & ~self._is_empty, np.zeros(table.shape)
        if self._donors is not None:
            lent[:, self._varied] = self._donors.lend(table.take(self._varied, axis=1), k)

        if {*self._dtypes, *given.dtypes.tolist()} == {np.dtype(float)}:  # No dtype to look after.
            for place, choices in self._choices.items():
                asked = gaps[:, place]
                lent[asked, place] = _as_cells(lent[asked, place], choices, self._dtypes[place])
            result = pd.DataFrame(np.where(gaps, lent, table), given.index, given.columns)
        else:
            result = given.copy()
            for place in np.flatnonzero(gaps.any(axis=0)).tolist():
                asked, fitted = gaps[:, place], self._dtypes[place]
                values = _as_cells(lent[asked, place], self._choices.get(place), fitted)
                result.isetitem(place, _filled(result.iloc[:, place], asked, values, fitted))
        return result if isinstance(X, pd.DataFrame) else result.infer_objects().to_numpy(copy=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    """Return a checked table with its cells as they were given."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, list | tuple):
        return pd.DataFrame([list(row) for row in X])
    cells = np.asarray(X)
    return pd.DataFrame(cells, dtype=object if cells.dtype == object else None)


def _columns_of(table: Table) -> Iterable[Any]:
    return table.T if isinstance(table, np.ndarray) else (cells for _, cells in table.items())


def _describe(cells: pd.Series | np.ndarray) -> tuple[bool, float]:
    """Return whether a column is filled by a vote, and the difference in it that counts as 1.

    That is 0 for a column with one value, and NaN for one with none.
    """
    if cells.dtype != np.float64:
        variety = pd.Series(cells).nunique()
        return variety > 0, float(variety > 1) if variety else np.nan
    numbers = np.asarray(cells)
    numbers = np.sort(numbers[numbers == numbers])
    if not len(numbers):
        return False, np.nan
    low, high = numbers[0], numbers[-1]
    n_low, n_high = np.count_nonzero(numbers == low), np.count_nonzero(numbers == high)
    is_yes_or_no = n_low + n_high == len(numbers) and (
        (low, high) == (0, 1) or min(n_low, n_high) > 1
    )
    if is_yes_or_no or low == high:
        return True, high - low
    # From sorted values between 0 and 1, so that neither row order nor magnitude affects rounding.
    return False, (high - low) * ((numbers - low) / (high - low)).std()


def _as_cells(lent: np.ndarray, choices: Choices | None, fitted: Any) -> pd.Index:
    """Turn what the donors agreed on into values like the training column's."""
    if choices is not None:
        return choices.levels.take(lent.astype(np.intp))
    if fitted.kind not in "mM":
        return pd.Index(lent)
    spans = pd.to_timedelta(np.rint(lent * 1e6).astype(np.int64), unit="us")
    if fitted.kind == "m":
        return spans
    return pd.Timestamp(0, unit="us", tz=getattr(fitted, "tz", None)) + spans


def _filled(cells: pd.Series, gaps: np.ndarray, values: pd.Index, fitted: Any) -> pd.Series:
    """Write values into a column's gaps, in the column's dtype if that can hold them."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        values, known = values.astype(object), cells.cat.categories
        if unknown := [value for value in values.unique() if value not in known]:
            cells = cells.cat.add_categories(unknown)
    elif cells.dtype.kind in "mM" and values.dtype.kind == cells.dtype.kind:
        values = (
            pd.Index(values.date) if cells.dtype.type is date else values.as_unit(cells.dt.unit)
        )
    elif cells.dtype.kind in "fiu" and values.dtype.kind in "fiub":
        whole = cells.dtype.kind != "f" and values.dtype.kind == "f"
        values = np.rint(values) if whole else values
        values = values.astype(cells.dtype) if cells.dtype.kind == "f" else values
    elif gaps.all() and cells.dtype.kind == "f":
        # pandas calls an empty column float, whatever belongs in it.
        return pd.Series(values, cells.index).astype(fitted)
    with suppress(TypeError, ValueError, OverflowError):
        return _written(cells, gaps, values)
    return _written(cells.astype(object), gaps, values).infer_objects()


def _written(cells: pd.Series, gaps: np.ndarray, values: pd.Index) -> pd.Series:
    cells = cells.copy()
    cells.iloc[np.flatnonzero(gaps)] = values.array
    return cells
