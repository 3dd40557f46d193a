import numpy as np
import pandas as pd
import pytest

from knnlib.study.cleaning import clean
from knnlib.study.splitting import random_stream, repeats_are_copies, sample, set_aside, strata
from knnlib.study.tuning import folds


def split(table, target, seed=0):
    cleaned = clean(table, target, None, (), {})
    return set_aside(cleaned.rows, target, cleaned.task, seed)


def are_copies(table, target):
    cleaned = clean(table, target, None, (), {})
    return repeats_are_copies(cleaned.rows, target, cleaned.task)


def test_a_quarter_of_each_class_is_held_out(members):
    training, held_out = split(members, "left")
    assert len(training) + len(held_out) == len(members)
    quarters = members["left"].value_counts() / 4
    assert (held_out["left"].value_counts() - quarters).abs().max() < 1
    assert set(held_out.index) != set(split(members, "left", seed=1)[1].index)


@pytest.mark.parametrize("copies", [2, 10])
@pytest.mark.parametrize("target", ["left", "visits"])
def test_copies_never_sit_on_both_sides(members, copies, target):
    assert are_copies(pd.concat([members] * copies), target)
    training, held_out = split(pd.concat([members] * copies), target)
    assert training.merge(held_out).empty
    kinds = strata(training[target], "classification")
    for known, asked in folds(training, kinds, random_stream(0, "test")):
        assert training.iloc[known].merge(training.iloc[asked]).empty


@pytest.mark.parametrize("columns", [3, 7])
def test_a_few_yes_no_columns_are_split_by_row(columns):
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(2000, columns)))
    assert not are_copies(table, 0)


def test_a_class_of_one_row_is_always_trained_on(members):
    members.loc[0, "left"] = "moved"
    assert all("moved" in set(split(members, "left", seed)[0]["left"]) for seed in range(8))


def test_a_sample_keeps_the_rare_rows():
    kinds = np.repeat([0, 1], [9990, 10])
    chosen = sample(kinds, 1000, random_stream(0, "test"), floor=50)
    assert np.bincount(kinds[chosen]).tolist() == [999, 10]
