import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from knnlib import plots


def test_the_counts_are_scikit_learns_with_the_first_class_at_the_top():
    random = np.random.default_rng(0)
    actual, predicted = random.choice(list("abc"), 90), random.choice(list("bcd"), 90)
    ax = plots.confusion_matrix(actual, predicted)
    expected = confusion_matrix(actual, predicted)
    assert {text.get_position()[::-1]: int(text.get_text()) for text in ax.texts} == dict(
        np.ndenumerate(expected)
    )
    assert ax.yaxis_inverted()


def test_true_and_false_count_as_one_and_nought():
    ax = plots.confusion_matrix([0, 1, 1], [False, False, True], names={0: "no", 1: "yes"})
    assert [text.get_text() for text in ax.texts] == ["1", "0", "1", "1"]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["no", "yes"]


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ([0, 1], [0], "same length"),
        ([], [], "same length"),
        ([0, 1], [0, None], "missing"),
        (np.zeros(99), np.linspace(0, 1, 99), "probabilities or amounts"),
    ],
)
def test_bad_input_is_explained(actual, predicted, message):
    with pytest.raises(ValueError, match=message):
        plots.confusion_matrix(actual, predicted)
