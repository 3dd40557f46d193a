"""Deciding whether each column holds numbers, dates or text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd

from knnlib.tables import numbers
from knnlib.tables.dates import readings
from knnlib.tables.grid import Grid
from knnlib.tables.messages import flag, listed, shown
from knnlib.tables.schema import Kind, Schema, are_codes, kind_of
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

    def table(self) -> pd.DataFrame:
        cells = self.grid.cells
        columns: dict[str, pd.Series | None] = dict.fromkeys(cells)
        for last_chance in (False, True):
            for name in [name for name, column in columns.items() if column is None]:
                columns[name] = self._convert(cells[name], last_chance)
        table = pd.DataFrame(columns, index=cells.index, copy=False)
        if codes := [float(word) for word in self.missing if re.fullmatch(PLAIN_NUMBER, word)]:
            for name, column in table.select_dtypes("number").items():
                is_code = column.isin(codes)
                table[name] = column.mask(is_code)
                self._note_missing(column[is_code].drop_duplicates().map("{:.15g}".format))
        table.attrs = {
            "notes": self.grid.notes,
            "decimal": self.decimal or _only(self.marks),
            "dates": self.dates or _only(self.orders),
            "missing": self.missing,
        }
        return table

    def _convert(self, cells: pd.Series, last_chance: bool) -> pd.Series | None:
        """The filled cells of one column, or None if it has to wait for the others."""
        kind = self.kinds.get(cells.name)
        if cells.dtype != "str":
            if kind in (None, "unused", kind_of(cells)):
                return cells
            cells = cells.astype("str").str.removesuffix(".0").fillna("")
        if kind == "unused":
            return cells.mask(cells == "")
        if kind in ("text", "code"):
            return self._text(cells, kind)
        if kind != "date" and (bare := self._bare_numbers(cells)) is not None:
            return bare
        no_value = NO_VALUE.union(self.missing)
        kind = kind or _likely_kind(cells, no_value)
        if kind == "text":
            return self._text(cells)
        blank = cells.isin(no_value) | cells.isna()
        filled = numbers.plainly(cells[~blank] if blank.any() else cells)
        if filled.empty:
            self._note_missing(cells)
            return pd.Series(dtype="datetime64[us]" if kind == "date" else "float64")
        if kind == "date":
            return self._checked(cells, filled, self._dates(filled, last_chance), kind)
        values = self._numbers(filled, last_chance, may_be_text=cells.name not in self.kinds)
        return self._checked(cells, filled, values, kind)

    def _bare_numbers(self, cells: pd.Series) -> pd.Series | None:
        if self.grid.stored is not None:
            stored = self.grid.stored[cells.name].loc[cells.index]
            return stored if (stored.notna() | (cells == "")).all() and stored.count() else None
        values, mark = numbers.bare_numbers(cells, self.decimal) or (None, None)
        if mark:
            self.marks.add(mark)
        return values

    def _numbers(self, cells: pd.Series, last_chance: bool, may_be_text: bool) -> pd.Series | None:
        stored = None
        if self.grid.stored is not None:
            stored = self.grid.stored[cells.name].loc[cells.index]
            cells = cells[stored.isna()]
        proven = self.decimal or numbers.decimal_mark(cells)
        values = numbers.to_numbers(cells, proven or ".")
        if may_be_text and _has_codes(cells, values):
            self._note(cells, "is read as codes, because of leading zeros or very many digits")
            return pd.Series(np.nan, index=cells.index)
        if values.hasnans:
            slips = cells[values.isna()].str.rstrip(STRAY_MARKS)
            if len(mended := numbers.to_numbers(slips, proven or ".").dropna()):
                values.update(mended)
                self._note(cells, f"has a stray mark, ignored, on {self._place(mended.index[0])}")
        if stored is not None:
            values = stored.fillna(values)
        if may_be_text and not _mostly_values(values, cells):
            return values
        if not proven and len(doubtful := numbers.marked(cells[values.notna()])):
            if not last_chance:
                return None
            proven = self._settle_decimal(doubtful, values.drop(doubtful.index).dropna())
            values.update(numbers.to_numbers(cells, proven))
        if proven:
            self.marks.add(proven)
        return values

    def _settle_decimal(self, doubtful: pd.Series, whole: pd.Series) -> str:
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
        self._refuse(
            doubtful,
            doubtful.index[0],
            f"could be a decimal or a number of thousands; pass {flag('decimal', written)} "
            f'for the first or --decimal "{other}" for the second',
        )

    def _dates(self, cells: pd.Series, last_chance: bool) -> pd.Series | None:
        found = readings(cells, self.dates)
        order, *others = found
        if others and _mostly_values(found[order], cells):
            if not last_chance:
                return None
            settled = _only(self.orders or {self.like["dates"] if self.like else None})
            if settled not in found:
                line = (found[order].ne(found[others[-1]]) & found[order].notna()).idxmax()
                ways = " or ".join([flag("dates", order), *(f"--dates {each}" for each in others)])
                self._refuse(cells, line, f"could have its day or its month first; pass {ways}")
            order = settled
        if order and not others and found[order].count() > len(cells) / 2:
            self.orders.add(order)
        return found[order]

    def _checked(
        self, cells: pd.Series, filled: pd.Series, values: pd.Series | None, kind: str
    ) -> pd.Series | None:
        """The values if every cell gave one, text if the column is text, or else an error."""
        if values is None:
            return None
        values = values.reindex(filled.index)
        if values.hasnans:
            words = filled[values.isna()]
            if cells.name not in self.kinds and not _mostly_values(values, filled):
                if values.count() > len(words):
                    self._note(cells, f"is read as text because of {self._place(words.index[0])}")
                return self._text(cells)
            word = cells[words.index[0]]
            advice = "correct it"
            if cells.name not in self.kinds:
                advice += f", or pass --missing {shown(word)} if it means no value"
                advice += f" or {flag('text', cells.name)} if the column is text"
            self._refuse(cells, words.index[0], f"is not a {kind} like the others; {advice}")
        if kind == "number" and (line := numbers.first_in_another_unit(filled)) is not None:
            self._refuse(cells, line, "is not in the same unit as the others; write them alike")
        if len(filled) < len(cells):
            self._note_missing(cells.drop(filled.index))
        return values

    def _text(self, cells: pd.Series, kind: Kind | None = None) -> pd.Series:
        codes, distinct = cells.fillna("").factorize()
        texts = pd.Series(distinct, name=cells.name)
        texts = texts.mask(texts.str.fullmatch('="[^"]*"'), texts.str[2:-1])  # Excel's ="007"
        blank = texts.isin([*MISSING, *self.missing])
        has_na = "NA" not in self.missing and (texts == "NA").any()
        if has_na and (kind == "code" or (not self.like and are_codes(texts[~blank]))):
            blank &= texts != "NA"
            self._note(cells, "keeps 'NA' as a code; pass --missing NA if it means no value")
        self._note_missing(texts[blank])
        texts = texts.mask(blank)
        if texts.dropna().str.lower().isin(["true", "false"]).all():
            texts = texts.str.capitalize()  # as each program spells them its own way
        return texts.take(codes).set_axis(cells.index)

    def _note_missing(self, blanks: pd.Series) -> None:
        if words := sorted(set(blanks.dropna().unique()) - {""}):
            self._note(blanks, f"has {listed(words)}, read as no value")

    def _note(self, cells: pd.Series, remark: str) -> None:
        self.grid.notes.append(f"Column {shown(cells.name)} {remark}.")

    def _refuse(self, cells: pd.Series, line: int, reason: str) -> NoReturn:
        raise ValueError(
            f"{self._place(line)}, column {shown(cells.name)}: {shown(cells[line])} {reason}"
        )

    def _place(self, line: int) -> str:
        return f"{self.grid.unit} {line}"


def _only(options: set) -> str | None:
    return next(iter(options)) if len(options) == 1 else None


def _likely_kind(cells: pd.Series, no_value: frozenset[str]) -> Kind:
    """A first judgement, from cells spread over the whole column."""
    sample = _spread(cells.dropna())
    if sum(cell not in no_value for cell in sample) < len(sample) / 2:
        sample = _spread(cells[~cells.isin(no_value)].dropna())
    if not sample:  # a column of nothing but "None" or "-" is not lost
        return "number" if cells.dropna().isin(no_value - (NO_VALUE - MISSING)).all() else "text"
    found, dated = sum(map(is_number, sample)), sum(map(is_date, sample))
    return "date" if dated > found else "number" if found else "text"


def _spread(cells: pd.Series) -> list[str]:
    return cells.iloc[:: max(1, len(cells) // numbers.SAMPLE)].tolist()


def _has_codes(cells: pd.Series, values: pd.Series) -> bool:
    suspects = cells[(cells.str.startswith("0") & (values >= 1)) | (values >= 2**53)]
    return bool(len(suspects) and suspects.str.fullmatch(CODE).any())


def _mostly_values(values: pd.Series, cells: pd.Series) -> bool:
    """Whether the cells that gave no value are strays, and not a sign that the column is text."""
    if not values.hasnans:
        return True
    words = cells[values.isna()].value_counts()
    share, distinct = values.notna().mean(), values.nunique()
    if len(words) + distinct <= FEW_CATEGORIES and words.min() > 1:
        # 1, 2, 3+ is a scale; 1, 2, unknown is one only if unknown is common.
        is_scale = share < 0.8 or words.index.str.contains(r"\d").all()
        if is_scale and not any(map(is_value, words.index)):
            return False
    misspelt = share >= 0.5 and all(map(is_value, words.index[:100]))
    return bool(share >= 0.9 or (len(words) <= 3 and distinct > len(words)) or misspelt)
