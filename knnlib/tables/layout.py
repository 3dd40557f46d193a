"""Cutting the table out of a grid: no titles, footers, totals or empty edges."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from knnlib.tables.grid import Column, Grid, among
from knnlib.tables.header import Top, fill, joined
from knnlib.tables.messages import flag, shown
from knnlib.tables.names import unique_names
from knnlib.tables.schema import Schema, known_names
from knnlib.tables.spellings import COMMENT, is_value, is_word

TOTAL = re.compile(
    r"(?i)((grand |sub-?)?total[es]?|sum|summe|gesamt|somme|totaal|suma|итого|合計|合计)\b:?"
)
SUBTOTALS = ["Subtotal", "Sub-total", "Sub Total", "SUBTOTAL", "subtotal"]
SUMMARY = re.compile(r"(?i)(average|avg|mean|median|min|max|count):?")
REMARK = re.compile(r"(?i)(sources?|notes?)\b.*:|[*©]|\(?\d+ (rows?|records?)\b")


def cut_out(grid: Grid, header: int | None, like: Schema | None) -> Grid:
    """The grid's data rows, under their column names."""
    occupied = np.asarray(grid.filled().any(axis=1) if len(grid) else [])
    if not occupied.any():
        raise ValueError("it is empty")
    lines = grid.lines
    grid = grid if occupied.all() else grid[occupied]
    top = Top(grid)
    start, has_header = _start(grid, top, header, like)
    if skipped := [line for line in top.rows if line < start]:
        _note(grid, skipped[0], f"and {len(skipped) - 1} more " * (len(skipped) > 1) + "(a title)")
    position = int(grid.lines.searchsorted(start))
    written = grid.row(position) if has_header else None
    body = grid[position + has_header :]
    if written and len(body) > 1 and top.is_units(body.lines[0]):
        _note(grid, body.lines[0], "(units)")
        body = body[1:]
    body = _without_footer(body, top)
    body = _without(body, among(body.cells[0], SUBTOTALS), "subtotals")
    if written and fill(written) > 1:
        body = _without(body, _repeats(body, written), "the header again")
    if len(body):
        body, written, used = _even_rows(body, written)
    if not len(body):
        raise ValueError(f"it has no rows below the header on {grid.unit} {start}")
    if written:
        keep = used | np.array([bool(name) for name in written])
        names = unique_names(name for name, kept in zip(written, keep, strict=True) if kept)
    else:
        keep = np.maximum.accumulate(used) & np.maximum.accumulate(used[::-1])[::-1]
        if like and len(like["kinds"]) - len(used) in (0, 1):
            keep[:] = True
        names = unique_names([""] * keep.sum())
        grid.notes.append("No header was read, so the columns are named by their numbers.")
    if like:
        names = known_names(names, like, has_header)
    kept = np.flatnonzero(keep).tolist()
    return replace(
        body,
        cells=body.cells.select(kept).rename_columns(names),
        stored=None if body.stored is None else body.stored.select(kept).rename_columns(names),
        places=lines[lines.searchsorted(start + has_header) :],
    )


def _start(grid: Grid, top: Top, header: int | None, like: Schema | None) -> tuple[int, bool]:
    if header is None:
        return top.find(like)
    if header is True or not header:
        return top.first_wide_line(), bool(header)
    if header not in grid.lines:
        raise ValueError(f"{grid.unit} {header} is empty, so it cannot be the header")
    return header, True


def _note(grid: Grid, line: int, what: str) -> None:
    # The text is not quoted: a report shows these notes, and the line may hold names.
    grid.notes.append(f"Left out {grid.unit} {line} {what}.")


def _without(body: Grid, rows: np.ndarray, what: str) -> Grid:
    if not rows.any():
        return body
    _note(body, body.lines[rows.argmax()], f"and any like it ({what})")
    return body[~rows]


def _without_footer(body: Grid, top: Top) -> Grid:
    for _ in range(min(len(body) - 1, 50)):
        row = body.row(-1)
        line, label = body.lines[-1], next(filter(None, row))
        position = row.index(label)
        apart = line - body.lines[-2] > 1
        out_of_place = position in top.typed and is_word(label)
        if alone := fill(row) == 1 and position == 0:
            stops_short = top.usual_fill > 1 and len(row) == 1
            unlike = top.usual_fill > 1 and (out_of_place or (is_word(label) and apart))
            is_footer = unlike or (stops_short and not is_value(label)) or _is_remark(label)
        elif TOTAL.fullmatch(label) or SUMMARY.fullmatch(label) or TOTAL.match(label):
            # Max may be a customer and Total a supplier: then the row says more in words.
            is_bare = sum(map(is_word, row)) == 1
            is_short = fill(row) < top.usual_fill or bool(TOTAL.fullmatch(label))
            is_footer = apart or out_of_place or (is_bare and is_short)
        else:
            is_footer = _is_remark(joined(row)) and (apart or out_of_place)
        if not is_footer or (not alone and among(body.cells[position][:-1], [label]).any()):
            break
        _note(body, line, "(a note or total)")
        body = body[:-1]
    return body


def _is_remark(text: str) -> bool:
    return bool(REMARK.match(text) or COMMENT.match(text)) and len(text) > 1


def _repeats(body: Grid, written: list[str]) -> np.ndarray:
    """The headers that are left inside files joined end to end."""
    repeats = np.ones(len(body), dtype=bool)
    for name, cells in zip(written, body.cells.itercolumns(), strict=False):
        if name and repeats.any():
            repeats &= among(cells, [name])
    return repeats


def _even_rows(body: Grid, written: list[str] | None) -> tuple[Grid, list[str] | None, np.ndarray]:
    """Refuse rows with too many or too few cells, whose values may be in the wrong columns.

    Returns the rows, the header, and which of the columns under it hold anything.
    """
    lengths = np.full(len(body), body.cells.num_columns, dtype=np.int16)
    for column in body.cells.columns:
        if column.null_count:
            lengths -= column.is_null().to_numpy()
    usual = int(np.bincount(lengths).argmax())
    if written and written[0].startswith("#") and not re.match(r"# ?of\b|#$|#\w", written[0]):
        written = [written[0][1:], *written[1:]]
    if written and body.sep == " " and written[0] == "#" and len(written) == usual + 1:
        written = written[1:]
    # R and pandas print row names without a name above them.
    if written and len(written) == usual - 1 and body.sep in (" ", "\t"):
        last_is_used = not among(body.cells[usual - 1], [""]).all()
        if last_is_used and len(pc.unique(body.cells[0])) == len(body):
            written = ["", *written]
    width = len(written) if written else usual
    filled = body.filled()
    # Some programs stop a line early when the rest is empty, as a column of remarks mostly is.
    needed = width
    while body.sep != " " and needed and filled[:, needed - 1].mean() <= 0.5:
        needed -= 1
    uneven = (lengths < needed) | filled[:, width:].any(axis=1)
    comments = uneven.copy()
    if uneven.any():
        firsts = body.cells[0].filter(uneven).to_pylist()
        comments[uneven] = [bool(COMMENT.match(cell)) for cell in firsts]
        uneven &= ~comments
    if uneven.any():
        row = int(uneven.argmax())
        cells = f"{lengths[row]} cells" if lengths[row] > 1 else "1 cell"
        raise ValueError(
            f"line {body.lines[row]}, {shown(joined(body.row(row)))}, has "
            f"{cells} where the table has {width}; correct it or, if the columns are split "
            f"wrongly, name the separator, as in {flag('sep', ';')}"
        )
    if comments.any():
        body, filled = body[~comments], filled[~comments]
    return body, written, np.asarray(filled[:, :width].any(axis=0))


def without_sums(grid: Grid, columns: dict[str, Column]) -> dict[str, Column]:
    """Drop a last row without a label that holds nothing but the sums of the rows above."""
    ended = [column for column in columns.values() if not pd.isna(column[-1])]
    if len(grid) < 4 or len(ended) == len(columns) or any(c.dtype != float for c in ended):
        return columns
    numbers = [np.nan_to_num(column) for column in ended]
    if not any(np.count_nonzero(column[:-1]) > 2 for column in numbers):
        return columns
    sums, last = [column[:-1].sum() for column in numbers], [column[-1] for column in numbers]
    if not any(last) or not np.allclose(sums, last, rtol=1e-6):
        return columns
    _note(grid, grid.lines[-1], "(a total)")
    return {name: column[:-1] for name, column in columns.items()}
