"""Reading what a study is given: a file, or a DataFrame by the same rules."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from knnlib.tables.names import unique_names

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

NOT_TEXT = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


@contextmanager
def as_file(source: Source) -> Iterator[Path]:
    """Yield the file to read. A DataFrame is saved for the moment, so one reader serves both."""
    if not isinstance(source, pd.DataFrame):
        if not isinstance(source, str | os.PathLike):
            raise ValueError(f"Give a file's name or a DataFrame, not a {type(source).__name__}.")
        yield Path(source).expanduser()
        return
    table = source.set_axis(unique_names(map(str, source.columns)), axis=1)
    mixed = {name: "str" for name, column in table.items() if column.dtype == object}
    with TemporaryDirectory() as folder:
        path = Path(folder, "the table")
        table.astype(mixed).to_parquet(path, index=False)
        yield path


def stores_numbers(source: Source) -> bool:
    """Whether numbers come as numbers, with no trace of how they were typed."""
    return isinstance(source, pd.DataFrame) or Path(source).suffix.lower() in NOT_TEXT


def sha256_of(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"{path} is a stream; save it as a file, so that it can be studied again.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
