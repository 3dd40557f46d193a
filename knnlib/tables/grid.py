"""What every format is first read into: cells as they were written."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables.limits import check_size

Row = tuple[int, Sequence[str]]


@dataclass
class Grid:
    """Trimmed text, indexed by line number. A cell is NaN where its line stopped short."""

    cells: pd.DataFrame
    unit: str = "line"
    sep: str | None = None
    # The cells that a workbook holds as numbers, to which no decimal mark applies.
    stored: pd.DataFrame | None = None
    # Once the table is cut out: every line below its header, empty ones too.
    lines: pd.Index | None = None
    notes: list[str] = field(default_factory=list)


def cells_of(rows: Iterable[Row]) -> pd.DataFrame:
    """Gather numbered rows, a batch at a time because Python's strings are large."""
    rows = iter(rows)
    batches: list[pd.DataFrame] = []
    width = 0
    while batch := dict(islice(rows, 10_000)):
        width = max(width, *map(len, batch.values()))
        check_size(rows=10_000 * len(batches) + len(batch), columns=width)
        columns = dict(enumerate(zip_longest(*batch.values())))
        cells = pd.DataFrame(columns, index=list(batch), dtype="str")
        batches.append(cells.apply(lambda column: column.str.strip()))
    return pd.concat(batches).astype("str") if batches else pd.DataFrame()


def filled_cells(cells: pd.DataFrame) -> np.ndarray:
    """Rows by columns: True where a cell holds something."""
    filled = np.empty(cells.shape, dtype=bool, order="F")
    for number, (_, column) in enumerate(cells.items()):
        filled[:, number] = pc.binary_length(pa.array(column)).fill_null(0).cast(pa.bool_())
    return filled


def tidy(text: str) -> str:
    """Even out differences that nobody can see."""
    for unseen in "\0\ufeff\u200b":
        if unseen in text:  # searching is quicker than replacing
            text = text.replace(unseen, "")
    for space in "\xa0\u2009\u202f\u3000":
        text = text.replace(space, " ")
    return unicodedata.normalize("NFC", text)
