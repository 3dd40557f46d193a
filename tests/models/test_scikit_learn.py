"""knnlib keeps scikit-learn's contract, and gives its results wherever nothing ties."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from knnlib import KNNClassifier, KNNRegressor, NearestNeighbors

ESTIMATORS = [NearestNeighbors(), KNNClassifier(), KNNRegressor()]
VARIATIONS = [
    KNNClassifier(weights="distance", ties="random", metric="gower"),
    KNNRegressor(average="median", ties="all", metric="manhattan"),
]


@parametrize_with_checks(ESTIMATORS + VARIATIONS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("n_columns", [3, 9])
@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "minkowski", "chebyshev", "cosine", "nan_euclidean"]
)
def test_same_results_where_nothing_ties(metric, n_columns, weights):
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(400, n_columns)), rng.normal(size=(150, n_columns))
    if metric == "nan_euclidean":
        X[::3, 0] = queries[::4, 1] = np.nan
    labels, amounts = rng.choice(["no", "yes"], 400), rng.normal(size=400)
    options = {"metric": metric, "p": 3 if metric == "minkowski" else 2, "weights": weights}
    ours = KNNClassifier(7, **options).fit(X, labels)
    theirs = neighbors.KNeighborsClassifier(7, **options).fit(X, labels)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-7)
    for asked in (queries, None):
        assert_array_equal(ours.kneighbors(asked)[1], theirs.kneighbors(asked)[1])
        graphs = [model.kneighbors_graph(asked, mode="distance") for model in (ours, theirs)]
        assert_allclose(graphs[0].toarray(), graphs[1].toarray(), atol=1e-9)
    assert_allclose(
        KNNRegressor(7, **options).fit(X, amounts).predict(queries),
        neighbors.KNeighborsRegressor(7, **options).fit(X, amounts).predict(queries),
        atol=1e-7,
    )


def test_a_function_serves_as_a_metric():
    X = np.random.default_rng(0).normal(size=(30, 3))
    by_function = NearestNeighbors(metric=lambda a, b: np.abs(a - b).sum()).fit(X)
    by_name = NearestNeighbors(metric="manhattan").fit(X)
    assert_array_equal(by_function.kneighbors()[1], by_name.kneighbors()[1])


def test_searching_does_not_grow_the_pickle():
    X = np.random.default_rng(0).normal(size=(2000, 8))
    model = NearestNeighbors().fit(X)
    before = len(pickle.dumps(model))
    rows = model.kneighbors(X)[1]
    assert len(pickle.dumps(model)) == before
    assert_array_equal(pickle.loads(pickle.dumps(model)).kneighbors(X)[1], rows)
