"""Which columns to leave out, and why. Only the training rows' answers are consulted."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlib.study.cleaning import kind_of, ranks
from knnlib.study.identifiers import heading
from knnlib.study.splitting import random_stream, sample, strata
from knnlib.tables.messages import shown

GIVEAWAY = "It gives the target away: alone, it predicts it almost without error."
REQUESTED = "It was left out on request."
MOST_ROWS_EXAMINED = 50_000
SUSPECT = 0.9
UNNAMED = re.compile(r"column \d+")


@dataclass(frozen=True)
class Screened:
    """The columns to use, the reason for each of the others, and those to be wary of."""

    features: list[str]
    dropped: dict[str, str]
    suspects: list[str]


def screen(
    training: pd.DataFrame,
    target: str,
    task: str,
    identifiers: Mapping[str, str],
    keep: Collection[str],
    drop: Collection[str],
    clock: str | None = None,
) -> Screened:
    """Sort the columns into features and the rest. `keep` and `drop` overrule every test."""
    if target in (*keep, *drop):
        raise ValueError(f"{shown(target)} is the target, so it cannot be kept or dropped.")
    if both := [name for name in keep if name in drop]:
        raise ValueError(f"{shown(both[0])} cannot be both kept and dropped.")
    some = examined(training, target, task)
    candidates = [name for name in training if name != target]
    telling = {name: tells(some[name], some[target], task) for name in candidates}
    if clock and task == "regression":
        telling[clock] = 0.0  # an amount that drifts is no leak once whole periods are set aside
    reasons = {
        name: REQUESTED
        if name in drop
        else identifiers.get(name) or _unusable(training[name], telling[name])
        for name in candidates
        if name not in keep
    }
    usable = [name for name in candidates if not reasons.get(name)]
    leaks = _giveaways(some, {name: telling[name] for name in usable}, target, task)
    reasons |= {name: GIVEAWAY for name in leaks if name not in keep}
    dropped = {name: reason for name, reason in reasons.items() if reason}
    features = [name for name in candidates if name not in dropped]
    if not features:
        found = "".join(f" {shown(name)}: {why}" for name, why in list(dropped.items())[:3])
        advice = " Pass --keep COLUMN to use one anyway." if dropped else ""
        raise ValueError(f"No column is left to predict {shown(target)} from.{found}{advice}")
    return Screened(features, dropped, [name for name in features if telling[name] >= SUSPECT])


def examined(rows: pd.DataFrame, target: str, task: str) -> pd.DataFrame:
    """Return enough of the rows to judge a column by, shuffled."""
    rng, kinds = random_stream(0, "screen"), strata(rows[target], task)
    return rows.iloc[rng.permutation(sample(kinds, MOST_ROWS_EXAMINED, rng, floor=200))]


def _unusable(column: pd.Series, telling: float) -> str | None:
    column = column[_once_a_group(column)]
    filled = column.dropna()
    distinct = filled.nunique()
    if not distinct:
        return "It is empty."
    if distinct == 1 and len(filled) == len(column):
        return "It is constant: every training row has the same value."
    share, name = distinct / len(filled), heading(column)
    if kind_of(column) != "number" or distinct <= 8 or (filled % 1 != 0).any():
        return None
    low, high = float(filled.min()), float(filled.max())
    if share == 1 and distinct > max(12, 0.55 * (high - low)) and "year" not in name:
        return "It is an identifier: it only numbers the rows."
    is_long = low >= (10_000 if UNNAMED.fullmatch(name) else 10_000_000)
    if is_long and share > 0.85 and telling < 0.3:
        return "It looks like an identifier: long whole numbers, nearly all different."
    return None


def _once_a_group(column: pd.Series) -> np.ndarray:
    """A value that recurs in copies of a row, or in one person's rows, is one piece of evidence."""
    if column.index.is_unique:
        return np.ones(len(column), bool)
    return ~pd.MultiIndex.from_arrays([column.index, column]).duplicated()


def tells(column: pd.Series, answers: pd.Series, task: str) -> float:
    """How well one column settles the target: about 0 for not at all, and 1 for completely.

    With the rows sorted by the column, this asks how alike the answers of adjacent rows are, as
    Chatterjee's correlation does. The rows must come shuffled.

    >>> grade = pd.Series(["fail", "pass"] * 20)
    >>> tells(pd.Series([31, 78] * 20), grade, "classification")
    1.0
    """
    counted = _once_a_group(column)
    column, answers = column[counted], answers[counted]
    values = ranks(column)
    order = values.argsort(kind="stable")
    is_class = task == "classification"
    truth = (ranks(answers) if is_class else answers.rank().to_numpy())[order]

    def unlike(steps: np.ndarray) -> float:
        return float(np.count_nonzero(steps) if is_class else np.square(steps).sum())

    if kind_of(column) == "category":
        within = np.diff(values[order]) == 0
        if within.mean() < 0.6:
            return 0.0
        seen, least, truth = unlike(np.diff(truth)[within]), 0.0, truth[1:][within]
    else:
        seen, least = unlike(np.diff(truth)), unlike(np.diff(np.sort(truth)))
    n = len(truth)
    by_chance = n - np.square(np.bincount(truth)).sum() / n if is_class else 2 * n * truth.var()
    # With only a few rows that differ, a perfect order could be luck.
    return 1 - (seen - least) / float(by_chance - least) if by_chance - least >= 5 else 0.0


def _giveaways(rows: pd.DataFrame, telling: dict[str, float], target: str, task: str) -> list[str]:
    few = 3 * rows[target].nunique() if task == "classification" else 0
    measured = [
        name for name in telling if kind_of(rows[name]) != "category" and rows[name].nunique() > few
    ]
    # A measurement can honestly come close, as petal width does for irises.
    leaks = [name for name in telling if telling[name] >= (0.99 if name in measured else 0.95)]
    # If most measurements would do alone, the problem is simply an easy one.
    suspects = [name for name in leaks if name in measured]
    is_easy = len(suspects) > max(1, len(measured) / 2) or len(suspects) == len(telling)
    return [name for name in leaks if not (is_easy and name in suspects)]
