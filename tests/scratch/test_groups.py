import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knnlib import scratch

DATA = {"k": [[1, 2], [2, 3], [3, 1]], "r": [[6, 5], [7, 7], [8, 6]]}


@pytest.mark.filterwarnings("error")
def test_the_worked_example():
    assert scratch.k_nearest_neighbors(DATA, [5, 7]) == "r"
    assert scratch.group_votes(DATA, [5, 7]) == {"r": 3}


@pytest.mark.parametrize("k", [1, 2])
def test_it_warns_unless_there_are_more_voters_than_groups(k):
    with pytest.warns(UserWarning, match=f"k={k} is not more than the 2 groups"):
        assert scratch.k_nearest_neighbors(DATA, [5, 7], k) == "r"


def test_a_tie_in_distance_goes_to_the_earlier_point_not_to_the_alphabet():
    assert scratch.group_votes({"z": [[0], [2]], "a": [[4], [5]]}, [2], k=3) == {"z": 2, "a": 1}
    assert scratch.group_votes({"z": [[0]], "a": [[4]]}, [2], k=1) == {"z": 1}


@pytest.mark.parametrize("k", [4, 7])
def test_it_equals_scikit_learn(k):
    *groups, queries = np.random.default_rng(0).normal(size=(4, 25, 2))
    data = dict(zip("cab", groups, strict=True))
    theirs = KNeighborsClassifier(k).fit(np.vstack(groups), np.repeat(list(data), 25))
    ours = [scratch.k_nearest_neighbors(data, query, k) for query in queries]
    assert ours == list(theirs.predict(queries))
