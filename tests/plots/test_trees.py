import numpy as np
import pytest
from matplotlib.colors import same_color

from knnlib.plots import BLUE, ORANGE
from knnlib.plots.trees import draw_levels, draw_search
from knnlib.scratch.trees import ball_tree, kd_tree, search

POINTS = np.random.default_rng(0).uniform(0, 10, (256, 2))


def outlined(ax, colour):
    return sum(same_color(patch.get_edgecolor(), colour) for patch in ax.patches)


@pytest.mark.parametrize("grow", [kd_tree, ball_tree])
def test_the_pictures_follow_the_search(grow):
    tree, query = grow(POINTS, 8), (6.5, 8)
    first, *_, last = draw_search(tree, query, ("x", "y"), "Pruning").axes
    found = search(tree, query)
    assert (outlined(first, BLUE), outlined(last, BLUE)) == (1, len(found.leaves))
    assert outlined(first, ORANGE) > outlined(last, ORANGE) == 0
    assert last.patches[-1].radius == found.distance


def test_only_two_columns_can_be_drawn():
    with pytest.raises(ValueError, match="3 columns"):
        draw_levels(kd_tree(np.eye(3)), ("x", "y"), "Too many")
