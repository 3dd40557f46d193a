"""A new file, even of one row, is read as the first one was."""

import json

import pytest
from pandas.testing import assert_frame_equal

from knnlib.tables import schema_of

FIRST = (
    "Agent;Land;Price;Day;Sold\n1;NA;1.234;01/02/2024;yes\n007;US;2,5;31/01/2024;no\n"
    "012;DE;3;13/01/2024;no\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "Agent;Land;Price;Day\n1;NA;1.234;01/02/2024\n",
        "New cases\n\nday\t PRICE\tland\tagent\n2024-02-01\t1234\tNA\t1\n",
    ],
)
def test_one_row(read, text):
    first = read(FIRST)
    new = read(text, like=json.loads(json.dumps(schema_of(first))))
    names = ["Agent", "Land", "Price", "Day"]
    assert_frame_equal(new[names].astype({"Price": float}), first[names].head(1))


def test_a_new_file_may_prove_other_spellings(read):
    new = read("Price,Day\n1.234,01/02/2024\n0.5,01/31/2024\n", like=schema_of(read(FIRST)))
    assert new["Price"].tolist() == [1.234, 0.5]
    assert new["Day"].dt.month.tolist() == [1, 1]


def test_columns_that_are_not_needed_stay_as_written(read):
    like = schema_of(read(FIRST), features=["Price"])
    new = read("Price,Day,Extra\n2,03/04/05,1.50\n", like=like)
    assert new.iloc[0].tolist() == [2, "03/04/05", "1.50"]


def test_empty_cells_keep_their_kind(read):
    first = read(FIRST)
    new = read("Agent,Land,Price,Day,Sold\n,,?,,no\n", like=schema_of(first))
    assert new.dtypes.equals(first.dtypes)
    assert new.isna().sum().sum() == 4


def test_a_word_for_a_number(read, refusal):
    message = refusal("Agent,Price\n1,cheap\n", like=schema_of(read(FIRST)))
    assert "line 2, column 'Price': 'cheap' is not a number" in message


def test_no_header(read, refusal):
    like = schema_of(read("a,1,x\nb,2,y\na,3,x\n"), target="column 1")
    assert read("4,x\n", like=like).to_dict("list") == {"column 2": [4], "column 3": ["x"]}
    assert list(read("a,4,\n", like=like)) == ["column 1", "column 2", "column 3"]
    assert "4 columns" in refusal("a,4,x,5\n", like=like)
    assert "no header" in refusal("1;US;2;2024-01-01\n", like=schema_of(read(FIRST)))


def test_new_words_in_a_file_without_a_header_are_data(read):
    like = schema_of(read("red,big\nblue,big\nred,small\n"))
    assert len(read("green,tiny\nred,big\n", like=like)) == 2


@pytest.mark.parametrize("agent", ["a", '"two\n\nlines"'])
@pytest.mark.parametrize("gap", ["", ",", "Subtotal,2", "Agent,Price"])
def test_rows_keep_their_places(read, gap, agent):
    text = f"Title\n\nAgent,Price\n,\n{agent},2\n{gap}\nb,3\n,\n\n"
    assert read(text, like=schema_of(read(FIRST)))["Price"].fillna(0).tolist() == [0, 2, 0, 3]


def test_a_gap_in_one_known_column_of_words_is_an_empty_row(read):
    like = schema_of(read("red\nblue\nred\n"))
    assert read("red\n\nblue\nred\n", like=like)["column 1"].isna().tolist() == [0, 1, 0, 0]
