"""Turning each column of a grid into numbers, dates or text."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables import numbers
from knnlib.tables.cells import Cells
from knnlib.tables.dates import readings
from knnlib.tables.grid import (
    MANY_ROWS,
    STR,
    TEXT,
    Column,
    Grid,
    among,
    distinct,
    is_filled,
    may_hold,
    spread,
)
from knnlib.tables.kinds import has_codes, likely_kind, mostly_values, sample_of
from knnlib.tables.measures import without_measure
from knnlib.tables.messages import flag, shown
from knnlib.tables.schema import Kind, Schema, are_codes
from knnlib.tables.spellings import MISSING, NO_VALUE, UNIT

PLAIN_NUMBER = r"-?\d+(\.\d*)?([eE][+-]?\d+)?"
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
    units: dict[str, str] = field(default_factory=dict)

    @cached_property
    def no_value(self) -> frozenset[str]:
        return NO_VALUE.union(self.missing)

    def columns(self) -> dict[str, Column]:
        table = self.grid.cells
        columns = [Cells(self.grid, name, table[name], slice(None)) for name in table.column_names]
        # Arrow lets go of the interpreter, so long columns are converted side by side.
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            each = pool.map if len(table) > MANY_ROWS else map
            clear = list(each(partial(self._convert, last_chance=False), columns))
        found = {}
        for cells, column in zip(columns, clear, strict=True):
            column = self._convert(cells, last_chance=True) if column is None else column
            assert column is not None
            found[cells.name] = self._without_codes(cells, column)
            self.grid.notes += cells.notes
        return found

    def spellings(self) -> dict[str, Any]:
        """How the file wrote its values."""
        return {
            "decimal": self.decimal or _only(self.marks),
            "dates": self.dates or _only(self.orders),
            "missing": self.missing,
            "units": dict(sorted(self.units.items())),
            "stores_numbers": self.grid.sep is None,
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
            as_text = texts.to_pandas().astype("str").str.removesuffix(".0")
            texts = pa.chunked_array(pa.array(as_text, TEXT))
        cells.texts = texts = texts.fill_null("") if texts.null_count else texts
        if kind == "unused":
            return _masked(texts, ~is_filled(texts))
        if kind in ("text", "code"):
            return self._text(cells, kind)
        if kind != "date" and (values := self._bare_numbers(cells)) is not None:
            return values
        sample, amounts, measure = sample_of(texts, self.no_value), cells, ""
        if kind != "date":
            amounts, measure = without_measure(cells, sample, kind == "number")
        kind = kind or ("number" if measure else likely_kind(texts, sample))
        if kind == "text":
            return self._text(cells)
        blank = among(texts, self.no_value)
        filled = amounts.only(~blank)
        read = self._dates if kind == "date" else self._numbers
        if blank.all():
            values = np.empty(0, "datetime64[us]" if kind == "date" else float)
        elif (values := read(filled, last_chance)) is None:
            return None
        if pd.isna(values).any():
            self._refuse_strays(cells.only(~blank), values, kind)
            return self._text(cells)
        if kind == "number":
            self._record_unit(filled, measure)
        cells.note_missing(distinct(texts, blank))
        return spread(values, ~blank)

    def _record_unit(self, cells: Cells, measure: str) -> None:
        if sign := numbers.unit_of(written := _plain(cells)):
            if measure:
                line = written.str.contains(UNIT).idxmax()
            else:
                line = numbers.first_in_another_unit(written)
            if line is not None:
                cells.refuse(line, "is not in the same unit as the others; write them alike")
        elif measure:
            cells.note(f"is read as numbers, without the unit {shown(measure)}")
        if sign or measure:
            self.units[cells.name] = sign or measure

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
        if may_be_text and has_codes(texts, values):
            cells.note("is read as codes, because of leading zeros or very many digits")
            return np.full(len(lines), np.nan)
        if values.hasnans:
            slips = texts[values.isna()].str.rstrip(STRAY_MARKS)
            if len(mended := numbers.to_numbers(slips, proven or ".").dropna()):
                values.update(mended)
                cells.note(f"has a stray mark, ignored, on {cells.place(mended.index[0])}")
        if stored is not None:
            values = pd.Series(stored, lines).fillna(values)
        if may_be_text and not mostly_values(values, texts):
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
        if not mostly_values(first, texts):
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
            if not mostly_values(pd.Series(values, texts.index), texts):
                if len(texts) > 2 * len(strays):
                    cells.note(f"is read as text because of {cells.place(strays[0])}")
                return
            advice += f", or pass --missing {shown(cells.series()[strays[0]])} if it means no value"
            advice += f" or {flag('text', cells.name)} if the column is text"
        cells.refuse(strays[0], f"is not a {kind} like the others; {advice}")

    def _text(self, cells: Cells, kind: Kind | None = None) -> Column:
        texts = cells.texts
        if may_hold(texts, "="):  # Excel's ="007"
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
