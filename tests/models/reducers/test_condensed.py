"""CondensedNN and ReducedNN: their definitions, and the promise that they share."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from knnlib import CondensedNN, KNNClassifier, ReducedNN, datasets
from knnlib.models.reducers import condensed, reduced
from knnlib.models.reducers.sites import Sites
from knnlib.search import make_metric
from tests.reference import distances_to, split_at_kth

both = pytest.mark.parametrize("reducer", [CondensedNN, ReducedNN])


def sample(kind, n_rows=90, seed=0):
    rng = np.random.default_rng(seed)
    if kind == "normal":
        X = rng.normal(size=(n_rows, 3))
    else:  # Distinct places on a grid, in steps that floats cannot hold: ties everywhere.
        X = np.unique(rng.integers(1, 7, (n_rows, 3)), axis=0) / 10
    y = (X[:, 0] > X[:, 1]).astype(int) + (X[:, 2] > np.median(X[:, 2]))
    return X, np.where(rng.random(len(X)) < 0.1, 0, y)


def is_right(distances, y, row, kept):
    return bool(kept) and {y[kept[at]] for at in split_at_kth(distances[row, kept], 1)[1]} == {
        y[row]
    }


def hart(distances, y, order):
    kept, size = [], -1
    while len(kept) > size:
        size = len(kept)
        for row in order:
            if row not in kept and not is_right(distances, y, row, kept):
                kept.append(row)
    return kept


def gates(distances, y, kept):
    size = -1
    while len(kept) != size:
        size = len(kept)
        for leaver in kept:
            others = [row for row in kept if row != leaver]
            if all(is_right(distances, y, row, others) for row in [leaver, *range(len(y))]):
                kept = others
    return kept


def wrong_rows(model, X, y, **options):
    X_kept, y_kept = model.fit_resample(X, y)
    judge = KNNClassifier(1, metric=model.metric, p=model.p, **options).fit(X_kept, y_kept)
    return np.flatnonzero(judge.predict(X) != np.asarray(y))


@pytest.mark.parametrize(("block", "shortlist"), [(1024, 12), (16, 2)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski"])
@pytest.mark.parametrize("kind", ["normal", "grid"])
def test_they_keep_the_rows_that_their_definitions_keep(
    kind, metric, block, shortlist, monkeypatch
):
    monkeypatch.setattr(condensed, "BLOCK_SITES", block)
    monkeypatch.setattr(reduced, "SHORTLIST", shortlist)
    X, y = sample(kind, seed=block)
    options = {"metric": metric, "p": 3 if metric == "minkowski" else 2}
    distances = np.array([distances_to(X, row, **options) for row in X])
    kept = hart(distances, y, Sites(X, y, make_metric(**options), 0).rows.tolist())
    assert_array_equal(CondensedNN(**options).fit(X, y).sample_indices_, sorted(kept))
    thinned = gates(distances, y, kept)
    assert_array_equal(ReducedNN(**options).fit(X, y).sample_indices_, sorted(thinned))


@both
@pytest.mark.parametrize("ties", ["share", "all", "first", "random"])
def test_the_promise_holds_under_every_tie_rule(reducer, ties):
    assert len(wrong_rows(reducer(), *sample("grid", 400), ties=ties)) == 0


@both
def test_the_promise_holds_across_blocks(reducer):
    assert len(wrong_rows(reducer(), *sample("normal", 2500))) == 0


@both
@pytest.mark.parametrize("metric", ["cosine", "hamming", lambda a, b: np.abs(a - b).max()])
def test_only_reported_rows_are_wrong_under_other_metrics(reducer, metric):
    model = reducer(metric=metric)
    with warnings.catch_warnings(action="ignore"):
        wrong = wrong_rows(model, *sample("grid"))
    assert set(wrong) <= set(model.contradictory_indices_)
    assert len(model.contradictory_indices_) <= (8 if metric == "cosine" else 0)


@both
@pytest.mark.parametrize("seed", range(4))
def test_gower_measures_the_subset_as_it_did_the_whole(reducer, seed):
    X = datasets.load_penguins().dropna(subset="body_mass_g")
    y = X.pop("year") % 2
    assert len(wrong_rows(reducer(metric="gower", random_state=seed), X, y)) == 0


@both
def test_row_order_does_not_matter_with_text_columns(reducer):
    X = datasets.load_penguins().dropna(subset="body_mass_g")
    y = X.pop("sex").fillna("unknown")
    kept = reducer(metric="gower").fit_resample(X, y)[0]
    assert set(reducer(metric="gower").fit_resample(X[::-1], y[::-1])[0].index) == set(kept.index)


@both
def test_iris_needs_about_two_dozen_rows(reducer):
    X = datasets.load_iris()
    y, model = X.pop("species"), reducer()
    assert len(wrong_rows(model, X, y)) == 0
    assert 12 <= len(model.sample_indices_) <= 30


@both
def test_contradictory_rows_are_reported_and_outvoted(reducer):
    X = pd.DataFrame({"x": [0, 0, 0, 5, 5, 9, 12]}, index=list("pqrstuv"))
    y, model = list("baaabbb"), reducer()
    with pytest.warns(UserWarning, match=r"2 cannot be told apart.*row p, s\)"):
        wrong = wrong_rows(model, X, y)
    assert wrong.tolist() == model.contradictory_indices_.tolist() == [0, 3]


@both
def test_a_row_with_every_cell_missing_is_reported(reducer):
    X, model = [[np.nan], [0.0], [1.0], [5.0]], reducer(metric="gower")
    with pytest.warns(UserWarning, match="1 cannot"):
        model.fit(X, list("aabb"))
    assert model.contradictory_indices_.tolist() == [0]


@both
def test_identical_rows_need_one_keeper(reducer):
    with pytest.warns(UserWarning, match="10 cannot"):
        _, y = reducer().fit_resample(np.ones((100, 2)), [0] * 10 + [1] * 90)
    assert y == [1]


@both
def test_an_exact_shift_or_change_of_unit_keeps_the_same_rows(reducer):
    X, y = sample("grid", 300)
    kept, whole = reducer().fit(X, y).sample_indices_, np.round(X * 10)
    assert_array_equal(reducer().fit(whole, y).sample_indices_, kept)
    assert_array_equal(reducer().fit(whole + np.array([1.7e9, 0, 0]), y).sample_indices_, kept)
