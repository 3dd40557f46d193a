import pandas as pd
import pytest

from knnlib import KNNClassifier, choose_k, datasets, plots


def test_the_result_of_choose_k_and_its_scores_draw_the_same(legend):
    iris = datasets.load_iris()
    result = choose_k(KNNClassifier(), iris.drop(columns="species"), iris["species"])
    for given in (result, result.scores):
        ax = plots.error_curve(given)
        assert legend(ax) == ["train", "validation", f"best: k = {result.best_k}"]
        assert ax.lines[1].get_ydata() == pytest.approx(1 - result.scores["validation"].to_numpy())


def test_the_ring_is_on_the_largest_of_equally_good_k():
    scores = pd.DataFrame({"validation": [0.9, 0.8, 0.9], "train": [0.9, 1, 1]}, index=[5, 9, 1])
    assert plots.score_curve(scores).lines[-1].get_xydata().tolist() == [[5, 0.9]]


def test_a_negated_loss_is_drawn_as_the_loss():
    ax = plots.error_curve(pd.DataFrame({"validation": [-4.0, -3.0]}, index=[1, 2]))
    assert [line.get_ydata().tolist() for line in ax.lines] == [[4, 3], [3]]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([0.9, 0.8], "result of choose_k"),
        (pd.DataFrame({"k": [1, 2], "validation": [0.9, 0.8]}), "indexed by k"),
        (pd.DataFrame({"validation": [90, 80]}, index=[1, 2]), "not percentages"),
    ],
)
def test_bad_scores_are_explained(scores, message):
    with pytest.raises(ValueError, match=message):
        plots.error_curve(scores)
