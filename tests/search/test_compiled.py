"""Every compiled finder gives exactly the answers of measuring everything."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from knnlib import KNNRegressor, NearestNeighbors
from knnlib.search import make_metric, planner
from knnlib.search.compiled.scan import PackedScan, ProductScan, Scan
from knnlib.search.compiled.simd import LANES
from knnlib.search.compiled.tree import KdTree
from knnlib.search.finders import Exhaustive
from knnlib.search.rounding import STEPS
from tests.search.awkward import TABLES

GEOMETRIC = [("euclidean", 2), ("manhattan", 2), ("chebyshev", 2), ("minkowski", 3), ("cosine", 2)]
SETTINGS = [
    *[(metric, p, algorithm) for metric, p in GEOMETRIC for algorithm in ("brute", "kd_tree")],
    ("minkowski", 1.5, "brute"),
    ("euclidean", 2, "ball_tree"),
    ("minkowski", 3, "ball_tree"),
    ("hamming", 2, "auto"),
    ("gower", 2, "auto"),
    ("nan_euclidean", 2, "auto"),
]


@pytest.fixture
def compare(monkeypatch):
    """Return a check that ``ask(model)`` is the same on the compiled path as by measuring all."""

    def check(model, ask, exact=True):
        with monkeypatch.context() as patch:
            patch.setattr(planner, "FEW_PAIRS", np.inf)
            expected = ask(model)
        with monkeypatch.context() as patch:
            patch.setattr(planner, "FEW_PAIRS", 0)
            patch.setattr(planner, "LESSON_PAIRS", 0)
            patch.setattr(planner, "STREAMED_QUERIES", 0)
            found = ask(model)
        assert model._index._planner._compiled is not None
        for ours, theirs in zip(found, expected, strict=True):
            assert_allclose(ours, theirs, rtol=0 if exact else 1e-12)

    return check


@pytest.mark.parametrize(("metric", "p", "algorithm"), SETTINGS)
def test_awkward_tables(compare, metric, p, algorithm):
    rng = np.random.default_rng(0)
    for name, make in TABLES.items():
        # Far clusters need the float64 kernels: compile those for two metrics, not for all.
        if name in ("far clusters", "outliers", "skewed") and metric not in ("euclidean", "gower"):
            continue
        for n_columns in (6, 20):
            rows = make(rng, (1230, n_columns * (3 if name == "sparse" else 1)))
            if metric in ("gower", "nan_euclidean"):
                rows[rng.random(rows.shape) < 0.3] = rows[0] = np.nan
            X, queries = rows[31:], rows[:31]
            model = KNNRegressor(7, metric=metric, p=p, algorithm=algorithm, weights="distance")
            model.fit(X, rng.normal(size=len(X)))
            compare(
                model,
                lambda model, asked=queries: (*model.kneighbors(asked), model.predict(asked)),
                exact=metric != "minkowski",
            )


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree", "ball_tree"])
@pytest.mark.parametrize("n_rows", [LANES - 1, LANES + 1, LANES * LANES, LANES * LANES + 1])
def test_sizes_around_a_full_node(compare, algorithm, n_rows):
    X = np.sort(np.random.default_rng(n_rows).normal(size=(n_rows, 2)), axis=0)
    model = NearestNeighbors(1, algorithm=algorithm).fit(X)
    compare(model, lambda model: model.kneighbors(X[::-17] + 0.01))


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
@pytest.mark.parametrize("k", [1, 100])
def test_self_search_with_twins_on_any_number_of_threads(compare, algorithm, k):
    X = np.random.default_rng(0).integers(0, 12, (1500, 3))
    for n_jobs in (1, 3):
        model = NearestNeighbors(k, algorithm=algorithm, n_jobs=n_jobs).fit(X)
        compare(model, lambda model: model.kneighbors())


@pytest.mark.parametrize(("metric", "p", "algorithm"), SETTINGS)
def test_ordinary_data_never_falls_back_on_measuring_everything(monkeypatch, metric, p, algorithm):
    monkeypatch.setattr(planner, "LESSON_PAIRS", 0)
    monkeypatch.setattr(Exhaustive, "find", None)
    rows = np.random.default_rng(0).integers(0, 9, (3000, 9))
    model = NearestNeighbors(metric=metric, p=p, algorithm=algorithm).fit(rows)
    assert_array_equal(model.kneighbors(rows[:50])[1][:, 0], np.arange(50))


def test_a_short_list_for_the_first_row_is_not_taken_for_complete(compare):
    # The first row's float32 totals overflow, so its list is nearly all padding: point 0, itself.
    X = np.random.default_rng(0).normal(size=(300, 2))
    X[0] = 1e14
    model = NearestNeighbors(metric="minkowski", p=3, algorithm="brute").fit(X)
    compare(model, lambda model: model.kneighbors(), exact=False)


def assert_keeps_its_promise(kind, X, queries, k, width):
    """Check that distances are exact, and that no point under a query's floor is left out."""
    metric = make_metric("euclidean")
    metric.fit(X)
    points, distances, floor = kind(X, metric, 1).find(queries, k, width)
    for near, measured, least, truth in zip(
        points, distances, floor, metric.pairwise(queries, X), strict=True
    ):
        listed = near[measured < np.inf]
        assert len(set(listed)) == len(listed)
        assert_array_equal(measured[: len(listed)], np.sort(truth[listed]))
        assert np.delete(truth, listed).min() >= least
    return distances, floor


@pytest.mark.parametrize("kind", [ProductScan, PackedScan])
@pytest.mark.parametrize("name", TABLES)
def test_both_product_scans_on_any_processor(kind, name):
    rng = np.random.default_rng(1)
    for n_columns in (9, 200):
        rows = TABLES[name](rng, (1030, n_columns))
        assert_keeps_its_promise(kind, rows[31:], rows[:31], k=7, width=32)


def test_the_bound_holds_where_two_points_round_apart_in_every_column():
    signs, metric = np.tile([1, -1], 128), make_metric("euclidean")
    X = np.zeros((100, 256))
    # Both are STEPS long, so a step is 1: they round to 0 and 12 steps from a common point.
    X[1:3] = STEPS / 16 + np.outer([0.45, 11.55], signs)
    metric.fit(X)
    scan = PackedScan(X, metric, 1)
    packed = scan._place(X[1:3])
    gaps = np.subtract(*packed.view(np.int16)[:, :256])
    assert_array_equal(abs(gaps), 12)
    rough = np.array([(12 * 16 / scan.frame.unit) ** 2])
    assert 10 * 16 < scan.error.floor(rough, scan.error.reach(packed[:1])) <= 11.1 * 16


@pytest.mark.parametrize("kind", [Scan, PackedScan, KdTree])
def test_ties_far_beyond_k_are_listed_in_one_pass_if_there_is_room(kind):
    rng = np.random.default_rng(0)
    rows = np.hstack([np.eye(30)[rng.integers(30, size=3020)] for _ in range(3)])
    rows = rng.permutation(np.unique(rows, axis=0))
    distances, floor = assert_keeps_its_promise(kind, rows[20:], rows[:20], k=30, width=512)
    assert (floor > distances[:, 29]).all()
    assert (distances == distances[:, 29:30]).sum(axis=1).min() > 200
    distances, floor = assert_keeps_its_promise(kind, rows[20:], rows[:20], k=30, width=128)
    assert (floor <= distances[:, 29]).all()


def test_a_query_at_the_very_centre_is_settled_in_one_pass():
    X = np.random.default_rng(0).normal(size=(2000, 30))
    X[X < 0.5] = 0
    distances, floor = assert_keeps_its_promise(PackedScan, X, np.zeros((1, 30)), k=70, width=256)
    assert floor > distances[:, 69]
