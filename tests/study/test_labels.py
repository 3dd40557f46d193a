import pandas as pd
import pytest

from knnlib.study.labels import one_spelling, spelt_like


def labels(text):
    return pd.Series(text.split("|"), name="x")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Yes|Yes|Y|TRUE|1|No|No|n|0", "Yes|Yes|Yes|Yes|Yes|No|No|No|No"),
        ("Y|Y|1|N|N|0", "Y|Y|Y|N|N|N"),
        ("yes|yes|y|no|maybe", "yes|yes|yes|no|maybe"),
    ],
)
def test_ways_to_say_yes_and_no_are_merged_and_noted(written, meant):
    column, notes = one_spelling(labels(written), is_target=True)
    assert column.tolist() == meant.split("|")
    assert notes[-1].startswith("In 'x', ")


@pytest.mark.parametrize("written", ["y|n|t|f", "n|s|no", "no|0|1|2", "F|Female|0", "yes|no"])
def test_other_letters_and_numbers_stay_apart(written):
    column, notes = one_spelling(labels(written), is_target=True)
    assert (column.tolist(), notes) == (written.split("|"), [])


def test_new_rows_may_add_a_full_stop_or_use_wide_letters():
    known = pd.Series(["Books", "No", "No."])
    new = pd.Series(["books.", "\uff22ooks", "No.", "No", "Toys"])
    assert spelt_like(new, known).tolist() == ["Books", "Books", "No.", "No", "Toys"]


def test_new_rows_may_spell_yes_and_no_their_own_way():
    new = labels("TRUE|n|perhaps")
    assert spelt_like(new, labels("Yes|No")).tolist() == ["Yes", "No", "perhaps"]
    assert spelt_like(new, labels("n|s|e|w")).equals(new)
