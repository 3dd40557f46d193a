"""A few held-out rows, each beside the neighbours that decided it.

The page is passed on, so it quotes no feature of any row: no test could be sure that a cell names
nobody. It says where the test row stands, and how each neighbour differs from it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knnlib.study.cleaning import kind_of
from knnlib.study.labels import by_size
from knnlib.study.result import Study
from knnlib.study.words import counted, with_unit

FIFTHS = {
    "number": ("very low", "low", "middling", "high", "very high"),
    "date": ("very early", "early", "midway", "late", "very late"),
}
COLUMNS_SHOWN = 5
NEIGHBOURS_SHOWN = 5


@dataclass(frozen=True)
class Example:
    title: str
    actual: str
    predicted: str
    probability: float | None
    cells: list[str]
    neighbours: list[tuple[str, float, list[str]]]  # the answer, the weight and the cells
    more: int
    more_weight: float


def shown_columns(study: Study) -> list[str]:
    return list(study.results["importance"])[:COLUMNS_SHOWN]


def examples(study: Study, predicted: pd.DataFrame) -> list[Example]:
    """Choose rows by how they went, so that a mistake is always among them if there is one."""
    actual = study.held_out[study.results["target"]].to_numpy()
    guessed = predicted["prediction"].to_numpy()
    if study.results["task"] == "regression":
        by_error = np.abs(guessed - actual).argsort(kind="stable")
        picks = {"A typical prediction": by_error[len(actual) // 2], "The worst miss": by_error[-1]}
    else:
        by_doubt = predicted["probability"].to_numpy().argsort(kind="stable")
        is_right = (guessed == actual)[by_doubt]
        right, wrong = by_doubt[is_right], by_doubt[~is_right]
        unusual = right[actual[right] != study.results["classes"][0]]
        candidates = {
            "A confident right answer": (unusual if len(unusual) else right)[-1:],
            "The closest call that it got right": right[:1],
            "Its most confident mistake": wrong[-1:],
        }
        picks = {title: rows[0] for title, rows in candidates.items() if len(rows)}
    titles = {int(row): title for title, row in picks.items()}
    return [_example(study, predicted.iloc[[row]], row, title) for row, title in titles.items()]


def _example(study: Study, answer: pd.DataFrame, at: int, title: str) -> Example:
    target, columns, row = study.results["target"], shown_columns(study), study.held_out.iloc[[at]]
    voters, votes = study.model.neighbours(row)
    voters, weights = voters[votes["weight"] > 0], votes["weight"][votes["weight"] > 0]
    units, training = study.results["units"], study.model.training

    def answer_of(value: Any) -> str:
        if study.results["classes"]:
            return str(value)
        # Three digits would make 1990 of every year from 1985 to 1994.
        digits = max(3, 2 + int(np.log10(1 + abs(value) / (training[target].std() or 1)) + 0.5))
        return with_unit(value, units.get(target, ""), digits)

    def differences(place: int) -> list[str]:
        return [
            difference(voters[name].iloc[place], row[name].iloc[0], units.get(name, ""))
            for name in columns
        ]

    return Example(
        title=title,
        actual=answer_of(row[target].iloc[0]),
        predicted=answer_of(answer["prediction"].iloc[0]),
        probability=answer["probability"].iloc[0] if "probability" in answer else None,
        cells=[standing(row[name].iloc[0], training[name]) for name in columns],
        neighbours=[
            (answer_of(voters[target].iloc[place]), weights.iloc[place], differences(place))
            for place in range(min(NEIGHBOURS_SHOWN, len(voters)))
        ],
        more=max(0, len(voters) - NEIGHBOURS_SHOWN),
        more_weight=weights.iloc[NEIGHBOURS_SHOWN:].sum(),
    )


def standing(value: Any, column: pd.Series) -> str:
    """Say where a value stands in a column.

    >>> standing(95, pd.Series(range(100))), standing("Ann", pd.Series(["Ann", "Bo", "Bo"]))
    ('very high', 'less common')
    """
    known = column.dropna()
    if pd.isna(value):
        return "empty"
    if kind_of(column) == "category" or known.empty:
        return "commonest" if value in by_size(known)[:1] else "less common"
    if known.nunique() == 2:
        return FIFTHS[kind_of(column)][3 if value > known.min() else 1]
    share_below = ((known < value).mean() + (known <= value).mean()) / 2
    return FIFTHS[kind_of(column)][min(4, int(5 * share_below))]


def difference(value: Any, asked: Any, unit: str) -> str:
    """Say how a neighbour's value differs from that of the row asked about.

    >>> difference(250.0, 198.5, "£"), difference("Ann", "Bo", "")
    ('+£52', 'different')
    """
    if pd.isna(value) or pd.isna(asked):
        return "empty" if pd.isna(value) else "not empty"
    if value == asked:
        return "same"
    if isinstance(value, str):
        return "different"
    if not isinstance(value, pd.Timestamp):
        return "+" * bool(value > asked) + with_unit(float(value) - float(asked), unit, 2)
    gap = abs(value - asked)
    spans = {noun: gap / pd.Timedelta(1, noun) for noun in ("day", "hour", "minute", "second")}
    noun = next((noun for noun, span in spans.items() if span >= 1), "second")
    return f"{counted(round(spans[noun]), noun)} {'later' if value > asked else 'earlier'}"
