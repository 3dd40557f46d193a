"""Cutting the table out of a grid: no titles, footers, totals or empty edges."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from knnlib.tables.grid import Grid, filled_cells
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
    filled = filled_cells(grid.cells)
    if not filled.any():
        raise ValueError("it is empty")
    lines = grid.cells.index
    grid = replace(grid, cells=_keep(grid.cells, np.asarray(filled.any(axis=1))))
    top = Top(grid)
    start, has_header = _start(grid, top, header, like)
    if skipped := [line for line in top.rows if line < start]:
        _note(grid, skipped[0], f"and {len(skipped) - 1} more " * (len(skipped) > 1) + "(a title)")
    written = grid.cells.loc[start].dropna().tolist() if has_header else None
    body = grid.cells.loc[start + has_header :]
    if written and len(body) > 1 and top.is_units(body.index[0]):
        _note(grid, body.index[0], "(units)")
        body = body.iloc[1:]
    body = _without_footer(grid, body, top)
    if (subtotals := body[0].isin(SUBTOTALS)).any():
        _note(grid, subtotals.idxmax(), "and any like it (subtotals)")
        body = body[~subtotals]
    if written and fill(written) > 1:
        body = _without_repeats(grid, body, written)
    if len(body):
        body, written, used = _even_rows(grid, body, written)
    if body.empty:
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
    body = body.loc[:, keep]
    if grid.stored is not None:
        grid.stored = grid.stored[body.columns].set_axis(names, axis=1)
    lines = lines[lines >= start + has_header]
    return replace(grid, cells=body.set_axis(names, axis=1), lines=lines)


def _start(grid: Grid, top: Top, header: int | None, like: Schema | None) -> tuple[int, bool]:
    if header is None:
        return top.find(like)
    if header is True or not header:
        return top.first_wide_line(), bool(header)
    if header not in grid.cells.index:
        raise ValueError(f"{grid.unit} {header} is empty, so it cannot be the header")
    return header, True


def _keep(cells: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Select rows, without a copy if only the last ones go."""
    count = rows.sum()
    return cells.iloc[:count] if rows[:count].all() else cells[rows]


def _note(grid: Grid, line: int, what: str) -> None:
    # The text is not quoted: a report shows these notes, and the line may hold names.
    grid.notes.append(f"Left out {grid.unit} {line} {what}.")


def _without_footer(grid: Grid, body: pd.DataFrame, top: Top) -> pd.DataFrame:
    for _ in range(min(len(body) - 1, 50)):
        row = body.iloc[-1].fillna("").tolist()
        line, label = body.index[-1], next(filter(None, row))
        position = row.index(label)
        apart = line - body.index[-2] > 1
        out_of_place = position in top.typed and is_word(label)
        if fill(row) == 1 and position == 0:
            stops_short = top.usual_fill > 1 and body.iloc[-1].count() == 1
            unlike = top.usual_fill > 1 and (out_of_place or (is_word(label) and apart))
            is_footer = unlike or (stops_short and not is_value(label)) or _is_remark(label)
        elif (body.iloc[:-1, position] == label).any():
            is_footer = False
        elif TOTAL.fullmatch(label) or SUMMARY.fullmatch(label) or TOTAL.match(label):
            # Max may be a customer and Total a supplier: then the row says more in words.
            is_bare = sum(map(is_word, row)) == 1
            is_short = fill(row) < top.usual_fill or bool(TOTAL.fullmatch(label))
            is_footer = apart or out_of_place or (is_bare and is_short)
        else:
            is_footer = _is_remark(joined(row)) and (apart or out_of_place)
        if not is_footer:
            break
        _note(grid, line, "(a note or total)")
        body = body.iloc[:-1]
    return body


def _is_remark(text: str) -> bool:
    return bool(REMARK.match(text) or COMMENT.match(text)) and len(text) > 1


def _without_repeats(grid: Grid, body: pd.DataFrame, written: list[str]) -> pd.DataFrame:
    """Drop the headers that are left inside files joined end to end."""
    repeats = body
    for number, name in enumerate(written):
        if name and len(repeats):
            repeats = repeats[repeats[number] == name]
    if repeats.empty:
        return body
    _note(grid, repeats.index[0], "and any like it (the header again)")
    return body.drop(repeats.index)


def _even_rows(
    grid: Grid, body: pd.DataFrame, written: list[str] | None
) -> tuple[pd.DataFrame, list[str] | None, np.ndarray]:
    """Refuse rows with too many or too few cells, whose values may be in the wrong columns.

    Returns the rows and the header at one width, and which columns hold anything.
    """
    lengths = body.notna().to_numpy().sum(axis=1, dtype=np.int16)
    usual = int(np.bincount(lengths).argmax())
    if written and written[0].startswith("#") and not re.match(r"# ?of\b|#$|#\w", written[0]):
        written = [written[0][1:], *written[1:]]
    if written and grid.sep == " " and written[0] == "#" and len(written) == usual + 1:
        written = written[1:]
    # R and pandas print row names without a name above them.
    one_short = written and len(written) == usual - 1 and (body[usual - 1] != "").any()
    if written and one_short and grid.sep in (" ", "\t") and body[0].is_unique:
        written = ["", *written]
    width = len(written) if written else usual
    filled = filled_cells(body)
    # Some programs stop a line early when the rest is empty, as a column of remarks mostly is.
    needed = width
    while grid.sep != " " and needed and filled[:, needed - 1].mean() <= 0.5:
        needed -= 1
    uneven = (lengths < needed) | filled[:, width:].any(axis=1)
    comments = [line for line, cell in body[0][uneven].items() if COMMENT.match(cell)]
    uneven &= ~body.index.isin(comments)
    if uneven.any():
        row = uneven.argmax()
        cells = f"{lengths[row]} cells" if lengths[row] > 1 else "1 cell"
        raise ValueError(
            f"line {body.index[row]}, {shown(joined(body.iloc[row].dropna().tolist()))}, has "
            f"{cells} where the table has {width}; correct it or, if the columns are split "
            f"wrongly, name the separator, as in {flag('sep', ';')}"
        )
    if comments:
        body, filled = body.drop(comments), filled[~body.index.isin(comments)]
    return body.iloc[:, :width], written, np.asarray(filled[:, :width].any(axis=0))


def without_sums(table: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Drop a last row without a label that holds nothing but the sums of the rows above."""
    last = table.iloc[-1].dropna()
    if len(table) < 4 or len(last) == table.shape[1]:
        return table
    above = table.iloc[:-1][last.index].select_dtypes("number")
    if above.shape[1] < len(last) or not (above.fillna(0) != 0).sum().gt(2).any():
        return table
    if not np.allclose(above.sum(), last.astype(float), rtol=1e-6) or not last.any():
        return table
    table.attrs["notes"].append(f"Left out {unit} {table.index[-1]} (a total).")
    return table.iloc[:-1]
