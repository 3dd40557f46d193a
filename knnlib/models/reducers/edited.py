"""Edited nearest neighbours (Wilson, 1972)."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from knnlib.models.classifier import KNNClassifier
from knnlib.models.neighbours import MetricChoice
from knnlib.models.reducers.base import Reducer


class EditedNN(Reducer):
    """Drop each row that its own neighbours outvote. Most such rows are noise.

    Every row of every class is put to a :class:`~knnlib.KNNClassifier` vote of the other rows,
    and all the losers go at once. ``fit`` warns if that leaves a class with no rows.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many neighbours vote.
    metric, p, n_jobs
        As in :class:`~knnlib.NearestNeighbors`.

    Attributes
    ----------
    sample_indices_ : array
        The positions of the kept rows, ascending.

    Examples
    --------
    >>> X = [[1], [2], [3], [4], [11], [12], [13]]
    >>> EditedNN().fit_resample(X, list("abaabbb"))[0]
    [[1], [3], [4], [11], [12], [13]]
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        metric: MetricChoice = "euclidean",
        p: float = 2,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows of X to keep, given their labels y."""
        voters = KNNClassifier(**self.get_params()).fit(X, y)
        validate_data(self, X, skip_check_array=True)
        classes, labels = voters.classes_, voters._labels
        self.sample_indices_ = np.flatnonzero(voters.predict(None) == classes[labels])
        lost = classes[np.bincount(labels[self.sample_indices_], minlength=len(classes)) == 0]
        if len(lost):
            warnings.warn(
                f"Editing removed every row of class {', '.join(map(repr, lost.tolist()))}, so "
                "a model of the rest can never predict it. Try a smaller n_neighbors.",
                stacklevel=3,
            )
        return self
