"""Text files: from bytes to a grid of cells."""

import csv
import re
from collections.abc import Iterator

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knnlib.tables import separator
from knnlib.tables.grid import Grid, Row, cells_of, tidy
from knnlib.tables.limits import check_size
from knnlib.tables.messages import flag, shown
from knnlib.tables.separator import commonest_width, reader_of

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " "}


def read_delimited(data: bytes, sep: str | None, encoding: str | None) -> Grid:
    text, notes = _decode(data, encoding)
    text = tidy(text)
    if re.match(r'\s*(\[\s*)?\{\s*"|\s*<(!doctype|html|table|\?xml)', text, re.IGNORECASE):
        raise ValueError("it holds JSON, XML or a web page; save the table as CSV or xlsx")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.endswith("\n"):
        text = text.removesuffix("\x1a") + "\n"
    if declared := re.match(r'"?sep=(.)"?[,;\t ]*(?=\n)', text, re.IGNORECASE):
        sep, text = sep or declared[1], text[declared.end() :]
    lines = text.count("\n")
    check_size(rows=lines - 1)
    if not sep:
        text, sep = _with_separator(text)
    sep = SEPARATOR_NAMES.get(sep, sep)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise ValueError(f"the separator must be one character, tab or space, not {shown(sep)}")
    width, _ = commonest_width(_first_lines(text), sep)
    check_size(rows=lines - 1, columns=width)
    cells = _split_quickly(text, sep, lines, width)
    if cells is None:
        cells = cells_of(_split(text, sep))
    return Grid(cells, sep=sep, notes=notes)


def _first_lines(text: str) -> list[str]:
    return text[:1_000_000].split("\n", 200)[:-1]


def _with_separator(text: str) -> tuple[str, str]:
    """The text, rewritten if no single character separates its cells, and its separator."""
    if separator.is_wrapped(_first_lines(text)):
        text = re.sub(r'(?m)^"|"$', "", text).replace('""', '"')
    sample = _first_lines(text)
    sep = separator.find_separator(sample)
    if sep in (" ", separator.ONE_COLUMN) and separator.is_aligned(sample):
        lines = (separator.ALIGNED.sub("\t", line.strip()) for line in text.split("\n"))
        return "\n".join(lines), "\t"
    return text, sep


def _decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    name = (
        encoding
        or chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            max_bytes=len(data),
        )["encoding"]
    )
    advice = f"name the encoding, as in {flag('encoding', 'utf-8')}"
    if name is None:
        raise ValueError(f"it is not text, xlsx or Parquet; if it is text, {advice}")
    try:
        text = data.decode(name)
    except LookupError:
        raise ValueError(f"no encoding is called {shown(name)}; {advice}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not {name} text; {advice}") from None
    if encoding or text.isascii() or name.lower().startswith("utf"):
        return text, []
    return text, [f"The text was read as {name}. If letters look wrong, set --encoding."]


def _split(text: str, sep: str) -> Iterator[Row]:
    """Split any text, however it is quoted and padded."""
    lines = text.split("\n")
    reader = reader_of((line + "\n" for line in lines), sep)
    start = 1
    try:
        for row in reader:
            end = (
                start + sum(cell.count("\n") for cell in row) if '"' in lines[start - 1] else start
            )
            if end > start:  # a stray quote would swallow the rows after it
                next(reader_of((line + "\n" for line in lines[start - 1 : end]), sep, strict=True))
            yield start, row or [""]
            start = end + 1
    except csv.Error:
        raise ValueError(
            f'line {start} opens a quote (") that is not closed properly: {shown(lines[start - 1])}'
        ) from None


def _split_quickly(text: str, sep: str, lines: int, width: int) -> pd.DataFrame | None:
    """Split with Arrow, or return None for what it cannot do: padded quotes, cells of two lines."""
    if " " in text and '"' in text and re.search(rf'"(?<=[{re.escape(sep)}\n ] ")', text):
        return None
    if sep == " " and '"' in text:
        return None
    if sep == " ":
        text = "".join([" ".join(line.split()) + "\n" for line in text.split("\n")[:-1]])
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip" if len(odd) < 1000 else "error"

    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=sep,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    # A quote that is left open swallows line ends, and the last line has no other to miss.
    if len(table) + len(odd) != lines or text[text.rfind("\n", 0, -1) + 1 :].count('"') % 2:
        return None
    if " " in text or (sep != "\t" and "\t" in text):
        table = pa.table(list(map(pc.ascii_trim_whitespace, table.columns)), names)
    cells = table.to_pandas().set_axis(range(width), axis=1)
    cells.index = pd.RangeIndex(1, lines + 1).difference(list(odd))
    if not odd:
        return cells
    others = cells_of(zip(odd, reader_of(odd.values(), sep), strict=True))
    check_size(rows=lines - 1, columns=others.shape[1])
    return pd.concat([cells, others]).astype("str").sort_index()
