import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from knnlib.study.scores import Judge, best_threshold

RNG = np.random.default_rng(0)


def judge_of(truth, task="classification", index=None):
    answers = pd.Series(truth, index=index)
    return Judge(answers, answers, task, 0)


@pytest.mark.parametrize(
    ("shares", "measure", "f1"),
    [
        ([0.6, 0.4, 0], "accuracy", {"pos_label": 1}),
        ([0.1, 0.9, 0], "f1", {"pos_label": 0}),
        ([0.5, 0.3, 0.2], "accuracy", {"average": "macro"}),
        ([0.9, 0.05, 0.05], "f1", {"average": "micro", "labels": [1, 2]}),
    ],
)
def test_scores_are_scikit_learns(shares, measure, f1):
    truth, chance = RNG.choice(3, (2, 500), p=shares)
    predicted = np.where(RNG.random(500) < 0.6, truth, chance)
    judge = judge_of(truth)
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "f1": metrics.f1_score(truth, predicted, **f1),
    }
    assert judge.measure == measure
    assert judge.metrics(predicted) == pytest.approx(expected, abs=1e-6)


def test_the_interval_of_accuracy_is_wilsons_and_copies_do_not_narrow_it():
    truth = np.arange(38) % 2
    predicted = np.where(np.arange(38) < 2, 1 - truth, truth)
    assert judge_of(truth).interval(predicted) == pytest.approx([0.827, 0.985], abs=1e-3)
    copies = judge_of(truth.repeat(9), index=np.arange(38).repeat(9))
    assert copies.interval(predicted.repeat(9)) == pytest.approx([0.827, 0.985], abs=1e-3)


def test_one_person_s_rows_count_for_more_than_one_if_they_go_their_own_ways():
    truth = np.arange(600) % 2
    predicted = truth ^ (np.random.default_rng(0).random(600) < 0.2)
    alone = np.ptp(judge_of(truth).interval(predicted))
    together = np.ptp(judge_of(truth, index=np.arange(30).repeat(20)).interval(predicted))
    assert alone <= together < 1.5 * alone


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_interval_usually_holds_the_true_score(task):
    rng = np.random.default_rng(1)
    if task == "regression":
        predicted = rng.normal(size=(60, 150))
        truth = predicted + rng.normal(size=predicted.shape)
    else:
        truth = rng.random((60, 150)) < 0.1
        predicted = truth ^ (rng.random(truth.shape) < 0.05)
    score = metrics.r2_score if task == "regression" else metrics.f1_score
    whole = score(truth.ravel(), predicted.ravel())
    ends = np.array([judge_of(a, task).interval(b) for a, b in zip(truth, predicted, strict=True)])
    assert ((ends[:, 0] < whole) & (whole < ends[:, 1])).mean() > 0.85
    assert np.ptp(ends, axis=1).mean() < 0.4


def test_a_lead_is_judged_on_the_same_rows():
    truth = np.arange(400) % 2
    weak, strong = (np.where(np.arange(400) < wrong, 1 - truth, truth) for wrong in (110, 100))
    assert judge_of(truth).lead(strong, weak)[0] > 0
    assert judge_of(truth).lead(weak, weak) == [0, 0]


def test_the_threshold_for_honest_probabilities_is_half_the_best_f1():
    chances = RNG.beta(0.4, 4, 20_000)
    truth = (RNG.random(len(chances)) < chances).astype(int)
    threshold = best_threshold(np.column_stack([1 - chances, chances]), np.arange(2), truth, 0)
    assert threshold == pytest.approx(metrics.f1_score(truth, chances >= threshold) / 2, abs=0.04)
