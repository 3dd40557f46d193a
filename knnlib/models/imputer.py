"""Filling missing cells from the nearest rows that have them (Troyanskaya and others, 2001)."""

import warnings
from contextlib import suppress
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from knnlib.models.donors import Amounts, Choices, Column, Donors
from knnlib.models.inputs import check_count, read_features
from knnlib.search.metrics import NanEuclidean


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
        table = pd.DataFrame(read_features(self, X, NanEuclidean(), reset=True), copy=True)
        given = _as_frame(X)
        variety = table.nunique().to_numpy()
        if (variety == 0).any():
            warnings.warn(
                f"No training row has a value in {given.columns[variety == 0].tolist()}, so gaps "
                "there cannot be filled and stay missing. Drop any such column.",
                stacklevel=2,
            )
        # A column that never varies says nothing about who is near, and needs no search.
        self._constants = {p: Choices(given.iloc[:, p]) for p in np.flatnonzero(variety == 1)}
        self._columns: dict[int, Column] = {}
        units = []
        for place in np.flatnonzero(variety > 1).tolist():
            self._columns[place], unit = _describe(table.iloc[:, place], given.iloc[:, place])
            units.append(unit if self.scale else 1.0)
        self._dtypes = given.dtypes.tolist()
        varied, columns = table.iloc[:, list(self._columns)], list(self._columns.values())
        self._donors = Donors(varied, columns, np.array(units)) if columns else None
        return self

    def transform(self, X: Any) -> Any:
        """Return a copy of X with its gaps filled. No other cell changes.

        A DataFrame keeps its index, columns and dtypes, so a column of integers gets the mean
        rounded to a whole number. Anything else comes back as an array.
        """
        check_is_fitted(self, "_donors")
        k = check_count("n_neighbors", self.n_neighbors)
        table = pd.DataFrame(read_features(self, X, NanEuclidean(), reset=False), copy=False)
        lent = np.zeros(table.shape)
        if self._donors is not None:
            varied = list(self._columns)
            lent[:, varied] = self._donors.lend(table.iloc[:, varied], k)

        result = _as_frame(X).copy()
        for place, column in (self._constants | self._columns).items():
            gaps, fitted = table.iloc[:, place].isna().to_numpy(), self._dtypes[place]
            if gaps.any():
                values = _as_cells(lent[gaps, place], column, fitted)
                result.isetitem(place, _filled(result.iloc[:, place], gaps, values, fitted))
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


def _describe(typed: pd.Series, given: pd.Series) -> tuple[Column, float]:
    """Return how a column is filled, and the difference in it that counts as 1."""
    if typed.dtype != np.float64:
        return Choices(given), 1.0
    numbers = typed.to_numpy()
    distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    span = distinct[-1] - distinct[0]
    if len(distinct) == 2 and (distinct.tolist() == [0, 1] or counts.min() > 1):
        return Choices(given), span
    # From sorted values between 0 and 1, so that neither row order nor magnitude affects rounding.
    return Amounts(numbers), span * np.repeat((distinct - distinct[0]) / span, counts).std()


def _as_cells(lent: np.ndarray, column: Column, fitted: Any) -> pd.Index:
    """Turn what the donors agreed on into values like the training column's."""
    if isinstance(column, Choices):
        return column.levels.take(lent.astype(np.intp))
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
