"""Writing CSV that a spreadsheet can open safely."""

import os
import secrets
import shutil
from pathlib import Path

import pandas as pd

from knnlib.tables.spellings import EITHER_NUMBER

FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"  # noqa: RUF001
HARMLESS = rf"[+-]|{EITHER_NUMBER}"


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table, without its index, so that no cell can run as a formula.

    Text that starts like a formula gets an apostrophe in front; numbers stay numbers. An
    earlier file at `path` is replaced only once the new one is whole.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "out.csv")
    ...     write_csv(pd.DataFrame({"name": ["=1+1"], "change": [-2.5]}), path)
    ...     print(path.read_text("utf-8"), end="")
    name,change
    '=1+1,-2.5
    """
    safe = pd.DataFrame(
        {number: _as_text(cells) for number, (_, cells) in enumerate(table.items())}
    )
    names = _as_text(pd.Series(list(map(str, table.columns)), dtype="str")).tolist()
    text = safe.to_csv(index=False, header=names, lineterminator="\r\n")
    # Excel needs the byte-order mark to show accents; plain ASCII is better off without.
    data = text.encode("utf-8" if text.isascii() else "utf-8-sig")
    path = Path(path).expanduser()
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _as_text(cells: pd.Series) -> pd.Series:
    cells = cells.reset_index(drop=True)
    if cells.dtype.kind in "biufM":
        return cells
    cells = cells.astype("str")
    return cells.mask(cells.str.match(FORMULA) & ~cells.str.fullmatch(HARMLESS), "'" + cells)
