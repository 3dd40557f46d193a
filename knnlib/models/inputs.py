"""Checking what users pass in, and saying what is wrong in their words."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from knnlib.search import Metric
from knnlib.search.floats import MANY_CELLS, all_finite, as_floats
from knnlib.search.metrics import Table

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a setting that is not one of its choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(name: str, value: Any) -> int:
    """Return a setting that must be a whole number, 1 or more."""
    if (type(value) is int or (isinstance(value, Integral) and type(value) is not bool)) and (
        int(value) >= 1
    ):
        return int(value)
    raise ValueError(f"{name} must be a whole number, 1 or more; got {value!r}.")


def read_features(
    model: Any, X: Any, metric: Metric, *, reset: bool, may_be_single: bool = False
) -> Table:
    """Return X as a float64 matrix or, if it has categories that the metric takes, a DataFrame.

    With ``reset`` the model records X's columns, and gets a copy that later changes to X cannot
    reach. Without, X must have the recorded columns. With ``may_be_single``, a large float32
    array stays float32.
    """
    if type(X) is not np.ndarray or X.ndim != 2 or not X.size or X.dtype.kind not in "fiub":
        X = _as_table(X)
    if reset or not _has_fitted_columns(model, X):
        _check_columns(model, X, reset)
    table = _typed(X, metric)
    is_finite = False
    if isinstance(table, np.ndarray):
        if not reset and table.dtype == np.float64 and table.flags.c_contiguous:
            is_finite = all_finite(table)
        else:
            is_single = may_be_single and table.dtype == np.float32 and table.size >= MANY_CELLS
            dtype = np.float32 if is_single else np.float64
            table, is_finite = as_floats(table, dtype, getattr(model, "n_jobs", None))
    if not is_finite:
        _check_cells(table, X, metric)
    return table


def _as_table(X: Any) -> Table:
    if issparse(X):
        raise TypeError("knnlib does not take sparse matrices. Pass X.toarray() instead.")
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple):
        if len({len(row) for row in X if isinstance(row, list | tuple | np.ndarray)}) > 1:
            raise ValueError("The rows of X have different lengths. Each needs every column.")
        # Left to itself, NumPy turns the numbers beside a word into words.
        X = array if (array := np.asarray(X)).dtype.kind not in "US" else np.array(X, dtype=object)
    if getattr(X, "ndim", 2) < 2:
        raise ValueError(
            "X must be a table with a row for each example, but it is a flat list. Reshape your "
            "data: [[5, 7]] is one row of two columns, and [[5], [7]] is two rows of one."
        )
    if getattr(X, "shape", (1,))[0] == 0:
        raise ValueError("X has no rows (0 samples).")
    if hasattr(X, "columns") and not isinstance(X, pd.DataFrame):
        return pd.DataFrame(np.asarray(X), columns=list(X.columns))
    return check_array(X, dtype=None, ensure_all_finite=False)


def _has_fitted_columns(model: Any, X: Table) -> bool:
    names = getattr(model, "feature_names_in_", None)
    if isinstance(X, np.ndarray):
        return names is None and X.shape[1] == model.n_features_in_
    return names is not None and X.columns.tolist() == names.tolist()


def _check_columns(model: Any, X: Any, reset: bool) -> None:
    try:
        validate_data(model, X, reset=reset, skip_check_array=True)
    except ValueError as error:
        if "same order" not in str(error):
            raise
        raise ValueError(
            f"{error}The columns were {model.feature_names_in_.tolist()} and are now "
            f"{list(X.columns)}. Use X[model.feature_names_in_]."
        ) from None


def _typed(X: Table, metric: Metric) -> Table:
    """Return a matrix if all columns are numbers, and refuse text unless the metric takes it."""
    if isinstance(X, np.ndarray):
        if X.dtype.kind in "fiub":
            return X
        X = pd.DataFrame(X)
    elif all(dtype.kind in "fiub" for dtype in set(X.dtypes.tolist())):
        return X.to_numpy(dtype=np.float64, na_value=np.nan)
    table = pd.DataFrame(
        {place: _typed_column(c, metric) for place, (_, c) in enumerate(X.items())}
    )
    table.columns = X.columns
    return table.to_numpy() if (table.dtypes == np.float64).all() else table


def _typed_column(column: pd.Series, metric: Metric) -> Any:
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    if is_category and metric.takes_text:
        return column.array
    if column.dtype.kind in "mM" and metric.takes_text:
        times = column.astype(object) if isinstance(column.dtype, pd.ArrowDtype) else column
        if column.dtype.kind == "M":
            times = pd.to_datetime(times, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        return pd.to_timedelta(times).dt.total_seconds().to_numpy()
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    values = column.astype(object) if is_category else column
    if values.isna().all() or pd.api.types.infer_dtype(values) in _NUMBERS:
        return values.astype(object).where(values.notna(), np.nan).to_numpy(dtype=np.float64)
    if values.dtype == object:
        for value in values:
            if not pd.api.types.is_hashable(value):
                raise TypeError(
                    f"Column {column.name!r} holds a {type(value).__name__}: "
                    "each cell of the argument must be a string or a number."
                )
    if metric.takes_text:
        return values.array
    words = values[pd.to_numeric(values.astype(str), errors="coerce").isna() & values.notna()]
    example = (words if len(words) else values.dropna()).iloc[0]
    raise ValueError(
        f"Column {column.name!r} holds {example!r}, which is text or a date, not a number. Drop "
        "the column, turn it into numbers, or use metric='gower', which takes mixed columns."
    )


def _check_cells(table: Table, given: Table, metric: Metric) -> None:
    frame = pd.DataFrame(table)

    def locate(marks: np.ndarray) -> str:
        row, column = np.argwhere(marks)[0]
        labelled = given if isinstance(given, pd.DataFrame) else frame
        return (
            f"column {labelled.columns.tolist()[column]!r}, row {labelled.index[row]} "
            f"({marks.sum()} in all)"
        )

    infinite = np.zeros(frame.shape, bool)
    numeric = frame.dtypes.isin([np.dtype(np.float32), np.dtype(np.float64)]).to_numpy()
    infinite[:, numeric] = np.isinf(frame.loc[:, numeric].to_numpy(dtype=float))
    if infinite.any():
        raise ValueError(
            f"X has an infinite value (inf) in {locate(infinite)}. It often comes from dividing "
            "by zero. Replace it with a number, or drop the row."
        )
    if not metric.takes_gaps and (missing := frame.isna().to_numpy()).any():
        raise ValueError(
            f"X has a missing value (NaN) in {locate(missing)}. Fill the gaps first (with "
            "KNNImputer, for one), drop those rows, or use metric='gower', which skips them."
        )


def read_target(y: Any, n_rows: int) -> pd.Series | np.ndarray:
    """Return y as one column with an entry for each of X's rows, none of them missing."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and not all(isinstance(value, str) for value in y):
        y = array if (array := np.asarray(y)).dtype.kind not in "US" else np.array(y, dtype=object)
    if not isinstance(y, pd.Series):
        y = np.asarray(y)
        if y.ndim != 1:
            if y.shape[1:] != (1,):
                raise ValueError(
                    f"y should be a 1d array, one answer for each row, but its shape is {y.shape}. "
                    "To predict several columns, fit a model for each."
                )
            y = column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but y has {len(y)}: inconsistent numbers of samples. "
            "Each row needs exactly one answer."
        )
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported in y.")
    unusable = np.asarray(pd.isna(y))
    if y.dtype.kind == "f" and not unusable.any():
        unusable = np.isinf(np.asarray(y))
    if unusable.any():
        row = pd.Series(y).index[unusable.argmax()]
        raise ValueError(
            f"y is missing (NaN) or infinite (inf) in row {row} ({unusable.sum()} in all). "
            "A row with no answer has nothing to teach: drop it from X and y."
        )
    return y


def read_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes in y, and each row's place among them."""
    y = read_target(y, n_rows)
    codes, seen = pd.factorize(y)
    seen = np.asarray(seen, dtype=y.dtype if isinstance(y, np.ndarray) else None)
    if seen.dtype == object and not all(isinstance(label, str) for label in seen):
        if not all(isinstance(label, Real) for label in seen):
            kinds = sorted({type(label).__name__ for label in seen})
            raise ValueError(
                f"Unknown label type: y holds {' and '.join(kinds)}. "
                "Make the labels all text or all whole numbers."
            )
        seen = np.array(seen.tolist())
    if seen.dtype.kind == "f" and (seen % 1 != 0).any():
        raise ValueError(
            f"Unknown label type: y holds continuous values such as {seen[seen % 1 != 0][0]}, "
            "not classes. To predict a number, use KNNRegressor."
        )
    classes, places = np.unique(seen, return_inverse=True)
    return classes, places[codes]


def read_amounts(y: Any, n_rows: int) -> np.ndarray:
    """Return y as a new float64 array."""
    y = read_target(y, n_rows)
    try:
        amounts = np.array(y, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"y must hold numbers ({error}). To predict a class, use KNNClassifier."
        ) from None
    return np.asarray(read_target(amounts, n_rows))
