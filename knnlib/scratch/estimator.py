"""KNN as an object with scikit-learn's ``fit`` and ``predict``."""

from copy import deepcopy
from statistics import fmean
from typing import Any, Self

from knnlib.scratch.core import each_row, euclidean, find_neighbours, manhattan, one_for_each, vote

METRICS = {"euclidean": euclidean, "manhattan": manhattan}
TASKS: dict[str, Any] = {"classification": vote, "regression": fmean}


class BruteForceKNN:
    """Predict by measuring the distance to every training row.

    ``task`` is "classification" (the neighbours vote) or "regression" (take their mean).
    ``metric`` is "euclidean" or "manhattan".

    >>> rows = [[1], [2], [4], [9]]
    >>> BruteForceKNN(k=3).fit(rows, ["a", "a", "b", "b"]).predict([[0], [8]])
    ['a', 'b']
    >>> BruteForceKNN(k=2, task="regression").fit(rows, [10, 20, 40, 90]).predict([[0]])
    [15.0]
    """

    def __init__(self, k: int = 5, task: str = "classification", metric: str = "euclidean") -> None:
        self.k = k
        self.task = task
        self.metric = metric

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the training rows ``X`` and their targets ``y``. There is nothing to learn."""
        for value, choices in (self.task, TASKS), (self.metric, METRICS):
            if value not in choices:
                raise ValueError(f"{value!r} is not one of: {', '.join(choices)}.")
        self.y_ = one_for_each(X, y)
        self.X_ = deepcopy(each_row(X))
        self.columns_ = list(getattr(X, "columns", []))
        return self

    def predict(self, X: Any) -> list[Any]:
        """Return a prediction for each row of ``X``."""
        if not hasattr(self, "X_"):
            raise ValueError("This model has no training rows yet. Call fit(X, y) first.")
        if self.columns_ and list(getattr(X, "columns", self.columns_)) != self.columns_:
            raise ValueError(f"The columns must be {self.columns_}, not {list(X.columns)}.")
        combine, distance = TASKS[self.task], METRICS[self.metric]
        predictions = []
        for query in each_row(X):
            nearest = find_neighbours(self.X_, query, self.k, distance)
            predictions.append(combine(self.y_[position] for position in nearest))
        return predictions
