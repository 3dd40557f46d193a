"""Splitting text into cells: by Arrow, and by the csv module where Arrow would go wrong."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knnlib.tables.grid import MANY_ROWS, TEXT, may_hold, take, trimmed
from knnlib.tables.limits import check_size
from knnlib.tables.messages import shown
from knnlib.tables.separator import reader_of

OPEN_QUOTE = '"(?:[^"]|"")*'
MOST_ODD_ROWS = 1000


def split(data: bytes, sep: str, lines: int, width: int) -> tuple[pa.Table, np.ndarray]:
    """The trimmed cells of UTF-8 text whose rows mostly have `width`, and each row's first line."""
    found = None
    if (bare := _without_padding(data, sep)) is not None:
        found = _split_quickly(bare, sep, lines, width)
    cells, starts = found or _numbered(_gather(_split_slowly(data.decode(), sep)))
    # Each chunk costs a call from here on, and those of a wide table are short.
    cells = cells.combine_chunks() if len(cells) < MANY_ROWS else cells
    return pa.table(list(map(trimmed, cells.columns)), cells.column_names), starts


def _without_padding(data: bytes, sep: str) -> bytes | None:
    """The text without the spaces that would mislead Arrow, or None if some are inside quotes."""
    if sep == " ":
        if b'"' in data and _starts_a_cell(data, " \t", rf"{OPEN_QUOTE}(?:\n|\s\s)"):
            return None
        return b"\n".join([b" ".join(line.split()) for line in data.split(b"\n")])
    if b'"' in data and b" " in data and _starts_a_cell(data, sep, ' +"'):
        if _starts_a_cell(data, sep, rf' *{OPEN_QUOTE}[{_ends(sep)}] +"'):
            return None
        for end in (sep.encode(), b"\n"):
            data = (end + b'"').join(re.split(re.escape(end) + b' +"', data.lstrip(b" ")))
    return data


def holds(data: bytes, pattern: str) -> bool:
    """Search with Arrow, whose time is linear in the text whatever the pattern."""
    ends = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, pattern)[0].as_py()


def _ends(sep: str) -> str:
    """What ends a cell, for a pattern's square brackets."""
    return "".join(f"\\x{ord(character):02x}" for character in sep + "\n")


def _starts_a_cell(data: bytes, sep: str, pattern: str) -> bool:
    ends = _ends(sep)
    cell = rf' *(?:{OPEN_QUOTE}"(?:[^"{ends}][^{ends}]*)?|[^ "{ends}][^{ends}]*)?'
    return holds(data, rf"^(?:{cell}[{ends}])*{pattern}")


def _split_quickly(
    data: bytes, sep: str, lines: int, width: int
) -> tuple[pa.Table, np.ndarray] | None:
    """Split with Arrow, or return None if many rows are uneven or a quote may be a stray."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip" if len(odd) < MOST_ODD_ROWS else "error"

    # On threads Arrow cannot number the odd rows, so that way is for a file with none.
    cells = _read_csv(data, sep, width, None) if len(data) > 2**19 else None
    if cells is None and (cells := _read_csv(data, sep, width, set_aside)) is None:
        return None
    rows = len(cells) + len(odd)
    # A quote that is left open swallows line ends, and the last line has no other to miss.
    last = data[data.rfind(b"\n", 0, -1) + 1 :]
    spans_lines = rows != lines or (b'"' in last and _starts_a_cell(last, sep, f"{OPEN_QUOTE}$"))
    if spans_lines and _starts_a_cell(data, sep, rf'{OPEN_QUOTE}(?:"[^"{_ends(sep)}]|$)'):
        return None
    if odd:
        others = _gather(reader_of(odd.values(), sep))
        check_size(rows=rows - 1, columns=others.num_columns)
        positions = np.append(np.delete(np.arange(rows), list(odd)), list(odd))
        cells = pa.concat_tables([cells, others], promote_options="default")
        cells = take(cells, positions.argsort(kind="stable"))
    return _numbered(cells) if spans_lines else (cells, np.arange(1, rows + 1))


def _read_csv(
    data: bytes, sep: str, width: int, set_aside: Callable[[pyarrow.csv.InvalidRow], str] | None
) -> pa.Table | None:
    names = list(map(str, range(width)))
    # Every block makes a chunk of every column, and each chunk costs a call from here on.
    block = 2**22 if set_aside else min(max(len(data) // 4 + 1, 2**12 * width, 2**18), 2**22)
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=not set_aside, block_size=block
            ),
            pyarrow.csv.ParseOptions(
                delimiter=sep,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None


def _split_slowly(text: str, sep: str) -> Iterator[list[str]]:
    """Split any text, however it is quoted and padded."""
    lines = text.split("\n")[:-1]
    start = 0
    try:
        for row in reader_of((line + "\n" for line in lines), sep):
            end = start + 1 + ("".join(row).count("\n") if '"' in lines[start] else 0)
            if end > start + 1:  # a stray quote would swallow the rows after it
                next(reader_of((line + "\n" for line in lines[start:end]), sep, strict=True))
            yield row or [""]
            start = end
    except csv.Error:
        quoted = '"' in lines[start]
        fault = 'opens a quote (") that is not closed properly' if quoted else "is too long"
        raise ValueError(f"line {start + 1} {fault}: {shown(lines[start])}") from None


def _gather(rows: Iterator[Sequence[str]]) -> pa.Table:
    """Collect rows, a batch at a time because Python's strings are large."""
    batches: list[pa.Table] = []
    count = width = 0
    while batch := list(islice(rows, 10_000)):
        count, width = count + len(batch), max(width, *map(len, batch))
        check_size(rows=count - 1, columns=width)
        columns = [pa.array(column, TEXT) for column in zip_longest(*batch)]
        batches.append(pa.table(columns, list(map(str, range(len(columns))))))
    return pa.concat_tables(batches, promote_options="default")


def _numbered(cells: pa.Table) -> tuple[pa.Table, np.ndarray]:
    """Cells, some of several lines, and the line on which each row starts."""
    heights = np.ones(len(cells), dtype=np.int64)
    for column in cells.columns:
        if may_hold(column, "\n"):
            heights += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    return cells, heights.cumsum() - heights + 1
