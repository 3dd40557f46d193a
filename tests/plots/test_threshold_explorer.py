import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from knnlib import plots


def test_the_matrix_and_the_profit_follow_the_sliders():
    random = np.random.default_rng(0)
    scores = random.integers(0, 11, 200) / 10
    actual = random.random(200) < scores
    explorer = plots.explore_threshold(actual, scores, gain=100, cost=10)
    matrix, chart = explorer.figure.axes
    for threshold, cost in [(0, 90), (0.1 + 0.2, 25), (0.75, 25), (1, 0)]:
        explorer.controls["threshold"].value, explorer.controls["cost"].value = threshold, cost
        called = scores >= round(threshold, 2)
        counts = [int(text.get_text()) for text in matrix.texts]
        assert counts == confusion_matrix(actual, called).ravel().tolist()
        profit = 100 * actual[called].sum() - cost * called.sum()
        assert f"a profit of {'−' * int(profit < 0)}${abs(profit):,}." in explorer.finding
        best = max((100 * actual - cost)[scores >= level].sum() for level in scores)
        assert chart.lines[2].get_ydata() == [best]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [0, 80]}, "scores must be from 0 to 1"),
        ({"gain": 0}, "gain must be above 0"),
        ({"cost": -1}, "cost 0 or more"),
        ({"threshold": 50}, "threshold must be from 0 to 1"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(ValueError, match=message):
        plots.explore_threshold(
            **{"actual": [0, 1], "scores": [0, 1], "gain": 9, "cost": 1} | change
        )
