"""One column of a grid, and what is said about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from knnlib.tables.grid import STR, Grid
from knnlib.tables.messages import listed, shown


@dataclass
class Cells:
    """Some or all of a column's cells."""

    grid: Grid
    name: str
    texts: pa.ChunkedArray
    rows: np.ndarray | slice
    notes: list[str] = field(default_factory=list)

    def only(self, rows: np.ndarray) -> "Cells":
        """The part of a whole column that a mask picks."""
        return self if rows.all() else replace(self, texts=self.texts.filter(rows), rows=rows)

    def series(self) -> pd.Series:
        """The cells by line, for the cases that are rare enough to leave to pandas."""
        return pd.Series(self.texts, self.grid.lines[self.rows], STR)

    def stored(self) -> np.ndarray | None:
        """The numbers that a workbook holds as such, with NaN for its other cells."""
        stored = self.grid.stored
        return None if stored is None else stored[self.name].to_numpy()[self.rows]

    def place(self, line: int) -> str:
        return f"{self.grid.unit} {line}"

    def note(self, remark: str) -> None:
        self.notes.append(f"Column {shown(self.name)} {remark}.")

    def note_missing(self, blanks: Iterable[str]) -> None:
        if words := sorted(set(blanks) - {""}):
            self.note(f"has {listed(words)}, read as no value")

    def refuse(self, line: int, reason: str) -> NoReturn:
        cell = shown(self.series()[line])
        raise ValueError(f"{self.place(line)}, column {shown(self.name)}: {cell} {reason}")
