"""Properties of "one question, one answer", on small tables full of ties and identical rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from knnlib import KNNClassifier, KNNRegressor, NearestNeighbors
from tests import reference

METRICS = ["euclidean", "manhattan", "minkowski", "chebyshev", "cosine", "hamming", "gower"]


@st.composite
def problems(draw, metrics=(*METRICS, "nan_euclidean"), ties=("share", "all")):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, n_columns = draw(st.integers(2, 40)), draw(st.integers(1, 4))
    rows = rng.integers(0, draw(st.sampled_from([2, 4, 50])), (n_rows + 6, n_columns)) * 1.0
    metric = draw(st.sampled_from(metrics))
    if metric in ("gower", "nan_euclidean"):
        rows[rng.random(rows.shape) < 0.2] = np.nan
    options = {
        "n_neighbors": draw(st.integers(1, n_rows - 1)),
        "metric": metric,
        "p": 3 if metric == "minkowski" else 2,
        "weights": draw(st.sampled_from(["uniform", "distance"])),
        "ties": draw(st.sampled_from(ties)),
    }
    return rows[6:], rng.integers(0, 3, n_rows), rows[:6], options, rng


def answers(X, y, queries, options):
    classifier = KNNClassifier(**options).fit(X, y)
    amounts = np.sqrt(y + 2)
    return [
        classifier.predict(queries),
        classifier.predict_proba(queries),
        KNNRegressor(**options).fit(X, amounts).predict(queries),
        KNNRegressor(**options, average="median").fit(X, amounts).predict(queries),
    ]


def assert_same(first, second, rtol=0):
    for ours, theirs in zip(first, second, strict=True):
        assert_allclose(ours, theirs, rtol=rtol, atol=rtol)


@settings(max_examples=250)
@given(problems(ties=("share", "all", "first")), st.booleans())
def test_every_option_follows_the_reference(problem, on_itself):
    X, y, queries, options, rng = problem
    k, metric, p, weights, ties = options.values()
    amounts = rng.integers(0, 20, len(y)) / 4
    asked = None if on_itself else queries
    classifier = KNNClassifier(**options).fit(X, y)
    classes, shares = classifier.predict(asked), classifier.predict_proba(asked)
    distances, rows = NearestNeighbors(k, metric=metric, p=p).fit(X).kneighbors(asked)
    averages = {
        kind: KNNRegressor(**options, average=kind).fit(X, amounts).predict(asked)
        for kind in ("mean", "median")
    }
    assert_array_equal(classifier.kneighbors(asked)[1], rows)
    assert_array_equal(classifier.classes_[shares.argmax(axis=1)], classes)
    for i, query in enumerate(X[:8] if on_itself else queries):
        without = i if on_itself else None
        truth = reference.distances_to(X, query, metric, p)
        assert rows[i].tolist() == reference.nearest_rows(truth, k, without)
        assert_allclose(distances[i], truth[rows[i]], rtol=1e-9, atol=1e-14)
        votes = reference.weights_of(truth, k, ties, weights, without)
        winner, expected = reference.classify(truth, y, votes, ties, without)
        assert classes[i] == winner
        assert_allclose(shares[i], expected, atol=1e-9)
        for kind, predicted in averages.items():
            assert predicted[i] == pytest.approx(reference.average(amounts, votes, kind))


@given(problems())
def test_row_order_changes_not_one_bit(problem):
    X, y, queries, options, rng = problem
    order = rng.permutation(len(X))
    assert_same(answers(X, y, queries, options), answers(X[order], y[order], queries, options))


@given(problems(ties=("share", "all", "first", "random")))
def test_the_batch_changes_not_one_bit(problem):
    X, y, queries, options, _ = problem
    options["random_state"] = 1
    together = answers(X, y, queries, options)
    assert_same([part[2:3] for part in together], answers(X, y, queries[2:3], options))


@given(problems(ties=("share", "all", "first")))
def test_column_order_does_not_matter(problem):
    X, y, queries, options, rng = problem
    order = rng.permutation(X.shape[1])
    moved = answers(X[:, order], y, queries[:, order], options)
    assert_same(answers(X, y, queries, options), moved, rtol=1e-12)


@given(problems(metrics=METRICS), st.sampled_from([0.1, 1000, 2.0**600, 2.0**-600]))
def test_a_common_unit_does_not_matter(problem, unit):
    X, y, queries, options, _ = problem
    scaled = answers(X * unit, y, queries * unit, options)
    assert_same(answers(X, y, queries, options), scaled, rtol=1e-9)


@given(problems(metrics=[m for m in METRICS if m != "cosine"]))
def test_an_offset_does_not_matter(problem):
    X, y, queries, options, rng = problem
    offset = rng.integers(-2 * 10**9, 2 * 10**9, X.shape[1])
    assert_same(answers(X, y, queries, options), answers(X + offset, y, queries + offset, options))


@given(problems(metrics=METRICS[:-1]), st.sampled_from([np.uint8, np.int64, np.float32, object]))
def test_the_dtype_does_not_matter(problem, dtype):
    X, y, queries, options, _ = problem
    converted = answers(X.astype(dtype), y, queries.astype(dtype), options)
    assert_same(answers(X, y, queries, options), converted)


@given(problems())
def test_class_names_matter_only_as_the_last_resort(problem):
    X, y, queries, options, _ = problem
    sizes = np.bincount(y)
    if len(set(sizes)) < len(sizes):
        X, y = np.vstack([X, X[:1].repeat(150, axis=0)]), np.r_[y, [1] * 50, [2] * 100]
    names = np.array(["wasp", "bee", "ant"])
    numbered = KNNClassifier(**options).fit(X, y).predict(queries)
    assert_array_equal(KNNClassifier(**options).fit(X, names[y]).predict(queries), names[numbered])


@given(problems(ties=["random"]))
def test_a_random_draw_takes_the_nearer_rows_and_fills_up_with_tied_ones(problem):
    X, y, queries, options, _ = problem
    k = options["n_neighbors"]
    voters = KNNClassifier(**options, random_state=0).fit(X, y).explain(queries[0]).index
    truth = reference.distances_to(X, queries[0], options["metric"], options["p"])
    nearer, tied = reference.split_at_kth(truth, k)
    assert len(set(voters)) == len(voters) == k
    assert set(nearer) <= set(voters) <= {*nearer, *tied}


def test_sharing_is_the_average_of_random_draws():
    X, y = [[0], [1], [1], [1], [-1], [5]], [0, 10, 20, 40, 80, 1000]
    draws = [
        KNNRegressor(3, ties="random", random_state=seed).fit(X, y).predict([[0]])[0]
        for seed in range(600)
    ]
    assert len(set(draws)) == 6
    assert np.mean(draws) == pytest.approx(KNNRegressor(3).fit(X, y).predict([[0]])[0], rel=0.05)


def test_a_row_never_draws_itself():
    X, y = np.zeros((6, 1)), 2.0 ** np.arange(6)
    for seed in range(20):
        sums = 3 * KNNRegressor(3, ties="random", random_state=seed).fit(X, y).predict(None)
        for row, voters in enumerate(sums.round().astype(int).tolist()):
            assert voters.bit_count() == 3
            assert not voters & 1 << row
