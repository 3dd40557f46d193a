"""Your own estimator: fit and predict, a scaler, and the numbers in a report."""

from typing import Any, Self

import numpy as np

from knnlib.exercises import Function, Mistake, Question, Value, right, wrong


class Standardiser:
    def fit(self, X: np.ndarray) -> Self:
        self.mean_ = X.mean(axis=0)
        self.spread_ = X.std(axis=0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean_) / self.spread_


class _LearnsAgain(Standardiser):
    def transform(self, X: np.ndarray) -> np.ndarray:
        return Standardiser().fit(X).transform(X)


class _OneMeanForAll(Standardiser):
    def fit(self, X: np.ndarray) -> Self:
        return super().fit(X.ravel())


class _DividesByVariance(Standardiser):
    def transform(self, X: np.ndarray) -> np.ndarray:
        return super().transform(X) / self.spread_


class _MissingBrackets(Standardiser):
    def transform(self, X: np.ndarray) -> np.ndarray:
        return X - self.mean_ / self.spread_


def precision(actual: np.ndarray, predicted: np.ndarray, label: str) -> float:
    hits = (actual == label) & (predicted == label)
    return hits.sum() / (predicted == label).sum()


def precision_as_given(actual: np.ndarray, predicted: np.ndarray, label: str) -> float:
    hits = actual == predicted
    return hits.sum() / (actual == label).sum()


class NearestMean:
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        nearest = [np.linalg.norm(self.means_ - query, axis=1).argmin() for query in X]
        return self.classes_[nearest]


class _FitReturnsNothing(NearestMean):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
        super().fit(X, y)


class _GivesPositions(NearestMean):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.classes_, super().predict(X))


class _FarthestMean(NearestMean):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[np.linalg.norm(self.means_ - X[:, None], axis=2).argmax(axis=1)]


class _AlongTheBlocks(NearestMean):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[np.abs(self.means_ - X[:, None]).sum(axis=2).argmin(axis=1)]


class _NearestRow(NearestMean):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.means_, self.classes_ = X, y
        return self


def _rows(*rows: tuple[float, ...]) -> np.ndarray:
    return np.array(rows, dtype=float)


def _labels(words: str) -> np.ndarray:
    return np.array(words.split())


EXERCISES = [
    Value(
        "fitted_twice",
        "Fitted twice",
        solution=50,
        mistakes=[
            Mistake(
                "First table remembered",
                15,
                "That uses rows of the first table. What does the second `fit` do to `self.X_`?",
            ),
            Mistake("One neighbour", 40, "The right table, but k is 2 and the task is regression."),
            Mistake("Features averaged", 5, "The right neighbours. Now average their `y`."),
        ],
        hints=[
            "`self.X_ = ...` is an ordinary assignment. What becomes of the old value?",
            "Only the second table is left. Which two of its rows are nearest to 0?",
        ],
        reasoning="Each `fit` replaces all that the model had learned and keeps its settings, so "
        "the neighbours are 4 and 6, and the mean of 40 and 60 is 50. Every estimator promises "
        "this clean slate. It is what makes it safe to reuse one on split after split.",
    ),
    Function(
        "standardiser",
        "A scaler of your own",
        solution=Standardiser,
        run=lambda answer, train, test: answer().fit(train).transform(test),
        cases=[
            (_rows((0,), (4,)), _rows((6,), (10,))),
            (_rows((1, 100), (3, 500)), _rows((2, 700), (5, 100))),
            (_rows((1, 8, -2), (2, 0, 5), (6, 1, 3)), _rows((0, 0, 0), (4, 9, 1))),
        ],
        mistakes=[
            Mistake(
                "Scaler fitted on test rows",
                _LearnsAgain,
                "Your `transform` works out a new mean and spread from the rows that it is given. "
                "Use the ones that `fit` stored, so that all rows are measured with one ruler.",
            ),
            Mistake(
                "Wrong axis",
                _OneMeanForAll,
                "You took one mean and one spread for the whole table. Each column needs its own.",
            ),
            Mistake(
                "Forgotten square root",
                _DividesByVariance,
                "You divided by the variance. The standard deviation is its square root.",
            ),
            Mistake(
                "Missing brackets",
                _MissingBrackets,
                "Python divides before it subtracts, unless brackets say otherwise.",
            ),
        ],
        hints=[
            "`X.mean(axis=0)` gives one mean for each column, and `X.std` works in the same way.",
            "`transform` learns nothing. It needs only `X`, `self.mean_` and `self.spread_`.",
        ],
        reasoning="`fit` learns two numbers for each column and `transform` applies them. Keeping "
        "the steps apart is what lets you scale a single new flower, which has no spread of its "
        "own. (scikit-learn's version also takes care not to divide a constant column by 0.)",
    ),
    Function(
        "precision",
        "A precision above 1",
        solution=precision,
        starter=precision_as_given,
        cases=[
            (_labels("cat dog dog"), _labels("cat dog dog"), "cat"),
            (_labels("cat dog dog"), _labels("cat cat dog"), "cat"),
            (_labels("cat cat cat dog"), _labels("cat dog dog dog"), "dog"),
            (_labels("ant bee bee fly fly"), _labels("bee bee ant fly bee"), "bee"),
        ],
        mistakes=[
            Mistake(
                "Recall for precision",
                lambda actual, predicted, label: (predicted[actual == label] == label).mean(),
                "You divide by the rows that really are `label`. Precision is about the rows "
                "that the model called `label`.",
            ),
            Mistake(
                "Other classes counted",
                lambda actual, predicted, label: (
                    (actual == predicted).sum() / (predicted == label).sum()
                ),
                "The divisor is right now, but `hits` still holds right answers of every class.",
            ),
            Mistake(
                "Accuracy for precision",
                lambda actual, predicted, label: (actual == predicted).mean(),
                "That is one figure for all the classes. Your answer should depend on `label`.",
            ),
        ],
        hints=[
            "In the confusion matrix, precision is a cell of the diagonal over its column's total.",
            "A hit is a row whose actual and predicted class are both `label`. Join two "
            "comparisons with `&`, each in brackets.",
        ],
        reasoning="Of the rows that the model called `label`, precision is the share that really "
        "are. Both the count above the line and the count below it must keep to those rows.",
    ),
    Function(
        "nearest_mean",
        "A different model in the same clothes",
        solution=NearestMean,
        run=lambda answer, X, y, queries: answer().fit(X, y).predict(queries),
        cases=[
            (_rows((0,), (10,)), _labels("low high"), _rows((2,))),
            (_rows((0,), (6,), (8,), (10,)), _labels("a a b b"), _rows((6.5,), (1,))),
            (
                _rows((0, 0), (0, 2), (9, 0), (9, 2), (9, 1), (4, 8)),
                _labels("west west east east east north"),
                _rows((8, 2), (1, 1), (5, 7), (0, 5.5)),
            ),
            (_rows((3, 3), (5, 0)), _labels("diagonal level"), _rows((0, 0), (6, 0))),
        ],
        mistakes=[
            Mistake(
                "fit returns nothing",
                _FitReturnsNothing,
                "End `fit` with `return self`, so that `.fit(X, y).predict(...)` can be chained.",
            ),
            Mistake(
                "Positions for labels",
                _GivesPositions,
                "You found the right mean, but returned its position. Look up its class.",
            ),
            Mistake("Farthest for nearest", _FarthestMean, "You chose the largest distance."),
            Mistake("Gaps added", _AlongTheBlocks, "That is Manhattan. Take the straight line."),
            Mistake(
                "Nearest row for nearest mean",
                _NearestRow,
                "This is KNN with k = 1. Boil each class down to one row in `fit`.",
            ),
        ],
        hints=[
            "`np.unique(y)` lists the classes, and `X[y == label]` holds the rows of one of them.",
            "In `fit`, store the classes and each one's `.mean(axis=0)`, in the same order.",
            "In `predict`, measure from each query to every mean. `.argmin()` gives the position "
            "of the nearest, which is also the position of its class.",
        ],
        reasoning="This model does its work in `fit` and keeps one row for each class, so it "
        "predicts quickly. The price is that it sees each class as a single round blob. From "
        "outside it looks just like `BruteForceKNN`, so `error(NearestMean().fit(...), ...)` "
        "scores it with no new code.",
    ),
]

QUIZ = [
    Question(
        "You give a KNN model ten times as many training rows. Which step suffers most?",
        [
            wrong("`__init__`", "It only notes the settings, and never sees a row."),
            wrong("`fit`", "It has more to copy, but it does so only once."),
            right(
                "`predict`",
                "Every query is measured against every stored row, so each prediction is about "
                "ten times the work, for as long as the model is in use.",
            ),
        ],
    ),
    Question(
        "One new flower arrives. Which mean and spread do you standardise it with?",
        [
            right(
                "Those of the training rows",
                "The stored flowers were scaled with those numbers. A distance makes sense only "
                "if both of its ends are in the same units.",
            ),
            wrong(
                "Its own",
                "A single flower equals its own mean and has no spread: every cell would be 0 / 0.",
            ),
            wrong(
                "None: only training rows are scaled",
                "Then you would subtract standard deviations from centimetres. No error would be "
                "raised, and the neighbours would be nonsense.",
            ),
        ],
    ),
    Question(
        "A model calls every flower virginica. What does the report say of that species?",
        [
            wrong(
                "High precision, low recall",
                "That describes a timid model, which says virginica seldom and only when sure.",
            ),
            right(
                "Perfect recall, low precision",
                "It misses no virginica, but most of the flowers that it calls virginica are not. "
                "Either figure alone is easy to make perfect, which is why you read both.",
            ),
            wrong("Both are low", "Recall asks how many of the real virginica it found: all."),
        ],
    ),
    Question(
        "You try 31 values of k and report the lowest test error. What is wrong?",
        [
            wrong(
                "Nothing, because `fit` never saw the test rows",
                "`fit` did not, but you did. Choosing k is part of building the model.",
            ),
            wrong(
                "31 values are too few",
                "More tries would only give luck more chances, and the report would be rosier.",
            ),
            right(
                "The figure will tend to be too low",
                "The winner is partly the k that happened to suit those rows, and that luck does "
                "not carry over to new ones.",
            ),
        ],
    ),
]
