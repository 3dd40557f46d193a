"""Distances: the Minkowski family, cosine and Gower."""

from typing import Any

import numpy as np
import pandas as pd

from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong

_POWERS = {"Manhattan": 1, "Euclidean": 2, "Chebyshev": np.inf}


def minkowski(a: np.ndarray, b: np.ndarray, p: float) -> float:
    gaps = np.abs(a - b)
    return (gaps**p).sum() ** (1 / p)


def cosine_distance(a: np.ndarray, b: np.ndarray) -> float:
    cosine = (a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b))
    return 1 - cosine


def gower(a: dict, b: dict, ranges: dict) -> float:
    scores = []
    for column in a:
        if pd.isna(a[column]) or pd.isna(b[column]):
            continue
        if column in ranges:
            scores.append(abs(a[column] - b[column]) / ranges[column])
        else:
            scores.append(a[column] != b[column])
    return sum(scores) / len(scores)


def gower_as_given(a: dict, b: dict, ranges: dict) -> float:
    scores = []
    for column in a:
        if pd.isna(a[column]) or pd.isna(b[column]):
            continue
        if column in ranges:
            scores.append(abs(a[column] - b[column]) / ranges[column])
        else:
            scores.append(a[column] == b[column])
    return sum(scores) / len(a)


def _shared(a: dict, b: dict) -> dict:
    """Return the cells of ``a`` in the columns that both rows have."""
    return {name: cell for name, cell in a.items() if pd.notna(cell) and pd.notna(b[name])}


def _winners(points: Any) -> dict[str, list[int]]:
    """Return the positions of the points nearest to the origin, under each metric."""
    lengths = {
        name: np.linalg.norm(np.array(points, dtype=float), p, axis=1)
        for name, p in _POWERS.items()
    }
    return {
        name: np.flatnonzero(np.isclose(each, each.min(), atol=0)).tolist()
        for name, each in lengths.items()
    }


def _has_tie(points: Any) -> bool:
    return any(len(winners) > 1 for winners in _winners(points).values())


def _judge_three_winners(points: Any) -> tuple[bool, str]:
    if np.shape(points) != (3, 2) or not np.isfinite(points).all():
        return False, "Give three points, as in `[(1, 2), (3, 4), (5, 6)]`."
    winners = _winners(points)
    findings = [
        f"{name} picks point {' or '.join(str(at + 1) for at in positions)}"
        for name, positions in winners.items()
    ]
    return sorted(winners.values()) == [[0], [1], [2]], f"{'; '.join(findings)}."


def _pair(a: list[float], b: list[float]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(a, dtype=float), np.array(b, dtype=float)


EXERCISES = [
    Value(
        "three_ways",
        "One pair, three distances",
        solution=(19, 13, 12),
        mistakes=[
            Mistake("Signs kept", (11, 13, 12), "A gap of −4 is as long a walk as a gap of 4."),
            Mistake("Forgotten square root", (19, 169, 12), "The second is still squared."),
            Mistake("Wrong order", (13, 19, 12), "Manhattan comes first, then Euclidean."),
        ],
        hints=[
            "Drop the signs first: the gaps are 3, 4 and 12.",
            "Manhattan adds them. Euclidean adds their squares and takes the root. Chebyshev "
            "keeps the largest.",
        ],
        reasoning="3 + 4 + 12 = 19; the root of 9 + 16 + 144 is 13; the largest gap is 12. They "
        "always come in that order, and Euclidean is already close to the largest gap alone.",
    ),
    Function(
        "minkowski",
        "The whole family",
        solution=minkowski,
        cases=[
            (*_pair([0, 4], [3, 0]), 1),
            (*_pair([0, 4], [3, 0]), 2),
            (*_pair([5, 1, 2], [1, 2, 0]), 3),
            (*_pair([9, 8, 7, 6], [1, 2, 3, 4]), 1.5),
        ],
        mistakes=[
            Mistake(
                "Signs kept",
                lambda a, b, p: ((a - b) ** p).sum() ** (1 / p),
                "Squaring removes a minus sign, but other powers do not. Use `np.abs`.",
            ),
            Mistake(
                "Forgotten root",
                lambda a, b, p: (np.abs(a - b) ** p).sum(),
                "You raised the gaps to the power p. Undo that at the end.",
            ),
            Mistake(
                "Square root for every p",
                lambda a, b, p: np.sqrt((np.abs(a - b) ** p).sum()),
                "A square root undoes only a square. You need the p-th root.",
            ),
            Mistake(
                "Missing brackets",
                lambda a, b, p: (np.abs(a - b) ** p).sum() / p,
                "You divided by p. Python reads `total ** 1 / p` as `(total ** 1) / p`.",
            ),
        ],
        hints=["`np.abs` gives the size of each gap.", "The p-th root is `total ** (1 / p)`."],
        reasoning="The power decides how much more a large gap counts than a small one. The "
        "root brings the total back to the units of the gaps.",
    ),
    Function(
        "cosine_distance",
        "Direction, not length",
        solution=cosine_distance,
        cases=[
            _pair([1, 2], [10, 20]),
            _pair([3, 0], [0, 2]),
            _pair([1, 2, 2], [4, 0, 3]),
            _pair([1, -1, 5], [-2, 2, -10]),
        ],
        mistakes=[
            Mistake(
                "Farthest for nearest",
                lambda a, b: 1 - cosine_distance(a, b),
                "That is the cosine itself, which is largest for rows that are alike. Used as a "
                "distance, it would fetch the least similar rows.",
            ),
            Mistake(
                "Lengths left in",
                lambda a, b: 1 - a @ b,
                "Your answer grows when a row is doubled. Divide by the length of each.",
            ),
            Mistake(
                "Missing brackets",
                lambda a, b: 1 - a @ b / np.linalg.norm(a) * np.linalg.norm(b),
                "You divide by one length and multiply by the other. Bracket the two together.",
            ),
            Mistake(
                "Forgotten square root",
                lambda a, b: 1 - a @ b / ((a @ a) * (b @ b)),
                "You divided by the squares of the lengths.",
            ),
        ],
        hints=[
            "`(a * b).sum()` multiplies matching entries and adds them up.",
            "Divide by `np.linalg.norm(a) * np.linalg.norm(b)`, in brackets, and take it from 1.",
        ],
        reasoning="Doubling a row doubles both the sum of products and the row's length, so the "
        "cosine stays put. The distance is 0 for the same direction, 1 at right angles and 2 for "
        "opposite directions.",
    ),
    Function(
        "gower",
        "A bird unlike itself",
        solution=gower,
        starter=gower_as_given,
        cases=[
            ({"sex": "male"}, {"sex": "male"}, {}),
            ({"mass": 3000, "sex": "male"}, {"mass": 4000, "sex": None}, {"mass": 4000}),
            (
                {"bill": 40, "island": "Dream", "sex": "male"},
                {"bill": 45, "island": "Biscoe", "sex": "female"},
                {"bill": 25},
            ),
            (
                {"bill": np.nan, "mass": 5000, "island": "Dream"},
                {"bill": 45, "mass": 3000, "island": "Dream"},
                {"bill": 25, "mass": 4000},
            ),
        ],
        mistakes=[
            Mistake(
                "Empty cells counted as matches",
                lambda a, b, ranges: gower(a, b, ranges) * len(_shared(a, b)) / len(a),
                "The categories are right now. But a skipped column still counts in your "
                "average, as if it were a perfect match.",
            ),
            Mistake(
                "Likeness for distance",
                lambda a, b, ranges: gower_as_given(_shared(a, b), b, ranges),
                "The average is right now. But what should two equal categories add to a distance?",
            ),
            Mistake(
                "Total for mean",
                lambda a, b, ranges: gower(a, b, ranges) * len(_shared(a, b)),
                "With a total, rows that have more empty cells look nearer. Take the mean.",
            ),
        ],
        hints=[
            "In a sum, `True` counts as 1. When does a category score 1 here?",
            "If one of two columns is skipped, how many scores are there to average?",
        ],
        reasoning="A category scores 1 when the rows differ. And the mean is over the columns "
        "that could be compared, so an empty cell is evidence neither for likeness nor against.",
    ),
    Challenge(
        "three_winners",
        "Three metrics, three winners",
        judge=_judge_three_winners,
        solution=[(10, 0), (9, 3), (7, 7)],
        mistakes=[
            Mistake(
                "A tie",
                [(5, 0), (0, 5), (9, 9)],
                "Two points are equally near under some metric. Each needs a clear winner.",
                when=lambda points: np.shape(points) == (3, 2) and _has_tie(points),
            ),
            Mistake(
                "One point wins twice",
                [(10, 0), (9, 3), (9.5, 9)],
                "Move the point that wins twice a little farther out, or change its direction.",
                when=lambda points: np.shape(points) == (3, 2) and np.isfinite(points).all(),
            ),
        ],
        hints=[
            "Look at the unit balls. In which direction does the diamond reach as far as the "
            "others? In which does the square reach farthest?",
            "Put Manhattan's point on an axis, Chebyshev's on the diagonal, and Euclid's between.",
            "Start with (10, 0) and (7, 7). The third must be inside the circle through (7, 7), "
            "with gaps that add to more than 10, one of them above 7.",
        ],
        reasoning="Manhattan measures these points as 10, 12 and 14. Euclidean makes them 10, 9.5 "
        "and 9.9, and Chebyshev 10, 9 and 7. Notice how carefully they had to be placed: the "
        "metrics disagree only about close calls, which is why the choice seldom matters much.",
    ),
]

QUIZ = [
    Question(
        "You multiply every column of a table by 1,000. What happens to the Euclidean neighbours?",
        [
            wrong(
                "The largest column takes over",
                "Its say depends on its spread beside the others, and all have grown alike.",
            ),
            right(
                "Nothing",
                "Every distance is multiplied by 1,000, so their order is unchanged. The trouble "
                "comes from rescaling some columns and not others.",
            ),
            wrong("There are fewer of them", "There are always k, however far away they are."),
        ],
    ),
    Question(
        "Which raw column has the most say in a Euclidean distance?",
        [
            wrong(
                "The year, from 2007 to 2009",
                "The values are large, but a distance sees only the gaps, which are 2 at most.",
            ),
            wrong(
                "Whichever best predicts the label",
                "If only it did. A distance is worked out without a glance at the labels.",
            ),
            right(
                "The flipper length, from 172 to 231 mm",
                "Its gaps run to dozens, far more than the year's. Spread counts, not size.",
            ),
        ],
    ),
    Question(
        "Two customers buy the same goods in the same proportions, but one buys for a family of "
        "six. Which metric sees them as alike?",
        [
            right("Cosine", "One row is a multiple of the other, so the angle between them is 0."),
            wrong("Hamming", "The amounts differ for every item that they buy, and each counts."),
            wrong(
                "Euclidean, after standardising",
                "Standardising evens out the columns. It is the rows that differ in size here.",
            ),
        ],
    ),
    Question(
        "A column holds eye colour, coded 1 for blue, 2 for brown and 3 for green. What does "
        "standardising it achieve?",
        [
            wrong("It makes the colours equally far apart", "Three points on a line cannot be."),
            right(
                "Too little: brown is still between blue and green",
                "The order came from the codes, and scaling keeps it. Store the colours as text "
                "and use Gower or Hamming, or give each colour a yes/no column.",
            ),
            wrong("It removes the column's say", "It gives it the same say as any other column."),
        ],
    ),
]
