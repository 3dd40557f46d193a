import numpy as np
import pandas as pd
import pytest

from knnlib.study.cleaning import clean


def cleaned(answers, task=None):
    return clean(pd.DataFrame({"x": np.arange(len(answers)), "y": answers}), "y", task, (), {})


@pytest.mark.parametrize(
    ("answers", "given", "task"),
    [
        (["a", "b"] * 20, None, "classification"),
        ([0.5, 1.5] * 20, None, "classification"),
        ([3, 4, 5, 6, 7, 8] * 10, None, "classification"),
        ([3, 4, 5, 6, 7, 8] * 10, "regression", "regression"),
        ([0.5, 1.5, 2.25] * 20, None, "regression"),
        ([*range(11), *[6, 7, 8] * 12], None, "regression"),
        ([*range(1, 11)] * 5, None, "classification"),
        (range(40), None, "regression"),
    ],
)
def test_the_task_is_detected_or_given(answers, given, task):
    assert cleaned(answers, given).task == task


def test_fractions_as_classes_become_text():
    assert set(cleaned([0.5, 1.5] * 20).rows["y"]) == {"0.5", "1.5"}


def test_labels_that_differ_in_case_or_spaces_are_one_class():
    found = cleaned(["Yes", "Yes", " yes", "no", "no", "NO "] * 5)
    assert found.rows["y"].value_counts().to_dict() == {"Yes": 15, "no": 15}
    assert "count as one class" in found.notes[0][1]


def test_rows_with_an_empty_or_coded_target_are_left_out():
    found = cleaned([0, 1] * 12 + [np.nan, -999])
    assert found.rows["y"].tolist() == [0, 1] * 12
    assert found.rows["y"].dtype == "int64"
    assert found.notes == [("y", "Left out 2 rows with no 'y'.")]


def test_the_order_of_the_file_is_forgotten_and_copies_share_a_number(members):
    table = pd.concat([members, members[:30]], ignore_index=True)
    rows = clean(table, "left", None, (), {}).rows
    pd.testing.assert_frame_equal(rows, clean(table[::-1], "left", None, (), {}).rows)
    assert rows.index.duplicated().tolist() == rows.duplicated().tolist()
    assert rows.index.duplicated().sum() == 30


@pytest.mark.parametrize(
    ("answers", "task", "message"),
    [
        (["a", "b"] * 9, None, "Too few rows: 18"),
        (["a", "A "] * 20, None, "only one class"),
        (["a"] * 30 + ["b"] * 3, None, "second largest has 3"),
        ([f"n{n}" for n in range(200)], None, "200 different values"),
        (np.linspace(0, 1, 200), "classification", "--task regression"),
        (["a", "b"] * 20, "regression", "needs numbers"),
        (np.linspace(0, 1e200, 40), None, "too extreme"),
        (np.linspace(0, 1e-200, 40), None, "too extreme"),
        (["a", "b"] * 20, "clustering", "classification or regression"),
        (pd.date_range("2020-01-01", periods=30), None, "holds dates"),
    ],
)
def test_a_target_that_cannot_be_studied_is_refused(answers, task, message):
    with pytest.raises(ValueError, match=message):
        cleaned(answers, task)
