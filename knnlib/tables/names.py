"""Column names: making them unique, and finding the one that a person means."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from knnlib.tables.messages import listed, shown


def find_column(table: pd.DataFrame, name_or_number: str | int) -> Any:
    """Return the column meant by a name, in any case or spacing, or by a number from 1.

    >>> loans = pd.DataFrame(columns=["Age", "Personal Loan"])
    >>> find_column(loans, "personal loan"), find_column(loans, 1)
    ('Personal Loan', 'Age')
    >>> find_column(loans, "loan")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: there is no column 'loan'; give a number from 1 to 2 or one of 'Age', ...
    """
    return find_name(list(table.columns), name_or_number, "column")


def find_name(names: Sequence[Any], wanted: str | int, noun: str) -> Any:
    """Pick a column or a sheet. Typed digits are a name if there is one, or else a number."""
    if isinstance(wanted, str):
        found = [name for name in names if name == wanted]
        found = found or [name for name in names if folded(name) == folded(wanted)]
        if len(found) > 1:
            raise ValueError(f"{shown(wanted)} could be {listed(found)}; give the {noun}'s number")
        if found:
            return found[0]
    number = str(wanted).strip()
    if number.isdecimal() and 1 <= int(number) <= len(names):
        return names[int(number) - 1]
    raise ValueError(
        f"there is no {noun} {shown(wanted)}; "
        f"give a number from 1 to {len(names)} or one of {listed(names)}"
    )


def several(given: Any) -> list[Any]:
    """An option that takes nothing, one value or many, as a list."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def folded(name: object) -> str:
    """A name without its case and spaces; an underscore counts as a space."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())


def unique_names(cells: Iterable[str]) -> list[str]:
    """Name a blank by its position, and number the repeats: `x`, `x (2)`."""
    written = [" ".join(cell.split()) for cell in cells]
    reserved = set(written)
    names: dict[str, None] = {}
    for number, cell in enumerate(written, 1):
        name = stem = cell or f"column {number}"
        copy = 1
        while name in names or (name != cell and name in reserved):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)
