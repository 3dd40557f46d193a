"""Rows that belong together: those of one customer, patient or machine, or of one stretch of time.

A model that is tested on the people it was trained on can score well by recognising them. So such
rows share a number in the index, as identical rows do, and every split keeps them together.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlib.study.cleaning import FEWEST_IN_A_CLASS, FEWEST_ROWS, kind_of, ranks
from knnlib.study.identifiers import FREE_TEXT, PEOPLE, POSTAL, identifies
from knnlib.study.screening import SUSPECT, examined, tells
from knnlib.study.splitting import has_enough_groups, strata
from knnlib.tables.messages import shown

# A value that fills more of the table than this, such as "Guest", stands for nobody.
LARGEST_SHARE = 0.2
PERIODS = 24
GROUPS = "It says which rows belong together, so it served for the split."


@dataclass(frozen=True)
class Entities:
    """The rows, indexed by group, and the reason to leave out each identifier.

    The groups are the values of `column`, or periods of the dates in `clock`. `too_few` is a
    column of people that recur, but are too few to split by.
    """

    rows: pd.DataFrame
    identifiers: dict[str, str]
    column: str | None = None
    clock: str | None = None
    too_few: str | None = None

    @property
    def notes(self) -> list[str]:
        if self.column:
            return [
                f"Rows with the same {shown(self.column)} stayed on one side of every split, so "
                "the score is for ones that the model has never met."
            ]
        if self.clock:
            return [
                f"Rows that are close in {shown(self.clock)} have nearly the same answer, so whole "
                "periods were set aside: a single row is too easy to tell from the one before."
            ]
        return []


def find_entities(
    rows: pd.DataFrame, target: str, task: str, keep: Collection[str], group: str | None
) -> Entities:
    """Group the rows by the column `group`, or else by an identifier that recurs, or by time."""
    if group == target:
        raise ValueError(f"{shown(target)} is the target, so the rows cannot be grouped by it.")
    different = rows[~rows.index.duplicated()].drop(columns=[target, *keep])
    reasons = {name: why for name in different if (why := identifies(different[name]))}
    candidates = [group] if group else _recurring(different, reasons)
    kinds = strata(rows[target], task)
    for name in candidates:
        if has_enough_groups(groups := _groups(rows[name]), kinds, task):
            return Entities(rows.set_axis(groups), {name: GROUPS} | reasons, column=name)
    if group:
        raise ValueError(
            f"{shown(group)} makes too few groups to split by: a study needs {FEWEST_ROWS}, "
            f"and two classes that are each in {FEWEST_IN_A_CLASS} of them."
        )
    too_few = next((name for name in candidates if reasons[name] == PEOPLE), None)
    for name in _clocks(rows, target, task):
        periods = np.ceil(PERIODS * rows[name].rank(pct=True)).fillna(0).to_numpy(int)
        if has_enough_groups(periods, kinds, task):
            return Entities(rows.set_axis(periods), reasons, clock=name, too_few=too_few)
    return Entities(rows, reasons, too_few=too_few)


def _clocks(rows: pd.DataFrame, target: str, task: str) -> list[str]:
    """The dates along which the target drifts, so that a row nearly repeats the one before."""
    dates = [name for name in rows if kind_of(rows[name]) == "date"]
    full = [name for name in dates if rows[name].notna().mean() > 0.95]
    some = examined(rows[[*full, target]], target, task)
    return [name for name in full if tells(some[name], some[target], task) >= SUSPECT]


def _recurring(rows: pd.DataFrame, reasons: dict[str, str]) -> list[str]:
    """People come before things, and the many (customers) before the few (who served them)."""
    counts = {name: rows[name].nunique() for name in reasons}
    # An order number that recurs now and then must not outrank the machine that made every part.
    is_rare = {name: counts[name] > 0.9 * rows[name].count() for name in reasons}
    names = [
        name
        for name, why in reasons.items()
        if why not in (FREE_TEXT, POSTAL) and counts[name] < rows[name].count()
    ]
    return sorted(names, key=lambda name: (is_rare[name], reasons[name] != PEOPLE, -counts[name]))


def _groups(column: pd.Series) -> np.ndarray:
    """A row that is nobody's stays with its copies alone."""
    values = ranks(column) + 1
    is_someone = column.notna().to_numpy()
    if column.nunique() >= FEWEST_ROWS:
        is_someone = is_someone & (np.bincount(values)[values] <= LARGEST_SHARE * len(column))
    return np.where(is_someone, values, values.max() + 1 + column.index)
