"""Finding the line on which a table starts, and whether that line names the columns."""

import re
from itertools import pairwise

import numpy as np

from knnlib.tables.grid import Grid
from knnlib.tables.messages import flag, shown
from knnlib.tables.names import folded
from knnlib.tables.schema import Schema, had_header
from knnlib.tables.spellings import COMMENT, NO_VALUE, is_value, is_word, shapes

UNIT = re.compile(r"[(\[/%°$€£µ²³]|^:?-+:?$|^([kcm]?[gm]|m?[sl]|min|h|years?|days?|lbs?|EUR|USD)$")


class Top:
    """The first rows of a grid that has no empty ones."""

    def __init__(self, grid: Grid) -> None:
        top = grid[: max(30, min(200, 20_000 // grid.cells.num_columns))]
        cells = np.array([column.to_numpy() for column in top.cells.columns]).T
        cells[cells == None] = ""  # noqa: E711
        self.unit, self.sep = grid.unit, grid.sep
        self.rows: dict[int, list[str]] = dict(zip(top.lines.tolist(), cells.tolist(), strict=True))
        rows = list(self.rows.values())
        rows = [row for row in rows if not COMMENT.match(row[0])] or rows
        lower = rows[len(rows) // 2 :]
        self.usual_fill = sorted(map(fill, lower))[len(lower) // 2]
        lower = [row for row in lower if 2 * fill(row) > self.usual_fill]
        # The columns that hold numbers or dates, where a word is likely to be a name.
        self.typed = [
            number for number, column in enumerate(zip(*lower, strict=True)) if _has_values(column)
        ]

    def find(self, like: Schema | None) -> tuple[int, bool]:
        """The table's first line, and whether it is a header."""
        if like:
            known = set(map(folded, like["kinds"]))
            hits = {line: len(known & set(map(folded, row))) for line, row in self.rows.items()}
            line = max(hits, key=hits.__getitem__)
            if 2 * hits[line] >= min(len(known), fill(self.rows[line])):
                return line, True
        if named := self._words_above_values():
            self._check_single_header(named)
            return named, True
        line = self.first_wide_line()
        if not like:
            self._check_one_column(line)
        if (not like or had_header(like)) and self._is_header(line):
            return line, True
        if (above := self.rows.get(line - 1)) and not COMMENT.match(above[0]):
            raise ValueError(
                f"{self.unit} {line - 1}, {shown(joined(above))}, could be a title or a header "
                f"with too few names; pass {flag('header', 0)} if it is a title, or else name "
                "the separator with --sep"
            )
        return line, False

    def first_wide_line(self) -> int:
        """The first line that is no title or comment."""
        for line, row in self.rows.items():
            words, values = self._counts(row)
            narrow = 2 * fill(row) <= self.usual_fill and (words or not values)
            set_off = line + 1 not in self.rows or row[0].endswith(":")
            apart = set_off and fill(row) < self.usual_fill and is_word(row[0])
            if not (narrow or apart or self._is_comment(row)):
                return line
        return next(iter(self.rows))

    def is_units(self, line: int) -> bool:
        """Whether a row under the header has nothing but the likes of kg and (mm)."""
        row = self.rows.get(line, [])
        said = {
            number: cell
            for number, cell in enumerate(row)
            if cell.startswith("-") or cell not in NO_VALUE
        }
        return (len(row) > 1 and not said.keys().isdisjoint(self.typed)) and all(
            re.fullmatch(r"[(\[].*[)\]]|:?-+:?", cell)
            or (number in self.typed and len(cell) <= 12 and is_word(cell))
            for number, cell in said.items()
        )

    def _check_single_header(self, line: int) -> None:
        below = self.rows.get(line + 1, [])
        if not below or fill(below) < fill(self.rows[line]) or len(self.typed) < 2:
            return
        units = self.is_units(line + 1) and any(map(UNIT.search, below))
        if self._counts(below)[0] == len(self.typed) and not units:
            raise ValueError(
                f"{self.unit} {line + 1}, {shown(joined(below))}, could be the header, and so "
                f"could the one above; pass {flag('header', line + 1)} or --header {line}"
            )

    def _check_one_column(self, line: int) -> None:
        """Above one column of words, a title looks like a header with an empty cell below it."""
        below = next((number for number in self.rows if number > line), line)
        if self.usual_fill == 1 and not self.typed and below > line + 1 and below + 1 in self.rows:
            raise ValueError(
                f"{self.unit} {line}, {shown(joined(self.rows[line]))}, could be a title or the "
                f"header; pass {flag('header', below)} if it is a title, or else --header {line}"
            )

    def _is_comment(self, row: list[str]) -> bool:
        """NumPy writes its header behind a #, so a line as wide as the table is no comment."""
        names = fill(row) - (row[0] == "#" and self.sep == " ")
        return bool(COMMENT.match(row[0])) and (names == 1 or names != self.usual_fill)

    def _counts(self, row: list[str]) -> tuple[int, int]:
        """How many words and how many values a row has in the typed columns."""
        cells = [row[number] for number in self.typed]
        return sum(map(is_word, cells)), sum(map(is_value, cells))

    def _words_above_values(self) -> int | None:
        """The fullest line of words above the data; of equals, the first after the last gap."""
        best, best_fill, gap = None, self.usual_fill // 2, False
        for line, row in self.rows.items():
            if self._is_comment(row):
                continue
            words, values = self._counts(row)
            gap = gap or line - 1 not in self.rows
            if values > words and fill(row) >= self.usual_fill:
                break
            # pandas leaves the name of its index blank.
            filled = fill(row) + (row[0] == "" and all(row[1:]))
            if words > values and (filled > best_fill or (best and gap and filled == best_fill)):
                best, best_fill, gap = line, filled, False
        return best

    def _is_header(self, line: int) -> bool:
        """Judge a first row that is not plainly words above numbers."""
        row = self.rows[line]
        below = [other for number, other in self.rows.items() if number > line]
        if not below:
            return not self.typed
        others = [other for other in below if other != row or len(row) < 3]
        columns = list(zip(*others, strict=True)) or [()] * len(row)
        recurs = [cell in column for cell, column in zip(row, columns, strict=True) if cell]
        if not self.typed:
            if not any(recurs) or 2 * sum(recurs) >= len(recurs):
                return not any(recurs)
        else:
            words, _ = self._counts(row)
            counting = _counts_up([row[number] for number in self.typed if is_value(row[number])])
            new_text = [
                row[number] not in columns[number]
                for number in range(len(row))
                if number not in self.typed and row[number]
            ]
            if counting and not all(recurs) and (words or (new_text and all(new_text))):
                return True
            if not words and (not counting or all(recurs)):
                return False
        raise ValueError(
            f"{self.unit} {line}, {shown(joined(row))}, could be column names or data; "
            f"pass {flag('header', line)} for names or --header 0 for data"
        )


def _has_values(cells: tuple[str, ...]) -> bool:
    """Whether numbers and dates are there, and no fewer than the words."""
    said = [cell for cell in cells if cell not in NO_VALUE]
    values = words = 0
    for cell, count in shapes(said).most_common():
        values, words = (values + count, words) if is_value(cell) else (values, words + count)
        if 2 * max(values, words) > len(said):
            break
    return values >= max(1, words)


def _counts_up(cells: list[str]) -> bool:
    """Whether cells look like labels: 0, 1, 2, ... or 2019, 2020, ... or a run of dates."""
    if len(cells) > 2 and all(re.fullmatch(r"\d{4}-\d\d-\d\d|\d+/\d+/\d+", cell) for cell in cells):
        return True
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    labels = list(map(int, cells))
    steps = {after - before for before, after in pairwise(labels)}
    if 1900 <= min(labels) <= max(labels) <= 2100:
        return steps in ({1}, {-1}, {5}, {10})
    from_zero = steps == {1} and labels[0] == 0 and len(labels) > 2
    return from_zero or (len(labels) > 4 and len(steps) == 1 and min(steps) > 0)


def fill(row: list[str]) -> int:
    return len(row) - row.count("")


def joined(row: list[str]) -> str:
    return " ".join(filter(None, row))
