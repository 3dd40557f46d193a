import pandas as pd
import pytest

from knnlib.tables import find_column

TABLE = pd.DataFrame(columns=["Personal Loan", "age", "AGE", "1", "Größe"])


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (" personal  LOAN", "Personal Loan"),
        ("personal_loan", "Personal Loan"),
        ("AGE", "AGE"),
        ("GRÖSSE", "Größe"),
        (1, "Personal Loan"),
        ("2", "age"),
        ("1", "1"),
    ],
)
def test_found(wanted, found):
    assert find_column(TABLE, wanted) == found


@pytest.mark.parametrize("wanted", ["loan", "Personal Lone", "", 0, -1, 6])
def test_a_wrong_one_lists_the_columns(wanted):
    with pytest.raises(ValueError, match="from 1 to 5 or one of 'Personal Loan', 'age', 'AGE'"):
        find_column(TABLE, wanted)


def test_two_matches_are_not_guessed_between():
    with pytest.raises(ValueError, match="could be 'age', 'AGE'"):
        find_column(TABLE, "Age")
