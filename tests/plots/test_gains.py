import numpy as np
import pytest

from knnlib import plots


def test_each_corner_is_what_a_threshold_would_find():
    random = np.random.default_rng(0)
    actual, scores = random.choice(["no", "yes"], 60), random.integers(0, 6, 60) / 5
    wanted = actual == "yes"
    expected = [
        [np.mean(scores >= level), np.mean(scores[wanted] >= level)]
        for level in [2, *sorted(set(scores), reverse=True)]
    ]
    line = plots.gains_chart(actual, scores, positive="yes").lines[0]
    assert line.get_xydata() == pytest.approx(np.array(expected))


def test_the_hair_that_settles_a_level_vote_does_not_rank_rows():
    line = plots.gains_chart([1, 0], [0.5 + 1e-12, 0.5 - 1e-12]).lines[0]
    assert line.get_xydata().tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("actual", "scores", "message"),
    [
        (["yes", "no"], [1, 0], "positive='yes'"),
        ([1, 0], [[0.2, 0.8], [0.6, 0.4]], r"shapes are \(2,\) and \(2, 2\)"),
        ([1, 0], ["yes", "no"], "must be numbers"),
    ],
)
def test_bad_input_is_explained(actual, scores, message):
    with pytest.raises(ValueError, match=message):
        plots.gains_chart(actual, scores)
