"""From a column of text to numbers."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables.grid import among, distinct, is_filled, may_hold, spread
from knnlib.tables.spellings import CURRENCY, LOOKALIKES, NUMBER, UNIT

# 1.234 and 1,234 are numbers with either decimal mark.
TWO_READINGS = r"[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,]*"
BARE = re.compile(r"[0-9.,eE+-]+")
SAMPLE = 200


class Bare(NamedTuple):
    """A column of bare numbers: its values, its decimal mark and its words for "no value"."""

    values: np.ndarray
    mark: str | None
    blanks: list[str]


def plainly(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Replace typographic signs and full-width digits."""
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    if pc.any(pc.match_substring_regex(cells, f"[{''.join(LOOKALIKES)}]")).as_py():
        for fancy, plain in LOOKALIKES.items():
            cells = pc.replace_substring(cells, fancy, plain)
    return cells


def marked(cells: pd.Series) -> pd.Series:
    """The cells with a point or a comma in them."""
    has_mark = cells.str.contains(".", regex=False)
    return cells if has_mark.all() else cells[has_mark | cells.str.contains(",", regex=False)]


def decimal_mark(cells: pd.Series) -> str | None:
    """The decimal mark that a column of numbers proves, if it proves one."""
    for part in (cells.iloc[:SAMPLE], cells):
        part = marked(part)
        telling = part[~part.str.fullmatch(TWO_READINGS)]
        if telling.empty:
            continue
        points, commas = (telling.str.fullmatch(NUMBER[mark]).sum() for mark in ".,")
        if points or commas:
            return "." if points >= commas else ","
    return None


def bare_numbers(
    cells: pa.ChunkedArray, decimal: str | None, no_value: frozenset[str]
) -> Bare | None:
    """The usual column at Arrow's own speed.

    None if a cell holds anything but a bare number, or if the first cells leave the mark in doubt.
    """
    if not all(map(BARE.fullmatch, set(cells[:5].to_pylist()) - no_value)):
        return None
    # Looking for words costs as much as the conversion, so first try without.
    filled = is_filled(cells)
    bare = _cast_filled(cells, filled, decimal)
    if bare is None and (words := filled & among(cells, no_value)).any():
        bare = _cast_filled(cells, filled & ~words, decimal)
        return bare and bare._replace(blanks=distinct(cells, words))
    return bare


def _cast_filled(cells: pa.ChunkedArray, filled: np.ndarray, decimal: str | None) -> Bare | None:
    cells = cells if filled.all() else cells.filter(filled)
    first = cells[:SAMPLE].to_numpy().tolist()
    written = "".join(first)
    if not BARE.fullmatch(written):  # Arrow is slow to fail on a whole column
        return None
    if "." in written or "," in written:
        telling = (cell for cell in first if not re.fullmatch(TWO_READINGS, cell))
        decimal = decimal or next((mark for cell in telling for mark in ".," if mark in cell), None)
    if decimal != "." and may_hold(cells, ".") and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        found = np.concatenate([chunk.cast(pa.float64()).to_numpy() for chunk in cells.chunks])
    except pa.ArrowInvalid:
        return None
    zero_first = pc.starts_with(cells, "0")
    padded = pc.any(zero_first).as_py() and (zero_first.to_numpy() & (found >= 1)).any()
    if padded or not max(found.max(), -found.min()) < 2**53:
        return None
    return Bare(spread(found, filled), decimal, [])


def to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Floats, with NaN for each cell that is no number. 12% is 0.12, as in a spreadsheet."""
    bare = cells if decimal == "." else cells.str.replace(".", "!").str.replace(",", ".")
    try:
        _cast(bare.iloc[:SAMPLE])  # Arrow is slow to fail on a whole column
        numbers = _cast(bare)
    except pa.ArrowInvalid:
        numbers = _spelled_out(cells[cells.str.fullmatch(NUMBER[decimal])], decimal)
    return numbers.where(np.isfinite(numbers)).reindex(cells.index)


def _cast(cells: pd.Series) -> pd.Series:
    floats = pa.array(cells).cast(pa.float64())
    return pd.Series(floats.to_numpy(zero_copy_only=False), index=cells.index)


def _spelled_out(cells: pd.Series, decimal: str) -> pd.Series:
    negative = cells.str.contains(r"(?:^|[^eE])-|\(")
    digits = cells.str.replace(rf"{CURRENCY}|[ '()%]|-$", "", regex=True)
    digits = digits.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    # Moving the exponent keeps 0.7% equal to 0.007, which dividing would not.
    percent, exponent = cells.str.contains("%", regex=False), digits.str.contains("[eE]")
    numbers = _cast(digits.mask(percent & ~exponent, digits + "e-2")).abs()
    numbers = numbers.mask(percent & exponent, numbers / 100)
    return numbers.mask(negative, -numbers)


def unit_of(cells: pd.Series) -> str:
    """The first currency or % sign among numbers as they were written.

    >>> unit_of(pd.Series(["0", "1.250,50 €"])), unit_of(pd.Series(["5"]))
    ('€', '')
    """
    signed = cells[cells.str.contains(UNIT)]
    return re.findall(UNIT, signed.iloc[0])[0].replace("％", "%") if len(signed) else ""  # noqa: RUF001


def first_in_another_unit(cells: pd.Series) -> int | None:
    """The first line that mixes currencies, or percentages with plain numbers."""
    cells = cells[cells.str.contains("[1-9]")]  # zero is zero in any unit
    percent = cells.str.contains("%", regex=False)
    priced = cells[cells.str.contains(CURRENCY)]
    if percent.any():
        odd = percent != (percent.mean() > 0.5)
    elif len(priced):
        odd = ~priced.str.contains(re.findall(CURRENCY, priced.iloc[0])[0], regex=False)
    else:
        return None
    return odd.idxmax() if odd.any() else None
