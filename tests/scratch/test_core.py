import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from knnlib import datasets, scratch


def test_distances_equal_scipys():
    for a, b in np.random.default_rng(0).normal(size=(20, 2, 5)):
        assert scratch.euclidean(a, b) == pytest.approx(distance.euclidean(a, b))
        assert scratch.manhattan(a, b) == pytest.approx(distance.cityblock(a, b))


def test_unsigned_pixels_do_not_wrap_round():
    assert scratch.manhattan(*np.array([[0], [200]], dtype=np.uint8)) == 200


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_neighbours_equal_scikit_learns_in_any_unit(unit):
    rows, queries = np.split(np.random.default_rng(1).normal(size=(60, 3)), [50])
    expected = NearestNeighbors(n_neighbors=6).fit(rows).kneighbors(queries)[1].tolist()
    assert [scratch.find_neighbours(rows * unit, query * unit, 6) for query in queries] == expected


@pytest.mark.parametrize("rows", [[[0.1], [0.3]], [[0.3], [0.1]]])
def test_the_earlier_row_wins_a_tie_that_rounding_hides(rows):
    assert scratch.find_neighbours(rows, [0.2], 1) == [0]


def test_the_fifteen_points():
    points = datasets.load_fifteen_points()
    labels = points.pop("Class Label")
    assert list(points.index[scratch.find_neighbours(points, (5, 7), 3)]) == ["A12", "A4", "A5"]
    assert scratch.classify(points, labels, (5, 7), k=3) == "C1"


def test_the_iris_recipe_gets_36_of_38_as_scikit_learn_does():
    iris = datasets.load_iris().sample(frac=1, random_state=0)
    species = iris.pop("species")
    train, test = iris[:112], iris[112:]
    predictions = [scratch.classify(train, species[:112], row) for row in test.to_numpy()]
    assert (species[112:] == predictions).sum() == 36
    assert predictions == list(KNeighborsClassifier().fit(train, species[:112]).predict(test))


@pytest.mark.parametrize(
    ("rows", "labels", "query", "k", "cause"),
    [
        ([[1], [2]], "ab", [0], 3, "rows, 2, not 3"),
        ([[1], [2]], "ab", [0], 0, "not 0"),
        ([[1], [2]], "ab", [0], 1.5, "whole number"),
        ([[1], [np.nan]], "ab", [0], 1, "Row 1 or the query holds a missing"),
        ([[1], [2]], "ab", [np.inf], 1, "infinite"),
        ([[1], [2]], "ab", [0, 0], 1, "equally long"),
        ([[1], ["?"]], "ab", [0], 1, "rows of numbers"),
        ([1, 2], "ab", [0], 1, "rows of numbers"),
        ([[1], [2]], "abc", [0], 1, "2 rows but 3 labels"),
        ([[1], [2]], ["a", None], [0], 1, "Row 1 has no label"),
        ([[1], [2]], [np.nan, 1], [0], 1, "Row 0 has no label"),
        ([[1], [2]], pd.array([1, None]), [0], 1, "Row 1 has no label"),
    ],
)
def test_bad_input_names_the_cause(rows, labels, query, k, cause):
    with pytest.raises(ValueError, match=cause):
        scratch.classify(rows, labels, query, k)
