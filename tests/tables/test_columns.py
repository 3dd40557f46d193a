"""Each spelling of a number, date or missing value gives the value that was meant."""

import pandas as pd
import pytest
from pandas.testing import assert_series_equal


def sheet(cells, sep=";"):
    """A file with `cells`, split at bars, in its column x."""
    return f"n{sep}x\n" + "".join(f'{n}{sep}"{cell}"\n' for n, cell in enumerate(cells.split("|")))


def check(table, values, dtype=None):
    assert_series_equal(table["x"], pd.Series(values, name="x", dtype=dtype), check_exact=True)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1|+2|3.0|4e1", [1, 2, 3, 40]),
        ("0.1|.5|2.", [0.1, 0.5, 2]),
        ("1,5|1,234|-2,5E-1", [1.5, 1.234, -0.25]),
        ("1,234.5|1,000|12,34,567", [1234.5, 1000, 1234567]),
        ("1.234,5|1.000", [1234.5, 1000]),
        ("1.234.567|1.000", [1234567, 1000]),
        ("1\u202f234,5|2 000", [1234.5, 2000]),
        ("1'234.5|2’000", [1234.5, 2000]),
        ("$1,200.50|-$3|$-4|($5.25)|6", [1200.5, -3, -4, -5.25, 6]),
        ("12,50 €|1.000 €", [12.5, 1000]),
        ("kr. 12,50|kr. 3", [12.5, 3]),
        ("0.7%|12 %|0|-1e1%", [0.007, 0.12, 0, -0.1]),
        ("−1.5|2-|(3)|４|1e-1", [-1.5, -2, -3, 4, 0.1]),  # noqa: RUF001
        ("1|?|NA||#DIV/0!|n/a|-|None", [1] + [None] * 7),
        ("7.1|7.3:|7.5|8*", [7.1, 7.3, 7.5, 8]),
    ],
)
def test_numbers(read, cells, values):
    check(read(sheet(cells)), values)


@pytest.mark.parametrize(
    "cells",
    [
        "007|12|100",
        "12345678901234567891|12345678901234567892",
        "1|2|3+|1|2|3+|1|1|1|1|1|1",
        "1|2|A|A|1",
        "None|Mild|Severe",
        "None|None",
        "US|NA|DE",
        "+|-|+",
        "1.2.10|1.3.11",
        "18.00.00|10.10.00|19.00.00",
        "113803|PC 17599|A/5 21171|373450|STON 31|CA 2144",
        "=1+1|<b>|a;b",
    ],
)
def test_text_stays_as_written(read, cells):
    check(read(sheet(cells)), cells.split("|"))


def test_codes_guarded_from_excel(read):
    check(read('x,n\n="007",1\n="012",2\n'), ["007", "012"])


def test_missing_text_is_noted(read):
    table = read(sheet("MALE|NA|?|FEMALE"))
    check(table, ["MALE", None, None, "FEMALE"])
    assert table.attrs["notes"] == ["Column 'x' has '?', 'NA', read as no value."]
    check(read(sheet("US|NA"), missing="NA"), ["US", None])


def test_true_and_false_have_one_spelling(read):
    check(read(sheet("TRUE|false|True")), ["True", "False", "True"])


@pytest.mark.parametrize(("last", "expected"), [("007", "007"), ("?", None), ("1,000.5", 1000.5)])
def test_the_last_of_many_rows_counts(read, last, expected):
    value = read(sheet("5|" * 999 + last))["x"].iloc[-1]
    assert pd.isna(value) if expected is None else value == expected


@pytest.mark.parametrize("word", ["about 3", "inf", "1e999", "0x1F", "2,5", "12 kg"])
def test_a_stray_word_is_refused_until_an_option_settles_it(read, refusal, word):
    text = sheet(f"1.5|2.5|{word}|4")
    message = refusal(text)
    assert f"line 4, column 'x': '{word}'" in message
    assert "--missing" in message and "--text x" in message
    check(read(text, missing=word), [1.5, 2.5, None, 4])
    check(read(text, text="X"), ["1.5", "2.5", word, "4"])


def test_a_number_can_be_named_as_missing(read):
    table = read(sheet("1|-999|3|-3.4e38"), missing=[-999, "-3.4e38"])
    check(table, [1, None, 3, None])
    assert "'-999'" in table.attrs["notes"][-1]
    check(read(sheet("1|2.5"), missing=2.5), [1, None])
    bare = read(sheet("1|-999.0|3"), missing=-999)
    assert bare.attrs["notes"] == ["Column 'x' has '-999', read as no value."]


@pytest.mark.parametrize("cells", ["5%|6%|7", "$5|$6|€7"])
def test_mixed_units(refusal, cells):
    assert "line 4" in refusal(sheet(cells))


def test_thousands_or_decimals(read, refusal):
    text = sheet("1.234|2.500")
    message = refusal(text)
    assert "line 2, column 'x': '1.234'" in message and "--decimal" in message
    check(read(text, decimal="."), [1.234, 2.5])
    check(read(text, decimal=","), [1234, 2500])


def test_the_rest_of_the_file_settles_the_decimal_mark(read, refusal):
    check(read("x;y\n1.234;0,5\n2.500;1\n"), [1234, 2500])
    check(read("x;y\n1.234;0.5\n2.500;1\n"), [1.234, 2.5])
    check(read(sheet("1.234|2.500", sep=",")), [1.234, 2.5])
    check(read(sheet("1,234|950", sep=",")), [1234, 950])
    assert "--decimal" in refusal("x;y;z\n1.234;0.5;0,5\n2.500;1;1\n")
    assert "--decimal" in refusal("x;y\n1,234;0,5\n950;1\n")


@pytest.mark.parametrize(
    "cells",
    [
        "2024-02-01|2024-09-30",
        "2024/2/1|2024/09/30",
        "01/02/2024|30/09/2024",
        "2/1/24|9/30/24",
        "01.02.2024|30.9.2024",
        "01-Feb-24|30-SEP-24",
        "1st February 2024|30 Sept 2024",
        "Feb 1, 2024|Monday, September 30, 2024",
        "2024-02-01|30/09/2024",
        "2024-02-01T01:00:00+01:00|2024-09-30T00:00:00Z",
        "2/1/2024 12:00 AM|9/30/2024 0:00",
    ],
)
def test_dates(read, cells):
    check(read(sheet(cells + "|NA")), ["2024-02-01", "2024-09-30", None], "datetime64[us]")


def test_times_and_centuries(read):
    table = read(sheet("13/1/55 5:30:15 pm|14/1/05 08:00:00.25"))
    check(table, ["1955-01-13 17:30:15", "2005-01-14 08:00:00.25"], "datetime64[us]")


def test_day_or_month_first(read, refusal):
    text = sheet("01/01/2024|01/02/2024")
    message = refusal(text)
    assert "line 3, column 'x': '01/02/2024'" in message and "--dates dmy" in message
    assert read(text, dates="dmy")["x"].dt.month.tolist() == [1, 2]
    assert read(text, dates="mdy")["x"].dt.month.tolist() == [1, 1]
    assert read("x,y\n01/02/2024,31/01/2024\n")["x"].dt.month.tolist() == [2]
    assert "--dates ymd" in refusal(sheet("24-01-15|23-02-16"))


@pytest.mark.parametrize("stray", ["2024-02-30", "soon", "01/31/2024"])
def test_a_stray_among_dates(refusal, stray):
    assert f"line 5, column 'x': '{stray}'" in refusal(sheet(f"13/1/24|14/1/24|15/1/24|{stray}"))


@pytest.mark.parametrize("stray", ["31 Apr 2024", "29/02/23", "0/1/2024", "6 Mai 2024"])
def test_a_day_that_no_english_calendar_has(refusal, stray):
    assert f"'{stray}' is not a date" in refusal(sheet(f"13/1/24|14 Feb 24|29/2/24|{stray}"))


def test_months_in_another_language_stay_text(read):
    days = "1 janv. 2024|3 févr. 2024|5 mars 2024|5 oct. 2024"
    check(read(sheet(days)), days.split("|"))


def test_a_long_run_of_digits_is_text(read):
    cell = "1" * 100_000 + "x"
    check(read(f"n,x\n1,{cell}\n2,y\n"), [cell, "y"])


def test_every_kind_of_space_is_trimmed(read):
    check(read("n,x\n1,\u2003a\n2,b\u2002\n"), ["a", "b"])
