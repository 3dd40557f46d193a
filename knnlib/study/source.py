"""Reading what a study is given: a file, or a DataFrame by the same rules."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from knnlib.tables.limits import MAX_BYTES
from knnlib.tables.names import unique_names

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


@contextmanager
def as_file(source: Source) -> Iterator[Path]:
    """Yield a file that can be read more than once: a DataFrame or a pipe is saved meanwhile."""
    if isinstance(source, pd.DataFrame):
        table = source.set_axis(unique_names(map(str, source.columns)), axis=1)
        mixed = {name: "str" for name, column in table.items() if column.dtype == object}
        data = table.astype(mixed).to_parquet(index=False)
    elif not isinstance(source, str | os.PathLike):
        raise ValueError(f"Give a file's name or a DataFrame, not a {type(source).__name__}.")
    elif (path := Path(source).expanduser()).is_file():
        yield path
        return
    else:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    with TemporaryDirectory() as folder:
        path = Path(folder, "the table")
        path.write_bytes(data)
        del data
        yield path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
