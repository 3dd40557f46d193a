"""Text files: from bytes to a grid of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knnlib.tables.grid import Grid, Row, cells_of, tidy
from knnlib.tables.limits import check_size
from knnlib.tables.messages import flag, shown
from knnlib.tables.spellings import COMMENT, is_date, is_value

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " "}
ONE_COLUMN = "\x1f"  # a separator that no text holds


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
    sample = text[:1_000_000].split("\n", 200)[:-1]
    sep = SEPARATOR_NAMES.get(sep, sep) if sep else _separator(sample)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise ValueError(f"the separator must be one character, tab or space, not {shown(sep)}")
    width, _ = _commonest_width(sample, sep)
    check_size(rows=lines - 1, columns=width)
    cells = _split_quickly(text, sep, lines, width)
    if cells is None:
        cells = cells_of(_split(text, sep))
    return Grid(cells, sep=sep, notes=notes)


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


def _reader(lines: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    if sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _commonest_width(lines: list[str], sep: str) -> tuple[int, int]:
    """The usual number of cells on the lines that `sep` splits, and how many lines have it."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # the wrong separator can make one enormous cell
        widths.update(len(row) for row in _reader(lines, sep) if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def _separator(sample: list[str]) -> str:
    """The separator with which the csv module finds the most lines of one width."""
    below_title = "\n".join(sample).strip().split("\n\n", 1)
    if below_title[0].count("\n") > below_title[-1].count("\n") + 1:
        del below_title[-1]
    lines = [line for line in below_title[-1].split("\n") if line and not COMMENT.match(line)]
    if not lines:
        return ","
    candidates = "\t;|,"
    middle = lines[len(lines) // 2]
    words = middle.split()
    if is_date(middle):
        return ONE_COLUMN
    if all(is_value(word) and not word.endswith(",") for word in words):
        candidates = "\t;| ,"
    elif any(map(is_value, words)) or len(words) > 2 or "  " in lines[0] or '" "' in lines[0]:
        candidates = "\t;|, "
    fits = {sep: _commonest_width(lines, sep) for sep in candidates}
    # A few rows of prose can have the same number of words, so spaces must fit nearly all.
    if " " in fits and fits[" "][1] < 0.75 * len(lines) and not any(map(is_value, words)):
        del fits[" "]
    best = max(fits, key=lambda sep: fits[sep][1])
    if best == "\t" and _tabs_are_padding(lines):
        return " "
    if 2 * fits[best][1] >= len(lines):
        return best
    return next((sep for sep in "\t;|," if sep in lines[0]), ONE_COLUMN)


def _tabs_are_padding(lines: list[str]) -> bool:
    """Whether spaces, too, stand between numbers, with the same count of cells on each line."""
    (spaced, fitting), (tabbed, _) = _commonest_width(lines, " "), _commonest_width(lines, "\t")
    cells = [cell for cell in lines[-1].split("\t") if not is_value(cell.strip())]
    runs = any(sum(map(is_value, cell.split())) > 1 for cell in cells)
    return spaced > tabbed and runs and fitting >= 0.9 * len(lines)


def _split(text: str, sep: str) -> Iterator[Row]:
    """Split any text, however it is quoted and padded."""
    lines = text.split("\n")
    reader = _reader((line + "\n" for line in lines), sep)
    start = 1
    try:
        for row in reader:
            end = (
                start + sum(cell.count("\n") for cell in row) if '"' in lines[start - 1] else start
            )
            if end > start:  # a stray quote would swallow the rows after it
                next(_reader((line + "\n" for line in lines[start - 1 : end]), sep, strict=True))
            if row:
                yield start, row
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
    others = cells_of(zip(odd, _reader(odd.values(), sep), strict=True))
    check_size(rows=lines - 1, columns=others.shape[1])
    return pd.concat([cells, others]).astype("str").sort_index()
