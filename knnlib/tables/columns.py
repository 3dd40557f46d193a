"""Deciding whether each column holds numbers, dates or text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd

from knnlib.tables import numbers
from knnlib.tables.dates import readings
from knnlib.tables.grid import Grid
from knnlib.tables.messages import flag, listed, shown
from knnlib.tables.schema import Kind, Schema, are_codes
from knnlib.tables.spellings import DATE, MISSING, NO_VALUE, is_value

# A zero in front, or more digits than a float can hold.
CODE = r"0\d+|\d{17,}|9\d{15}"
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
        table = pd.DataFrame(columns, index=cells.index)
        table.attrs = {
            "notes": self.grid.notes,
            "decimal": self.decimal or _only(self.marks),
            "dates": self.dates or _only(self.orders),
            "missing": self.missing,
        }
        return table

    def _convert(self, cells: pd.Series, last_chance: bool) -> pd.Series | None:
        """The filled cells of one column, or None if it has to wait for the others."""
        if cells.dtype != "str":
            return cells
        kind = self.kinds.get(cells.name)
        if kind == "unused":
            return cells.mask(cells == "")
        if kind in ("text", "code"):
            return self._text(cells, kind)
        blank = cells.isin([*NO_VALUE, *self.missing, np.nan])
        filled = numbers.plainly(cells[~blank] if blank.any() else cells)
        if filled.empty:
            if kind is None and not cells.isin([*MISSING, *self.missing, np.nan]).all():
                return self._text(cells)
            return pd.Series(dtype="datetime64[us]" if kind == "date" else "float64")
        sample = filled.iloc[:: max(1, len(filled) // numbers.SAMPLE)]
        number_share = numbers.number_share(sample)
        date_share = sample.str.fullmatch(DATE).mean() if number_share < 0.5 else 0
        if kind == "date" or (kind is None and date_share > number_share):
            return self._checked(cells, filled, self._dates(filled, last_chance), "date")
        if kind == "number" or (number_share and not sample.str.fullmatch(CODE).any()):
            values = self._numbers(filled, last_chance, may_be_text=kind is None)
            return self._checked(cells, filled, values, "number")
        return self._text(cells)

    def _numbers(self, cells: pd.Series, last_chance: bool, may_be_text: bool) -> pd.Series | None:
        stored = None
        if self.grid.stored is not None:
            stored = self.grid.stored[cells.name].loc[cells.index]
            cells = cells[stored.isna()]
        proven = self.decimal or numbers.decimal_mark(cells)
        values = numbers.to_numbers(cells, proven or ".")
        if may_be_text and _has_codes(cells, values):
            return pd.Series(np.nan, index=cells.index)
        if stored is not None:
            values = stored.fillna(values)
        if may_be_text and not _mostly_values(values, cells):
            return values
        if not proven and len(doubtful := numbers.marked(cells[values.notna()])):
            if not last_chance:
                return None
            proven = self._settle_decimal(doubtful)
            values.update(numbers.to_numbers(cells, proven))
        if values.hasnans:
            slips = cells[values[cells.index].isna()].str.rstrip(STRAY_MARKS)
            mended = numbers.to_numbers(slips, proven or ".").dropna()
            if len(mended):
                values.update(mended)
                self._note(
                    cells, f"has a stray mark after a number on {self._place(mended.index[0])}"
                )
        if proven:
            self.marks.add(proven)
        return values

    def _settle_decimal(self, doubtful: pd.Series) -> str:
        first = doubtful.iloc[0]
        # Commas and spaces separate columns where a point is the decimal mark.
        usual = {"."} if self.grid.sep in (",", " ") and "." in first else set()
        mark = _only(self.marks | usual)
        if not mark and not self.marks and self.like:
            mark = self.like["decimal"]
        if mark:
            return mark
        written, other = ".," if "." in first else ",."
        self._refuse(
            doubtful,
            doubtful.index[0],
            f"could be a decimal or a number of thousands; pass {flag('decimal', written)} "
            f'for the first or --decimal "{other}" for the second',
        )

    def _dates(self, cells: pd.Series, last_chance: bool) -> pd.Series | None:
        found = readings(cells, self.dates)
        order, *others = found
        if others and _mostly_values(found[order].reindex(cells.index), cells):
            if not last_chance:
                return None
            settled = _only(self.orders or {self.like["dates"] if self.like else None})
            if settled not in found:
                line = found[order].dropna().ne(found[others[-1]].dropna()).idxmax()
                ways = " or ".join([flag("dates", order), *(f"--dates {each}" for each in others)])
                self._refuse(cells, line, f"could have its day or its month first; pass {ways}")
            order = settled
        if order and not others and found[order].count() > len(cells) / 2:
            self.orders.add(order)
        return found[order].reindex(cells.index)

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
                    self._note(cells, f"is read as text because it holds {shown(words.iloc[0])}")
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
