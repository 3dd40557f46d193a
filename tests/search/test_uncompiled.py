"""Every NumPy and SciPy finder gives exactly the answers of measuring everything."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from knnlib import KNNRegressor, NearestNeighbors
from knnlib.search import streamed
from knnlib.search.duplicates import group_rows
from knnlib.search.finders import ByteCounts, Exhaustive
from knnlib.search.metrics import Metric
from knnlib.search.planner import Planner
from knnlib.search.streamed import StreamedProduct, StreamedSingleProduct
from knnlib.search.uncompiled import GappyProduct, MatrixProduct, NarrowTree
from tests.search.awkward import TABLES

SETTINGS = [
    *[
        (NarrowTree, name)
        for name in ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")
    ],
    (MatrixProduct, "euclidean"),
    (MatrixProduct, "cosine"),
    (StreamedProduct, "euclidean"),
    (StreamedProduct, "cosine"),
    (StreamedSingleProduct, "euclidean"),
    (StreamedSingleProduct, "cosine"),
    (GappyProduct, "nan_euclidean"),
]


@pytest.fixture
def use(monkeypatch):
    def only(kind):
        monkeypatch.setattr(Planner, "choose", lambda self, *_: kind(self.points, self.metric, 2))

    return only


def assert_same_as_measuring_everything(use, kind, table, **settings):
    model = KNNRegressor(weights="distance", **settings).fit(table[100:], np.arange(600))
    answers = []
    for finder in (kind, Exhaustive):
        use(finder)
        answers.append([*model.kneighbors(table[:100]), model.predict(table[:100])])
    for found, expected in zip(*answers, strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize(("kind", "metric"), SETTINGS)
@pytest.mark.parametrize("name", TABLES)
def test_awkward_tables(use, name, kind, metric):
    rng = np.random.default_rng(0)
    for n_columns in (3, 12):
        rows = TABLES[name](rng, (700, n_columns))
        if kind is GappyProduct:
            rows[rng.random(rows.shape) < 0.3] = rows[0] = rows[-1] = np.nan
        p = 7 if metric == "minkowski" else 2
        assert_same_as_measuring_everything(use, kind, rows, metric=metric, p=p)


@pytest.mark.parametrize("kind", [StreamedProduct, StreamedSingleProduct])
@pytest.mark.parametrize("huge", [1e19, 1e30, 1e200])
def test_a_stray_huge_row_is_found_from_beside_it(use, kind, huge):
    rows = np.random.default_rng(0).normal(size=(700, 30))
    rows[:50, 0] = rows[102:110, 0] = huge
    rows[100::3, 0] = 0  # So that the metric's sample finds nothing to rescale.
    assert_same_as_measuring_everything(use, kind, rows)


@pytest.mark.parametrize("name", TABLES)
def test_very_wide_tables_are_summed_in_runs(use, name):
    rows = TABLES[name](np.random.default_rng(0), (700, 60))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streamed, "RUN", 16)
        assert_same_as_measuring_everything(use, StreamedSingleProduct, rows)


@pytest.mark.parametrize(("offset", "dtype"), [(0, "f4"), (0, "f8"), (1e4, "f4"), (1e4, "f8")])
def test_few_queries_on_sorted_rows_are_settled_by_products(monkeypatch, offset, dtype):
    rows = np.random.default_rng(0).normal(size=(70_020, 30))
    rows[20:] = rows[20 + np.argsort(-np.linalg.norm(rows[20:], axis=1))]
    rows[:, 0] *= 1e4  # Near the origin by the look of it, but too fine for float32 totals.
    rows = (rows + offset).astype(dtype)
    monkeypatch.setattr(Exhaustive, "find", None)
    distances, found = NearestNeighbors(7).fit(rows[20:]).kneighbors(rows[:20])
    expected = cdist(rows[:20], rows[20:])
    assert_array_equal(found, expected.argsort(axis=1)[:, :7])
    assert_array_equal(distances, np.sort(expected)[:, :7])


def test_a_large_float32_table_answers_as_its_float64_copy_does():
    rng = np.random.default_rng(0)
    rows, amounts = rng.standard_normal((33_000, 64), np.float32), rng.normal(size=33_000)
    rows[1000:1500] = rows[:500]
    queries = rng.normal(size=(200, 64)) / 100 + rows[:200]
    single, double = (KNNRegressor().fit(table, amounts) for table in (rows, rows.astype(float)))
    rows[:] = 0
    assert_array_equal(single.predict(queries[:9]), double.predict(queries[:9]))
    reloaded = pickle.loads(pickle.dumps(single))
    assert len(pickle.dumps(single)) < 0.6 * len(pickle.dumps(double))
    for model in (single, reloaded):
        assert_array_equal(model.kneighbors(queries), double.kneighbors(queries))


@pytest.mark.parametrize(("cell", "word"), [(np.inf, "inf"), (np.nan, "NaN")])
def test_a_bad_cell_is_found_in_a_large_float32_table(cell, word):
    rows = np.zeros((33_000, 64), np.float32)
    rows[20_000, 3] = cell
    with pytest.raises(ValueError, match=rf"\({word}\) in column 3, row 20000"):
        NearestNeighbors().fit(rows)


def test_a_few_queries_on_a_large_table_need_no_compiling(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(50_000, 30))
    model = NearestNeighbors(1).fit(rows)
    monkeypatch.setattr(Exhaustive, "find", None)
    assert_array_equal(model.kneighbors(rows[:40])[1][:, 0], np.arange(40))
    assert model._index._planner._compiled is None
    model.kneighbors(rows[:40])
    assert model._index._planner._compiled is not None


def test_gaps_among_categories_old_and_new(use):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(700, 3)).round(1)).add_prefix("x")
    table["town"], table["pet"] = rng.choice(list("abcdefgh"), 700), rng.choice(["cat", "dog"], 700)
    table.loc[:20, "town"] = "unheard of"
    table = table.mask(rng.random(table.shape) < 0.25)
    assert_same_as_measuring_everything(use, GappyProduct, table, metric="nan_euclidean")


def test_hundreds_of_ties_among_whole_numbers_are_not_measured_one_by_one(monkeypatch):
    rng = np.random.default_rng(0)
    rows = np.hstack([np.eye(30)[rng.integers(30, size=2100)] for _ in range(3)])
    model = NearestNeighbors(20).fit(rows[100:])
    monkeypatch.setattr(Metric, "across", None)
    monkeypatch.setattr(Exhaustive, "find", None)
    nearest = np.sort(np.linalg.norm(rows[:100, None] - rows[100:], axis=2))[:, :20]
    assert_array_equal(model.kneighbors(rows[:100])[0], nearest)


def test_ordinary_gaps_never_fall_back_on_measuring_everything(monkeypatch):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((1000, 9)) < 0.1, np.nan, rng.normal(size=(1000, 9)))
    monkeypatch.setattr(Exhaustive, "find", None)
    distances, _ = NearestNeighbors(metric="nan_euclidean").fit(rows).kneighbors(rows)
    assert_array_equal(distances[:, 0], 0)


@pytest.mark.parametrize(("n_queries", "n_columns"), [(100, 300), (700, 7)])
def test_hamming_in_bytes(n_queries, n_columns):
    rng = np.random.default_rng(0)
    rows = rng.choice([-127, -1, 0, 127], size=(600, n_columns))
    # Each of the strangers would wrap or round to a cell of the table.
    queries = rng.choice([-127, -1, 0, 127, -129, 129, 255, 256, 0.5, 1e30], (n_queries, n_columns))
    model = NearestNeighbors(9, metric="hamming").fit(rows)
    expected = cdist(queries, rows, "hamming")
    assert_array_equal(model.kneighbors(queries)[0], np.sort(expected)[:, :9])
    assert ByteCounts in model._index._planner._built


@pytest.mark.parametrize("stranger", [0.5, 128, -128])
def test_hamming_on_what_bytes_cannot_hold(stranger):
    rows = np.random.default_rng(0).choice([0, 127, stranger], size=(700, 9))
    distances, _ = NearestNeighbors(9, metric="hamming").fit(rows[100:]).kneighbors(rows[:100])
    assert_array_equal(distances, np.sort(cdist(rows[:100], rows[100:], "hamming"))[:, :9])


@pytest.mark.parametrize("p", [1.5, 3, 4, 16, 17])
@pytest.mark.parametrize("shape", [(40, 3), (90, 2000)])
def test_minkowski_is_scipys(p, shape):
    rows = np.random.default_rng(0).normal(size=shape)
    distances, _ = NearestNeighbors(30, metric="minkowski", p=p).fit(rows).kneighbors(rows[:9])
    assert_allclose(distances, np.sort(cdist(rows[:9], rows, "minkowski", p=p))[:, :30], 1e-13)


@pytest.mark.parametrize("ties", ["share", "first", "random"])
def test_identical_queries_are_searched_once_and_answered_alike(monkeypatch, ties):
    rng = np.random.default_rng(0)
    rows = rng.integers(4, size=(900, 2))
    model = KNNRegressor(ties=ties, random_state=0).fit(rows[300:], rng.normal(size=600))
    singly = [model.predict([row])[0] for row in rows[:300]]
    asked, find = [], Exhaustive.find

    def counting(self, queries, *rest):
        asked.append(len(queries))
        return find(self, queries, *rest)

    monkeypatch.setattr(Exhaustive, "find", counting)
    assert_array_equal(model.predict(rows[:300]), singly)
    assert asked == [16]


@pytest.mark.parametrize("twin", [False, True])
def test_twins_are_found_in_a_wide_table_of_yes_or_no(twin):
    rows = np.random.default_rng(0).integers(2, size=(900, 301)).astype(float)
    rows[800] = rows[601]
    rows[800, 0] += not twin
    assert group_rows(rows).n_points == 900 - twin
