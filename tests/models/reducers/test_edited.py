import numpy as np
import pytest
from imblearn.under_sampling import EditedNearestNeighbours
from numpy.testing import assert_array_equal

from knnlib import EditedNN
from tests.reference import classify, distances_to, weights_of


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "hamming"])
@pytest.mark.parametrize("k", [1, 3, 4])
def test_it_drops_the_rows_that_the_others_outvote(k, metric):
    rng = np.random.default_rng(k)
    X, y = rng.integers(0, 4, (120, 3)), rng.integers(0, 3, 120).tolist()

    def survives(row):
        distances = distances_to(X, X[row], metric)
        votes = weights_of(distances, k, without=row)
        return classify(distances, y, votes, without=row)[0] == y[row]

    kept = EditedNN(k, metric=metric).fit(X, y).sample_indices_
    assert kept.tolist() == list(filter(survives, range(120)))


def test_it_agrees_with_imbalanced_learn_where_nothing_ties():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 4))
    y = (X[:, 0] + rng.normal(size=500) > 0.5).astype(int)
    theirs = EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode")
    theirs.fit_resample(X, y)
    assert_array_equal(EditedNN().fit(X, y).sample_indices_, np.sort(theirs.sample_indices_))


def test_a_twin_votes_but_the_row_itself_does_not():
    X, y = [[0], [0], [5], [5], [9], [9]], list("abaabb")
    assert EditedNN(1).fit(X, y).sample_indices_.tolist() == [2, 3, 4, 5]


def test_losing_a_whole_class_is_reported():
    with pytest.warns(UserWarning, match="every row of class 'rare'"):
        EditedNN().fit([[0], [1], [2], [3], [4]], ["common", "common", "rare", "common", "common"])


def test_too_few_rows_are_refused_with_both_numbers():
    with pytest.raises(ValueError, match=r"n_neighbors=5.*n_samples=3"):
        EditedNN(5).fit([[0], [1], [2]], list("aab"))
