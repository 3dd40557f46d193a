"""Deciding whether each column holds numbers, dates or text."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables import numbers
from knnlib.tables.cells import Cells
from knnlib.tables.dates import readings
from knnlib.tables.grid import (
    STR,
    TEXT,
    Column,
    Grid,
    among,
    distinct,
    is_filled,
    spread,
)
from knnlib.tables.messages import flag, shown
from knnlib.tables.schema import Kind, Schema, are_codes
from knnlib.tables.spellings import MISSING, NO_VALUE, is_date, is_number, is_value

# A zero in front, or more digits than a float can hold.
CODE = r"0\d+|\d{17,}|9\d{15}"
PLAIN_NUMBER = r"-?\d+(\.\d*)?([eE][+-]?\d+)?"
FEW_CATEGORIES = 12
# Slips of the finger and footnote signs, which leave the number before them in no doubt.
STRAY_MARKS = ":;*†`"


@dataclass
class Converter:
    """Gives a grid's columns their types. A clear column settles an ambiguous one."""

    grid: Grid
    kinds: Mapping[str, Kind]
    decimal: str | None
    dates: str | None
    missing: list[str]
    like: Schema | None
    marks: set[str] = field(default_factory=set)
    orders: set[str] = field(default_factory=set)

    @cached_property
    def no_value(self) -> frozenset[str]:
        return NO_VALUE.union(self.missing)

    def columns(self) -> dict[str, Column]:
        table = self.grid.cells
        columns = [Cells(self.grid, name, table[name], slice(None)) for name in table.column_names]
        found: dict[str, Column] = {}
        for last_chance in (False, True):
            for cells in [cells for cells in columns if cells.name not in found]:
                if (column := self._convert(cells, last_chance)) is not None:
                    found[cells.name] = column
        return {cells.name: self._without_codes(cells, found[cells.name]) for cells in columns}

    def spellings(self) -> dict[str, Any]:
        """How the file wrote its values, for `schema_of`."""
        return {
            "decimal": self.decimal or _only(self.marks),
            "dates": self.dates or _only(self.orders),
            "missing": self.missing,
        }

    def _without_codes(self, cells: Cells, column: Column) -> Column:
        """Blank the numbers that were named as meaning "no value"."""
        codes = [float(word) for word in self.missing if re.fullmatch(PLAIN_NUMBER, word)]
        if not codes or column.dtype != float:
            return column
        is_code = np.isin(column, codes)
        cells.note_missing(map("{:.15g}".format, pd.unique(column[is_code])))
        return np.where(is_code, np.nan, column)

    def _convert(self, cells: Cells, last_chance: bool) -> Column | None:
        """One column, or None if it has to wait for the others."""
        kind, texts = self.kinds.get(cells.name), cells.texts
        if texts.type != TEXT:
            if kind in (None, "unused", "date" if pa.types.is_timestamp(texts.type) else "number"):
                return texts.to_numpy()
            written = texts.to_pandas().astype("str").str.removesuffix(".0")
            texts = pa.chunked_array(pa.array(written, TEXT))
        cells.texts = texts = texts.fill_null("") if texts.null_count else texts
        if kind == "unused":
            return _masked(texts, ~is_filled(texts))
        if kind in ("text", "code"):
            return self._text(cells, kind)
        if kind != "date" and (values := self._bare_numbers(cells)) is not None:
            return values
        kind = kind or _likely_kind(texts, self.no_value)
        if kind == "text":
            return self._text(cells)
        blank = among(texts, self.no_value)
        filled = cells.only(~blank)
        read = self._dates if kind == "date" else self._numbers
        if blank.all():
            values = np.empty(0, "datetime64[us]" if kind == "date" else float)
        elif (values := read(filled, last_chance)) is None:
            return None
        if pd.isna(values).any():
            self._refuse_strays(filled, values, kind)
            return self._text(cells)
        if kind == "number" and (line := numbers.first_in_another_unit(_plain(filled))) is not None:
            filled.refuse(line, "is not in the same unit as the others; write them alike")
        cells.note_missing(distinct(texts, blank))
        return spread(values, ~blank)

    def _bare_numbers(self, cells: Cells) -> np.ndarray | None:
        if (stored := cells.stored()) is not None:
            known = ~np.isnan(stored)
            return stored if known.any() and (known == is_filled(cells.texts)).all() else None
        if (bare := numbers.bare_numbers(cells.texts, self.decimal, self.no_value)) is None:
            return None
        if bare.mark:
            self.marks.add(bare.mark)
        cells.note_missing(bare.blanks)
        return bare.values

    def _numbers(self, cells: Cells, last_chance: bool) -> np.ndarray | None:
        """A number for each cell, or NaN."""
        may_be_text, texts, stored = cells.name not in self.kinds, _plain(cells), cells.stored()
        lines = texts.index
        if stored is not None:
            texts = texts[np.isnan(stored)]
        proven = self.decimal or numbers.decimal_mark(texts)
        values = numbers.to_numbers(texts, proven or ".")
        if may_be_text and _has_codes(texts, values):
            cells.note("is read as codes, because of leading zeros or very many digits")
            return np.full(len(lines), np.nan)
        if values.hasnans:
            slips = texts[values.isna()].str.rstrip(STRAY_MARKS)
            if len(mended := numbers.to_numbers(slips, proven or ".").dropna()):
                values.update(mended)
                cells.note(f"has a stray mark, ignored, on {cells.place(mended.index[0])}")
        if stored is not None:
            values = pd.Series(stored, lines).fillna(values)
        if may_be_text and not _mostly_values(values, texts):
            return values.to_numpy()
        if not proven and len(doubtful := numbers.marked(texts[values.notna()])):
            if not last_chance:
                return None
            proven = self._settle_decimal(cells, doubtful, values.drop(doubtful.index).dropna())
            values.update(numbers.to_numbers(texts, proven))
        if proven:
            self.marks.add(proven)
        return values.to_numpy()

    def _settle_decimal(self, cells: Cells, doubtful: pd.Series, whole: pd.Series) -> str:
        """Decide about the likes of 1.234, from the rest of the file or from the first table."""
        first = doubtful.iloc[0]
        written, other = ".," if "." in first else ",."
        # 950 beside 1.200 suggests thousands, whatever the other columns do.
        like_thousands = len(whole) and 100 <= whole.abs().max() < 1000
        hints = set(self.marks)
        if self.grid.sep in (",", " ") and (written == "." or like_thousands or "$" in first):
            hints.add(".")  # those who write a decimal comma separate cells with something else
        if not hints and self.like and self.like["decimal"]:
            hints.add(self.like["decimal"])
        if (mark := _only(hints)) and not (mark == written and like_thousands):
            return mark
        cells.refuse(
            doubtful.index[0],
            f"could be a decimal or a number of thousands; pass {flag('decimal', written)} "
            f'for the first or --decimal "{other}" for the second',
        )

    def _dates(self, cells: Cells, last_chance: bool) -> np.ndarray | None:
        """A date for each cell, or NaT."""
        found = readings(numbers.plainly(cells.texts), self.dates)
        order, *others = found
        if not others:
            if order and np.isnat(found[order]).mean() < 0.5:
                self.orders.add(order)
            return found[order]
        texts = _plain(cells)
        first = pd.Series(found[order], texts.index)
        if not _mostly_values(first, texts):
            return found[order]
        if not last_chance:
            return None
        settled = _only(self.orders or {self.like["dates"] if self.like else None})
        if settled not in found:
            line = (first.ne(found[others[-1]]) & first.notna()).idxmax()
            ways = " or ".join([flag("dates", order), *(f"--dates {each}" for each in others)])
            cells.refuse(line, f"could have its day or its month first; pass {ways}")
        return found[settled]

    def _refuse_strays(self, cells: Cells, values: np.ndarray, kind: Kind) -> None:
        """Refuse the first cell that gave no value, unless such cells show the column is text."""
        texts = _plain(cells)
        strays = texts.index[pd.isna(values)]
        advice = "correct it"
        if cells.name not in self.kinds:
            if not _mostly_values(pd.Series(values, texts.index), texts):
                if len(texts) > 2 * len(strays):
                    cells.note(f"is read as text because of {cells.place(strays[0])}")
                return
            advice += f", or pass --missing {shown(cells.series()[strays[0]])} if it means no value"
            advice += f" or {flag('text', cells.name)} if the column is text"
        cells.refuse(strays[0], f"is not a {kind} like the others; {advice}")

    def _text(self, cells: Cells, kind: Kind | None = None) -> Column:
        texts = cells.texts
        if pc.any(pc.starts_with(texts, '="')).as_py():  # Excel's ="007"
            texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
        blank = among(texts, MISSING.union(self.missing))
        blanks = distinct(texts, blank)
        has_na = "NA" in blanks and "NA" not in self.missing
        if has_na and (kind == "code" or (not self.like and are_codes(distinct(texts, ~blank)))):
            blank = blank & ~among(texts, ["NA"])
            blanks.remove("NA")
            cells.note("keeps 'NA' as a code; pass --missing NA if it means no value")
        cells.note_missing(blanks)
        truths, first = ["true", "false"], texts[int(blank.argmin())].as_py()
        if first.lower() in truths and (blank | among(pc.utf8_lower(texts), truths)).all():
            texts = pc.ascii_capitalize(texts)  # as each program spells them its own way
        return _masked(texts, blank)


def _only(options: set) -> str | None:
    return next(iter(options)) if len(options) == 1 else None


def _plain(cells: Cells) -> pd.Series:
    return replace(cells, texts=numbers.plainly(cells.texts)).series()


def _masked(texts: pa.ChunkedArray, blank: np.ndarray) -> Column:
    if blank.any():  # not by if_else, which garbles sliced text in Arrow 18
        texts = texts.take(pa.array(np.arange(len(texts)), mask=blank))
    return pd.array(texts, STR)


def _likely_kind(texts: pa.ChunkedArray, no_value: frozenset[str]) -> Kind:
    """A first judgement, from cells spread over the whole column."""
    sample = _sample(texts)
    if 2 * sum(sample[word] for word in no_value & sample.keys()) > sample.total():
        sample = _sample(texts.filter(~among(texts, no_value)))
    if not sample:  # a column of nothing but "None" or "-" is not lost
        return "text" if among(texts, NO_VALUE - MISSING).any() else "number"
    found = sum(count for text, count in sample.items() if is_number(text))
    dated = sum(count for text, count in sample.items() if is_date(text))
    return "date" if dated > found else "number" if found else "text"


def _sample(texts: pa.ChunkedArray) -> Counter[str]:
    rows = np.arange(0, len(texts), max(1, len(texts) // numbers.SAMPLE))
    return Counter(texts.take(rows).to_numpy())


def _has_codes(cells: pd.Series, values: pd.Series) -> bool:
    suspects = cells[(cells.str.startswith("0") & (values >= 1)) | (values >= 2**53)]
    return bool(len(suspects) and suspects.str.fullmatch(CODE).any())


def _mostly_values(values: pd.Series, cells: pd.Series) -> bool:
    """Whether the cells that gave no value are strays, and not a sign that the column is text."""
    if not values.hasnans:
        return True
    words = cells[values.isna()].value_counts()
    share, different = values.notna().mean(), values.nunique()
    if len(words) + different <= FEW_CATEGORIES and words.min() > 1:
        # 1, 2, 3+ is a scale; 1, 2, unknown is one only if unknown is common.
        is_scale = share < 0.8 or words.index.str.contains(r"\d").all()
        if is_scale and not any(map(is_value, words.index)):
            return False
    misspelt = share >= 0.5 and all(map(is_value, words.index[:100]))
    return bool(share >= 0.9 or (len(words) <= 3 and different > len(words)) or misspelt)
