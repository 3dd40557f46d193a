"""Text files: from bytes to a grid of cells."""

import re

import numpy as np

from knnlib.tables import separator
from knnlib.tables.encoding import as_utf8
from knnlib.tables.grid import Grid
from knnlib.tables.limits import check_size
from knnlib.tables.messages import shown
from knnlib.tables.splitting import holds, split

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " "}


def read_delimited(data: bytes, sep: str | None, encoding: str | None) -> Grid:
    data, notes = as_utf8(data, encoding)
    if re.match(rb'\s*(\[\s*)?\{\s*"|\s*<(!doctype|html|table|\?xml)', data, re.IGNORECASE):
        raise ValueError("it holds JSON, XML or a web page; save the table as CSV or xlsx")
    # Windows line ends are slow to replace, and do no harm outside quotes.
    if b"\r" in data and (b'"' in data or holds(data, r"\r([^\n]|$)")):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data.endswith(b"\n"):
        data = data.removesuffix(b"\x1a") + b"\n"
    if declared := re.match(rb'"?sep=([^\r\n])"?[,;\t ]*(?=\r?\n)', data, re.IGNORECASE):
        sep, data = sep or declared[1].decode(), data[declared.end() :]
    lines = _count_lines(data)
    check_size(rows=lines - 1)
    sample = _first_lines(data)
    if not sep:
        data, sample, sep = _with_separator(data, sample)
    sep = SEPARATOR_NAMES.get(sep, sep)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise ValueError(f"the separator must be one character, tab or space, not {shown(sep)}")
    width, _ = separator.commonest_width(sample, sep)
    check_size(rows=lines - 1, columns=width)
    return Grid(*split(data, sep, lines, width), sep=sep, notes=notes)


def _count_lines(data: bytes) -> int:
    """Three times as quick as `data.count`."""
    parts = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def _first_lines(data: bytes) -> list[str]:
    return [line.decode().removesuffix("\r") for line in data[:1_000_000].split(b"\n", 200)[:-1]]


def _with_separator(data: bytes, sample: list[str]) -> tuple[bytes, list[str], str]:
    """The text, rewritten if no single character separates its cells, and its separator."""
    if separator.is_wrapped(sample):
        data = re.sub(rb'(?m)^"|"$', b"", data).replace(b'""', b'"')
        sample = _first_lines(data)
    sep = separator.find_separator(sample)
    if sep in (" ", separator.ONE_COLUMN) and separator.is_aligned(sample):
        lines = (separator.ALIGNED.sub("\t", line.strip()) for line in data.decode().split("\n"))
        data = "\n".join(lines).encode()
        return data, _first_lines(data), "\t"
    return data, sample, sep
