"""`read_table`: one way in for every format."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from knnlib.tables import limits
from knnlib.tables.columns import Converter
from knnlib.tables.dates import ORDERS
from knnlib.tables.delimited import read_delimited
from knnlib.tables.grid import Column, Grid
from knnlib.tables.layout import cut_out, without_sums
from knnlib.tables.messages import shown
from knnlib.tables.names import find_name, several
from knnlib.tables.schema import Kind, Schema, known_names
from knnlib.tables.workbook import read_workbook

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ARCHIVES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")


def read_table(
    path: str | os.PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
    dates: str | None = None,
    missing: str | Iterable[str] | None = None,
    text: str | int | Iterable[str | int] | None = None,
    like: Schema | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, whitespace, Excel or Parquet file, however it was saved.

    Each column comes back as int64, float64, datetime64[us] or str. `table.attrs["notes"]`
    lists, in sentences, what was left out or taken as missing. Where a file can be read in two
    ways, a ValueError names the place and the option that settles it.

    Parameters
    ----------
    path : str or path
        The file. Its format is told from its content.
    sep : str, optional
        The character between cells, or "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        Such as "utf-8" or "cp1252".
    header : int, optional
        The line that names the columns, counted from 1, or 0 if none does.
    sheet : str or int, optional
        A sheet's name, or its number from 1.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order in a date such as 01/02/03.
    missing : str or list of str, optional
        Further words or numbers that mean "no value", in every column.
    text : str, int or a list of them, optional
        Columns to keep as text, by name or number.
    like : dict, optional
        The `schema_of` an earlier table, whose column names and kinds this file shares. Rows
        then keep their places: one that is empty or left out stays, as an empty row.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "prices.csv")
    ...     _ = path.write_text("Spring prices\\n\\ncode;price\\n007;1.250,50\\n012;?\\n", "utf-8")
    ...     read_table(path)
      code   price
    0  007  1250.5
    1  012     NaN
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'the decimal mark must be "." or ",", not {shown(decimal)}')
    if dates is not None and dates not in ORDERS:
        raise ValueError(f"the order of dates must be dmy, mdy or ymd, not {shown(dates)}")
    if header is not None and not (isinstance(header, int) and header >= 0):
        raise ValueError(f"the header must be a line number, or 0 for none, not {shown(header)}")
    path = Path(path).expanduser()
    try:
        grid = _read_cells(path, sep, encoding, header, sheet, like)
        names = grid.cells.column_names
        kinds: dict[str, Kind] = {}
        if like:
            kinds = {name: like["kinds"].get(name, "unused") for name in names}
        kinds |= {find_name(names, column, "column"): "text" for column in several(text)}
        words = [str(word) for word in several(missing)] + (like["missing"] if like else [])
        converter = Converter(grid, kinds, decimal, dates, words, like)
        columns = without_sums(grid, converter.columns())
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path.name}: {error}") from None
    if like and grid.places is not None:
        columns = _in_their_places(columns, grid.lines, grid.places)
    table = pd.DataFrame({name: _final(column) for name, column in columns.items()}, copy=False)
    table.attrs = {"notes": grid.notes, **converter.spellings()}
    return table


def _read_cells(
    path: Path,
    sep: str | None,
    encoding: str | None,
    header: int | None,
    sheet: str | int | None,
    like: Schema | None,
) -> Grid:
    """The format is told from the first bytes, because file names often lie."""
    with path.open("rb") as file:
        limits.check_size(size=path.stat().st_size)
        data = file.read(limits.MAX_BYTES + 1)  # a pipe has no size to check beforehand
    limits.check_size(size=len(data))
    if not data:
        raise ValueError("it is empty")
    if data.startswith(ARCHIVES):
        raise ValueError("it is compressed; unpack it first")
    if data.startswith(WORKBOOKS):
        return cut_out(read_workbook(data, sheet), header, like)
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        from knnlib.tables.parquet import read_parquet  # It is slow to load.

        grid = read_parquet(data)
        if like:
            names = known_names(grid.cells.column_names, like, has_header=True)
            grid.cells = grid.cells.rename_columns(names)
        return grid
    return cut_out(read_delimited(data, sep, encoding), header, like)


def _in_their_places(
    columns: dict[str, Column], lines: np.ndarray, places: np.ndarray
) -> dict[str, Column]:
    """Put an empty row at each place above the last row that has none."""
    lines = lines[: len(next(iter(columns.values())))]
    rows = pd.Index(lines).get_indexer(places[places <= lines[-1]])
    take = pd.api.extensions.take
    return {name: take(column, rows, allow_fill=True) for name, column in columns.items()}


def _final(column: Column) -> Column:
    """Whole numbers as integers, and no column in Arrow's read-only memory."""
    if not isinstance(column, np.ndarray):
        return column
    if column.dtype == float and column[0].is_integer() and abs(column).max() < 2**53:
        whole = column.astype(np.int64)
        if (whole == column).all():
            return whole
    return np.require(column, requirements="W")
