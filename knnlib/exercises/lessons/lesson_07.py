"""Choosing k: a tempting rule, leave-one-out, two leaks, and a cautious choice."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler, scale

from knnlib import KNNClassifier
from knnlib.exercises import Function, Mistake, Question, Value, right, wrong


def leave_one_out(distances: np.ndarray, labels: np.ndarray) -> float:
    distances = distances.copy()
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argmin(axis=1)
    return (labels[nearest] != labels).mean()


def _second_in_order(distances: np.ndarray, labels: np.ndarray) -> float:
    return (labels[distances.argsort(kind="stable")[:, 1]] != labels).mean()


def predict_fold(train: np.ndarray, labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    scaler = StandardScaler().fit(train)
    model = KNNClassifier(1).fit(scaler.transform(train), labels)
    return model.predict(scaler.transform(held_out))


def predict_fold_as_given(
    train: np.ndarray, labels: np.ndarray, held_out: np.ndarray
) -> np.ndarray:
    scaler = StandardScaler()
    model = KNNClassifier(1).fit(scaler.fit_transform(train), labels)
    return model.predict(scaler.fit_transform(held_out))


def _one_scaler_for_all(train: np.ndarray, labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    rows = scale(np.vstack([train, held_out]))
    return _nearest_label(rows[: len(train)], labels, rows[len(train) :])


def _nearest_label(train: np.ndarray, labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    return KNNClassifier(1).fit(train, labels).predict(held_out)


def final_report(errors: pd.DataFrame) -> tuple[int, float]:
    k = errors["validation"].idxmin()
    return k, errors.loc[k, "test"]


def final_report_as_given(errors: pd.DataFrame) -> tuple[int, float]:
    k = errors["test"].idxmin()
    return k, errors["test"].min()


def cautious_k(errors: pd.DataFrame) -> int:
    means = errors.mean(axis="columns")
    best = means.idxmin()
    standard_error = errors.loc[best].std() / np.sqrt(errors.shape[1])
    return means[means <= means[best] + standard_error].index.max()


def _within(errors: pd.DataFrame, margin: float) -> pd.Index:
    """Return each k whose mean error is no more than ``margin`` above the lowest."""
    means = errors.mean(axis="columns")
    return means.index[means <= means.min() + margin]


def _best_row(errors: pd.DataFrame) -> pd.Series:
    return errors.loc[errors.mean(axis="columns").idxmin()]


def _on_a_line(places: list[float], labels: str) -> tuple[np.ndarray, np.ndarray]:
    return np.abs(np.subtract.outer(places, places)).astype(float), np.array(list(labels))


def _fold(train: list, labels: str, held_out: list) -> tuple[np.ndarray, ...]:
    return np.array(train, dtype=float), np.array(list(labels)), np.array(held_out, dtype=float)


def _by_k(rows: dict[int, list[float]], columns: list[str] | None = None) -> tuple[pd.DataFrame]:
    return (pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("k"),)


_PILES = ["train", "validation", "test"]

EXERCISES = [
    Value(
        "first_rise",
        "Where does it stop?",
        solution=(3, 6),
        mistakes=[
            Mistake("k off by one", (4, 6), "At k = 4 it sees the rise, and so it steps back."),
            Mistake("Looking ahead", (6, 6), "You can see the whole list. The rule cannot."),
            Mistake("Counted from 0", (2, 5), "The first number in the list belongs to k = 1."),
            Mistake("Mistakes for k", (24, 15), "Those are the mistakes. Which k made each?"),
        ],
        hints=[
            "Walk along the list, and stop as soon as the next number is larger.",
            "The first rise is from 24 to 25. Which k made 24 mistakes, and which made fewest?",
        ],
        reasoning="The rule keeps k = 3, with 24 mistakes, and never learns that k = 6 makes 15. "
        "A single extra mistake was enough to turn it back.",
    ),
    Function(
        "leave_one_out",
        "Everyone but me",
        solution=leave_one_out,
        cases=[
            _on_a_line([0, 1, 5], "aab"),
            _on_a_line([0, 1, 10, 12], "aabb"),
            _on_a_line([0, 2, 3, 7, 12], "abaab"),
            _on_a_line([4, 4, 9, 10, 20], "abbba"),
            _on_a_line([1, 1, 6, 8], "aabb"),
        ],
        mistakes=[
            Mistake(
                "A row votes for itself",
                lambda distances, labels: (labels[distances.argmin(axis=1)] != labels).mean(),
                "Each row's smallest distance is the 0 to itself. Put that one out of reach.",
            ),
            Mistake(
                "Twins left out too",
                lambda distances, labels: leave_one_out(
                    np.where(distances == 0, np.inf, distances), labels
                ),
                "You ruled out every 0, but two different rows can be in the same place. Rule "
                "out a row by its position, on the diagonal.",
            ),
            Mistake(
                "Second nearest taken on trust",
                _second_in_order,
                "If a row has a twin, the twin may sort first and the row itself second. Rule "
                "out the diagonal instead.",
            ),
            Mistake(
                "Farthest for nearest",
                lambda distances, labels: leave_one_out(-distances, labels),
                "You picked each row's largest distance.",
            ),
            Mistake(
                "Accuracy for error",
                lambda distances, labels: 1 - leave_one_out(distances, labels),
                "That is the share that are right. Return the share that are wrong.",
            ),
        ],
        hints=[
            "A row's distance to itself is on the diagonal. What value can never be the nearest?",
            "Use `np.inf`. Then `argmin(axis=1)` gives the position of each row's neighbour.",
            "`labels[nearest]` are the predictions. Compare them with `labels`, and take the mean.",
        ],
        reasoning="Making a row infinitely far from itself is the same as leaving it out, so one "
        "table of distances does the work of a fit for every row.",
    ),
    Function(
        "predict_fold",
        "Two rulers",
        solution=predict_fold,
        starter=predict_fold_as_given,
        cases=[
            _fold([[0], [10]], "ab", [[7], [9]]),
            _fold([[0, 0], [2, 2]], "ab", [[1.8, 0], [0, 40]]),
            _fold([[0, 100], [1, 300], [4, 200]], "abc", [[4, 290], [0.5, 190], [1, 260]]),
        ],
        mistakes=[
            Mistake(
                "Scaler fitted on test rows",
                lambda train, labels, held_out: _nearest_label(
                    scale(train), labels, scale(held_out)
                ),
                "The held-out rows are still scaled by their own mean and spread, so each one's "
                "answer depends on the company that it keeps.",
            ),
            Mistake(
                "Scaler fitted on all the rows",
                _one_scaler_for_all,
                "There is one ruler now, but the held-out rows helped to make it. That is a leak.",
            ),
            Mistake(
                "Held-out rows not scaled",
                lambda train, labels, held_out: _nearest_label(scale(train), labels, held_out),
                "The model stored scaled rows, and you are asking it about raw ones.",
            ),
            Mistake("No scaling", _nearest_label, "Nothing leaks now, but keep the scaler."),
        ],
        hints=[
            "`fit_transform` does two things. How many times does this scaler learn?",
            "The held-out rows need `transform` alone. Or let a pipeline do it for you.",
        ],
        reasoning="The scaler learns once, from the training rows, and both sets are measured "
        "with that ruler. A good test for leaks: a row's prediction should be the same whether "
        "it is sent alone or with others.",
    ),
    Function(
        "final_report",
        "A flattering report",
        solution=final_report,
        starter=final_report_as_given,
        cases=[
            _by_k({1: [0, 0.2, 0.12], 5: [0.08, 0.14, 0.17]}, _PILES),
            _by_k({1: [0, 0.25, 0.3], 3: [0.1, 0.11, 0.16], 9: [0.13, 0.15, 0.1]}, _PILES),
            _by_k({3: [0.05, 0.3, 0.2], 7: [0.1, 0.22, 0.18], 21: [0.2, 0.21, 0.24]}, _PILES),
        ],
        mistakes=[
            Mistake(
                "k chosen on test rows",
                lambda errors: (errors["test"].idxmin(), errors["test"].min()),
                "The test rows still pick k, so they can no longer judge it.",
            ),
            Mistake(
                "Best test error reported",
                lambda errors: (errors["validation"].idxmin(), errors["test"].min()),
                "You choose k properly now, but report the test error of a luckier k.",
            ),
            Mistake(
                "Validation error reported",
                lambda errors: (errors["validation"].idxmin(), errors["validation"].min()),
                "That error was picked for being the lowest, so it tends to be too low.",
            ),
            Mistake(
                "k chosen on training rows",
                lambda errors: final_report(errors.assign(validation=errors["train"])),
                "On the training rows each row votes for itself, which favours the smallest k.",
            ),
        ],
        hints=[
            "Each column has one job. Which is for choosing, and which for the final figure?",
            "Choose on `validation`. Then look up that k's test error with `errors.loc`.",
        ],
        reasoning="The validation rows choose and the test rows judge, even when another k would "
        "have looked better on them. Better still, never compute the rest of the test column: "
        "what you have not seen cannot tempt you.",
    ),
    Function(
        "cautious_k",
        "The smoothest k that is good enough",
        solution=cautious_k,
        cases=[
            _by_k({1: [0.3, 0.3], 5: [0.1, 0.2], 9: [0.17, 0.17]}),
            _by_k({3: [0.1, 0.2, 0.1, 0.2], 7: [0.16] * 4, 15: [0.19] * 4, 31: [0.4] * 4}),
            _by_k({1: [0.21] * 3, 3: [0.1, 0.2, 0.3], 5: [0.4] * 3, 7: [0.22] * 3}),
            _by_k({1: [0.1, 0.11, 0.12], 11: [0.3, 0.2, 0.25]}),
            _by_k({1: [0.1, 0.3], 3: [0.26] * 2} | {k: [0.5] * 2 for k in range(5, 17, 2)}),
        ],
        mistakes=[
            Mistake(
                "The lowest error wins",
                lambda errors: _best_row(errors).name,
                "That is the ordinary choice. Is a larger k nearly as good?",
            ),
            Mistake(
                "Standard deviation for standard error",
                lambda errors: _within(errors, _best_row(errors).std()).max(),
                "A mean is steadier than one fold. Divide by the root of the number of folds.",
            ),
            Mistake(
                "Rows counted for folds",
                lambda errors: _within(errors, _best_row(errors).std() / len(errors) ** 0.5).max(),
                "`len(errors)` counts the values of k. The folds are the columns.",
            ),
            Mistake(
                "Smallest for smoothest",
                lambda errors: _within(errors, _best_row(errors).sem()).min(),
                "In KNN it is the larger k that gives the smoother, simpler map.",
            ),
        ],
        hints=[
            '`errors.mean(axis="columns")` has a mean for each k. `.idxmin()` finds the best.',
            "The limit is that mean, plus its row's `.std()` over the root of the row's length.",
            "Keep the means that are within the limit, and take the largest of their index.",
        ],
        reasoning="This is called the one-standard-error rule. It treats the values of k that the "
        "folds cannot tell apart as equals, and prefers the one least swayed by any single row. "
        "Folds share training rows, so this standard error is a rough guide, not an exact one.",
    ),
]

QUIZ = [
    Question(
        "Training error is 1% and validation error is 20%. What should you try?",
        [
            wrong("A smaller k", "That follows the training rows still more closely."),
            right(
                "A larger k",
                "A wide gap is the mark of overfitting. More voters drown out the odd rows.",
            ),
            wrong("Validating on the training rows", "That hides the gap without closing it."),
        ],
    ),
    Question(
        "You have ten X-rays of each of 50 patients, and want to diagnose new patients. How "
        "should you make the folds?",
        [
            wrong(
                "Shuffle all 500 pictures well",
                "A picture's nearest neighbour will be another of the same patient. You would be "
                "measuring how well the model recognises people.",
            ),
            wrong("Leave one picture out at a time", "The other nine are always left in: worse."),
            right(
                "Keep each patient's pictures in one fold",
                "Held-out rows should be new in the same way that future rows will be.",
            ),
        ],
    ),
    Question(
        "Which step is safe to do on the whole table, before you split it?",
        [
            right(
                "Converting grams to kilograms",
                "It learns nothing from the rows: each is changed without a look at any other.",
            ),
            wrong(
                "Filling empty cells with the column's median",
                "The median is learned from the rows. The leak is small, but it is a leak.",
            ),
            wrong(
                "Keeping the columns that best match the label",
                "That reads the held-out labels. It made pure noise look like a good model.",
            ),
        ],
    ),
    Question(
        "On 100 test rows, your model gets 88 right and a rival gets 86. What can you say?",
        [
            wrong("Yours is better", "Two rows could easily fall the other way in the next 100."),
            right(
                "This test cannot tell them apart",
                "Even if they differ on only those two rows, that is two heads in two tosses.",
            ),
            wrong(
                "They are equally good",
                "Failing to show a difference is not showing that there is none.",
            ),
        ],
    ),
]
