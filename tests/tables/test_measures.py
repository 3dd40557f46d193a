"""Numbers with a unit are numbers. Labels that start with a digit are labels."""

import pytest
from pandas.testing import assert_frame_equal

AMOUNTS = [f"{n * 1.7:.1f}" for n in range(-2, 30)]


def column(cells):
    return "id;x\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "unit", [" mm", "kg", " °C", "°", " km/h", " m2", " m²", " µg/L", "歳", " л"]
)
@pytest.mark.parametrize("mark", ".,")
def test_a_shared_unit_is_set_aside(read, unit, mark):
    table = read(column([*(each.replace(".", mark) + unit for each in AMOUNTS), "NA", "7"]))
    assert_frame_equal(table, read(column([*AMOUNTS, "", "7"])))
    assert table.attrs["units"] == {"x": unit.strip()}
    assert "without the unit" in table.attrs["notes"][0]


def test_one_unit_in_several_spellings(read):
    table = read(column(["1 year", "2 years", "30 Years", "4years", "1 200 years"]))
    assert table["x"].tolist() == [1, 2, 30, 4, 1200]


@pytest.mark.parametrize(
    "cells",
    [
        ["4G", "5G"] * 10,
        ["36 months", "60 months"] * 10,
        ["500 g", "1 kg", "5 kg"] * 10,
        ["1st", "2nd", "3rd", "4th"],
        [f"{row}{seat}" for row in range(1, 30) for seat in "ABC"],
        [f"{day} {month}" for day in range(1, 30) for month in ("Jan", "Feb", "Mar", "Apr")],
        [f"{n:05}X" for n in range(1, 40)],
        ["< 1 year", "10+ years", "2 years", "3 years", "4 years"] * 10,
    ],
)
def test_labels_stay_as_written(read, cells):
    table = read(column(cells))
    assert table["x"].tolist() == cells
    assert not table.attrs["units"]


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ("3.5 lb", "'3.5 lb' is not in the same unit as the others; write them alike, or pass"),
        ("$5", "'$5' is not in the same unit"),
        ("about 3 kg", "'about 3 kg' is not a number like the others"),
    ],
)
def test_the_odd_one_out_is_named(refusal, odd, message):
    assert f"line 34, column 'x': {message}" in refusal(
        column([*(f"{a} kg" for a in AMOUNTS), odd])
    )


@pytest.mark.parametrize(("unit", "other"), [("mW", "MW"), ("MPa", "mPa"), ("MB/s", "Mb/s")])
def test_case_can_make_another_unit(refusal, unit, other):
    cells = [*(f"{a} {unit}" for a in AMOUNTS), f"3.5 {other}"]
    assert f"'3.5 {other}' is not in the same unit" in refusal(column(cells))


@pytest.mark.parametrize(("unit", "other"), [("kg", "KG"), ("mm", "Mm"), ("GB", "gb")])
def test_careless_case_is_the_same_unit(read, unit, other):
    table = read(column([*(f"{a} {unit}" for a in AMOUNTS), f"3.5 {other}"]))
    assert table["x"].iloc[-1] == 3.5
