"""Excel workbooks: from the right sheet to a grid of cells."""

import datetime
import io
import re
import zipfile
import zlib
from functools import cached_property

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knnlib.tables.grid import TEXT, Grid, tidy
from knnlib.tables.limits import check_size
from knnlib.tables.messages import flag, listed, shown
from knnlib.tables.names import find_name, folded

NOTES_NAME = re.compile(r"(?i)descri|read ?me|about|notes?$|info|dictionary|codebook|legend|meta")


def read_workbook(data: bytes, sheet: str | int | None) -> Grid:
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if sheet is None:
                chosen = _data_sheet(book)
            else:
                chosen = _load(book, find_name(book.sheet_names, sheet, "sheet"))
            grid = _grid(chosen)
            if len(book.sheet_names) > 1:
                grid.notes.append(f"Read the sheet {shown(chosen.name)}.")
            return grid
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(
            f"the workbook is damaged or has a password ({shown(error)}); save it again"
        ) from None


def _check_unpacked_size(data: bytes) -> None:
    """A small workbook can ask for any amount of memory, and calamine aborts when it runs out."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            raise ValueError("it is a zip archive but no xlsx workbook; unpack it, or save as xlsx")
        size = sum(part.file_size for part in archive.infolist())
        check_size(size=size)
        shared = b"".join(archive.read(name) for name in names if "sharedstrings" in name.lower())
        lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
        cells, has_long_text = 0, max(lengths, default=0) > 100
        for xml in (archive.read(name) for name in names if name.endswith(".xml")):
            # Cells that are only formatted end in "/>", and take no room.
            letters = set(re.findall(rb' r="([A-Z]+)\d+"[^>/]*>', xml))
            if last := re.search(rb'(?s)\A.* r="[A-Z]+(\d+)"[^>/]*>', xml) if letters else None:
                rows, columns = int(last[1]), max(map(_column_number, letters))
                cells += rows * columns
                check_size(rows=rows, columns=columns, cells=cells)
            if has_long_text:
                uses = map(int, re.findall(rb't="s"[^>]*><(?:\w+:)?v>(\d+)', xml))
                size += sum(lengths[number] for number in uses if number < len(lengths))
                check_size(size=size)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=True)


def _data_sheet(book: CalamineWorkbook) -> CalamineSheet:
    """The one visible sheet that is neither empty nor a description."""
    sheets = [
        _load(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise ValueError("it is empty")
    outlines = list(map(_Outline, sheets))
    tables = [
        each.sheet
        for each in outlines
        if not any(each.describes(other) for other in outlines if other is not each)
    ]
    if len(tables) != 1:
        names = [sheet.name for sheet in tables or sheets]
        raise ValueError(
            f"the sheets {listed(names)} could each be the table; "
            f"choose one, as in {flag('sheet', names[0])}"
        )
    return tables[0]


class _Outline:
    """What it takes to compare a sheet with every other, read from it once."""

    def __init__(self, sheet: CalamineSheet) -> None:
        self.sheet = sheet

    @cached_property
    def names(self) -> set[str]:
        return set(map(folded, max(self.sheet.to_python(nrows=10), key=_count_texts))) - {""}

    @cached_property
    def columns(self) -> list[set[str]]:
        return [set(map(folded, column)) for column in zip(*self.sheet.to_python(), strict=True)]

    @cached_property
    def is_prose(self) -> bool:
        rows = self.sheet.to_python()
        return not any(isinstance(cell, int | float) for row in rows for cell in row[1:])

    def describes(self, outline: "_Outline") -> bool:
        """Whether this sheet is a few lines of notes, or a list of the other's columns."""
        sheet, other = self.sheet, outline.sheet
        if sheet.height > 500 or other.height < 2 or other.width < 2:
            return False
        listing = max(len(outline.names & column) for column in self.columns)
        if listing >= max(2, len(outline.names) / 2) or sheet.height == 1:
            return True
        named_so = NOTES_NAME.search(sheet.name) and not NOTES_NAME.search(other.name)
        smaller = sheet.height * sheet.width < other.height * other.width
        is_brief = self.is_prose and smaller and sheet.height <= 30
        return sheet.width <= 3 and bool(named_so or is_brief)


def _count_texts(row: list) -> int:
    return sum(isinstance(cell, str) and cell != "" for cell in row)


def _grid(sheet: CalamineSheet) -> Grid:
    check_size(rows=sheet.height, columns=sheet.width)
    top, left = sheet.start or (0, 0)
    columns = [list(column) for column in zip(*sheet.to_python(), strict=True)]
    # A label that is merged down several rows belongs to each of them.
    for (first, column), (last, last_column) in sheet.merged_cell_ranges:
        if column == last_column and 0 <= column - left < sheet.width and first >= top:
            merged = columns[column - left]
            for row in range(first - top + 1, min(last - top + 1, sheet.height)):
                merged[row] = merged[row - 1]
    names = list(map(str, range(len(columns))))
    cells = [pa.array(list(map(_text, column)), TEXT) for column in columns]
    stored = [
        pa.array([cell if type(cell) in (int, float) else None for cell in column], pa.float64())
        for column in columns
    ]
    lines = np.arange(sheet.height) + top + 1
    return Grid(pa.table(cells, names), lines, "row", stored=pa.table(stored, names))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00")
    return tidy(str(cell)).strip()
