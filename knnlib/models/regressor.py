"""Predicting a number by averaging over the nearest rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from knnlib.models.averages import Targets
from knnlib.models.inputs import check_choice, read_amounts
from knnlib.models.neighbours import MetricChoice
from knnlib.models.voting import VotingBase
from knnlib.search import Neighbourhood


class KNNRegressor(RegressorMixin, VotingBase):
    """Predict the average target of a row's k nearest training rows.

    Parameters
    ----------
    n_neighbors, weights, ties, metric, p, algorithm, n_jobs, random_state
        As in :class:`~knnlib.KNNClassifier`.
    average : {"mean", "median"}, default="mean"
        Both respect the neighbours' weights. Where exactly half of the weight lies on each side,
        the median is the midpoint.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [9]], [10, 20, 90, 0]
    >>> KNNRegressor(3).fit(X, y).predict([[2]]).tolist()
    [40.0]
    >>> KNNRegressor(3, average="median").fit(X, y).predict([[2]]).tolist()
    [20.0]
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        ties: str = "share",
        metric: MetricChoice = "euclidean",
        p: float = 2,
        algorithm: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        average: str = "mean",
    ) -> None:
        super().__init__(
            n_neighbors,
            weights=weights,
            ties=ties,
            metric=metric,
            p=p,
            algorithm=algorithm,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.average = average

    def _checked_k(self) -> int:
        check_choice("average", self.average, ("mean", "median"))
        return super()._checked_k()

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the rows X, of shape (n_samples, n_features), and their targets y."""
        table, metric = self._read_training_rows(X)
        amounts = read_amounts(y, len(table))
        self._store(table, metric)
        self._targets = Targets(amounts, self._index.groups)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return a number for each row of X. With None, for each training row without itself."""
        k = self._checked_k()
        return self._search(X, k, lambda near: (self._average(near, k),))[0]

    def _average(self, near: Neighbourhood, k: int) -> np.ndarray:
        average = self._targets.mean if self.average == "mean" else self._targets.median
        return average(self._ballots(near, k), self.weights, near.own_rows)

    def _predict_each_k(self, X: Any, ks: np.ndarray) -> np.ndarray:
        """Return the predictions as (queries, ks)."""

        def answer(near: Neighbourhood) -> tuple[np.ndarray]:
            if self.average == "median" or self.ties not in ("share", "all"):
                return (np.column_stack([self._average(near, k) for k in ks]),)
            terms = self._targets.mean_terms(near.everyone(), self.weights, near.own_rows)
            sums, weights = near.totals_by_k(np.stack(terms), ks, self.ties)
            return (sums / weights,)

        return self._search(X, int(ks.max()), answer, 2)[0]

    def _answers_of(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {"target": self._targets.values[rows]}
