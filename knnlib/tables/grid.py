"""What every format is first read into: cells as they were written."""

import unicodedata
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
STR = pd.StringDtype("pyarrow", na_value=np.nan)
# From this many rows on, the work on a column outweighs the calls that it takes.
MANY_ROWS = 20_000
# A finished column: NumPy's for numbers and dates, pandas' for text.
Column = np.ndarray | pd.arrays.ArrowStringArray


@dataclass
class Grid:
    """Trimmed text and the line on which each row starts. A cell is null if its line is short."""

    cells: pa.Table
    lines: np.ndarray
    unit: str = "line"
    sep: str | None = None
    # The cells that a workbook holds as numbers, to which no decimal mark applies.
    stored: pa.Table | None = None
    # Once the table is cut out: every line below its header, empty ones too.
    places: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> "Grid":
        """Some of the rows, by a slice or a mask. The notes stay shared."""

        def part(table: pa.Table) -> pa.Table:
            return table[rows] if isinstance(rows, slice) else take(table, np.flatnonzero(rows))

        stored = None if self.stored is None else part(self.stored)
        return replace(self, cells=part(self.cells), lines=self.lines[rows], stored=stored)

    def row(self, position: int) -> list[str]:
        """A row as far as it was written."""
        cells = (column[position].as_py() for column in self.cells.columns)
        return [cell for cell in cells if cell is not None]

    def filled(self) -> np.ndarray:
        """Rows by columns: True where a cell holds something."""
        return np.array(list(map(is_filled, self.cells.columns))).T


def take(table: pa.Table, positions: np.ndarray) -> pa.Table:
    """Pick rows, without copying them if they lie in a few runs."""
    breaks = np.flatnonzero(np.diff(positions) != 1) + 1
    if len(breaks) > 10 or not len(positions):
        return table.take(positions)
    return pa.concat_tables(table.slice(run[0], len(run)) for run in np.split(positions, breaks))


def pick(cells: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """Pick a few ascending rows. Arrow's `take` would first join the chunks."""
    starts = np.cumsum([0, *map(len, cells.chunks)])
    parts = np.split(rows, rows.searchsorted(starts[1:-1]))
    chunks = zip(cells.chunks, parts, starts, strict=False)
    return pa.chunked_array([chunk.take(part - start) for chunk, part, start in chunks])


def text_bytes(chunk: pa.Array) -> np.ndarray:
    """All the text behind a chunk, as signed bytes. Looking here can spare a search by cell."""
    return np.frombuffer(chunk.buffers()[2] or b"", np.int8)


def may_hold(cells: pa.ChunkedArray, character: str) -> bool:
    """False only if no cell has this ASCII character."""
    return any((text_bytes(chunk) == ord(character)).any() for chunk in cells.chunks)


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    # As signed bytes, all kinds of space are 32 or less. Most columns have none.
    chunks = [
        pc.utf8_trim_whitespace(chunk) if text_bytes(chunk).min(initial=33) <= 32 else chunk
        for chunk in cells.chunks
    ]
    return pa.chunked_array(chunks, TEXT)


def is_filled(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.binary_length(cells).to_numpy() > 0  # a null becomes NaN


def among(cells: pa.ChunkedArray, words: frozenset[str] | list[str]) -> np.ndarray:
    return pc.is_in(cells, pa.array(words, TEXT)).to_numpy()


def distinct(cells: pa.ChunkedArray, rows: np.ndarray) -> list[str]:
    return pc.unique(cells.filter(rows)).to_pylist() if rows.any() else []


def spread(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Put the values in the given rows of a column, and NaN or NaT in the others."""
    if len(values) == len(rows):
        return values
    column = np.full(len(rows), None, values.dtype)
    column[rows] = values
    return column


def matching(cells: pa.ChunkedArray | pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def tidy(text: str) -> str:
    """Even out differences that nobody can see."""
    if text.isascii() and "\0" not in text:
        return text
    for unseen in "\0\ufeff\u200b":
        if unseen in text:  # searching is quicker than replacing
            text = text.replace(unseen, "")
    for space in "\xa0\u2009\u202f\u3000":
        text = text.replace(space, " ")
    return unicodedata.normalize("NFC", text)
