"""The loan study: honest scores, leaks from the test rows, and a better column."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnlib import KNNClassifier, choose_k, datasets
from knnlib.exercises import Challenge, Function, Mistake, Question, Value, right, wrong


def three_scores(found: int, wasted: int, missed: int) -> tuple[float, float, float]:
    precision = found / (found + wasted)
    recall = found / (found + missed)
    return precision, recall, 2 * precision * recall / (precision + recall)


def standardise(train: Any, test: Any) -> tuple[Any, Any]:
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(test)


def standardise_as_given(train: Any, test: Any) -> tuple[Any, Any]:
    everyone = pd.concat([train, test])
    scaler = StandardScaler().fit(everyone)
    return scaler.transform(train), scaler.transform(test)


def pick_k(ks: list[int], X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> int:
    return choose_k(KNNClassifier(), X_train, y_train, ks=ks, cv=5).best_k


def pick_k_as_given(ks: list[int], X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> int:
    accuracy = {}
    for k in ks:
        model = KNNClassifier(k).fit(X_train, y_train)
        accuracy[k] = model.score(X_test, y_test)
    return max(ks, key=lambda k: accuracy[k])


def three_columns(customers: pd.DataFrame) -> pd.DataFrame:
    likely = (customers["Education"] > 1) | (customers["Family"] > 2)
    return customers[["Income", "CCAvg"]].assign(likely=likely.astype(int))


def _scaled_by(answer: Callable, train: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
    """Run an answer, allowing pandas' standard deviation, which divides by n - 1."""
    parts = [np.asarray(part, float) for part in answer(train, test)]
    if np.allclose(parts[0].std(axis=0, ddof=1), 1):
        return [part / parts[0].std(axis=0) for part in parts]
    return parts


def _tables(train: list, test: list) -> tuple[pd.DataFrame, ...]:
    columns = ["Income", "Family"][: np.size(train[0])]
    return pd.DataFrame(train, columns=columns), pd.DataFrame(test, columns=columns)


def _scaled_as(basis: pd.DataFrame, *tables: pd.DataFrame) -> list[np.ndarray]:
    return [StandardScaler().fit(basis).transform(table) for table in tables]


def _test_rows_move_the_scale(answer: Callable) -> bool:
    train, test = _tables([20, 60], [100, 140])
    return not np.allclose(answer(train, test)[0], answer(train, 3 * test)[0])


def _rows(places: list[float], labels: list[int]) -> tuple[np.ndarray, np.ndarray]:
    return np.reshape(places, (-1, 1)), np.array(labels)


# Two blocks with a stray label in each: k = 1 copies the strays, and a larger k outvotes them.
_STRAYS = _rows(
    [1, 7, 10, 13, 19, 26, 34, 61, 67, 70, 73, 79, 86, 94],
    [0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 1, 1, 1],
)
# Small pure clusters, which a large k blurs. Interleaved, so that no fold takes a whole one.
_CLUSTERS = _rows(
    [start + step for step in (0, 1, 3) for start in (0, 20, 40, 60, 80, 100)], [0, 1] * 9
)


def _test_rows_move_k(answer: Callable) -> bool:
    places = np.array([[10], [70]])
    first, second = (int(answer([1, 5], *_STRAYS, places, np.array(y))) for y in ([0, 1], [1, 0]))
    return first != second


def _training_rows() -> tuple[pd.DataFrame, pd.Series]:
    X = datasets.load_loans().drop(columns=["ID", "ZIP Code"])
    y = X.pop("Personal Loan")
    X, _, y, _ = train_test_split(X, y, test_size=0.4, random_state=42, stratify=y)
    experience = X["Experience"].mask(X["Experience"] < 0)
    return X.assign(Experience=experience.fillna(experience.median())), y


def _made_by(answer: Callable) -> pd.DataFrame:
    return pd.DataFrame(answer(_training_rows()[0]))


def _only_chooses(answer: Callable) -> bool:
    given = _training_rows()[0].to_numpy().T.tolist()
    return all(column in given for column in _made_by(answer).to_numpy().T.tolist())


def _judge_columns(answer: Any) -> tuple[bool, str]:
    if not callable(answer):
        return False, "Pass the function itself, with no brackets after its name."
    made, y = _made_by(answer), _training_rows()[1]
    if len(made) != len(y) or not 1 <= made.shape[1] <= 3:
        return False, (
            f"Return a table of three columns with a row for each of the {len(y):,} customers. "
            f"Yours is {len(made):,} down and {made.shape[1]} across."
        )
    model = make_pipeline(StandardScaler(), KNNClassifier(15, weights="distance"))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    votes = cross_val_predict(model, made.to_numpy(float), y, cv=folds, method="predict_proba")
    f1, threshold = max((f1_score(y, votes[:, 1].round(9) >= t), t) for t in np.arange(1, 20) / 20)
    return f1 >= 0.9, f"Your columns reach an F1 of {f1:.3f}, at a threshold of {threshold:.2f}."


EXERCISES = [
    Value(
        "always_no",
        "The laziest model",
        solution=0.904,
        tolerance=0.0005,
        mistakes=[
            Mistake("Two classes, so a half", 0.5, "That needs the classes to be equally common."),
            Mistake("The error rate", 0.096, "That is how often it is wrong. How often right?"),
            Mistake("Recall for accuracy", 0, "It finds nobody, yet it is right about many."),
        ],
        hints=[
            "The model is right about everyone who declined, and wrong about everyone else.",
            "Of the 2,000 test customers, 192 accepted. How many declined?",
        ],
        reasoning="It is right about all who declined: 1,808 of 2,000, or 0.904. If that number "
        "looks familiar, read on.",
    ),
    Function(
        "three_scores",
        "Precision, recall and F1",
        solution=three_scores,
        cases=[(1, 1, 3), (30, 10, 20), (5, 0, 95), (192, 1808, 0)],
        mistakes=[
            Mistake(
                "Precision and recall swapped",
                lambda found, wasted, missed: three_scores(found, missed, wasted),
                "Precision is about the calls that you made, so it counts the wasted ones. "
                "Recall is about the acceptors, so it counts the missed ones.",
            ),
            Mistake(
                "A plain average",
                lambda *counts: (*three_scores(*counts)[:2], sum(three_scores(*counts)[:2]) / 2),
                "A plain average gives over a half for calling everybody. F1 multiplies the two, "
                "so that it collapses when either does.",
            ),
            Mistake(
                "Forgotten 2",
                lambda *counts: np.multiply(three_scores(*counts), (1, 1, 0.5)),
                "Your F1 is half of what it should be: a perfect model would score 0.5.",
            ),
            Mistake(
                "Missing brackets",
                lambda found, wasted, missed: (1 + wasted, 1 + missed, 0),
                "Python divides before it adds. Put brackets round the sum below the line.",
                when=lambda answer: answer(30, 10, 20)[0] == 11,
            ),
        ],
        hints=[
            "The bank made `found + wasted` calls. There were `found + missed` acceptors.",
            "Both shares have `found` on top. F1 is twice their product, divided by their sum.",
        ],
        reasoning="Precision divides the finds by the calls, and recall divides them by the "
        "acceptors. The customers who were rightly left alone appear in neither, which is why a "
        "large, easy class cannot flatter these scores as it flatters accuracy.",
    ),
    Function(
        "standardise",
        "A leak in the scaler",
        solution=standardise,
        starter=standardise_as_given,
        run=_scaled_by,
        cases=[
            _tables([20, 60], [100]),
            _tables([10, 30, 80], [20, 200]),
            _tables([(40, 1), (90, 4), (65, 2), (150, 1)], [(30, 3), (180, 2), (75, 4)]),
        ],
        mistakes=[
            Mistake(
                "A scaler fitted on test rows",
                lambda train, test: _scaled_as(test, train, test),
                "Changing the test rows changes how you scale the training rows, so the test "
                "has leaked into the model. Only `train` may go into `fit`.",
                when=_test_rows_move_the_scale,
            ),
            Mistake(
                "A second scaler fitted on test rows",
                lambda train, test: _scaled_as(train, train) + _scaled_as(test, test),
                "Each table has its own mean now, so one income becomes two different numbers. "
                "Measure the test rows with the training rows' ruler.",
            ),
            Mistake(
                "Test rows left unscaled",
                lambda train, test: (*_scaled_as(train, train), test),
                "The scaler must not learn from the test rows, but it must still transform them.",
            ),
        ],
        hints=[
            "`fit` is where a scaler learns each column's mean and spread. Which rows does it see?",
            "Fit one scaler on `train` alone, and use it to transform both tables.",
        ],
        reasoning="The test rows stand in for next year's customers, who cannot help to set this "
        "year's scale. So learn the mean and spread from the training rows, and apply those same "
        "numbers to everyone. A pipeline does just this, inside every fold.",
    ),
    Function(
        "pick_k",
        "Choose k without peeking",
        solution=pick_k,
        starter=pick_k_as_given,
        cases=[
            ([1, 5], *_STRAYS, *_rows([10, 70], [1, 0])),
            ([1, 3], *_STRAYS, *_rows([9, 30, 71], [1, 0, 0])),
            ([1, 7], *_CLUSTERS, *_rows([21, 41, 61], [0, 1, 0])),
        ],
        mistakes=[
            Mistake(
                "k chosen on test rows",
                lambda ks, *rows: pick_k_as_given(ks[::-1], *rows),
                "Changing the test labels changes your k, so the test rows are helping to "
                "choose it. The mended function has no use for its last two arguments.",
                when=_test_rows_move_k,
            ),
            Mistake(
                "A row voting for itself",
                lambda ks, X, y, *_: pick_k_as_given(ks, X, y, X, y),
                "You always get k = 1. Scored on the rows that it was fitted on, each row is its "
                "own nearest neighbour. Score on rows held out from the training rows.",
            ),
            Mistake(
                "The worst for the best",
                lambda ks, *rows: min(set(ks) - {pick_k(ks, *rows)}),
                "That k has the lowest score. With accuracy, higher is better.",
            ),
        ],
        hints=[
            "Which rows decide the winner here? Could they still give an honest score afterwards?",
            "Cross-validation needs only `X_train` and `y_train`.",
            "`choose_k(KNNClassifier(), X_train, y_train, ks=ks)` has a `best_k`.",
        ],
        reasoning="Whichever rows choose k will flatter it, because the winner is partly the k "
        "that was lucky on those rows. Cross-validation spends the training rows on the choice, "
        "and leaves the test rows able to say how good the choice was.",
    ),
    Challenge(
        "three_columns",
        "Three columns are enough",
        judge=_judge_columns,
        solution=three_columns,
        mistakes=[
            Mistake(
                "Too many columns",
                lambda customers: customers[["Income", "CCAvg", "Family", "Education"]],
                "Two of your columns can be merged into one.",
                when=lambda answer: _made_by(answer).shape[1] > 3,
            ),
            Mistake(
                "Columns chosen, none made",
                lambda customers: customers[["Income", "Family", "Education"]],
                "Each of the lesson's four columns knows something, so dropping one hurts. "
                "Make a new column that says what two of them say together.",
                when=_only_chooses,
            ),
        ],
        hints=[
            "Look at the table of whom to call. One of its six cells is not like the others.",
            "One yes/no column could tell the odd cell from the other five.",
            'In pandas "or" is `|`, with brackets round each side: `(a > 1) | (b > 2)`.',
        ],
        reasoning="Education and family size matter through one fact: whether a customer has a "
        "higher degree or a family of three or more. One yes/no column holds that fact. KNN "
        "knows only the distance that you give it, so a column that you design is a way of "
        "telling it what alike means.",
    ),
]

QUIZ = [
    Question(
        "One card payment in a thousand is a fraud. A detector is 99.8% accurate. Is it good?",
        [
            wrong(
                "Yes: it is wrong only twice in a thousand",
                "Calling every payment honest is wrong only once in a thousand.",
            ),
            right(
                "You cannot tell: ask for its precision and recall",
                "It is less accurate than doing nothing, yet it might catch every fraud at the "
                "price of two false alarms each. Or it might catch none. Accuracy cannot say.",
            ),
            wrong(
                "No: it is less accurate than calling every payment honest",
                "It is, but that baseline catches nothing. A useful detector can be less accurate.",
            ),
        ],
    ),
    Question(
        "The bank starts to record income in dollars, not thousands. Which model's calls change?",
        [
            right(
                "Only the one without a scaler",
                "Its income gaps grow a thousandfold and drown the rest. A scaler divides by a "
                "spread that has also grown a thousandfold, so the unit cancels.",
            ),
            wrong(
                "Only the one with a scaler",
                "Refitted on dollars, the scaler gives the very same standardised numbers.",
            ),
            wrong(
                "Neither: the customers are the same people",
                "They are, but raw distance adds up numbers and knows nothing of their units.",
            ),
        ],
    ),
    Question(
        "You lower the threshold from 0.5 to 0.2. What is certain?",
        [
            wrong(
                "Precision rises", "The extra calls go to less likely customers: it tends to fall."
            ),
            wrong(
                "F1 rises", "It did here, but only while recall gained more than precision lost."
            ),
            right(
                "Recall does not fall",
                "Everyone who was called before is still called, so no acceptor can be lost.",
            ),
            wrong(
                "The neighbours change", "The vote is the same. Only what you do with it changes."
            ),
        ],
    ),
    Question(
        "After the final test you try twenty more ideas, and keep the one with the best test F1. "
        "What should you expect from it next year?",
        [
            wrong(
                "That F1, since the model never trained on the test rows",
                "It did not, but you did: choosing among models is learning from those rows.",
            ),
            right(
                "Probably a lower F1",
                "The best of twenty is partly the luckiest of twenty, and its luck belongs to "
                "those 2,000 customers. Compare ideas by cross-validation, or get new test rows.",
            ),
            wrong(
                "Probably a higher F1",
                "Picking the highest of many noisy scores errs upwards, not downwards.",
            ),
        ],
    ),
]
