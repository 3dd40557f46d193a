"""From a file's bytes to tidy UTF-8."""

import re

from knnlib.tables.grid import tidy
from knnlib.tables.messages import flag, shown

WESTERN = "Windows-1252"
# What spreadsheets save in: Unicode, and the code pages of Windows.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5"),
]
WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*(?:[\x80-\xff][@-~]?[A-Za-z]*)+")
SIGN = re.compile(rb"[A-Za-z]{0,2}[\x80-\xbf][A-Za-z]?")  # as in £5, °C and cm³


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text, and a note if its code page was guessed."""
    if not encoding and data.isascii() and b"\0" not in data:
        return data, []
    name = encoding or _likeliest(data if b"\0" in data[:100_000] else _accented_words(data))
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
    note = f"The text was read as {name}. If letters look wrong, set --encoding."
    return tidy(text).encode(), [note] * guessed


def _accented_words(data: bytes) -> bytes:
    """A table is mostly digits and repeats, among which chardet takes Müller for Chinese."""
    words: dict[bytes, None] = {}
    start = parts = 0
    while start < len(data) and len(words) < 500 and parts < 16:
        end = data.find(b"\n", start + 2**16) + 1 or len(data)
        if not data[start:end].isascii():
            words |= dict.fromkeys(WORD.findall(data, start, end))
            parts += 1
        start = end
    return b" ".join(word for word in words if not SIGN.fullmatch(word))


def _likeliest(words: bytes) -> str | None:
    """chardet's choice, with twice the weight on the code page that most such files are in."""
    import chardet  # It takes longer to load than a small ASCII file takes to read.

    guesses = chardet.detect_all(
        words,
        ignore_threshold=True,
        include_encodings=ENCODINGS,
        max_bytes=len(words) + 1,
        empty_input_encoding=WESTERN,
    )

    western = words.decode(WESTERN, "replace")

    def is_western(name: str | None) -> bool:
        return name is not None and words.decode(name, "replace") == western

    best = max(guesses, key=lambda guess: guess["confidence"] * (1 + is_western(guess["encoding"])))
    return WESTERN if is_western(best["encoding"]) else best["encoding"]
