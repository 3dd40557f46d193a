import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

from knnlib import KNNClassifier, plots


def voters(table, **options):
    return KNNClassifier(3, **options).fit(table[["x", "y"]], table["class"]).explain([5, 7])


def spokes(ax):
    lines = [part for part in ax.collections if isinstance(part, LineCollection)]
    return {part.get_label(): {tuple(end) for _, end in part.get_segments()} for part in lines}


def test_a_class_keeps_its_colour_whatever_the_order_of_the_rows(fifteen):
    for table in (fifteen, fifteen[::-1]):
        dots = plots.points(table, "x", "y", "class").collections
        assert [to_hex(part.get_facecolor()[0]).upper() for part in dots] == [*plots.COLOURS[:3]]
        assert sorted(dots[2].get_offsets().tolist()) == [[9, 11], [10, 12], [11, 11]]


def test_a_tie_shows(fifteen):
    ax = plots.points(fifteen, "x", "y", "class", query=(5, 7), neighbours=voters(fifteen))
    assert spokes(ax) == {
        "neighbour": {(4, 6)},
        "tied: 0.5 of a vote": {(6, 9), (6, 5), (4, 9), (3, 8)},
    }


@pytest.mark.parametrize(
    ("metric", "norm", "radius"),
    [("euclidean", 2, 5**0.5), ("manhattan", 1, 3), ("chebyshev", np.inf, 2)],
)
def test_the_outline_passes_through_the_farthest_voter(fifteen, metric, norm, radius):
    near = voters(fifteen, metric=metric)
    ax = plots.points(fifteen, "x", "y", query=(5, 7), neighbours=near, metric=metric)
    assert np.linalg.norm(ax.patches[0].get_xy() - (5, 7), norm, axis=1) == pytest.approx(radius)


def test_no_circle_is_drawn_for_distances_that_are_not_the_pictures(fifteen):
    near = voters(fifteen, metric="manhattan")
    assert not plots.points(fifteen, "x", "y", query=(5, 7), neighbours=near).patches


def test_a_query_row_is_read_by_name(fifteen):
    ax = plots.points(fifteen, "x", "y", query=pd.Series({"y": 7, "x": 5}))
    assert ax.lines[0].get_xydata().tolist() == [[5, 7]]


def test_rows_without_a_label_are_drawn_apart(fifteen, legend):
    fifteen.loc["A1", "class"] = None
    assert legend(plots.points(fifteen, "x", "y", "class")) == ["C1", "C2", "C3", "(no label)"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": "X"}, "no column called 'X'. Its columns are 'x', 'y', 'class'"),
        ({"x": "class"}, "'class' does not hold numbers"),
        ({"query": (1, 2, 3)}, "must be two numbers"),
        ({"query": (1, np.nan)}, "must be two numbers"),
        ({"neighbours": ["A1"]}, "pass query"),
        ({"query": (5, 7), "neighbours": [11]}, "11 is not in the table's index"),
        ({"query": (5, 7), "predicted": "C9"}, "'C9' is none of the classes"),
        ({"table": np.ones((2, 2))}, "must be a pandas DataFrame"),
        ({"table": pd.DataFrame({"x": range(99), "y": 0, "class": range(99)})}, "99 different"),
    ],
)
def test_bad_input_is_explained(fifteen, change, message):
    with pytest.raises(ValueError, match=message):
        plots.points(**{"table": fifteen, "x": "x", "y": "y", "label": "class"} | change)


def test_a_repeated_index_label_is_not_guessed_at(fifteen):
    with pytest.raises(ValueError, match="share an index label"):
        plots.points(pd.concat([fifteen, fifteen]), "x", "y", query=(5, 7), neighbours=["A1"])
