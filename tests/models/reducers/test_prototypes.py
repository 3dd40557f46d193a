from collections import Counter

import numpy as np
import pandas as pd
import pytest
from imblearn.under_sampling import ClusterCentroids
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from knnlib import ClusterPrototypes
from knnlib.models.reducers import prototypes


def test_each_centre_is_the_mean_of_its_rows_duplicates_included():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))[rng.integers(0, 60, 200)]
    y = X[:, 0] > 0
    centres, labels = ClusterPrototypes(8).fit_resample(X, y)
    for label in (False, True):
        rows, own = X[y == label], centres[labels == label]
        nearest = cdist(rows, own).argmin(axis=1)
        assert_allclose([rows[nearest == at].mean(axis=0) for at in range(len(own))], own)


@pytest.mark.parametrize("seed", [0, np.random.RandomState(0)])
def test_the_number_of_threads_changes_no_bit(monkeypatch, seed):
    X, y = np.random.default_rng(0).normal(size=(12_000, 4)), np.arange(12_000) % 5
    centres = []
    for n_threads in (1, 4):
        monkeypatch.setattr(prototypes, "thread_count", lambda _, count=n_threads: count)
        centres.append(ClusterPrototypes(40, random_state=seed).fit(X, y).prototypes_)
    assert np.array_equal(*centres)


def test_stopping_early_on_a_large_class_costs_little(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(10_000, 6)), np.zeros(10_000, int)
    scatters = []
    for many_pairs in (prototypes.MANY_PAIRS, np.inf):
        monkeypatch.setattr(prototypes, "MANY_PAIRS", many_pairs)
        centres = ClusterPrototypes(30).fit(X, y).prototypes_
        scatters.append(cdist(X, centres, "sqeuclidean").min(axis=1).sum())
    assert 1 < scatters[0] / scatters[1] < 1.015


def test_it_agrees_with_imbalanced_learn_on_clear_clusters():
    X, blob = make_blobs(200, centers=5, cluster_std=0.05, random_state=0)
    counts = {0: 3, 1: 2}
    ours = ClusterPrototypes(counts).fit_resample(X, blob % 2)[0]
    theirs = ClusterCentroids(sampling_strategy=counts, random_state=0).fit_resample(X, blob % 2)[0]
    assert_allclose(sorted(ours.tolist()), sorted(theirs.tolist()))


@pytest.mark.parametrize(
    ("sizes", "total", "expected"),
    [((904, 96), 100, (90, 10)), ((500, 1), 10, (9, 1)), ((3, 2), 10**12, (3, 2))],
)
def test_classes_share_the_prototypes_by_size(sizes, total, expected):
    y = np.repeat([0, 1], sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    assert tuple(np.bincount(ClusterPrototypes(total).fit_resample(X, y)[1])) == expected


def test_a_class_gets_no_more_prototypes_than_distinct_rows():
    _, y = ClusterPrototypes(6).fit_resample([[0]] * 4 + [[5], [6], [7], [8]], list("aaaabbbb"))
    assert Counter(y) == {"a": 1, "b": 3}


def test_centres_keep_columns_and_are_never_cut_to_whole_numbers():
    X = pd.DataFrame({"rooms": [1, 2, 8], "area": np.float32([10, 20, 90])}, index=[7, 8, 9])
    y = pd.Series(["flat", "flat", "house"], X.index, "category", name="kind")
    centres, labels = ClusterPrototypes(2).fit_resample(X, y)
    expected = pd.DataFrame({"rooms": [1.5, 8], "area": np.float32([15, 90])})
    pd.testing.assert_frame_equal(centres, expected)
    pd.testing.assert_series_equal(labels, y.iloc[1:].reset_index(drop=True))


def test_real_rows_are_the_nearest_of_their_own_class():
    X, y = [[0], [1], [11], [4], [20], [21]], list("aaabbb")
    assert ClusterPrototypes(2, real_rows=True).fit_resample(X, y) == ([[1], [20]], ["a", "b"])


@pytest.mark.parametrize(
    ("count", "words"),
    [(1, "2 classes"), (0.5, "whole number"), ({"a": 1}, "each of the"), ({"a": 1, "b": 0}, "'b'")],
)
def test_bad_counts_are_refused(count, words):
    with pytest.raises(ValueError, match=words):
        ClusterPrototypes(count).fit([[0], [1], [2]], list("aab"))
