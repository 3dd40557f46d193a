"""Your own data: codes for missing values, leaks, and checking new rows against the old."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from knnlib import datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong


def fill_masses(masses: pd.Series) -> pd.Series:
    typical = masses[masses != -999].mean()
    return masses.replace(-999, typical)


def fill_masses_as_given(masses: pd.Series) -> pd.Series:
    typical = masses.mean()
    return masses.replace(-999, typical)


def for_the_lab(predictions: pd.DataFrame, budget: int) -> set[str]:
    least_sure_first = predictions.sort_values("probability")
    return set(least_sure_first["ring"].head(budget))


def changed_columns(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    shift = (new.mean() - old.mean()).abs() / old.std()
    spread = new.std() / old.std()
    is_familiar = (shift < 1) & (spread > 0.5)
    return list(old.columns[~is_familiar])


def _calls(*probabilities: float) -> pd.DataFrame:
    """Predictions that alternate between female and male, with these probabilities."""
    table = pd.DataFrame({"ring": [f"P{n + 1}" for n in range(len(probabilities))]})
    table["prediction"] = np.where(table.index % 2, "male", "female")
    table["probability"] = probabilities
    return table


def _seasons() -> list[tuple[str, pd.DataFrame, pd.DataFrame, set[str]]]:
    """What happened, the old and the new rows, and the columns to notice."""
    birds = datasets.load_penguins().dropna()
    numbers = birds.filter(regex="_(mm|g)$").assign(eggs=2.0 * (birds["sex"] == "female"))
    old, new = numbers[birds["year"] < 2009], numbers[birds["year"] == 2009]
    mass, bill, flipper = "body_mass_g", "bill_length_mm", "flipper_length_mm"
    changes: list[tuple[str, dict[str, Any]]] = [
        ("nothing changed but the birds", {}),
        ("no eggs had been laid yet", {"eggs": 0.0}),
        ("the masses were in kilograms", {mass: new[mass] / 1000}),
        ("someone typed 200 for every flipper", {flipper: 200.0}),
        ("the callipers read 12 mm too long", {bill: new[bill] + 12}),
        ("the scales were broken and the masses left empty", {mass: np.nan}),
    ]
    return [(story, old.copy(), new.assign(**change), set(change)) for story, change in changes]


def _judge_alarm(alarm: Callable[[pd.DataFrame, pd.DataFrame], Any]) -> tuple[bool, str]:
    for story, old, new, changed in _seasons():
        named = alarm(old, new)
        if named is None or isinstance(named, str | pd.DataFrame) or not np.iterable(named):
            return False, "Return a list of column names, or an empty list if all is well."
        if (named := set(named)) - changed:
            false_alarm = sorted(map(str, named - changed))[0]
            return False, f"In a season when {story}, you named `{false_alarm}`, which was fine."
        if changed - named:
            return False, f"In a season when {story}, you missed `{min(changed)}`."
    return True, "You caught all five faults, and let the ordinary season pass."


def _any_difference(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    return list(old.columns[old.mean() != new.mean()])


def _means_only(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    return list(old.columns[(new.mean() - old.mean()).abs() > 0.7 * old.std()])


def _blind_to_empty(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    shifted = (new.mean() - old.mean()).abs() > old.std()
    return list(old.columns[shifted | (new.std() < 0.5 * old.std())])


def _behaves_like(example: Callable[..., list[str]]) -> Callable[[Any], bool]:
    return lambda alarm: all(
        set(alarm(old, new)) == set(example(old, new)) for _, old, new, _ in _seasons()
    )


EXERCISES = [
    Function(
        "fill_masses",
        "A bird of minus 999 grams",
        solution=fill_masses,
        starter=fill_masses_as_given,
        cases=[
            (pd.Series([3000.0, -999, 4000]),),
            (pd.Series([-999.0, 3200, 3300, 5500, -999]),),
            (pd.Series([4100.0, 3900, 2900, 6100]),),
            (pd.Series([5000.0, 3100, -999, 3600, 3500]),),
        ],
        mistakes=[
            Mistake(
                "Rows lost",
                lambda masses: masses[masses != -999],
                "The codes are gone, but so are those birds. Return one mass for each bird.",
            ),
            Mistake(
                "Codes counted as zero",
                lambda masses: masses.replace(-999, masses.clip(lower=0).mean()),
                "A bird of 0 g drags the mean down too. Leave those birds out of the mean.",
            ),
            Mistake(
                "Median for mean",
                lambda masses: masses.replace(-999, masses[masses != -999].median()),
                "A median is a fine choice, and the study's own, but this task asks for the mean.",
            ),
        ],
        hints=[
            "Work out by hand what `typical` is for 3000, -999 and 4000.",
            "`masses[masses != -999]` holds only the birds that were weighed.",
        ],
        reasoning="The mean was taken while the codes were still in the column, so they pulled "
        "down the very number that replaced them. Afterwards no -999 is left to give the fault "
        "away. Turn codes into empty cells first, before any arithmetic.",
    ),
    Value(
        "giveaway",
        "Which column gives it away?",
        solution="lab_code",
        mistakes=[
            Mistake(
                "An identifier",
                "ring",
                "`ring` will go too, but because each bird has its own. It says nothing of sex.",
            ),
            Mistake(
                "An honest clue",
                "body_mass_g",
                "Males are heavier on average, but many females outweigh many males.",
            ),
            Mistake(
                "Nearly, but not quite",
                "eggs",
                "A sharp guess: hold on to it. But some females laid none, so it makes mistakes. "
                "Another column makes none at all.",
            ),
        ],
        hints=[
            "Try `pd.crosstab(birds[name], birds['sex'].str.strip().str.lower())` on a column.",
            "Which column is the laboratory's answer in another alphabet?",
        ],
        reasoning="Female birds have the chromosomes ZW and males ZZ, so `lab_code` is the target "
        "under another name. A model that had it would be perfect, and of no use to anyone who "
        "has not already paid for the test.",
    ),
    Function(
        "for_the_lab",
        "Spend the budget well",
        solution=for_the_lab,
        cases=[
            (_calls(0.9, 0.6), 1),
            (_calls(0.55, 1.0, 0.8, 0.65, 0.95), 2),
            (_calls(0.98, 0.7, 0.85, 0.52, 0.9, 0.75), 4),
            (_calls(0.8, 0.99, 0.6), 5),
        ],
        mistakes=[
            Mistake(
                "The surest birds",
                lambda table, budget: set(table.nlargest(budget, "probability")["ring"]),
                "These are the birds for which a test is least likely to change the answer.",
            ),
            Mistake(
                "Not sorted",
                lambda table, budget: set(table["ring"].head(budget)),
                "These are simply the first birds in the file. Sort before you take.",
            ),
        ],
        hints=[
            "`probability` is the share of the vote for the predicted sex: 0.5 is a toss-up.",
            "`sort_values` puts the smallest first, and `head(budget)` takes from the top.",
        ],
        reasoning="A test teaches most where the vote was closest. Sorting by `probability` puts "
        "those birds first, whichever sex they were given.",
    ),
    Challenge(
        "changed_columns",
        "Build a smoke alarm",
        judge=_judge_alarm,
        solution=changed_columns,
        mistakes=[
            Mistake(
                "Any difference at all",
                _any_difference,
                "No two seasons have the same mean. Measure the gap in standard deviations, and "
                "allow a small one.",
                when=_behaves_like(_any_difference),
            ),
            Mistake(
                "Means alone",
                _means_only,
                "A column can keep its mean and still be broken. Compare the spreads as well.",
                when=_behaves_like(_means_only),
            ),
            Mistake(
                "Blind to an empty column",
                _blind_to_empty,
                "An empty column has the mean NaN, and every comparison with NaN is false. Test "
                "that a column is fine, and name those that are not.",
                when=_behaves_like(_blind_to_empty),
            ),
        ],
        hints=[
            "Look at `old.mean()`, `new.mean()`, `old.std()` and `new.std()` side by side.",
            "Divide the gap between the means by `old.std()`, so that one limit suits every unit.",
            "A column that is stuck at one value has no spread, wherever its mean is.",
        ],
        reasoning="A familiar column has about the same centre and about the same spread. Asking "
        "whether it is familiar, and naming the rest, also catches an empty one. The alarm needs "
        "no labels, so it can ring on the day that the new file arrives, long before any result "
        "comes back from the laboratory.",
    ),
]

QUIZ = [
    Question(
        "You want to predict, on the day of booking, which hotel guests will cancel. "
        "Which column is a leak?",
        [
            wrong(
                "How many days ahead the room was booked",
                "It may be a strong clue, but it is known on the day of booking. Strong is fine.",
            ),
            wrong(
                "The booking number",
                "It is an identifier, and should go, but it holds no news from the future.",
            ),
            right(
                "The guest's bill at the bar",
                "It is filled in after the stay, and is 0 for everyone on the day of booking.",
            ),
        ],
    ),
    Question(
        "Why did the test rows not expose the `eggs` column?",
        [
            right(
                "They came from the same finished seasons, so their eggs had been counted too",
                "A test speaks only for rows like the test rows. The leak was on both sides.",
            ),
            wrong(
                "There were too few of them",
                "A million such rows would have given the same high score, with more confidence.",
            ),
            wrong(
                "The model had seen them in training",
                "It had not. The split was honest; the column was not.",
            ),
        ],
    ),
    Question(
        "Your study scores 84%. With another seed it scores 91%. What do you report?",
        [
            wrong("91%, with its seed", "That is repeatable, but it is the luckier of two draws."),
            right(
                "The first, with its interval, or else all the seeds that you tried",
                "The seed changes the test, not the method. Choosing it by the score is cheating.",
            ),
            wrong(
                "Nothing: the study is broken",
                "On a small table such a gap is ordinary. The interval says as much.",
            ),
        ],
    ),
    Question(
        "The table is confidential, and a colleague asks how the study went. What do you send?",
        [
            wrong(
                "The folder: it holds only a model",
                "A KNN model is its training rows, so the folder holds most of the table.",
            ),
            wrong(
                "The folder without the columns of names",
                "Those are already gone, but the other columns may still identify someone.",
            ),
            right(
                "`report.html`, after reading it",
                "It quotes no row. It does name the columns and the answers, so look first.",
            ),
        ],
    ),
]
