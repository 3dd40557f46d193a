"""Making sure that a new file's numbers are in the study's units."""

import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from knnlib.study.words import number
from knnlib.tables import Schema, read_table
from knnlib.tables.measures import MEASURE, plain_unit
from knnlib.tables.messages import listed, shown
from knnlib.tables.spellings import UNIT

# The signs in one set may well mean the same.
ALIKE = [
    {"£", "GBP"},
    {"€", "EUR"},
    {"¥", "￥", "JPY"},
    {"₹", "INR"},
    {"kr", "kr."},
    {"$", "US$", "USD"},
    {"$", "C$", "CAD"},
    {"$", "A$", "AUD"},
    {"$", "NZ$"},
    {"$", "HK$"},
    {"$", "R$"},
]
FAR = 3  # times the width of the training range
FEWEST_TO_REFUSE = 5


def signed_columns(
    path: Path, schema: Schema, table: pd.DataFrame, reading: dict[str, Any]
) -> dict[str, pd.Series]:
    """Return the columns of numbers that have a unit, as the file writes them."""
    if not table.attrs["units"]:
        return {}
    as_written = schema.copy()
    as_written["kinds"] = dict.fromkeys(schema["kinds"], "unused")
    written = read_table(path, like=as_written, **reading)
    return {name: written[name] for name in table.attrs["units"]}


def in_study_unit(
    column: pd.Series,
    written: pd.Series,
    new_unit: str,
    known: pd.Series,
    unit: str,
    is_stored: bool,
) -> pd.Series:
    """Return numbers that were `written` with `new_unit` in the `unit` of the `known` ones.

    A spreadsheet or a DataFrame stores 5% as 0.05, so if `is_stored`, that reading comes first.
    """
    name = shown(column.name)
    if plain_unit(new_unit) == plain_unit(unit) or any(
        {new_unit, unit} <= signs for signs in ALIKE
    ):
        return column
    if new_unit and unit:
        raise ValueError(
            f"In {name}, {_first_with_unit(written)} is in {new_unit}, but the study's numbers "
            f"were in {unit}; convert the column to {unit}."
        )
    # The k of 50k changes the number. The mm of 39 mm, in a column called length_mm, does not.
    is_named = plain_unit(new_unit) in map(plain_unit, re.split(r"[\s_()\[\]]", str(column.name)))
    if new_unit and not (is_named or re.fullmatch(UNIT, new_unit)):
        raise ValueError(
            f"In {name}, {_first_with_unit(written)} is in {new_unit}, but the study's numbers "
            "had no unit; write the column as the study's file did."
        )
    telling = column[column.fillna(0) != 0]
    if "%" not in (new_unit, unit) or telling.empty:
        return column
    # Rounded, because 0.7 / 100 is not quite 0.007.
    other = (column / 100 if unit else column * 100).round(12)
    as_read, as_other = _is_like(column, known), _is_like(other, known)
    if as_other and not as_read:
        meaning = "percentages, as in the study" if unit else "the study's numbers, without the %"
        warnings.warn(f"The numbers in {name} were taken as {meaning}.", stacklevel=4)
        return other
    if (as_read and not as_other) or (is_stored and unit):
        return column
    first = telling.iloc[0]
    if unit:
        raise ValueError(
            f"In {name}, {shown(number(first))} could mean {number(first)}% or "
            f"{number(100 * first)}%; write the column with % signs, as the study's file did."
        )
    raise ValueError(
        f"In {name}, '{number(100 * first)}%' could mean {number(100 * first)} or {number(first)}; "
        "write the column without % signs, as the study's file did."
    )


def _first_with_unit(written: pd.Series) -> str:
    return shown(written[written.str.contains(UNIT) | written.str.match(MEASURE.pattern)].iloc[0])


def _is_like(column: pd.Series, known: pd.Series) -> bool:
    """Whether the numbers, zeros apart, are of about the sizes that the study saw."""
    sizes, usual = (each.abs()[each.abs() > 0] for each in (column, known))
    return bool(sizes.between(usual.min() / FAR, usual.max() * FAR).all())


def check_range(column: pd.Series, known: pd.Series) -> None:
    """Grams for kilograms would otherwise pass as the end of the known range.

    A few such numbers may be true outliers, but a column that is mostly so is in another unit.
    """
    low, high = known.min(), known.max()
    reach = FAR * (high - low)
    is_tiny = (column > 0) & (column < low / 10)
    far = column[(column < low - reach) | (column > high + reach) | is_tiny]
    if far.empty:
        return
    values = list(map(number, far.unique()[:1000]))
    remark = (
        f"In {shown(column.name)}, {listed(values, 3)} {'lies' if len(values) == 1 else 'lie'} "
        f"far outside the study's {number(low)} to {number(high)}"
    )
    if len(far) >= FEWEST_TO_REFUSE and len(far) > column[column != 0].count() / 2:
        raise ValueError(
            f"{remark}, as most of the column does; convert it to the study's unit or, if it is "
            "right, run the study again with --drop and its name."
        )
    warnings.warn(f"{remark}; check the unit.", stacklevel=4)
