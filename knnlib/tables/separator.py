"""Which character stands between the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from knnlib.tables.messages import flag, shown
from knnlib.tables.spellings import COMMENT, is_date, is_number, is_value

ONE_COLUMN = "\x1f"  # a separator that no text holds
PHONE = re.compile(r"(\+\d+|0\d+|\(\d+\)) \d")
DIGIT_GROUPS = re.compile(r"(^|\t)\d+( \d+)+(\t|$)")  # a cell such as 555 123 4567
ALIGNED = re.compile(r"[ \t]{2,}|\t")


def reader_of(lines: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    if sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def commonest_width(lines: list[str], sep: str) -> tuple[int, int]:
    """The usual number of cells on the lines that `sep` splits, and how many lines have it."""
    if sep != " " and sep not in "".join(lines):
        return 1, 0
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # the wrong separator can make one enormous cell
        widths.update(map(len, reader_of(lines, sep)))
    del widths[0], widths[1]
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def find_separator(sample: list[str]) -> str:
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
    fits = {sep: commonest_width(lines, sep) for sep in candidates}
    # A few rows of prose can have the same number of words, so spaces must fit nearly all.
    if " " in fits and fits[" "][1] < 0.75 * len(lines) and not any(map(is_value, words)):
        del fits[" "]
    best = max(fits, key=lambda sep: fits[sep][1])
    if best == "\t" and _tabs_are_padding(lines):
        if fits["\t"][1] == len(lines) and all(map(DIGIT_GROUPS.search, lines[1:])):
            raise ValueError(
                f"the spaces in {shown(lines[-1])} could be inside a code or between cells; "
                f"pass {flag('sep', 'tab')} or --sep space"
            )
        return " "
    if 2 * fits[best][1] >= len(lines):
        if best in ", " and _could_be_phrases(lines, best):
            raise ValueError(
                f"it could have one column or several, as in {shown(middle)}; "
                f"pass {flag('sep', 'tab')} for one or --sep {'space' if best == ' ' else best} "
                "for several"
            )
        tied = [sep for sep in ";|," if fits[sep][1] == fits[best][1]]
        return _break_tie(lines, tied) if best in tied[:-1] else best
    return next((sep for sep in "\t;|," if sep in lines[0]), ONE_COLUMN)


def _could_be_phrases(lines: list[str], sep: str) -> bool:
    """Whether one name stands above the likes of Lee, Ann, and not a title above a table."""
    gap = sep.strip() + " "
    words = (word.strip() for line in lines for word in line.split(sep))
    spaced = all(line.count(sep) == line.count(gap) and '"' not in line for line in lines)
    return sep not in lines[0] and spaced and not any(map(is_value, words))


def _break_tie(lines: list[str], tied: list[str]) -> str:
    """Of separators that fit equally well, the one that explains the others away."""
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(lines)).split("\n")
    best, *rivals = [sep for sep in tied if any(sep in line for line in unquoted)] or tied[:1]
    rows = [line.split(best) for line in unquoted if best in line]
    for rival in rivals:
        if all(any(_splits_again(cell.strip(), rival) for cell in row) for row in rows):
            raise ValueError(
                f"it splits as well at {rival!r} as at {best!r}, as in {shown(lines[-1])}; "
                f'pass {flag("sep", rival)} or --sep "{best}"'
            )
    return best


def _splits_again(cell: str, sep: str) -> bool:
    """Whether `sep` could be a separator here, unlike the commas in 1,5 and in Lee, Ann."""
    if sep not in cell or is_value(cell):
        return False
    return any(sep in part or is_value(part) for part in cell.split(", "))


def _tabs_are_padding(lines: list[str]) -> bool:
    """Whether spaces, too, stand between numbers, with the same count of cells on each line."""
    (spaced, fitting), (tabbed, _) = commonest_width(lines, " "), commonest_width(lines, "\t")
    cells = [cell for cell in lines[-1].split("\t") if not is_value(cell.strip())]
    runs = any(sum(map(is_value, cell.split())) > 1 and not PHONE.match(cell) for cell in cells)
    header_needs_tabs = lines[0].count("\t") + 1 == tabbed and len(lines[0].split()) < spaced
    return spaced > tabbed and runs and fitting >= 0.9 * len(lines) and not header_needs_tabs


def is_aligned(sample: list[str]) -> bool:
    """Whether wide gaps make even columns where single spaces, as in New York, do not."""
    lines = [line.strip() for line in sample if line.strip()]
    rows = [ALIGNED.split(line) for line in lines]
    widths = list(map(len, rows))
    if len(set(widths[1:])) != 1 or widths[1] < 2 or widths[1] - widths[0] not in (0, 1):
        return False
    if any(" " in cell and all(map(is_number, cell.split())) for row in rows for cell in row):
        return False
    spaced = [len(row) for row in reader_of(lines, " ")]
    return len(set(spaced)) > 1 and spaced != widths


def is_wrapped(sample: list[str]) -> bool:
    """Whether each line is one quoted cell, as Excel saves a CSV that it opened in one column."""
    lines = list(filter(None, sample))
    if not lines or not all(re.fullmatch(r'"(?:[^"]|"")*"', line) for line in lines):
        return False
    inner = [line[1:-1].replace('""', '"') for line in lines]
    return not is_value(inner[0]) and any(
        commonest_width(inner, sep)[1] == len(lines) for sep in ",;\t"
    )
