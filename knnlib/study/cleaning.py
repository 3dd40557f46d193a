"""From a table as read to rows that can be studied, in an order given by their content."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlib.search import content_order, group_rows
from knnlib.study.codes import blank_codes, find_codes
from knnlib.study.labels import fold, one_spelling
from knnlib.study.words import counted
from knnlib.tables.messages import flag, shown

TASKS = ("classification", "regression")
FEWEST_ROWS = 20
FEWEST_IN_A_CLASS = 4
MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 12
LARGEST = 1e100


@dataclass(frozen=True)
class Cleaned:
    """The rows that have a target. Identical rows share one number in the index."""

    rows: pd.DataFrame
    task: str
    codes: dict[str, list[float]]
    notes: list[tuple[str, str]]  # a column, and a sentence on what was done to it


def kind_of(column: pd.Series) -> str:
    """Return "number", "date" or "category"."""
    return {"M": "date", "i": "number", "f": "number"}.get(column.dtype.kind, "category")


def ranks(column: pd.Series) -> np.ndarray:
    """Number a column's values in their sorted order, with an empty cell before them all."""
    return (fold(column) if kind_of(column) == "category" else column).factorize(sort=True)[0]


def clean(
    table: pd.DataFrame,
    target: str,
    task: str | None,
    real: Collection[float],
    named: Mapping[str, list[float]],
) -> Cleaned:
    """Blank the codes, unify the spellings, settle the task, and put the rows in order.

    Numbers in `real` are never codes, and those `named` for a column always are.
    """
    columns, codes, notes = {}, {}, []
    for name, column in table.items():
        if kind_of(column) == "category":
            column, merged = one_spelling(column, is_target=name == target)
            notes += [(name, note) for note in merged]
        elif kind_of(column) == "number":
            given = named.get(name, [])
            if found := sorted({*given, *find_codes(blank_codes(column, given), real)}):
                codes[name], column = found, blank_codes(column, found)
        columns[name] = column
    rows = pd.DataFrame(columns)
    if unanswered := int(rows[target].isna().sum()):
        rows = rows.dropna(subset=[target])
        notes.append((target, f"Left out {counted(unanswered, 'row')} with no {shown(target)}."))
    _check_magnitudes(rows)
    task = _settle_task(rows[target], task)
    if task == "classification" and kind_of(rows[target]) == "number":
        # scikit-learn takes no fractions as classes, so grades such as 2.5 become text.
        rows[target] = rows[target].astype("int64" if _is_whole(rows[target]) else "str")
    return Cleaned(_in_content_order(rows), task, codes, notes)


def _check_magnitudes(rows: pd.DataFrame) -> None:
    for name, column in rows.items():
        largest = column.abs().max() if kind_of(column) == "number" else 0
        if largest > LARGEST or 0 < largest < 1 / LARGEST:
            raise ValueError(
                f"The numbers in {shown(name)} reach {largest:.3g} in size, too extreme to "
                "compute with; give them in another unit, or name a code with --missing."
            )


def _is_whole(column: pd.Series) -> bool:
    return kind_of(column) == "number" and bool(((column % 1 == 0) & (column.abs() < 2**53)).all())


def _settle_task(answers: pd.Series, task: str | None) -> str:
    name, kind, counts = shown(answers.name), kind_of(answers), answers.value_counts()
    if task not in (None, *TASKS):
        raise ValueError(f"The task must be classification or regression, not {shown(task)}.")
    if len(answers) < FEWEST_ROWS:
        raise ValueError(
            f"Too few rows: {len(answers)} with a value in {name}, and a study needs {FEWEST_ROWS}."
        )
    if kind == "date":
        raise ValueError(f"{name} holds dates; the target must be a class or a number.")
    if len(counts) == 1:
        raise ValueError(
            f"{name} has only one class or value, {shown(counts.index[0])}: "
            "there is nothing to predict. An empty cell counts as no answer."
        )
    if task is None:
        few = len(counts) <= min(MOST_NUMBERED_CLASSES, len(answers) / FEWEST_IN_A_CLASS)
        is_numbered = few and _is_whole(answers) and not _is_mark_out_of_ten(counts)
        is_class = kind == "category" or len(counts) == 2 or is_numbered
        task = "classification" if is_class else "regression"
    if task == "regression" and kind == "category":
        raise ValueError(
            f"Regression needs numbers, but {name} holds text such as {shown(counts.index[0])}."
        )
    if task == "classification":
        _check_classes(counts, name, kind)
    return task


def _is_mark_out_of_ten(counts: pd.Series) -> bool:
    """Numbered classes are of like sizes, but marks thin out towards one end."""
    at_ends = counts[[counts.index.min(), counts.index.max()]]
    return len(counts) > 6 and counts.index.max() == 10 and at_ends.min() < counts.max() / 3


def _check_classes(counts: pd.Series, name: str, kind: str) -> None:
    advice = f"For amounts, pass {flag('task', 'regression')}."
    if kind == "category":
        advice = "Is it the right column?"
    if len(counts) > MOST_CLASSES:
        raise ValueError(
            f"{name} has {len(counts):,} different values, and a study takes {MOST_CLASSES} "
            f"classes at most. {advice}"
        )
    if counts.iloc[1] < FEWEST_IN_A_CLASS:
        raise ValueError(
            f"Too few rows in the classes of {name}: two of them need {FEWEST_IN_A_CLASS} rows or "
            f"more, but the second largest has {counts.iloc[1]}. {advice}"
        )


def _in_content_order(rows: pd.DataFrame) -> pd.DataFrame:
    content = np.column_stack([ranks(column).astype(np.int32) for _, column in rows.items()])
    order = content_order(content)
    return rows.iloc[order].set_axis(group_rows(content[order]).point_of)
