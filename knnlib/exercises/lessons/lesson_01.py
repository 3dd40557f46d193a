"""Fifteen points: distances, the nearest rows, and what to do about a tie."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from knnlib import datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong


def distances_to(features: pd.DataFrame, query: tuple) -> pd.Series:
    gaps = features - query
    return np.sqrt((gaps**2).sum(axis="columns"))


def nearest(distances: pd.Series, k: int) -> set[str]:
    ranked = distances.sort_values()
    return set(ranked.index[:k])


def nearest_as_given(distances: pd.Series, k: int) -> set[str]:
    ranked = distances.sort_values(ascending=False)
    return set(ranked.index[1:k])


def share(distances: pd.Series, k: int) -> float:
    edge = distances.sort_values().iloc[k - 1]
    tied = (distances == edge).sum()
    votes_left = k - (distances < edge).sum()
    return votes_left / tied


def _table(*rows: tuple[float, ...]) -> pd.DataFrame:
    return pd.DataFrame(rows, index=list("PQRS")[: len(rows)], columns=["x", "y"])


def _named(*distances: float) -> pd.Series:
    return pd.Series(distances, index=list("PQRSTUV")[: len(distances)], dtype=float)


def _tied(distances: pd.Series, k: int) -> int:
    return (distances == distances.sort_values().iloc[k - 1]).sum()


def _three_nearest(query: tuple) -> list[list[str]]:
    """Return the classes of each set of three points that could fairly be called the nearest."""
    points = datasets.load_fifteen_points()
    distances = distances_to(points.drop(columns="Class Label"), tuple(query)).round(9)
    edge = distances.sort_values().iloc[2]
    nearer, tied = (points["Class Label"][rows] for rows in (distances < edge, distances == edge))
    return [[*nearer, *chosen] for chosen in combinations(tied, 3 - len(nearer))]


def _judge_tie(query: Any) -> tuple[bool, str]:
    if np.shape(query) != (2,) or not np.isfinite(query).all():
        return False, "Give the query as two numbers, such as `(3, 4.5)`."
    if tuple(query) == (5, 7):
        return False, "The answer at (5, 7) does depend on the order, but find a new place."
    tallies = [Counter(classes).most_common(1)[0] for classes in _three_nearest(query)]
    winners = sorted({label for label, votes in tallies if votes > 1})
    if len(winners) > 1:
        return True, f"Here the order of the rows decides between {' and '.join(winners)}."
    outcome = f"Only {winners[0]} can" if winners else "No class can"
    return False, f"{outcome} win a majority here, whatever the order of the rows."


EXERCISES = [
    Value(
        "by_hand",
        "A distance by hand",
        solution=5,
        mistakes=[
            Mistake("Forgotten square root", 25, "That is the distance squared. One step is left."),
            Mistake("Gaps added", 7, "That is the walk along the grid lines. Take the diagonal."),
        ],
        hints=[
            "How far apart are the two points from left to right? And from bottom to top?",
            "The gaps are 3 and 4. Square each, add the squares, and take the square root.",
        ],
        reasoning="The gaps are 3 across and 4 up. Their squares add to 25, whose root is 5.",
    ),
    Function(
        "distances_to",
        "Every distance at once",
        solution=distances_to,
        cases=[
            (_table((3, 4)), (0, 0)),
            (_table((1, 1), (7, 9)), (1, 1)),
            (_table((2, -1), (0.5, 3), (-4, 2)), (1, 2.5)),
            (_table((1, 2), (5, 3)).assign(z=[2, 8]), (0, 4, 1)),
        ],
        mistakes=[
            Mistake(
                "Forgotten square root",
                lambda features, query: ((features - query) ** 2).sum(axis="columns"),
                "These are the squares of the distances.",
            ),
            Mistake(
                "Wrong axis",
                lambda features, query: np.sqrt(((features - query) ** 2).sum()),
                "You added down each column, which gives one number a column. "
                "A distance belongs to a row, so add across.",
            ),
            Mistake(
                "Added before squaring",
                lambda features, query: (features - query).sum(axis="columns").abs(),
                "A gap to the left has cancelled a gap upwards. Square first, then add.",
            ),
            Mistake(
                "Columns named",
                lambda features, query: features["X_Coordinate"] - query[0],
                "Other tables have other columns. Work on the whole of `gaps`, and name none.",
            ),
            Mistake(
                "A table for a column",
                lambda features, query: features.assign(Distance=distances_to(features, query)),
                "The distances are right. Return them alone, without the rest of the table.",
            ),
        ],
        hints=[
            "`gaps**2` squares every cell of the table.",
            '`.sum()` adds down each column; `.sum(axis="columns")` adds across each row.',
            "Square, add across each row, and give the result to `np.sqrt`.",
        ],
        reasoning="Subtracting the query leaves a table of gaps. Adding their squares across the "
        "columns leaves one number a row, and its root is that row's distance. No column is "
        "named, so the same two lines serve for two features or two hundred.",
    ),
    Function(
        "nearest",
        "Two bugs in two lines",
        solution=nearest,
        starter=nearest_as_given,
        cases=[
            (_named(4, 1, 9), 2),
            (_named(2.5, 7, 0.5, 3), 1),
            (_named(6, 2, 8, 0, 5, 3), 3),
            (_named(3, 1, 2, 4), 4),
        ],
        mistakes=[
            Mistake(
                "Farthest for nearest",
                lambda distances, k: set(distances.nlargest(k).index),
                "The count is right now, but look at which end of the ranking you keep.",
            ),
            Mistake(
                "k off by one",
                lambda distances, k: set(distances.sort_values().index[1:k]),
                "The order is right now, but one name is missing. Python counts from 0.",
            ),
            Mistake(
                "One neighbour short",
                lambda distances, k: set(distances.sort_values().index[: k - 1]),
                "A slice stops before its end, so `[:k]` already takes exactly k.",
            ),
            Mistake(
                "Nearest point skipped",
                lambda distances, k: set(distances.sort_values().index[1 : k + 1]),
                "You have k names, but the best of all is at position 0.",
            ),
        ],
        hints=[
            "There is one bug on each line. Try `print(ranked)` inside the function.",
            "`ascending=False` puts the largest first. And how many items does `[1:3]` take?",
        ],
        reasoning="The nearest points have the smallest distances, so sort upwards. The slice "
        "`[:k]` takes positions 0 to k − 1, which is k names. Neither bug raised an error: "
        "only an example small enough to check by eye shows them up.",
    ),
    Function(
        "share",
        "A fair share",
        solution=share,
        cases=[
            (_named(1, 2, 2), 2),
            (_named(3, 1, 2), 2),
            (_named(4, 4, 4, 4), 3),
            (_named(5, 1, 5, 9, 5, 2, 5), 3),
            (_named(1, 3, 1, 3, 3, 8), 4),
        ],
        mistakes=[
            Mistake(
                "Too many votes",
                lambda distances, k: k / _tied(distances, k),
                "You shared out all k votes, but the nearer points have taken theirs already.",
            ),
            Mistake(
                "Tied points counted as nearer",
                lambda d, k: (k - (d <= d.sort_values().iloc[k - 1]).sum()) / _tied(d, k),
                "A point on the edge is not nearer than the edge. Check your comparison.",
            ),
            Mistake(
                "Only one vote shared",
                lambda distances, k: 1 / _tied(distances, k),
                "More than one of the k votes may be left over for the tied points.",
            ),
            Mistake(
                "Always one nearer point",
                lambda distances, k: (k - 1) / _tied(distances, k),
                "Our query had one nearer point, A12. Another may have several, or none.",
            ),
        ],
        hints=[
            "A comparison gives True or False for each point, and `.sum()` counts the Trues.",
            "Each nearer point takes a whole vote. Count them, and take that from k.",
        ],
        reasoning="The nearer points take one vote each, which leaves the rest for the tied "
        "points to divide. With no tie, one point is left with one vote: ordinary KNN. (`==` is "
        "safe on these tidy numbers. knnlib allows for rounding in the last digits.)",
    ),
    Challenge(
        "another_tie",
        "Find another undecided place",
        judge=_judge_tie,
        solution=(3, 7.5),
        mistakes=[
            Mistake(
                "No tie",
                (2.2, 3),
                "Exactly three points are nearest here. You need a tie for third place.",
                when=lambda query: len(_three_nearest(query)) == 1,
            ),
            Mistake(
                "A harmless tie",
                (4, 9),
                "You found a tie, but it cannot swing the vote. Look between two classes.",
                when=lambda query: len(_three_nearest(query)) > 1 and tuple(query) != (5, 7),
            ),
        ],
        hints=[
            "Look along a border between two classes. Ties are common at whole and half numbers.",
            "You need the two nearest to disagree, or more than two points to tie for second.",
            "Try the gap between the classes C1 and C2, along the line y = 7.5.",
        ],
        reasoning="At (3, 7.5) the nearest point is A14, of class C2. Then A2, A12 (both C1) and "
        "A8 (C2) tie for two places. Keep the first two and C1 wins; keep A8 and C2 does. A tie "
        "changes the answer only near a border, which is just where you need the help.",
    ),
]

QUIZ = [
    Question(
        "With k = 15, every one of the fifteen points votes. What does KNN predict then?",
        [
            wrong(
                "The class of the nearest point",
                "That is k = 1. With equal votes the nearest point counts no more than the rest.",
            ),
            right(
                "C2, wherever the query is",
                "The voters are always the same, so the largest class always wins: C2, with seven "
                "points. Too large a k stops looking at the query at all.",
            ),
            wrong(
                "The same as with k = 3, but more reliably",
                "More voters help only while they are near. Even beside the three C3 points, the "
                "other twelve would outvote them.",
            ),
        ],
    ),
    Question(
        "You forget the square root, and rank the points by squared distance. What changes?",
        [
            right(
                "The distances, but not the neighbours",
                "A larger distance has a larger square, so the ranking and the vote are the same. "
                "The root matters once you report a distance or weight a vote by it.",
            ),
            wrong(
                "Far points get more votes",
                "Distance only decides who votes. Each of the k neighbours still has one vote.",
            ),
            wrong(
                "The ties disappear",
                "Equal distances have equal squares. The four tied points are all at 5, squared.",
            ),
        ],
    ),
    Question(
        "Does an odd k protect you from ties?",
        [
            wrong(
                "Yes, always",
                "Our k was 3, and four points tied for its last two places.",
            ),
            wrong(
                "Yes, if there are only two classes",
                "An odd number of whole votes cannot split evenly between two classes. But you "
                "must first choose the voters, and only C1 and C2 were involved in our tie.",
            ),
            right(
                "No: points can still be equally far away",
                "There are two kinds of tie, in distance and in votes. An odd k does nothing "
                "about the first, and with three classes it even allows votes of 1, 1 and 1.",
            ),
        ],
    ),
    Question(
        "With k = 5, three points are clearly nearest and eight tie for the next place. "
        'Under `ties="share"`, what does each of the eight get?',
        [
            wrong("1/8 of a vote", "That shares out one vote, but two of the five are left."),
            right("1/4 of a vote", "Two votes are left for eight points. The total is still five."),
            wrong("5/8 of a vote", "The three nearer points have taken three of the five."),
            wrong("A whole vote", 'That is `ties="all"`, under which eleven points would vote.'),
        ],
    ),
]
