"""A dict of groups: whole-array distances, confidence, and columns that should not vote."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from knnlib import KNNClassifier, datasets
from knnlib.exercises import (
    Challenge,
    Computed,
    Function,
    Mistake,
    Question,
    Value,
    right,
    wrong,
)


def closest_in_each(data: dict, predict: list[float]) -> dict:
    closest = {}
    for group, points in data.items():
        closest[group] = np.linalg.norm(np.array(points) - predict, axis=1).min()
    return closest


def to_groups(rows: list, labels: list[str]) -> dict:
    groups: dict = {label: [] for label in labels}
    for row, label in zip(rows, labels, strict=True):
        groups[label].append(row)
    return groups


def to_groups_as_given(rows: list, labels: list[str]) -> dict:
    empty = []  # type: list
    groups = dict.fromkeys(labels, empty)
    for row, label in zip(rows, labels, strict=True):
        groups[label].append(row)
    return groups


def score_of(columns: list[str]) -> float:
    biopsies = datasets.load_breast_cancer().fillna(1)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    return cross_val_score(KNNClassifier(5), biopsies[columns], biopsies["class"], cv=folds).mean()


def best_pair() -> list[str]:
    grades = datasets.load_breast_cancer().columns.drop(["id", "class"])
    return max(map(list, combinations(grades, 2)), key=score_of)


def _judge_pair(columns: Any) -> tuple[bool, str]:
    allowed = list(datasets.load_breast_cancer().columns.drop("class"))
    names = [columns] if isinstance(columns, str) else list(columns)
    if len(names) != 2 or names[0] == names[1] or not all(name in allowed for name in names):
        return False, f"Give a list of two different names from: {', '.join(allowed[1:])}."
    score = score_of(names)
    return score >= 0.95, f"Those two columns get {score:.2%} of the diagnoses right."


def _each_group(measure: Any) -> Any:
    """Make an answer that gives each group ``measure(gaps)``."""
    return lambda data, predict: {
        group: measure(np.array(points) - predict) for group, points in data.items()
    }


EXERCISES = [
    Function(
        "closest_in_each",
        "The closest of each group",
        solution=closest_in_each,
        cases=[
            ({"k": [[3, 4], [6, 8]]}, [0, 0]),
            ({"k": [[1, 2], [2, 3], [3, 1]], "r": [[6, 5], [7, 7]]}, [5, 7]),
            ({"a": [[0, 0, 9], [1, 2, 2]], "b": [[4, 4, 2]], "c": [[0, 1, 0.5]]}, [0, 1, 0]),
        ],
        mistakes=[
            Mistake(
                "Wrong axis",
                _each_group(lambda gaps: np.linalg.norm(gaps, axis=0).min()),
                "`axis=0` runs down the columns and mixes different points. Each point is a row.",
            ),
            Mistake(
                "No axis",
                _each_group(np.linalg.norm),
                "Without `axis`, NumPy treats the whole group as one long row.",
            ),
            Mistake(
                "Farthest for nearest",
                _each_group(lambda gaps: np.linalg.norm(gaps, axis=1).max()),
                "The closest point is the one with the smallest distance.",
            ),
            Mistake(
                "Forgotten square root",
                _each_group(lambda gaps: (gaps**2).sum(axis=1).min()),
                "You have the right point, but its distance squared.",
            ),
            Mistake(
                "Only two features",
                _each_group(lambda gaps: np.linalg.norm(gaps[:, :2], axis=1).min()),
                "Like `written_out`, this ignores every feature after the second.",
            ),
        ],
        hints=[
            "`np.array(points) - predict` has one row of gaps for each point.",
            "`np.linalg.norm(gaps, axis=1)` gives a distance for each row. Keep the smallest.",
        ],
        reasoning="`axis=1` collapses the columns and leaves one distance a point, and `.min()` "
        "keeps the best. The group with the smallest of these is what KNN answers when k = 1.",
    ),
    Value(
        "five_voters",
        "Five voters",
        solution=0.6,
        mistakes=[
            Mistake("Still unanimous", 1, "Group r has only three points. Who else must vote?"),
            Mistake("Votes, not a share", 3, "That is the number of votes. Divide it by k."),
            Mistake("Divided by every point", 0.5, "Only five of the six points vote."),
        ],
        hints=[
            "There are three points in each group. Which five are nearest?",
            "All three of r vote, and so do the nearer two of k.",
        ],
        reasoning="Group r has only three points, so two distant k points make up the numbers: "
        "3 votes of 5. The query is no less an r than before. Confidence depends on k and on the "
        "sizes of the groups, as well as on the query.",
    ),
    Function(
        "to_groups",
        "Everyone in every group",
        solution=to_groups,
        starter=to_groups_as_given,
        cases=[
            ([[1], [9]], ["a", "b"]),
            ([[1, 2], [6, 5], [2, 3]], ["k", "r", "k"]),
            ([[4], [4], [7], [0], [5]], ["c", "c", "a", "b", "a"]),
        ],
        mistakes=[
            Mistake(
                "One list for all",
                lambda rows, labels: dict.fromkeys(labels, rows),
                "Every key still points to the same list. Each needs a new one of its own.",
            ),
            Mistake(
                "Only the last row kept",
                lambda rows, labels: {b: [a] for a, b in zip(rows, labels, strict=True)},
                "Each row replaces its group's list. It should be added to it.",
            ),
        ],
        hints=[
            'The loop is fine. Just before it, try `print(groups["a"] is groups["b"])`.',
            "`dict.fromkeys` gives every key the same object. A dict comprehension does not.",
        ],
        reasoning="`empty` is one list, and `dict.fromkeys` gives that same list to all the "
        "keys. In a comprehension, `[]` is made afresh for each. With the bug, every point "
        "belongs to every group, and KNN runs happily on nonsense.",
    ),
    Challenge(
        "two_grades",
        "Two grades instead of nine",
        judge=_judge_pair,
        solution=Computed(best_pair),
        mistakes=[
            Mistake(
                "The ID again",
                ["id", "bare_nuclei"],
                "It drowns one column even more easily than it drowned nine.",
                when=lambda columns: "id" in columns,
            ),
            Mistake(
                "The same clue twice",
                ["cell_size_uniformity", "cell_shape_uniformity"],
                "Each is good alone, but they rise and fall together. Pick two that differ.",
                when=lambda names: set(names) == {"cell_size_uniformity", "cell_shape_uniformity"},
            ),
        ],
        hints=[
            "Score each grade alone first. Then look for a partner that adds something new.",
            "There are only 36 pairs: loop over `itertools.combinations(grades.columns, 2)`.",
        ],
        reasoning="The best pairs put `bare_nuclei` beside a grade that describes something else, "
        "and come within two points of all nine together. Be a little suspicious of the winning "
        "score: as in lesson 02, the best of many tries is partly the luckiest.",
    ),
]

QUIZ = [
    Question(
        "Why did one useless column outweigh nine useful ones?",
        [
            wrong(
                "It was the first column",
                "A distance adds up the squared gaps, and a sum is the same in any order.",
            ),
            right(
                "Its gaps were far larger than theirs",
                "Grades differ by 9 at most, and IDs by thousands. The largest gaps decide the "
                "distance, whatever they mean.",
            ),
            wrong(
                "KNN learned that it mattered",
                "KNN learns nothing about columns. It trusts every one that you give it.",
            ),
        ],
    ),
    Question(
        "A model gets 90% of its diagnoses right. What do you ask first?",
        [
            wrong(
                "Which k did it use?",
                "Worth knowing later. It will not tell you whether 90% is an achievement.",
            ),
            wrong(
                "Nothing: 90% is good",
                "If 95% of the cases are benign, it is worse than saying benign every time.",
            ),
            right(
                "What would always giving the most common answer score?",
                "That is the baseline. A score means something only beside it.",
            ),
        ],
    ),
    Question(
        "All five neighbours agree, so the confidence is 1. What does that tell you?",
        [
            right(
                "That the five nearest cases agree, and no more",
                "Such answers were right more often, but not always. And a query far from every "
                "known case still has five nearest, which may well agree.",
            ),
            wrong(
                "That the prediction is certain",
                "Some of our unanimous diagnoses were wrong. Five cases are a small sample.",
            ),
            wrong(
                "That the neighbours are very close",
                "The vote ignores how far away they are. Look at the distances for that.",
            ),
        ],
    ),
    Question(
        "When is NumPy faster than plain Python?",
        [
            wrong(
                "Always",
                "On one pair of points it lost: setting up a call costs more than the arithmetic.",
            ),
            right(
                "When one call does the work for many numbers",
                "The cost of the call is paid once, and the loop then runs in compiled code.",
            ),
            wrong(
                "When you call it inside a long loop",
                "Then you pay the cost of the call on every turn. Hand it the whole array.",
            ),
        ],
    ),
]
