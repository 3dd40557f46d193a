"""The study's model: settings and training rows, from which it is fitted afresh."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knnlib.models.classifier import KNNClassifier
from knnlib.models.regressor import KNNRegressor
from knnlib.study.labels import by_size
from knnlib.study.rulers import Ruler, place


@dataclass(frozen=True, repr=False)
class Settings:
    """Everything that cross-validation chose.

    Where one class, `common`, holds most of the rows, the others are predicted as soon as they
    have `threshold` of the vote between them.
    """

    task: str
    target: str
    rulers: list[Ruler]
    k: int
    metric: str
    weights: str
    common: Any = None
    threshold: float | None = None

    def __repr__(self) -> str:
        return (
            f"Settings(k={self.k}, metric={self.metric!r}, weights={self.weights!r}, "
            f"threshold={self.threshold}, {len(self.rulers)} rulers)"
        )

    def estimator(self) -> KNNClassifier | KNNRegressor:
        """Return the unfitted estimator that works on the rulers' coordinates."""
        kind = KNNClassifier if self.task == "classification" else KNNRegressor
        return kind(self.k, weights=self.weights, metric=self.metric)


def decide(
    shares: np.ndarray, classes: np.ndarray, common: Any, threshold: float | None
) -> np.ndarray:
    """Return the place in `classes` of each row's prediction, from its shares of the vote.

    >>> decide(np.array([[0.7, 0.3], [0.9, 0.1]]), np.array(["no", "yes"]), "no", 0.25).tolist()
    [1, 0]
    """
    if threshold is None:
        return shares.argmax(axis=1)
    is_common = classes == common
    best_rare = np.where(is_common, -1, shares).argmax(axis=1)
    is_flagged = shares[:, ~is_common].sum(axis=1).round(9) >= threshold
    return np.where(is_flagged, best_rare, is_common.argmax())


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """KNN on a table of numbers, categories and dates, with the target among its columns."""

    settings: Settings
    training: pd.DataFrame

    @cached_property
    def knn(self) -> Any:
        """The fitted `KNNClassifier` or `KNNRegressor`."""
        answers = self.training[self.settings.target].to_numpy()
        return self.settings.estimator().fit(place(self.settings.rulers, self.training), answers)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return each row's `prediction` and, for a class, its `probability`.

        With two classes, a third column has the probability of the smaller, to rank rows by.
        """
        settings, points = self.settings, place(self.settings.rulers, rows)
        if settings.task == "regression":
            return pd.DataFrame({"prediction": self.knn.predict(points)}, index=rows.index)
        shares, classes = self.knn.predict_proba(points), self.knn.classes_
        winners = decide(shares, classes, settings.common, settings.threshold)
        shares = shares.round(9)
        columns = {"prediction": classes[winners]}
        columns["probability"] = shares[np.arange(len(rows)), winners]
        if len(classes) == 2:
            smaller = by_size(self.training[settings.target])[-1]
            columns[f"probability of {smaller}"] = shares[:, classes == smaller].ravel()
        return pd.DataFrame(columns, index=rows.index)

    def neighbours(self, row: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the training rows that vote on one row, and their `distance` and `weight`."""
        voters = self.knn.explain(place(self.settings.rulers, row))
        rows = self.training.iloc[voters.index].reset_index(drop=True)
        return rows, voters[["distance", "weight"]].reset_index(drop=True)
