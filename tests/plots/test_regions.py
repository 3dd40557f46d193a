import numpy as np
import pytest

from knnlib import KNNClassifier, KNNRegressor, plots
from knnlib.plots.style import tint


@pytest.mark.parametrize(
    "features",
    [
        lambda table: table[["x", "y"]],
        lambda table: table[["y", "x"]],
        lambda table: table[["x", "y"]].to_numpy(),
    ],
    ids=["named", "named the other way round", "array"],
)
def test_a_place_has_the_colour_of_its_predicted_class(fifteen, features):
    model = KNNClassifier(1).fit(features(fifteen), fifteen["class"])
    ax = plots.decision_regions(model, fifteen, "x", "y", "class", resolution=40)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    for place, colour in {(10, 3): plots.BLUE, (1, 12): plots.ORANGE, (11, 9): plots.GREEN}.items():
        across, up = ax.transData.transform(place).astype(int)
        assert pixels[up, across] == pytest.approx(tint(colour, 0.2), abs=0.01)


def test_the_window_takes_in_a_far_query(fifteen):
    model = KNNClassifier(1).fit(fifteen[["x", "y"]], fifteen["class"])
    ax = plots.decision_regions(model, fifteen, "x", "y", "class", resolution=9, query=(40, 5))
    assert ax.get_xlim()[1] > 40


def test_a_model_of_other_columns_is_refused(fifteen):
    model = KNNClassifier(1).fit(fifteen[["x", "y"]].assign(z=0), fifteen["class"])
    with pytest.raises(ValueError, match="just the columns 'x' and 'y'"):
        plots.decision_regions(model, fifteen, "x", "y", "class")


def test_a_regressor_is_refused(fifteen):
    model = KNNRegressor(1).fit(fifteen[["x", "y"]], fifteen["x"])
    with pytest.raises(ValueError, match="need a classifier"):
        plots.decision_regions(model, fifteen, "x", "y", "class", resolution=9)
