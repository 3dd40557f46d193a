"""Rare cases: SMOTE, resampling without a leak, declining to answer, and outliers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from sklearn.preprocessing import StandardScaler

from knnlib import LocalOutlierFactor, datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong

_ODD_FACTOR = 1.5


def invent(rare: np.ndarray, row: int, step: float) -> np.ndarray:
    distances = np.linalg.norm(rare - rare[row], axis=1)
    neighbour = rare[distances.argsort()[1]]
    return rare[row] + step * (neighbour - rare[row])


def prepare(X: np.ndarray, y: np.ndarray, is_test: np.ndarray) -> tuple:
    copier = RandomOverSampler(random_state=0)
    X_train, y_train = copier.fit_resample(X[~is_test], y[~is_test])
    return X_train, y_train, X[is_test], y[is_test]


def prepare_as_given(X: np.ndarray, y: np.ndarray, is_test: np.ndarray) -> tuple:
    copier = RandomOverSampler(random_state=0)
    X_train, y_train = copier.fit_resample(X, y)
    X_test, y_test = copier.fit_resample(X[is_test], y[is_test])
    return X_train, y_train, X_test, y_test


def selective(shares: np.ndarray, labels: np.ndarray, low: float, high: float) -> tuple:
    answered = (shares <= low) | (shares >= high)
    correct = (shares >= high) == labels
    return np.mean(answered), correct[answered].mean()


def _towards_farthest(rare: np.ndarray, row: int, step: float) -> np.ndarray:
    farthest = rare[np.linalg.norm(rare - rare[row], axis=1).argmax()]
    return rare[row] + step * (farthest - rare[row])


def _split(labels: str, roles: str) -> tuple[np.ndarray, ...]:
    """Return rows numbered from 1, these labels, and a test row for each T in ``roles``."""
    X = np.arange(1, len(labels) + 1)[:, None]
    return X, np.array(list(labels), int), np.array(list(roles)) == "T"


def _prepared(answer: Callable, X: np.ndarray, y: np.ndarray, is_test: np.ndarray) -> dict:
    X_train, y_train, X_test, y_test = answer(X, y, is_test)
    return {
        "trains on": np.unique(X_train).tolist(),
        "class sizes": np.bincount(y_train).tolist(),
        "tests on": np.sort(np.ravel(X_test)).tolist(),
        "test labels": np.sort(y_test).tolist(),
    }


def _votes(shares: list[float], labels: list[int], low: float, high: float) -> tuple[Any, ...]:
    return np.array(shares), np.array(labels), low, high


def _scores_of(car: Any) -> tuple[float, float, float]:
    """Return an added car's k-distance, the median k-distance, and the car's factor."""
    weight, displacement = map(float, car)
    cars = datasets.load_auto_mpg()[["weight", "displacement"]].to_numpy()
    scaled = StandardScaler().fit(cars).transform(np.vstack([cars, [weight, displacement]]))
    detector = LocalOutlierFactor(20).fit(scaled)
    k_distances = detector.kneighbors()[0][:, -1]
    return k_distances[-1], np.median(k_distances), -detector.negative_outlier_factor_[-1]


def _hides_in_plain_sight(car: Any) -> tuple[bool, str]:
    k_distance, median, factor = _scores_of(car)
    return k_distance < median and factor > _ODD_FACTOR, (
        f"Your car's k-distance is {k_distance:.3f}, against a median of {median:.3f}. "
        f"Its factor is {factor:.2f}, against a goal of {_ODD_FACTOR}."
    )


EXERCISES = [
    Value(
        "outvoted",
        "A hopeless election",
        solution=0.467,
        tolerance=0.0075,
        mistakes=[
            Mistake(
                "Empty seats",
                1,
                "The seven nearest are acceptors, but KNN fills all 15 seats, however far it "
                "must go.",
            ),
            Mistake(
                "The whole table",
                0.01,
                "That is their share of all rows. Only the 15 nearest vote.",
            ),
            Mistake("The other side", 0.53, "That is the decliners' share."),
        ],
        hints=["Who are the seven nearest?", "Who takes the other eight seats?"],
        reasoning=(
            "All 7 acceptors vote, and 8 distant decliners fill the other seats: 7/15 is 0.47. "
            "This is the best case, so this model can never predict an acceptor anywhere."
        ),
    ),
    Function(
        "invent",
        "Invent a customer",
        solution=invent,
        cases=[
            (np.array([[2.0, 2], [6, 2], [20, 20]]), 0, 0.25),
            (np.array([[9.0, 9], [1, 5], [3, 1], [8, 0]]), 2, 0.5),
            (np.array([[1.0, 0, 2], [7, 7, 7], [2, 2, 4], [5, 6, 9]]), 3, 0.9),
            (np.array([[4.0, 1], [0, 3], [5, 5], [-2, 2], [9, 1]]), 1, 0.1),
        ],
        mistakes=[
            Mistake(
                "A row as its own neighbour",
                lambda rare, row, step: rare[row],
                "The smallest distance is the row's own 0, so you made a copy. Take the second.",
            ),
            Mistake(
                "Farthest for nearest",
                _towards_farthest,
                "That thread crosses the whole class. SMOTE keeps to near neighbours.",
            ),
            Mistake(
                "From the wrong end",
                lambda rare, row, step: invent(rare, row, 1 - step),
                "A step of 0 should stay at the row, and a step of 1 reach the neighbour.",
            ),
            Mistake(
                "A step backwards",
                lambda rare, row, step: invent(rare, row, -step),
                "You moved away from the neighbour. The way there is neighbour minus row.",
            ),
            Mistake(
                "The row's number for the row",
                lambda rare, row, step: row + step * (invent(rare, row, 1) - row),
                "`row` only says which row. Its coordinates are `rare[row]`.",
            ),
            Mistake(
                "No starting point",
                lambda rare, row, step: invent(rare, row, step) - rare[row],
                "That is the journey. Add it to the row that it starts from.",
            ),
        ],
        hints=[
            "`distances.argsort()` lists the row numbers, nearest first. Which comes first of all?",
            "Start at `rare[row]`, and add `step` times the gap from there to the neighbour.",
        ],
        reasoning=(
            "Place 0 in the ranking is the row itself, so the neighbour is at place 1. Every "
            "column moves by the same fraction, which keeps the point on the line. It also gives "
            "families of 2.4 people: SMOTE takes every column for a measurement."
        ),
    ),
    Function(
        "prepare",
        "Balanced in the wrong places",
        solution=prepare,
        starter=prepare_as_given,
        run=_prepared,
        cases=[
            _split("001001", "...TTT"),
            _split("00010001", "TT...T.T"),
            _split("1000010000100", "TTTT........."),
        ],
        mistakes=[
            Mistake(
                "Test rows in training",
                lambda X, y, is_test: (
                    prepare_as_given(X, y, is_test)[:2] + prepare(X, y, is_test)[2:]
                ),
                "The test rows are real now, but the model trains on them and their copies too. "
                "Split before you resample.",
            ),
            Mistake(
                "Test rows resampled",
                lambda X, y, is_test: (
                    prepare(X, y, is_test)[:2] + prepare_as_given(X, y, is_test)[2:]
                ),
                "The leak is gone, but the test rows are still balanced, and real customers are "
                "not. Leave them as they are.",
            ),
            Mistake(
                "Nothing balanced",
                lambda X, y, is_test: (X[~is_test], y[~is_test], X[is_test], y[is_test]),
                "That is an honest split. Now balance its training rows.",
            ),
        ],
        hints=[
            "Compare `trains on` with `tests on`. Should any row be in both, or tested twice?",
            "The training rows are `X[~is_test]`. Only they go through `fit_resample`.",
        ],
        reasoning=(
            "Resampling is part of training, so it sees only training rows. The test rows stand "
            "for the future, in which acceptors are as rare as ever."
        ),
    ),
    Function(
        "selective",
        "The price of silence",
        solution=selective,
        cases=[
            _votes([0.0, 0.5, 1.0], [0, 1, 0], 0.2, 0.8),
            _votes([0.2, 0.8, 0.4, 0.9], [0, 1, 0, 0], 0.2, 0.8),
            _votes([0.1, 0.3, 0.45, 0.0, 0.25], [0, 0, 1, 1, 1], 0.15, 0.4),
            _votes([0.0, 0.1, 0.6, 0.7, 1.0, 0.95], [0, 0, 1, 0, 1, 1], 0.05, 0.9),
        ],
        mistakes=[
            Mistake(
                "Declined rows marked",
                lambda shares, labels, low, high: (
                    selective(shares, labels, low, high)[0],
                    ((shares >= high) == labels).mean(),
                ),
                "Your accuracy covers every row. Keep only the answered ones before you average.",
            ),
            Mistake(
                "Silence counted as wrong",
                lambda *case: (selective(*case)[0], np.prod(selective(*case))),
                "You divided the right answers by all the rows. Divide by the answered ones.",
            ),
            Mistake(
                "The edges left out",
                lambda shares, labels, low, high: (
                    (answered := (shares < low) | (shares > high)).mean(),
                    ((shares >= high) == labels)[answered].mean(),
                ),
                "A share of exactly `low` or `high` gets an answer. With 15 votes that is common.",
            ),
            Mistake(
                "One answer for a whole array",
                lambda shares, labels, low, high: shares <= low or shares >= high,
                "Python's `or` wants one True or False, and you have one for each row. Use `|`, "
                "with brackets round each comparison.",
            ),
            Mistake(
                "Brackets left out",
                lambda shares, labels, low, high: shares <= low | shares >= high,
                "Python works out `|` before `<=`. Put brackets round each comparison.",
            ),
            Mistake(
                "The band itself",
                lambda shares, labels, low, high: (
                    (inside := (shares > low) & (shares < high)).mean(),
                    ((shares >= high) == labels)[inside].mean(),
                ),
                "Those are the rows that the model abstains on. It answers outside the band.",
            ),
        ],
        hints=[
            "Join two comparisons with `|`, which means or. Put brackets round each.",
            "An array of True and False in square brackets keeps only the rows marked True.",
        ],
        reasoning=(
            "The two numbers have different denominators: all the rows, and the answered rows. "
            "Either alone is easy to make look good, so they are always reported together."
        ),
    ),
    Challenge(
        "odd_car",
        "Hide in plain sight",
        judge=_hides_in_plain_sight,
        solution=(2200, 75),
        mistakes=[
            Mistake(
                "Lost in the crowd",
                (2150, 97),
                "It has little more room than its neighbours. Move it further out of the crowd.",
                when=lambda car: _scores_of(car)[2] <= _ODD_FACTOR,
            ),
            Mistake(
                "Plain for all to see",
                (2000, 400),
                "LOF notices it, but so does k-distance. Stay closer to the tightest crowd, where "
                "a small step counts for a lot.",
                when=lambda car: _scores_of(car)[2] > _ODD_FACTOR,
            ),
        ],
        hints=[
            "The factor is a ratio. For a small distance to look large, the neighbours' must be "
            "tiny.",
            "The tightest crowd is near 2,150 lb and 95 cubic inches. Step just above or below it.",
        ],
        reasoning=(
            "Small cars are packed so tightly that a car just outside them still has 20 neighbours "
            "closer than most cars do. Yet it has much more room than those neighbours have, and "
            "that ratio is what the factor measures."
        ),
    ),
]

QUIZ = [
    Question(
        "You oversample by copying, and then use KNN with k = 1. What do the copies change?",
        [
            wrong(
                "More acceptors are found",
                "With a larger k, yes: one acceptor's copies can fill many seats. Here there is "
                "one.",
            ),
            wrong(
                "The acceptors' regions grow smoother",
                "That takes rows in new places, which SMOTE makes and copying does not.",
            ),
            right(
                "Nothing, exact ties aside",
                "A copy is exactly as far away as its original, so the nearest class is the same.",
            ),
        ],
    ),
    Question(
        "One person in a hundred has a disease. A model trained on equal numbers of sick and "
        "healthy people gives you a share of 0.5. About what is your chance of being sick?",
        [
            right(
                "1%",
                "Each healthy voter stands for 99 times as many people as each sick one. An even "
                "vote means that the model has learned nothing about you.",
            ),
            wrong("50%", "That would hold if half of all people were sick, as in its training."),
            wrong(
                "99%", "Balancing made the disease look commoner, so the correction is downward."
            ),
        ],
    ),
    Question(
        "A model is 99.9% accurate on the cases that it answers. What must you ask first?",
        [
            wrong("Whether k is odd", "That prevents level votes, and says nothing of its worth."),
            right(
                "How often it abstains, and on which cases",
                "It may answer only the easy ones, and hand back every rare case that you wanted.",
            ),
            wrong(
                "Nothing: that is accurate enough",
                "A model that answers one easy case and no other can score 100%.",
            ),
        ],
    ),
    Question(
        "Thirty similar frauds form a tight cluster, far from all the honest rows. What does LOF "
        "with k = 10 make of them?",
        [
            wrong(
                "Very high factors, since they are far from the rest",
                "Their ten nearest are all other frauds, so the rest never come into it.",
            ),
            right(
                "Factors near 1",
                "Each is as crowded as its neighbours. To see a group as odd, k must exceed its "
                "size.",
            ),
            wrong(
                "Factors near 0, since the cluster is tight",
                "Tightness cancels: each is compared with its neighbours, who are just as crowded.",
            ),
        ],
    ),
]
