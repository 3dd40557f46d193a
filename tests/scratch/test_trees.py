import numpy as np
import pytest

from knnlib.scratch.trees import ball_tree, kd_tree, search
from tests.reference import distances_to

both = pytest.mark.parametrize("grow", [kd_tree, ball_tree])


@both
@pytest.mark.parametrize("leaf_size", [1, 5, 500])
@pytest.mark.parametrize("n_columns", [1, 2, 9])
@pytest.mark.parametrize("on_grid", [False, True])
def test_the_search_finds_what_a_scan_finds(grow, leaf_size, n_columns, on_grid):
    points = np.random.default_rng(0).normal(size=(130, n_columns))
    points = points.round() if on_grid else points
    rows, tree = points[20:], grow(points[20:], leaf_size)
    for query in points[:20]:
        found = search(tree, query)
        assert found.distance == pytest.approx(distances_to(rows, query).min())
        assert found.distance == pytest.approx(np.linalg.norm(found.point - query))


@both
def test_the_leaves_hold_every_point_once(grow):
    points = np.random.default_rng(0).integers(0, 3, (101, 2))
    leaves = grow(points, 4).level()
    assert max(len(leaf.points) for leaf in leaves) <= 4
    assert sorted(np.vstack([leaf.points for leaf in leaves]).tolist()) == sorted(points.tolist())


@both
def test_it_opens_just_the_leaves_that_could_win_and_counts_its_work(grow):
    tree = grow([[0], [1], [10], [11], [20], [21], [30], [31]], 2)
    found = search(tree, [12])
    assert (found.distance, found.n_points, found.n_shapes) == (1, 2, 4)


def test_a_budget_stops_the_search_early():
    tree = kd_tree([[0, 0], [4, 6], [6, 0], [9, 0]], 2)
    assert [search(tree, [4, 0], budget).distance for budget in (1, 2)] == [4, 2]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kd_tree([1, 2, 3]), "a row for each"),
        (lambda: ball_tree([[1], [np.nan]]), "finite"),
        (lambda: kd_tree([[1]], 0), "leaf_size"),
        (lambda: search(kd_tree([[1, 2]]), [1]), "2 finite numbers"),
        (lambda: search(kd_tree([[1]]), [1], 0), "max_leaves"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call()
