"""A few held-out rows, each beside the neighbours that decided it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlib.study.result import Study
from knnlib.study.words import cell, number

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
            "A clear case": (unusual if len(unusual) else right)[-1:],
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
    guess = answer["prediction"].iloc[0]

    def cells(rows: pd.DataFrame, place: int) -> list[str]:
        return [cell(rows[name].iloc[place]) for name in columns]

    return Example(
        title=title,
        actual=cell(row[target].iloc[0]),
        predicted=number(guess, 4) if study.results["task"] == "regression" else cell(guess),
        probability=answer["probability"].iloc[0] if "probability" in answer else None,
        cells=cells(row, 0),
        neighbours=[
            (cell(voters[target].iloc[place]), weights.iloc[place], cells(voters, place))
            for place in range(min(NEIGHBOURS_SHOWN, len(voters)))
        ],
        more=max(0, len(voters) - NEIGHBOURS_SHOWN),
        more_weight=weights.iloc[NEIGHBOURS_SHOWN:].sum(),
    )
