"""Text files: from bytes to a grid of cells."""

import re

import chardet

from knnlib.tables import separator
from knnlib.tables.grid import Grid, tidy
from knnlib.tables.limits import check_size
from knnlib.tables.messages import flag, shown
from knnlib.tables.splitting import holds, split

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " "}


def read_delimited(data: bytes, sep: str | None, encoding: str | None) -> Grid:
    data, notes = _as_utf8(data, encoding)
    if re.match(rb'\s*(\[\s*)?\{\s*"|\s*<(!doctype|html|table|\?xml)', data, re.IGNORECASE):
        raise ValueError("it holds JSON, XML or a web page; save the table as CSV or xlsx")
    # Windows line ends are slow to replace, and do no harm outside quotes.
    if b"\r" in data and (b'"' in data or holds(data, r"\r([^\n]|$)")):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data.endswith(b"\n"):
        data = data.removesuffix(b"\x1a") + b"\n"
    if declared := re.match(rb'"?sep=([^\r\n])"?[,;\t ]*(?=\r?\n)', data, re.IGNORECASE):
        sep, data = sep or declared[1].decode(), data[declared.end() :]
    lines = data.count(b"\n")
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


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    name = (
        encoding
        or chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=("cp874", "tis-620"),  # or ° and µ among digits pass for Thai
            prefer_superset=False,  # ASCII decodes faster than its superset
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
    guessed = not (encoding or text.isascii() or name.lower().startswith("utf"))
    if guessed:  # in the Central European code page, the pound and the yen signs are letters
        text = re.sub(r"\b[ŁĄ](?=-?\d|\))", lambda sign: {"Ł": "£", "Ą": "¥"}[sign[0]], text)
    note = f"The text was read as {name}. If letters look wrong, set --encoding."
    return tidy(text).encode(), [note] * guessed
