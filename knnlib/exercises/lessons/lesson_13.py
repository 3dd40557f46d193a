"""Shrinking: condensing by hand, reducing, editing, and a model of sixty rows."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn.pipeline import make_pipeline
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_validate, train_test_split
from sklearn.preprocessing import StandardScaler

from knnlib import ClusterPrototypes, EditedNN, KNNClassifier, ReducedNN, datasets
from knnlib.exercises import Challenge, Computed, Function, Mistake, Question, Value, right, wrong

MOST_ROWS, LEAST_F1 = 60, 0.8


def reduce_once(kept: list, is_consistent: Callable) -> list:
    remaining = list(kept)
    for row in kept:
        others = [other for other in remaining if other != row]
        if is_consistent(others):
            remaining = others
    return remaining


def _drops_all_at_once(kept: list, is_consistent: Callable) -> list:
    return [row for row in kept if not is_consistent([other for other in kept if other != row])]


def _stops_at_the_first(kept: list, is_consistent: Callable) -> list:
    shorter = ([other for other in kept if other != row] for row in kept)
    return next(filter(is_consistent, shorter), kept)


def _removes_while_looping(kept: list, is_consistent: Callable) -> list:
    for row in kept:
        if is_consistent([other for other in kept if other != row]):
            kept.remove(row)
    return kept


def _reduce_road(answer: Callable, kept: list[int], parish_of: dict[int, str]) -> list[int]:
    def is_consistent(rows: list[int]) -> bool:
        def nearest(house: int, friendly: bool) -> float:
            own = parish_of[house]
            gaps = [abs(row - house) for row in rows if (parish_of[row] == own) == friendly]
            return min(gaps, default=np.inf)

        return all(nearest(house, True) < nearest(house, False) for house in parish_of)

    return sorted(answer(kept, is_consistent))


def survivors(rows: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    distances = cdist(rows, rows)
    np.fill_diagonal(distances, np.inf)
    voters = distances.argsort(axis=1)[:, :k]
    verdicts = labels[voters].mean(axis=1) > 0.5
    return np.flatnonzero(verdicts == labels)


def survivors_as_given(rows: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    distances = cdist(rows, rows)
    voters = distances.argsort(axis=1)[:, :k]
    verdicts = labels[voters].mean(axis=1) > 0.5
    return np.flatnonzero(verdicts == labels)


def _editor(places: Callable[[int], slice]) -> Callable:
    """Return an editor whose voters stand at these places in each row's ranking."""

    def edit(rows: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        voters = cdist(rows, rows).argsort(axis=1)[:, places(k)]
        return np.flatnonzero((2 * labels[voters].sum(axis=1) > voters.shape[1]) == labels)

    return edit


def _editing_cases() -> list[tuple]:
    random = np.random.default_rng(0)
    line = (np.array([[0.0], [1.0], [3.0]]), np.array([0, 0, 1]), 1)
    return [line, *((random.random((14, 2)), random.integers(0, 2, 14), k) for k in (1, 3, 5))]


def pocket_model() -> tuple[list, list]:
    return ["Income", "Family", "CCAvg", "Education"], [EditedNN(), ReducedNN()]


def _measure(answer: Any) -> tuple[int, float]:
    """Return the most rows that any fold or the whole training set keeps, and the mean F1."""
    columns, reducers = answer
    loans = datasets.load_loans()
    accepted = loans.pop("Personal Loan")
    X, _, y, _ = train_test_split(
        loans[list(columns)], accepted, test_size=0.4, random_state=42, stratify=accepted
    )
    model = make_pipeline(StandardScaler(), *reducers, KNNClassifier(1))
    # With few columns, some customers are identical but for their answers. That is no fault here.
    with warnings.catch_warnings(action="ignore"):
        folds = cross_validate(
            model, X, y, cv=3, scoring="f1", return_estimator=True, error_score="raise"
        )
        models = [*folds["estimator"], model.fit(X, y)]
    return max(each[-1].n_samples_fit_ for each in models), folds["test_score"].mean()


def _judge_pocket(answer: Any) -> tuple[bool, str]:
    columns, reducers = answer
    if isinstance(columns, str) or not isinstance(reducers, list | tuple):
        return False, 'Give two lists, such as `["Age", "Income"]` and `[CondensedNN()]`.'
    if "Personal Loan" in columns:
        return False, "`Personal Loan` is the answer, so it cannot be one of the columns."
    if strangers := [name for name in columns if name not in datasets.load_loans()]:
        return False, f"The table has no column called {strangers[0]!r}."
    if any(isinstance(step, type | str) for step in reducers):
        return False, "Make each reducer with brackets and no quotes, as in `[CondensedNN()]`."
    n_rows, f1 = _measure(answer)
    return (
        n_rows <= MOST_ROWS and f1 >= LEAST_F1,
        f"That keeps {n_rows} rows, for an F1 of {f1:.3f}. "
        f"The goal is {MOST_ROWS} rows at most, and {LEAST_F1}.",
    )


EXERCISES = [
    Value(
        "be_hart",
        "Be the algorithm",
        solution={0, 6, 8, 20},
        mistakes=[
            Mistake(
                "Only one pass",
                {0, 8, 20},
                "That is the set after one pass. Is every house still right, now that 8 is kept?",
            ),
            Mistake(
                "The smallest set",
                {6, 8},
                "Those two would be enough, but Hart's rule never drops a house that it has kept.",
            ),
            Mistake(
                "Not house numbers",
                {0, 1, 4},
                "Name each house by its number alone: 0, 20, 6, 18 or 8.",
                when=lambda houses: not {*houses} <= {0, 20, 6, 18, 8},
            ),
        ],
        hints=[
            "With only the house at 0 kept, every house is called A. Which is the first mistake?",
            "The first pass keeps 0, 20 and 8. Now go round again.",
        ],
        reasoning="The first pass keeps 0, then 20 (called A), skips 6 and 18, and keeps 8 (nearer "
        "to 0 than to 20). On the second pass 6 is nearest to 8, an enemy, so it is kept too. The "
        "houses at 0 and 20 are now needless, but the rule has no way to drop them.",
    ),
    Function(
        "reduce_once",
        "Second thoughts",
        solution=reduce_once,
        run=_reduce_road,
        cases=[
            ([0, 1, 9], {0: "A", 1: "A", 9: "B"}),
            ([0, 20, 8, 6], {0: "A", 20: "B", 6: "A", 18: "B", 8: "B"}),
            ([1, 2, 3, 11, 12], {1: "A", 2: "A", 3: "A", 11: "B", 12: "B"}),
            ([0, 5, 9], {0: "A", 5: "B", 9: "A"}),
        ],
        mistakes=[
            Mistake(
                "All dropped at once",
                _drops_all_at_once,
                "Two rows can each be spared because the other is there. Test each row against "
                "those that remain, not against the original list.",
            ),
            Mistake(
                "Stopped at the first",
                _stops_at_the_first,
                "You return as soon as one row has gone. Carry on through the rest.",
            ),
            Mistake(
                "List changed during its own loop",
                _removes_while_looping,
                "Removing from a list while looping over it makes Python skip the next item. "
                "Loop over a copy.",
            ),
        ],
        hints=[
            "Start with `remaining = list(kept)`, and loop over `kept`.",
            "`[other for other in remaining if other != row]` is what would be left without `row`.",
            "If that shorter list is consistent, it becomes `remaining`.",
        ],
        reasoning="Each row is tested against what remains at that moment, so the list is "
        "consistent after every step. Dropping an enemy can free a row that was tested earlier, "
        "which is why `ReducedNN` repeats the pass until nothing more can go.",
    ),
    Function(
        "survivors",
        "An editor that cuts nothing",
        solution=survivors,
        starter=survivors_as_given,
        cases=Computed(_editing_cases),
        mistakes=[
            Mistake(
                "k off by one",
                _editor(lambda k: slice(1, k)),
                "The row no longer votes for itself, but now there are only k − 1 voters.",
            ),
            Mistake(
                "A row voting for itself",
                _editor(lambda k: slice(k + 1)),
                "There are k other voters now, but the row itself is still among them.",
            ),
            Mistake(
                "True and False for numbers",
                lambda rows, labels, k: np.isin(range(len(rows)), survivors(rows, labels, k)),
                "The right rows are marked. `np.flatnonzero` turns the marks into row numbers.",
            ),
        ],
        hints=[
            "Which row is nearest to row 0, and at what distance?",
            "Make each row infinitely far from itself, or skip the first place in each ranking.",
        ],
        reasoning="Every row is at distance 0 from itself, so it was its own first voter, and with "
        "k = 1 its only one. An infinite diagonal removes it. Taking places 1 to k also works "
        "here, but among identical rows it might skip the twin and keep the row itself.",
    ),
    Challenge(
        "sixty_rows",
        "Sixty rows",
        judge=_judge_pocket,
        solution=Computed(pocket_model),
        mistakes=[
            Mistake(
                "Too many rows",
                (["Income", "Family", "CCAvg", "Education"], [ReducedNN()]),
                "Noise and needless columns both make the border longer, and a long border "
                "takes many rows. Which step removes noise?",
                when=lambda answer: _measure(answer)[0] > MOST_ROWS,
            ),
            Mistake(
                "Small, but not good enough",
                (["Age", "Income", "Mortgage"], [ClusterPrototypes(60)]),
                "It fits on the device. Now ask whether each column helps to say who is near whom.",
                when=lambda answer: _measure(answer)[1] < LEAST_F1,
            ),
        ],
        hints=[
            "Lesson 08 found that most of the eleven columns only get in the way.",
            "Try `Income`, `Family`, `CCAvg` and `Education`.",
            "Edit, then reduce. Or give acceptors more than their share of the centres, with "
            "`ClusterPrototypes({0: 40, 1: 20})`.",
        ],
        reasoning="In the four columns that matter, the classes overlap little and their border "
        "is short. Editing then removes few acceptors, and a few dozen rows can mark out what is "
        "left. Fewer columns was the best way to fewer rows.",
    ),
]

QUIZ = [
    Question(
        "A subset is consistent. What can you be sure of?",
        [
            wrong(
                "It gives the same answer as the whole table to any query",
                "That is a boundary-consistent subset, which is usually far larger.",
            ),
            right(
                "1-NN on it classifies every training row rightly",
                "That and no more. Between the training rows, the borders may have moved.",
            ),
            wrong(
                "No smaller subset would do",
                "The whole table is consistent too. Even a reduced set need not be the smallest.",
            ),
        ],
    ),
    Question(
        "Condensing keeps well over half of your table. What is the likeliest reason?",
        [
            wrong(
                "The classes are far apart",
                "Then a row or two of each class would classify all the rest.",
            ),
            wrong(
                "The table has many repeated rows",
                "A copy of a kept row is already right, so repeats make the kept part smaller.",
            ),
            right(
                "The classes overlap, or many labels are wrong",
                "Rows are kept when their neighbours mislead. So the size of a condensed set "
                "is a rough measure of how hard the problem is for 1-NN.",
            ),
        ],
    ),
    Question(
        "You edit the whole table, then cross-validate on what is left. The score leaps. Why?",
        [
            right(
                "The hard rows were removed from the held-out folds too",
                "The model is marked only on rows that their neighbours agree with. Real queries "
                "will not be so kind. Put the editor inside the pipeline.",
            ),
            wrong(
                "The model has become that much better",
                "It may be a little better, but this score cannot tell you: the exam changed.",
            ),
            wrong(
                "Smaller tables are easier to learn from",
                "Random subsets showed the opposite: fewer rows, lower scores.",
            ),
        ],
    ),
    Question(
        "Two identical rows have different labels. What can condensing do?",
        [
            wrong(
                "Keep both, so that both are right",
                "They are the same query, so they get the same answer. One of them is wrong.",
            ),
            wrong(
                "Make more passes until both are right",
                "No number of passes would do. The short loop in this lesson would never end.",
            ),
            right(
                "Get at most one right, and tell you",
                "No consistent subset exists. `CondensedNN` warns, and lists the rows that it "
                "had to give up in `contradictory_indices_`.",
            ),
        ],
    ),
]
