import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import knnlib
from knnlib.scratch import BruteForceKNN

each_metric = pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
each_k = pytest.mark.parametrize("k", [1, 4, 7])


def assert_same_predictions(classifier, regressor, rows, k, metric):
    X, queries = rows[:50], rows[50:]
    y = np.random.default_rng(k).integers(3, size=50)
    ours = BruteForceKNN(k, metric=metric).fit(X, y).predict(queries)
    assert ours == classifier.fit(X, y).predict(queries).tolist()
    ours = BruteForceKNN(k, "regression", metric).fit(X, y).predict(queries)
    assert ours == pytest.approx(regressor.fit(X, y).predict(queries))


@each_metric
@each_k
def test_it_equals_scikit_learn_where_no_distances_tie(k, metric):
    models = (model(k, metric=metric) for model in (KNeighborsClassifier, KNeighborsRegressor))
    assert_same_predictions(*models, np.random.default_rng(0).normal(size=(90, 3)), k, metric)


@each_metric
@each_k
@pytest.mark.parametrize("step", [1, 0.1])
def test_it_equals_the_fast_code_where_many_tie(k, metric, step):
    kinds = knnlib.KNNClassifier, knnlib.KNNRegressor
    models = (model(k, metric=metric, ties="first") for model in kinds)
    rows = np.random.default_rng(0).integers(5, size=(90, 2)) * step
    assert_same_predictions(*models, rows, k, metric)


def test_the_order_of_tied_rows_decides_a_regression():
    x = np.array([10, 13.8, 12.5, 16, 34, 23, 27, 18, 30])
    model = BruteForceKNN(3, "regression")
    assert model.fit(x[:, None], x + 1).predict([[13]]) == pytest.approx([13.1])
    assert model.fit(x[::-1, None], x[::-1] + 1).predict([[13]]) == pytest.approx([15.1])


def test_a_table_is_read_by_position_and_its_columns_must_match():
    table = pd.DataFrame({"a": [0, 9], "b": [9, 0], "label": ["x", "y"]}, index=[1, 0])
    model = BruteForceKNN(1).fit(table[["a", "b"]], table["label"])
    assert model.predict(table[["a", "b"]]) == model.predict([[1, 8], [8, 1]]) == ["x", "y"]
    with pytest.raises(ValueError, match=r"must be \['a', 'b'\], not \['b', 'a'\]"):
        model.predict(table[["b", "a"]])


def test_changing_the_rows_after_fit_changes_nothing():
    rows = [[0], [9]]
    model = BruteForceKNN(1).fit(rows, ["x", "y"])
    rows[0][0] = 99
    assert model.predict([[1]]) == ["x"]


@pytest.mark.parametrize("option", [{"metric": 0}, {"task": "classify"}])
def test_an_unknown_option_lists_the_choices(option):
    with pytest.raises(ValueError, match=r"is not one of: (euclidean|classification)"):
        BruteForceKNN(**option).fit([[0]], ["x"])


def test_predicting_before_fitting_says_so():
    with pytest.raises(ValueError, match="Call fit"):
        BruteForceKNN().predict([[0]])
