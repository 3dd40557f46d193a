"""Which columns to leave out, and why. Only the training rows are consulted."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlib.study.cleaning import kind_of, ranks
from knnlib.study.splitting import random_stream, sample, strata
from knnlib.tables.messages import shown

GIVEAWAY = "It gives the target away: alone, it predicts it almost without error."
REQUESTED = "It was left out on request."
MOST_ROWS_EXAMINED = 50_000

IDENTIFIER = re.compile(
    r"(^| )(id|uuid|guid|key|ssn|isbn|sku|e ?mail|(tele)?phone)$|^id "
    r"|^(name|row|index|idx|no|nr|unnamed 0|#|mobile|tel|fax|(street |home )?address)$"
    r"|(^| )(sur|first|last|full|row|user|account|serial|code|case|record|invoice|order|ticket"
    r"|customer|client|patient|phone|card|sample|member|employee|student|policy|reference)"
    r" ?(id|names?|number|num|no|nr)$"
)
PERSON = re.compile(r"customer|client|patient|user|member|employee|student|person|contact")
EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
POSTCODE = re.compile(r"(^| )(zip( ?code)?|post(al)? ?code|plz)$")
UNNAMED = re.compile(r"column \d+")


@dataclass(frozen=True)
class Screened:
    """The columns to use, the reason for each of the others, and those to be wary of."""

    features: list[str]
    dropped: dict[str, str]
    suspects: list[str]


def screen(
    training: pd.DataFrame, target: str, task: str, keep: Collection[str], drop: Collection[str]
) -> Screened:
    """Sort the columns into features and the rest. `keep` and `drop` overrule every test."""
    if target in (*keep, *drop):
        raise ValueError(f"{shown(target)} is the target, so it cannot be kept or dropped.")
    if both := [name for name in keep if name in drop]:
        raise ValueError(f"{shown(both[0])} cannot be both kept and dropped.")
    rows = training[~training.index.duplicated()]
    rng = random_stream(0, "screen")
    kinds = strata(rows[target], task)
    examined = rows.iloc[rng.permutation(sample(kinds, MOST_ROWS_EXAMINED, rng, floor=200))]
    candidates = [name for name in rows if name != target]
    telling = {name: tells(examined[name], examined[target], task) for name in candidates}
    reasons = {
        name: REQUESTED if name in drop else _unusable(rows[name], telling[name])
        for name in candidates
        if name not in keep
    }
    usable = [name for name in candidates if not reasons.get(name)]
    leaks = _giveaways(examined, {name: telling[name] for name in usable}, target, task)
    reasons |= {name: GIVEAWAY for name in leaks if name not in keep}
    dropped = {name: reason for name, reason in reasons.items() if reason}
    features = [name for name in candidates if name not in dropped]
    if not features:
        found = "".join(f" {shown(name)}: {why}" for name, why in list(dropped.items())[:3])
        advice = " Pass --keep COLUMN to use one anyway." if dropped else ""
        raise ValueError(f"No column is left to predict {shown(target)} from.{found}{advice}")
    return Screened(features, dropped, [name for name in features if telling[name] >= 0.9])


def _unusable(column: pd.Series, telling: float) -> str | None:
    filled = column.dropna()
    distinct = filled.nunique()
    if not distinct:
        return "It is empty."
    if distinct == 1 and len(filled) == len(column):
        return "It is constant: every training row has the same value."
    kind, share = kind_of(column), distinct / len(filled)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    name = " ".join(re.findall(r"[^\W_]+|#", words.lower()))
    is_many = distinct > 30 or (distinct > 8 and share > 0.5)
    if kind == "category" and filled.iloc[:1000].str.contains(EMAIL).mean() > 0.5:
        return "It is an identifier: it holds e-mail addresses."
    # A box that few people filled in has few values, but no two alike.
    if kind == "category" and (is_many or (distinct > 2 and share == 1)):
        if share > 0.2 and filled.iloc[:1000].str.count(r"\s+").mean() >= 4:
            return "It is free text, which has no distance."
        if share > 0.5:
            return "It is an identifier or a name: most rows have a value of their own."
    if kind == "date" or not is_many or (kind == "number" and (filled % 1 != 0).any()):
        return None
    if IDENTIFIER.search(name) or (kind == "category" and PERSON.fullmatch(name)):
        return "It is an identifier: it says which row this is, not what the row is like."
    if kind == "category":
        return None
    if POSTCODE.search(name):
        return "It is a postal code: an identifier of a place, not an amount."
    low, high = float(filled.min()), float(filled.max())
    if share == 1 and distinct > max(12, 0.55 * (high - low)) and "year" not in name:
        return "It is an identifier: it only numbers the rows."
    is_long = low >= (10_000 if UNNAMED.fullmatch(name) else 10_000_000)
    if is_long and share > 0.85 and telling < 0.3:
        return "It looks like an identifier: long whole numbers, nearly all different."
    return None


def tells(column: pd.Series, answers: pd.Series, task: str) -> float:
    """How well one column settles the target: about 0 for not at all, and 1 for completely.

    With the rows sorted by the column, this asks how alike the answers of adjacent rows are, as
    Chatterjee's correlation does. The rows must come shuffled.

    >>> grade = pd.Series(["fail", "pass"] * 20)
    >>> tells(pd.Series([31, 78] * 20), grade, "classification")
    1.0
    """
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
