"""Missing values: donors, the exam on hidden cells, and its limits."""

from typing import Any

import numpy as np
import pandas as pd

from knnlib import KNNImputer, datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong


def borrow(distances: pd.Series, values: pd.Series, k: int) -> float:
    nearest_donors = distances[values.notna()].nsmallest(k).index
    return values[nearest_donors].mean()


def mark(guesses: np.ndarray, answers: np.ndarray, hidden: np.ndarray) -> float:
    errors = np.abs(guesses - answers)
    return errors[hidden].mean()


def mark_as_given(guesses: np.ndarray, answers: np.ndarray, hidden: np.ndarray) -> float:
    errors = guesses - answers
    return errors.mean()


def _rows(distances: list[float], values: list[float | None], k: int) -> tuple[Any, ...]:
    names = list("PQRSTUV")[: len(values)]
    return pd.Series(distances, names, float), pd.Series(values, names, float), k


def _exam(guesses: list[float], answers: list[float], hidden: list[int]) -> tuple[Any, ...]:
    return np.array(guesses, float), np.array(answers, float), np.array(hidden, bool)


def _fills_experience(columns: list[str]) -> tuple[bool, str]:
    loans = datasets.load_loans().query("Experience >= 0")
    names = [columns] if isinstance(columns, str) else list(columns)
    if strangers := [name for name in names if name not in loans.columns]:
        return False, f"The table has no column called {strangers[0]!r}."
    hidden = np.arange(len(loans)) % 10 == 0
    holed = loans[list(dict.fromkeys(names))].assign(Experience=loans["Experience"].mask(hidden))
    guesses = KNNImputer().fit_transform(holed)["Experience"]
    miss = mark(guesses.to_numpy(), loans["Experience"].to_numpy(), hidden)
    return miss < 1, f"With 5 donors the mean miss is {miss:.2f} years. The goal is under 1."


EXERCISES = [
    Value(
        "complete_rows",
        "How much would be left?",
        solution=0.478,
        tolerance=0.009,
        mistakes=[
            Mistake("Cells for rows", 0.9, "That share of the cells survives. A row needs seven."),
            Mistake(
                "Chances added",
                0.3,
                "Taking off a tenth seven times counts a row with two gaps twice. Multiply.",
            ),
            Mistake("The damaged rows", 0.52, "That is the share with a gap. How many have none?"),
            Mistake("A percentage", 48, "Give a share between 0 and 1.", when=lambda n: n > 1),
        ],
        hints=[
            "The first cell is there 0.9 of the time. How often are the first two both there?",
            "Independent chances multiply: 0.9 × 0.9 × … for seven columns.",
        ],
        reasoning=(
            "All seven cells must survive, and 0.9 to the power 7 is 0.48. Losing a tenth of the "
            "cells would cost over half of the rows. With 30 columns, only 4% would be left."
        ),
    ),
    Function(
        "borrow",
        "Choose the donors",
        solution=borrow,
        cases=[
            _rows([1, 2, 3], [None, 10, 30], 1),
            _rows([4, 1, 2, 9], [40, 10, None, 90], 2),
            _rows([5, 3, 8, 1, 2], [7, 1, 20, 4, 13], 3),
            _rows([0.7, 0.1, 2.5, 0.4, 1.9, 0.2, 1.1], [6, None, 50, 0, 21, None, 9], 3),
        ],
        mistakes=[
            Mistake(
                "Neighbours for donors",
                lambda distances, values, k: values[distances.nsmallest(k).index].mean(),
                "Some of your k nearest have nothing to lend, so fewer than k are averaged. "
                "Set the rows with gaps aside before you take the nearest.",
            ),
            Mistake(
                "Farthest for nearest",
                lambda distances, values, k: borrow(-distances, values, k),
                "These are the donors least like our row. Take the smallest distances.",
            ),
            Mistake(
                "Distances for labels",
                lambda distances, values, k: values[distances[values.notna()].nsmallest(k)].mean(),
                "Those are the right donors, but you hold their distances. Their labels are the "
                "`.index`.",
            ),
            Mistake(
                "Smallest values",
                lambda distances, values, k: values.nsmallest(k).mean(),
                "You ranked the rows by their values. Rank them by distance.",
            ),
            Mistake(
                "A gap taken for zero",
                lambda distances, values, k: borrow(distances, values.fillna(0), k),
                "An unknown value is not 0. A row with a gap should not be a donor at all.",
            ),
        ],
        hints=[
            "`values.notna()` is True for the rows that have something to lend.",
            "Keep those rows of `distances`, then use `.nsmallest(k).index`.",
        ],
        reasoning=(
            "Filter first, then rank. The other way round, a row whose neighbours share its gap "
            "gets too few donors, or none. So each gap in a row can have different donors."
        ),
    ),
    Function(
        "mark",
        "A generous examiner",
        solution=mark,
        starter=mark_as_given,
        cases=[
            _exam([12, 18, 30], [10, 20, 30], [1, 1, 0]),
            _exam([5, 5, 1, 8], [5, 5, 7, 8], [0, 0, 1, 0]),
            _exam([3, 9, 4, 6, 2], [4, 9, 1, 6, 7], [1, 0, 1, 0, 1]),
            _exam([3, 2, 4, 6, 8], [3, 2, 1, 6, 8], [1, 0, 1, 0, 0]),
        ],
        mistakes=[
            Mistake(
                "Marks for copying",
                lambda guesses, answers, hidden: np.abs(guesses - answers).mean(),
                "One fault is left. Cells that were never hidden are always right, and they "
                "water down the mean.",
            ),
            Mistake(
                "Misses that cancel",
                lambda guesses, answers, hidden: (guesses - answers)[hidden].mean(),
                "One fault is left. A guess 2 too high and a guess 2 too low average to no error.",
            ),
            Mistake(
                "Sign dropped too late",
                lambda guesses, answers, hidden: abs((guesses - answers)[hidden].mean()),
                "The misses have cancelled by then. Drop each one's sign before you average.",
            ),
        ],
        hints=[
            "Work out the first input by hand. Which cells were guesses, and how far off is each?",
            "Use `np.abs` on the errors, and keep only `errors[hidden]`.",
        ],
        reasoning=(
            "Signed errors cancel, so even the column's mean would look nearly perfect. And if a "
            "tenth of the cells were hidden, marking them all makes any miss look ten times "
            "smaller."
        ),
    ),
    Value(
        "ceiling",
        "The heaviest guess",
        solution=5000,
        mistakes=[
            Mistake(
                "Beyond the donors",
                6300,
                "A guess is a mean of recorded masses. Can a mean exceed everything in it?",
                when=lambda grams: grams > 5000,
            ),
            Mistake(
                "Too many donors",
                4000,
                "It could go higher. With k = 1 the guess is one bird's recorded mass.",
                when=lambda grams: 100 < grams < 5000,
            ),
        ],
        hints=["Which birds can be donors?", "What is the heaviest that a donor can be?"],
        reasoning=(
            "Every donor weighs 5,000 g or less, and so does any mean of donors. Neighbours cannot "
            "reach beyond their data, as lesson 05 found, and every one of these gaps lies beyond "
            "it."
        ),
    ),
    Challenge(
        "experience",
        "A working life",
        judge=_fills_experience,
        solution=["Age"],
        mistakes=[
            Mistake(
                "The best clue left out",
                ["Income", "Education"],
                "Which column puts a limit on how long someone can have worked?",
                when=lambda names: "Age" not in names and {*names} <= {*datasets.load_loans()},
            ),
            Mistake(
                "Too many voices",
                ["Age", "Income", "Family", "CCAvg", "Education", "Mortgage", "Online"],
                "Each column has an equal say, so those with no bearing on experience drown out "
                "those with some. Try fewer.",
                when=lambda names: "Age" in names and {*names} <= {*datasets.load_loans()},
            ),
        ],
        hints=[
            'Start with one column, as in `["Income"]`, and find the best. Do more help?',
            "Years of work are roughly years of life, less the years before the first job.",
        ],
        reasoning=(
            "Experience is nearly age less the years spent growing up, so one column says almost "
            "everything, and six more can double the miss. An imputer is a KNN model like any "
            "other: it is only as good as its idea of near, and irrelevant columns spoil that."
        ),
    ),
]

QUIZ = [
    Question(
        "A row lacks both its mass and its sex. Do the two gaps get the same five donors?",
        [
            wrong(
                "Yes: a row has only one set of nearest neighbours",
                "It has one ranking of neighbours, but not everyone in it can lend everything.",
            ),
            right(
                "Not always: each gap takes the nearest rows that have that column",
                "A close neighbour with a mass but no sex is a donor for one gap only.",
            ),
            wrong(
                "No: the mass is filled first, and then helps to find donors for the sex",
                "Some methods work in rounds like that. Here distances use only real values.",
            ),
        ],
    ),
    Question(
        "In a survey, the highest earners tend to leave their income blank. Your imputer does well "
        "on incomes that you hide at random. What do you expect of the real gaps?",
        [
            wrong(
                "They will be filled as well as the hidden ones",
                "You could hide only incomes that were given, and those are the lower ones.",
            ),
            wrong(
                "Larger misses, but as often high as low",
                "The misses lean one way, so they will not cancel in an average either.",
            ),
            right(
                "Guesses that are mostly too low",
                "The donors are the people who answered, and they earn less than those who did "
                "not.",
            ),
        ],
    ),
    Question(
        "A column codes three regions as 1, 2 and 3. How should you prepare it for `KNNImputer`?",
        [
            right(
                'Convert it with `.astype("category")`',
                "Then regions only match or differ, and the donors vote for a real one.",
            ),
            wrong(
                "Leave it, and round the guesses",
                "Donors from regions 1 and 3 would average to 2, where none of them lives.",
            ),
            wrong(
                "Standardise it",
                "That changes the unit, and still treats region 2 as halfway from 1 to 3.",
            ),
        ],
    ),
    Question(
        "You fill a third of a column from neighbours. What tends to happen to its spread?",
        [
            wrong(
                "It grows, because guesses add noise",
                "Averaging removes noise. A guess is tamer than the value that it stands for.",
            ),
            right(
                "It shrinks, because means are less extreme than single values",
                "So a filled table looks tidier, and its patterns surer, than the truth. The "
                "median shrinks it more still.",
            ),
            wrong(
                "Nothing, because the donors are real rows",
                "That is roughly so with one donor. A mean of five lies between their extremes.",
            ),
        ],
    ),
]
