"""From a column of text to numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables.spellings import CURRENCY, LOOKALIKES, NUMBER

# 1.234 and 1,234 are numbers with either decimal mark.
TWO_READINGS = r"[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,]*"
BARE = re.compile(r"[+-]?[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)?")
SAMPLE = 200


def plainly(cells: pd.Series) -> pd.Series:
    """Replace typographic signs and full-width digits."""
    if cells.str.isascii().all() or not cells.str.contains(f"[{''.join(LOOKALIKES)}]").any():
        return cells
    for fancy, plain in LOOKALIKES.items():
        cells = cells.str.replace(fancy, plain)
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


def bare_numbers(cells: pd.Series, decimal: str | None) -> tuple[pd.Series, str | None] | None:
    """The usual column at Arrow's own speed: its numbers and their decimal mark, if it has one.

    None if a cell holds anything but a bare number, or if the first cells leave the mark in doubt.
    """
    texts = pa.array(cells)
    first = [cell for cell in texts[:SAMPLE].to_pylist() if cell]
    if not first or not all(map(BARE.fullmatch, first)):
        return None
    telling = (cell for cell in first if not re.fullmatch(TWO_READINGS, cell))
    decimal = decimal or next((mark for cell in telling for mark in ".," if mark in cell), None)
    if decimal != "." and pc.any(pc.match_substring(texts, ".")).as_py():
        return None
    if decimal == ",":
        texts = pc.replace_substring(texts, ",", ".")
    filled = pc.binary_length(texts).fill_null(0).to_numpy() > 0
    texts = texts if filled.all() else texts.filter(filled)
    try:
        found = texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    zero_first = pc.starts_with(texts, "0")
    padded = pc.any(zero_first).as_py() and found[np.asarray(zero_first)].max() >= 1
    if padded or not np.abs(found).max() < 2**53:
        return None
    numbers = np.full(len(cells), np.nan)
    numbers[filled] = found
    return pd.Series(numbers, index=cells.index, copy=False), decimal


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


def first_in_another_unit(cells: pd.Series) -> int | None:
    """The first line that mixes currencies, or percentages with plain numbers."""
    if not cells.str.contains(r"[^\d.,+-]").any():
        return None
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
