"""Inputs that other KNN libraries have got wrong."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from knnlib import KNNClassifier, KNNRegressor, NearestNeighbors, datasets
from tests import reference


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize(("left", "right", "middle"), [(2, 4, 3), (0.1, 0.3, 0.2), (1, 3, 2)])
def test_halfway_between_two_rows_is_a_tie(left, right, middle):
    X = column(left, right)
    assert_allclose(KNNClassifier(1).fit(X, ["a", "b"]).predict_proba([[middle]]), [[0.5, 0.5]])
    assert_allclose(KNNRegressor(1).fit(X, [10, 20]).predict([[middle]]), [15])


def test_a_tie_is_measured_from_the_kth_row_and_does_not_chain():
    model = KNNRegressor(1).fit(column(1, 1 + 0.8e-9, 1 + 1.6e-9), [10, 20, 90])
    assert_allclose(model.predict([[0]]), [15])


def test_identical_rows_all_have_a_say():
    model = KNNClassifier(5).fit(np.ones((100, 2)), [0] * 10 + [1] * 90)
    assert_allclose(model.predict_proba([[1, 1]]), [[0.1, 0.9]])


@pytest.mark.parametrize("near", ["wasp", "ant"])
def test_a_level_vote_goes_to_the_nearest(near):
    assert KNNClassifier(2).fit(column(0, 9), [near, "bee"]).predict([[1]]) == [near]


def test_then_to_the_larger_class_and_only_then_to_the_first():
    assert KNNClassifier(2).fit(column(0, 2, 9), ["a", "b", "b"]).predict([[1]]) == ["b"]
    assert KNNClassifier(2).fit(column(0, 2), ["b", "a"]).predict([[1]]) == ["a"]


def test_a_far_offset_column_loses_no_precision():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2050, 16)).round(3) + np.eye(16)[0] * 1.7e9
    plain = rows - np.eye(16)[0] * 1.7e9
    assert_array_equal(
        NearestNeighbors().fit(rows[50:]).kneighbors(rows[:50])[1],
        NearestNeighbors().fit(plain[50:]).kneighbors(plain[:50])[1],
    )


def test_rows_that_differ_only_beside_a_huge_column_are_not_merged():
    X = np.array([[1e18, 0], [1e18, 1], [1e18, 0], [1e18, 2], [1e18, 1]])
    assert_allclose(KNNRegressor(1).fit(X, [1, 2, 3, 4, 6]).predict(X), [2, 4, 2, 4, 4])


def test_exact_matches_share_a_distance_weighted_vote():
    model = KNNRegressor(2, weights="distance").fit(column(1, 1, 1, 2), [10, 20, 30, 99])
    assert_allclose(model.predict([[1]]), [20])


def test_a_row_is_not_its_own_neighbour_but_its_twin_is():
    rows = NearestNeighbors(1).fit(column(7, 7, 7, 0)).kneighbors(return_distance=False)
    assert rows.ravel().tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("metric", ["gower", "nan_euclidean"])
def test_a_query_with_no_cells_gets_the_class_frequencies(metric):
    model = KNNClassifier(1, metric=metric).fit([[1, 2], [3, 4], [5, 6], [7, 9]], list("abbb"))
    assert_allclose(model.predict_proba([[np.nan, np.nan]]), [[0.25, 0.75]])


def test_hamming_takes_text_and_words_that_it_has_not_seen():
    X = pd.DataFrame({"colour": ["red", "red", "blue"], "size": pd.Categorical(["S", "L", "L"])})
    search = NearestNeighbors(3, metric="hamming").fit(X)
    distances, rows = search.kneighbors(pd.DataFrame({"colour": ["green"], "size": ["L"]}))
    assert (distances.tolist(), rows.tolist()) == ([[0.5, 0.5, 1]], [[1, 2, 0]])


def test_gower_mixes_numbers_dates_categories_and_gaps():
    X = pd.DataFrame(
        {
            "age": pd.array([20, 60, None], dtype="Int64"),
            "town": ["Ayr", None, "Rye"],
            "joined": pd.to_datetime(["2020-01-01", "2020-01-11", "2020-01-02"]),
            "member": [True, False, True],
        }
    )
    distances, rows = NearestNeighbors(3, metric="gower").fit(X).kneighbors(X.iloc[:1])
    assert rows.tolist() == [[0, 2, 1]]
    assert_allclose(distances, [[0, (1 + 0.1 + 0) / 3, 1]])


def test_a_high_minkowski_power_does_not_overflow():
    search = NearestNeighbors(1, metric="minkowski", p=400).fit([[900, 0], [0, 800]])
    assert_allclose(search.kneighbors([[0, 0]])[0], [[800]])


@pytest.mark.parametrize("wrap", [np.asarray, lambda X: pd.DataFrame(X, copy=False), memoryview])
def test_changing_the_array_after_fit_changes_nothing(wrap):
    X, y = column(0, 10), np.array([1.0, 2.0])
    model = KNNRegressor(1).fit(wrap(X), y)
    X[:], y[:] = X[::-1].copy(), 0
    assert model.predict([[1]]) == [1]


@pytest.mark.parametrize("model", [KNNClassifier(), KNNRegressor(average="median")], ids=repr)
def test_memory_does_not_grow_with_queries_times_tied_rows(model):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2, (40_000, 2)), rng.integers(0, 3, 40_000)
    model.fit(X, y)
    tracemalloc.start()
    model.predict(X[:5000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(
    ("ties", "mean", "median"), [("first", 13.1, 13.5), ("share", 14.1, 14.15)]
)
def test_the_regression_example(ties, mean, median):
    x = column(10, 13.8, 12.5, 16, 34, 23, 27, 18, 30)
    for average, expected in [("mean", mean), ("median", median)]:
        model = KNNRegressor(3, ties=ties, average=average).fit(x, x[:, 0] + 1)
        assert_allclose(model.predict([[13]]), [expected])


@pytest.mark.parametrize(
    ("ties", "winner", "shares"),
    [
        ("share", "C1", {"A12": 1, "A4": 0.5, "A5": 0.5, "A8": 0.5, "A14": 0.5}),
        ("all", "C2", {"A12": 1, "A4": 1, "A5": 1, "A8": 1, "A14": 1}),
        ("first", "C1", {"A12": 1, "A4": 1, "A5": 1}),
    ],
)
def test_explaining_the_fifteen_points(ties, winner, shares):
    points = datasets.load_fifteen_points()
    X = points.drop(columns="Class Label")
    model = KNNClassifier(3, ties=ties).fit(X, points["Class Label"])
    query = pd.DataFrame([[5, 7]], columns=X.columns)
    assert model.predict(query) == [winner]
    for row in ([5, 7], query, query.iloc[0], {"Y_Coordinate": 7, "X_Coordinate": 5}):
        voters = model.explain(row)
        assert list(voters["share"].items()) == list(shares.items())
        by_class = voters.groupby("label")["weight"].sum()
        assert_allclose(by_class, model.predict_proba(query)[0, :2])


def test_explain_lists_identical_rows_one_by_one():
    model = KNNRegressor(2, weights="distance").fit(column(3, 1, 3, 3), [10, 20, 30, 80])
    voters = model.explain([0])
    assert voters.index.tolist() == [1, 0, 2, 3]
    assert_allclose(voters["weight"] @ voters["target"], model.predict([[0]]))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_the_median_among_a_crowd_of_twins_and_a_few(weights):
    rng = np.random.default_rng(0)
    x = np.concatenate([np.zeros(150), rng.integers(1, 25, 50)])
    y = rng.integers(0, 1000, len(x))
    model = KNNRegressor(6, average="median", weights=weights).fit(x[:, None], y)
    for row, found in enumerate(model.predict(None)):
        others = np.arange(len(x)) != row
        votes = reference.weights_of(np.abs(x[others] - x[row]), 6, weights=weights)
        assert found == reference.average(y[others], votes, "median")
