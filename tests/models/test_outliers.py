"""LocalOutlierFactor against its definition, scikit-learn, and tables full of copies and ties."""

import pickle
import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

from knnlib import LocalOutlierFactor, datasets
from tests import reference


def factors(X, *args, **options):
    return -LocalOutlierFactor(*args, **options).fit(X).negative_outlier_factor_


def by_definition(X, queries, k, metric):
    """Return the factors of the training rows, and of the queries."""
    points, point_of, sizes = np.unique(X, axis=0, return_inverse=True, return_counts=True)

    @cache
    def around(place, own):
        distances = reference.distances_to(points, place, metric)
        shares = reference.weights_of(distances, k, without=own)
        rows = {point: k * share * sizes[point] for point, share in shares.items()}
        radius = max(distances[point] for point in rows)
        return distances, rows | ({} if own is None else {own: sizes[own] - 1}), radius

    def of(point):
        return tuple(points[point]), point

    @cache
    def density(place, own):
        distances, rows, _ = around(place, own)
        reaches = [max(distances[point], around(*of(point))[2]) for point in rows]
        return 1 / np.average(reaches, weights=list(rows.values()))

    def factor(place, own):
        rows = around(place, own)[1]
        theirs = np.average([density(*of(point)) for point in rows], weights=list(rows.values()))
        return theirs / density(place, own)

    return [factor(*of(p)) for p in point_of.ravel()], [factor(tuple(q), None) for q in queries]


@pytest.mark.filterwarnings("ignore:n_neighbors=20 would take in")
@estimator_checks.parametrize_with_checks([LocalOutlierFactor(), LocalOutlierFactor(novelty=True)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    model = LocalOutlierFactor(novelty=True)
    estimator_checks.check_dataframe_column_names_consistency("LocalOutlierFactor", model)


@pytest.mark.parametrize("k", [1, 7])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming", "gower"])
def test_follows_the_definition_through_ties_and_twins(metric, k):
    rng = np.random.default_rng(0)
    X, queries = rng.integers(0, 5, (200, 3)), rng.integers(-1, 7, (30, 3))
    model = LocalOutlierFactor(k, metric=metric, novelty=True).fit(X)
    own, new = by_definition(X, queries, k, metric)
    assert_allclose(-model.negative_outlier_factor_, own, rtol=1e-9)
    assert_allclose(-model.score_samples(queries), new, rtol=1e-9)


@pytest.mark.parametrize("contamination", ["auto", 0.07])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_equals_scikit_learn_where_nothing_ties(metric, contamination):
    rng = np.random.default_rng(0)
    X, queries = rng.standard_t(3, (600, 5)), rng.standard_t(2, (100, 5))
    options = {"metric": metric, "contamination": contamination}
    ours, theirs = LocalOutlierFactor(**options), neighbors.LocalOutlierFactor(**options)
    assert_array_equal(ours.fit_predict(X), theirs.fit_predict(X))
    assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_, rtol=1e-7)
    ours, theirs = (model.set_params(novelty=True).fit(X) for model in (ours, theirs))
    assert_allclose(ours.decision_function(queries), theirs.decision_function(queries), atol=1e-7)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))


def test_order_algorithm_units_and_offsets_change_nothing():
    rng = np.random.default_rng(0)
    X, order = rng.integers(0, 9, (700, 3)), rng.permutation(700)
    expected = factors(X)
    assert_array_equal(factors(X[order]), expected[order])
    assert_array_equal(factors(X, n_jobs=2), expected)
    assert_array_equal(factors(X + np.array([1.7e9, 0, 0])), expected)
    assert_array_equal(factors(X.astype(np.uint8)), expected)
    for same in (X[:, ::-1], X / 10, X * 1e-200, X * 1e200):
        assert_allclose(factors(same), expected, rtol=1e-9)


def test_rows_with_equal_factors_get_the_same_verdict():
    grid = np.mgrid[:9, :9].reshape(2, -1).T / 10
    flags = LocalOutlierFactor(4, contamination=0.2).fit_predict(grid).reshape(9, 9)
    assert (flags == -1).any()
    assert_array_equal(flags, np.rot90(flags))


@pytest.mark.filterwarnings("ignore:n_neighbors=20 would take in")
@pytest.mark.parametrize("n_others", [0, 5, 200])
def test_copies_do_not_make_a_point_beside_them_an_outlier(n_others):
    others = np.random.default_rng(0).normal(size=(n_others, 2))
    found = factors(np.vstack([np.zeros((30, 2)), others, [[0.001, 0], [50, 50]]]))
    assert found.argmax() == len(found) - 1
    assert found[-2] < 1.5 < found[-1]


def test_a_common_row_is_no_outlier_however_remote():
    cloud = np.random.default_rng(0).normal(size=(100, 2))
    assert factors(np.vstack([cloud, [[30, 30]]]))[-1] > 10
    assert factors(np.vstack([cloud, [[30, 30]] * 2000]))[-1] < 1.5


def test_distinct_rows_that_are_zero_apart():
    angles = np.linspace(0, 0.3, 40)
    fan = np.column_stack([np.cos(angles), np.sin(angles)])
    parallel = np.outer(np.arange(1, 60), [0.99, 0.1])
    found = factors(np.vstack([fan, parallel, [[-1, 0]]]), 3, metric="cosine")
    assert np.isfinite(found).all() and found.argmax() == len(found) - 1


def test_memory_stays_bounded_when_everything_ties():
    names = pd.DataFrame({"name": [f"n{i}" for i in range(1500)]})
    tracemalloc.start()
    found = factors(names, metric="hamming")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(found, 1)
    assert peak < 3 * 8 * len(names) ** 2 / 2


def test_a_mixed_table_with_gaps_and_twins():
    penguins = datasets.load_penguins().dropna(subset="body_mass_g").drop(columns="year")
    table = pd.concat([penguins, penguins[:3], penguins[:1].assign(body_mass_g=37_500)])
    assert factors(table, metric="gower").argmax() == len(table) - 1


def test_a_small_table_lowers_k_and_still_finds_its_outlier():
    model = LocalOutlierFactor()
    with pytest.warns(UserWarning, match="n_neighbors=20 .* 10 distinct rows.* n_neighbors=4"):
        flags = model.fit_predict([[x] for x in [*range(9), 100]])
    assert flags.tolist() == [1] * 9 + [-1]
    assert (model.n_neighbors, model.n_neighbors_) == (20, 4)


def test_new_rows_are_judged_one_by_one():
    X = np.random.default_rng(0).integers(0, 6, (150, 2))
    model = pickle.loads(pickle.dumps(LocalOutlierFactor(5, novelty=True).fit(X)))
    singly = [model.score_samples([row])[0] for row in X[:20] + 0.5]
    assert_array_equal(model.score_samples(X + 0.5)[:20], singly)


def test_bad_input_is_named():
    table = pd.DataFrame({"a": [1.0, 2, 4, 8], "b": [4.0, 5, 9, 1]})
    for share in (0, 0.6, "some", None):
        with pytest.raises(ValueError, match="contamination must be"):
            LocalOutlierFactor(1, contamination=share).fit(table)
    with pytest.raises(ValueError, match=r"NaN.*column 'b', row 2"):
        LocalOutlierFactor(1).fit(table.replace(9, np.nan))
    model = LocalOutlierFactor(1, novelty=True).fit(table)
    assert not hasattr(model, "fit_predict") and not hasattr(LocalOutlierFactor(), "predict")
    with pytest.raises(ValueError, match="only one distinct row"):
        model.fit([[1, 2]] * 5)
    with pytest.raises(NotFittedError):
        model.predict([[1, 2]])
