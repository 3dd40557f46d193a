"""Rulers turn a column into coordinates, so that rows have a distance.

A ruler is made of pieces, each with a length. Longer pieces make a difference count for more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from knnlib.study.cleaning import kind_of
from knnlib.study.labels import by_size, fold

DATE_PARTS = ("days", "month", "day_of_week", "hour")
MOST_PIECES = 12
MOST_PIECES_IN_ALL = 1_000
# Each category is an axis to search, so a longer table gets fewer of them, within these bounds.
CATEGORY_CELLS = 8_000_000
CATEGORIES_IN_ALL = (60, 300)


@dataclass(frozen=True)
class NumberRuler:
    """One axis, on which `lengths[i]` lies between `marks[i]` and `marks[i + 1]`.

    An empty cell stands at `fill`. If `flags_empty`, the last length sets it apart on a second
    axis. A value beyond the marks stands at the ruler's end.

    >>> ruler = NumberRuler("age", None, [0, 18, 90], [3.0, 1.0], fill=18, flags_empty=False)
    >>> ruler.place(pd.DataFrame({"age": [9, 54, None]})).ravel().tolist()
    [1.5, 3.5, 3.0]
    """

    column: str
    date_part: str | None
    marks: list[float]
    lengths: list[float]
    fill: float
    flags_empty: bool

    def axes(self) -> list[int]:
        """Return the axis along which each piece lies."""
        return [0] * (len(self.marks) - 1) + [1] * self.flags_empty

    def pieces(self, table: pd.DataFrame) -> np.ndarray:
        """Return how much of each piece, from 0 to 1, each row covers."""
        values, empty = self._values(table)
        covered = np.clip((values[:, None] - self.marks[:-1]) / np.diff(self.marks), 0, 1)
        return np.column_stack([covered, empty]) if self.flags_empty else covered

    def place(self, table: pd.DataFrame) -> np.ndarray:
        """Return the rows' coordinates."""
        values, empty = self._values(table)
        along = np.interp(values, self.marks, np.cumsum([0, *self.lengths])[: len(self.marks)])
        return np.column_stack([along, *([empty * self.lengths[-1]] if self.flags_empty else [])])

    def with_lengths(self, lengths: np.ndarray) -> Self:
        return replace(self, lengths=_rounded(lengths))

    def _values(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        values = _as_numbers(table[self.column], self.date_part)
        empty = ~np.isfinite(values)
        return np.where(empty, self.fill, values), empty


@dataclass(frozen=True)
class CategoryRuler:
    """An axis for each category, "" being an empty cell. Any other category stands at 0.

    >>> ruler = CategoryRuler("pet", ["cat", "dog"], [1.0, 2.0])
    >>> ruler.place(pd.DataFrame({"pet": ["Dog ", "newt"]})).tolist()
    [[0.0, 2.0], [0.0, 0.0]]
    """

    column: str
    categories: list[str]
    lengths: list[float]

    def axes(self) -> list[int]:
        return list(range(len(self.categories)))

    def pieces(self, table: pd.DataFrame) -> np.ndarray:
        places = pd.Index(self.categories).get_indexer(fold(table[self.column]))
        return places[:, None] == np.arange(len(self.categories))

    def place(self, table: pd.DataFrame) -> np.ndarray:
        return self.pieces(table) * np.array(self.lengths)

    def with_lengths(self, lengths: np.ndarray) -> Self:
        return replace(self, lengths=_rounded(lengths))


Ruler = NumberRuler | CategoryRuler


def place(rulers: Sequence[Ruler], table: pd.DataFrame) -> np.ndarray:
    """Return each row's coordinates under all the rulers."""
    return np.hstack([ruler.place(table) for ruler in rulers])


def plain_rulers(table: pd.DataFrame) -> list[Ruler]:
    """Return rulers that standardise numbers and dates, and put categories one-hot."""
    labels = {
        name: by_size(fold(column))
        for name, column in table.items()
        if kind_of(column) == "category"
    }
    most_categories = _fair_share(
        np.array([len(each) for each in labels.values()]),
        int(np.clip(CATEGORY_CELLS // len(table), *CATEGORIES_IN_ALL)),
    )
    pieces = max(1, min(MOST_PIECES, len(table) // 25, MOST_PIECES_IN_ALL // table.shape[1]))
    rulers: list[Ruler] = []
    for name, column in table.items():
        if name in labels:
            categories = labels[name][:most_categories]
            rulers.append(CategoryRuler(name, categories, [1.0] * len(categories)))
            continue
        whole, *parts = DATE_PARTS if kind_of(column) == "date" else [None]
        rulers.append(_standard_ruler(column, whole, pieces))
        cycles = (_standard_ruler(column.dropna(), part, pieces) for part in parts)
        rulers += [ruler for ruler in cycles if ruler.lengths]
    return rulers


def _fair_share(wanted: np.ndarray, budget: int) -> int:
    return max(
        cap for cap in range(2, budget + 3) if cap == 2 or wanted.clip(0, cap).sum() <= budget
    )


def _standard_ruler(column: pd.Series, date_part: str | None, pieces: int) -> NumberRuler:
    values = _as_numbers(column, date_part)
    known = values[np.isfinite(values)]
    flags_empty = len(known) < len(values)
    known = known if len(known) else np.zeros(1)
    marks = np.unique(known)
    if len(marks) > pieces + 1:
        marks = np.unique(np.quantile(known, np.linspace(0, 1, pieces + 1), method="nearest"))
    # In units of the whole span first, so that squaring a huge value cannot overflow.
    span = np.ptp(marks) or 1.0
    lengths = np.diff(marks) / span / (((known - marks[0]) / span).std() or 1.0)
    return NumberRuler(
        str(column.name),
        date_part,
        marks.tolist(),
        _rounded(np.append(lengths, [1.0] * flags_empty)),
        float(np.median(known)),
        flags_empty,
    )


def _as_numbers(column: pd.Series, date_part: str | None) -> np.ndarray:
    if date_part == "days":
        column = (column - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    elif date_part is not None:
        column = getattr(column.dt, date_part)
    return column.to_numpy(float, na_value=np.nan)


def _rounded(lengths: np.ndarray) -> list[float]:
    """Five digits are plenty, and hide the last bits, in which processors differ."""
    return [float(f"{length:.5g}") for length in lengths]
