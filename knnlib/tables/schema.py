"""What one table teaches about reading the next."""

import re
from collections.abc import Collection, Iterable
from typing import Any, Literal, TypedDict

import pandas as pd

from knnlib.tables.names import folded, unique_names

# In a "code" column, such as one of countries, NA is a value.
Kind = Literal["number", "date", "text", "code", "unused"]


class Schema(TypedDict):
    """The columns of a table and how its file spelt them. It is plain JSON."""

    kinds: dict[str, Kind]
    target: str | None
    decimal: str | None
    dates: str | None
    missing: list[str]


def schema_of(
    table: pd.DataFrame, *, target: str | None = None, features: Collection[str] | None = None
) -> Schema:
    """Describe a whole table from `read_table`, for `read_table(new_file, like=schema)`.

    A new file without a header may lack the `target`. If `features` is given, every other
    column of a new file stays as it was written, so nothing in it can cause an error.

    >>> schema_of(pd.DataFrame({"agent": ["007"], "age": [41]}))["kinds"]
    {'agent': 'text', 'age': 'number'}
    """
    return {
        "kinds": {
            name: kind_of(column) if features is None or name in features else "unused"
            for name, column in table.items()
        },
        "target": target,
        "decimal": table.attrs.get("decimal"),
        "dates": table.attrs.get("dates"),
        "missing": list(table.attrs.get("missing", [])),
    }


def kind_of(column: pd.Series) -> Kind:
    if pd.api.types.is_datetime64_any_dtype(column):
        return "date"
    if pd.api.types.is_any_real_numeric_dtype(column):
        return "number"
    return "code" if are_codes(column.dropna().astype("str").unique()) else "text"


def are_codes(words: Iterable[str]) -> bool:
    """Whether NA would be at home among these: short capitals, such as US, EU and APAC."""
    telling = False
    for word in words:
        if not re.fullmatch("[A-Z]{2,5}", word):
            return False
        telling |= word in ("EMEA", "APAC") or (len(word) == 2 and word not in ("NA", "NO"))
    return telling


def had_header(like: Schema) -> bool:
    return list(like["kinds"]) != unique_names([""] * len(like["kinds"]))


def known_names(names: list[Any], like: Schema, has_header: bool) -> list[str]:
    """Spell a new file's columns as the first table did."""
    known = list(like["kinds"])
    if has_header:
        unclaimed = [name for name in known if name not in names]
        spelling = {folded(name): name for name in unclaimed}
        return [name if name in known else spelling.pop(folded(name), name) for name in names]
    if had_header(like):
        raise ValueError(
            f"it has no header; add a line that names its columns, such as {known[0]!r}"
        )
    if len(names) == len(known) - 1 and like["target"] in known:
        known.remove(like["target"])
    if len(names) != len(known):
        raise ValueError(
            f"it has {len(names)} columns and no header, but the first table had {len(known)}"
        )
    return known
