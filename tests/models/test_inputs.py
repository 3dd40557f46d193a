import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from knnlib import KNNClassifier, KNNRegressor, NearestNeighbors

X = pd.DataFrame({"age": [20.0, 30, 40], "income": [1.0, 2, 3]}, index=["ann", "bo", "cy"])
Y = ["no", "yes", "no"]


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X.assign(income=[1, np.nan, 3]), Y, "NaN.* column 'income', row bo.*KNNImputer"),
        (X.assign(income=pd.array([1, None, 3], dtype="Int64")), Y, "NaN.*'income', row bo"),
        (X.assign(age=[1, 2, np.inf]), Y, r"\(inf\) in column 'age', row cy"),
        (X.assign(age=["20", "thirty", "40"]), Y, "'age' holds 'thirty'.*gower"),
        ([[1, "a"], [2, "b"], [3, "c"]], Y, "Column 1 holds 'a'"),
        ([[1, 2], [3, None], [4, 5]], Y, "NaN.*column 1, row 1"),
        ([[1, 2], [3], [4, 5]], Y, "different lengths"),
        ([1, 2, 3], Y, "flat list"),
        (X["age"], Y, "flat list"),
        (X.iloc[:0], [], "no rows"),
        (X, ["no", None, "no"], "y is missing.*row 1"),
        (X, ["no", np.nan, "no"], "y is missing.*row 1"),
        (X, pd.Series(["no", None, "no"], index=X.index), "y is missing.*row bo"),
        (X, Y[:2], "3 rows but y has 2"),
        (X, [0.5, 1.5, 2], "continuous.*KNNRegressor"),
        (X, ["no", 1, "no"], "all text or all whole numbers"),
        (X, [[0, 1]] * 3, "a model for each"),
    ],
)
def test_bad_data_is_named(table, y, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(1).fit(table, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 0}, "whole number, 1 or more; got 0"),
        ({"n_neighbors": 2.5}, "whole number"),
        ({"n_neighbors": True}, "whole number"),
        ({"weights": "near"}, "'uniform', 'distance'; got 'near'"),
        ({"ties": "last"}, "'share'"),
        ({"average": "mode"}, "'mean', 'median'"),
        ({"metric": "euclid"}, "euclidean, manhattan"),
        ({"metric": "minkowski", "p": 0.5}, "p must be"),
        ({"algorithm": "fast"}, "'kd_tree'"),
        ({"algorithm": "kd_tree", "metric": "gower"}, "cannot serve this metric"),
        ({"algorithm": "ball_tree", "metric": max}, "cannot serve this metric"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        KNNRegressor(**options).fit(X, [1, 2, 3])


def test_p_without_minkowski_warns():
    with pytest.warns(UserWarning, match="metric='minkowski'"):
        KNNClassifier(p=1).fit(X, Y)


def test_text_targets_point_to_the_classifier():
    with pytest.raises(ValueError, match="KNNClassifier"):
        KNNRegressor().fit(X, Y)


def test_too_large_a_k_names_both_numbers():
    with pytest.raises(ValueError, match="n_neighbors=5, but there are only 3 training"):
        KNNClassifier(5, metric="manhattan").fit(X, Y).predict(X)
    with pytest.raises(ValueError, match="only 2 other"):
        NearestNeighbors(3).fit(X).kneighbors()


def test_reordered_columns_are_named():
    with pytest.raises(ValueError, match=r"were \['age', 'income'\] and are now \['income', 'age'"):
        KNNClassifier(1).fit(X, Y).predict(X[["income", "age"]])


def test_a_metric_function_must_return_a_distance():
    with pytest.raises(ValueError, match="returned nan"):
        NearestNeighbors(1, metric=lambda a, b: np.nan).fit(X).kneighbors()


def test_distances_past_float64_are_refused():
    with pytest.raises(ValueError, match="too large"):
        NearestNeighbors(1).fit([[0.0], [1.0]]).kneighbors([[1e300]])


def test_a_failed_fit_leaves_no_half_of_a_model():
    model = KNNClassifier(1).fit(X, Y)
    with pytest.raises(ValueError, match="y has 2"):
        model.fit(X[["age"]], Y[:2])
    with pytest.raises(NotFittedError, match="Call fit"):
        model.predict(X[["age"]])


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(Y),
        pd.Series(Y, dtype="category"),
        pd.Series([0, 7, 0], dtype="Int64"),
        [False, True, False],
        [1.0, 2.0, 1.0],
    ],
)
def test_labels_come_back_as_they_went_in(y):
    assert KNNClassifier(1).fit(X, y).predict(X).tolist() == list(y)


@pytest.mark.parametrize(
    "dtype", ["datetime64[s]", "datetime64[ns]", "timestamp[s][pyarrow]", "date32[pyarrow]"]
)
def test_gower_measures_dates_of_any_dtype(dtype):
    days = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None])})
    days = days.astype(dtype)
    distances, _ = NearestNeighbors(4, metric="gower").fit(days).kneighbors(days[:1])
    assert distances.tolist() == [[0, 0.25, 1, 1]]


@pytest.mark.parametrize("wrap", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_a_large_table_is_copied_and_checked_to_its_last_row(wrap):
    rows = np.random.default_rng(0).random((30_000, 80), np.float32)
    X = wrap(rows.copy())
    model = KNNRegressor(1).fit(X, np.arange(len(X)))
    X *= 0
    assert model.predict(rows[[0, 15_000, -1]]).tolist() == [0, 15_000, 29_999]
    rows[-1, 7] = np.nan
    with pytest.raises(ValueError, match="column 7, row 29999"):
        model.fit(wrap(rows), np.arange(len(X)))
