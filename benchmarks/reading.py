"""`read_table`, which is told nothing, against DuckDB, likewise, and pandas, which is told all."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from benchmarks.timing import best_time, duration, heading, require, row
from knnlib import read_table

# pandas with its default engine, and with the other one where that can read the file.
Peers = list[Callable[[], pd.DataFrame]]


def decimals(n_rows: int, n_columns: int = 10) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(50, 20, (n_rows, n_columns))
    return pd.DataFrame(values.round(4)).add_prefix("x")


def mixed(n_rows: int) -> pd.DataFrame:
    """Ten columns: decimals with and without gaps, whole numbers, categories, names and dates."""
    rng = np.random.default_rng(0)
    table = decimals(n_rows, 4)
    return table.assign(
        x0=table["x0"].mask(rng.random(n_rows) < 0.05),
        age=rng.integers(18, 90, n_rows),
        children=rng.integers(0, 5, n_rows),
        town=rng.choice(["Leeds", "New York", "Lyon", "Oslo"], n_rows),
        bought=rng.choice(["yes", "no"], n_rows),
        customer=[f"C{number}" for number in rng.permutation(n_rows)],
        day=np.datetime64("2020-01-01", "us") + rng.integers(0, 1500, n_rows).astype("m8[D]"),
    )


def _csv(path: Path, table: pd.DataFrame, quoting: Any = csv.QUOTE_MINIMAL, **style: Any) -> Peers:
    table.to_csv(path, index=False, quoting=quoting, lineterminator="\r\n", **style)
    dates = list(table.select_dtypes("datetime"))
    read = partial(pd.read_csv, path, parse_dates=dates, **style)
    # With its pyarrow engine, pandas loses its place in a long file with cells of two lines.
    return [read] if quoting else [read, partial(read, engine="pyarrow")]


def _workbook(path: Path, table: pd.DataFrame) -> Peers:
    with path.open("wb") as file:
        table.to_excel(file, index=False, engine="openpyxl")
    return [partial(pd.read_excel, path, engine=name) for name in ("openpyxl", "calamine")]


def _parquet(path: Path, table: pd.DataFrame) -> Peers:
    table.to_parquet(path)
    return [partial(pd.read_parquet, path)]


def files() -> Iterator[tuple[str, pd.DataFrame, Callable[[Path, pd.DataFrame], Peers]]]:
    european = partial(_csv, sep=";", decimal=",", date_format="%d.%m.%Y")
    for n_rows in (150, 5_000, 1_000_000):
        yield "CSV, decimals", decimals(n_rows), _csv
        table = mixed(n_rows)
        yield "CSV, mixed", table, _csv
        yield "CSV, mixed, decimal commas", table, european
        yield "Parquet, mixed", table, _parquet
        yield "xlsx, mixed", table.head(50_000), _workbook
    yield "CSV, decimals", decimals(2_000, 1_000), _csv
    table = mixed(200_000)
    two_lines = table.assign(town=table["town"].str.replace(" ", "\n"))
    yield "CSV, mixed, cells of two lines", two_lines, partial(_csv, quoting=csv.QUOTE_NONNUMERIC)


def _agree(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    numbers = list(ours.select_dtypes("number"))
    close = np.allclose(ours[numbers], theirs[numbers], rtol=1e-12, equal_nan=True)
    rest = ours.drop(columns=numbers)
    return close and rest.equals(theirs.drop(columns=numbers).astype(rest.dtypes))


def reading() -> None:
    """Reading CSV, Excel and Parquet files."""
    rivals = (cell for peer in ("DuckDB", "pandas", "Other engine") for cell in (peer, "Lead"))
    heading("Reading", "File", "Size", "knnlib", *rivals)
    with TemporaryDirectory() as folder, duckdb.connect() as duck:
        path = Path(folder, "table")
        for name, table, save in files():
            peers = save(path, table)
            ours = best_time(partial(read_table, path), 9)
            require(ours.result.equals(table), name)
            cells = ["", ""]
            if name.startswith("CSV"):
                # It does not understand decimal commas, so only the shapes need agree.
                theirs = best_time(lambda: duck.read_csv(str(path)).df(), 9)
                require(theirs.result.shape == table.shape, name)
                cells = [duration(theirs.seconds), f"{theirs.seconds / ours.seconds:.2f}x"]
            for peer in peers:
                theirs = best_time(peer, 9)
                require(_agree(ours.result, theirs.result), name)
                cells += [duration(theirs.seconds), f"{theirs.seconds / ours.seconds:.2f}x"]
            cells += [""] * (6 - len(cells))
            row(name, "{:,} × {:,}".format(*table.shape), duration(ours.seconds), *cells)
