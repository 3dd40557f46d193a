from copy import deepcopy

import pytest

from knnlib.study.screening import GIVEAWAY
from knnlib.study.verdict import verdict


def judged(study, knn, forest, margin, guess=0.2, **changes):
    """The verdict on these F1 scores, if every gap is ± margin."""
    results = deepcopy(study.results) | {"interval": [knn - margin, knn + margin]} | changes
    scores = {"knn": knn, "forest": forest, "linear": guess, "always rare": guess}
    for name, score in scores.items():
        results["models"][name] = {
            "metrics": {"f1": score},
            "interval": [score - margin, score + margin],
            "lead_over_trivial": [score - guess - margin, score - guess + margin],
            "knn_lead": [knn - score - margin, knn - score + margin],
        }
    return verdict(results)


@pytest.mark.parametrize(
    ("knn", "forest", "margin", "finding", "words"),
    [
        (0.9, 0.8, 0.03, "good", "clearly ahead of both"),
        (0.9, 0.92, 0.03, "good", "Neither is clearly ahead"),
        (0.9, 0.94, 0.03, "good", "forest is probably better"),
        (0.8, 0.9, 0.03, "wrong tool", "use a random forest"),
        (0.4, 0.4, 0.03, "modest", "often wrong"),
        (0.22, 0.27, 0.03, "wrong tool", "use a random forest"),
        (0.22, 0.22, 0.03, "no pattern", "no better than guessing"),
        (0.25, 0.25, 0.06, "no pattern", "little better than guessing"),
        (0.5, 0.5, 0.4, "no pattern", "too few rows"),
    ],
)
def test_the_finding_follows_the_intervals(study, knn, forest, margin, finding, words):
    found = judged(study, knn, forest, margin)
    assert found["finding"] == finding
    assert words in " ".join([found["headline"], *found["details"]])


@pytest.mark.parametrize(
    ("score", "changes", "words"),
    [
        (0.9, {"dropped": {"refund": GIVEAWAY}}, "giving the answer away: 'refund'"),
        (0.9, {"suspects": ["visits"]}, "nearly settles the answer ('visits')"),
        (1.0, {}, "close to perfect"),
        (0.4, {"classes": [1, 2, 3, 4]}, "--task regression"),
        (0.9, {"kinds": {"visits": "date"}}, "later dates"),
    ],
)
def test_each_caution_has_its_cause(study, score, changes, words):
    assert any(words in each for each in judged(study, score, 0.9, 0.03, **changes)["cautions"])
    assert judged(study, 0.9, 0.9, 0.03, kinds={})["cautions"] == []


def test_a_large_but_unproven_lead_over_a_high_baseline_is_not_called_guessing(study):
    assert "too few rows" in judged(study, 0.87, 0.87, 0.1, guess=0.78)["headline"]
