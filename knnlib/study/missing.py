"""What `--missing` means in a study: it can name a column, and it spares the target's answers."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from knnlib.study.cleaning import kind_of
from knnlib.study.words import counted
from knnlib.tables import find_column, read_table
from knnlib.tables.columns import PLAIN_NUMBER
from knnlib.tables.messages import flag, listed, shown
from knnlib.tables.names import several

IN_ONE_COLUMN = re.compile(rf"(.+?) *= *({PLAIN_NUMBER})")


def named_codes(table: pd.DataFrame, reading: dict[str, Any]) -> dict[str, list[float]]:
    """Return, by column, the numbers that were given as `COLUMN=NUMBER`.

    >>> named_codes(pd.DataFrame({"Pulse": [72, 0]}), {"missing": ["n/k", "pulse=0"]})
    {'Pulse': [0.0]}
    """
    codes: dict[str, list[float]] = {}
    for word in several(reading.get("missing")):
        if found := IN_ONE_COLUMN.fullmatch(str(word)):
            name = find_column(table, found[1])
            if kind_of(table[name]) != "number":
                raise ValueError(
                    f"{shown(name)} holds no numbers to empty; pass {flag('missing', found[2])}."
                )
            codes.setdefault(name, []).append(float(found[2]))
    return codes


def spare_target(table: pd.DataFrame, target: str, path: Path, reading: dict[str, Any]) -> None:
    """Give the target back the numbers that mean "no value" elsewhere, but are answers in it."""
    answers, words = table[target], [str(word) for word in several(reading.get("missing"))]
    spared = [
        word for word in words if re.fullmatch(PLAIN_NUMBER, word) and _is_answer(word, answers)
    ]
    if not spared or not answers.hasnans:
        return
    only_target: dict[str, Any] = {
        "missing": [word for word in words if word not in spared],
        "text": [*several(reading.get("text")), *table.columns.drop(target)],
    }
    again = read_table(path, **reading | only_target)
    table[target] = again[target]
    about = f"Column {shown(target)} "
    notes = [note for note in table.attrs["notes"] if not note.startswith(about)]
    notes += [note for note in again.attrs["notes"] if note.startswith(about)]
    named = named_codes(table, reading).get(target)
    if not named and (count := table[target].count() - answers.count()):
        notes.append(
            f"In the target, {listed(spared)} stayed an answer in {counted(count, 'row')}. If it "
            f'means no value there too, add --missing "{target}={spared[0]}".'
        )
    table.attrs["notes"] = notes


def _is_answer(word: str, others: pd.Series) -> bool:
    """Zero is, and so is one of two classes, and a number in the midst of the other answers."""
    if float(word) == 0 or others.nunique() < 2:
        return True
    return kind_of(others) == "number" and bool(others.min() < float(word) < others.max())
