"""The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000)."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OutlierMixin
from sklearn.utils.metaestimators import available_if

from knnlib.models.densities import Densities
from knnlib.models.inputs import read_features
from knnlib.models.neighbours import MetricChoice, NeighboursBase
from knnlib.search import TOLERANCE, Index, make_metric

AUTO_THRESHOLD = 1.5


def _for_new_rows(model: "LocalOutlierFactor") -> bool:
    if not model.novelty:
        raise AttributeError(
            "Judging new rows needs novelty=True. For the training rows themselves, use "
            "fit_predict or negative_outlier_factor_."
        )
    return True


def _for_training_rows(model: "LocalOutlierFactor") -> bool:
    if model.novelty:
        raise AttributeError("fit_predict needs novelty=False. For new rows, use fit and predict.")
    return True


class LocalOutlierFactor(OutlierMixin, NeighboursBase):
    """Find rows that have much more empty space around them than their neighbours have.

    The factor is the neighbours' mean density over the row's own: about 1 inside a cluster of any
    tightness, and larger for an outlier. Identical rows fill one of the k places between them, so
    a pile of copies is not infinitely dense; each copy still counts in the means. Points as far
    away as the k-th share its place.

    Parameters
    ----------
    n_neighbors : int, default=20
        How many distinct points make a neighbourhood. If that would be the whole table, in which
        nothing can stand out, it is lowered to about half of the table, with a warning.
    contamination : "auto" or float, default="auto"
        The share of the training rows to flag, at most 0.5. "auto" flags factors above 1.5.
    novelty : bool, default=False
        False judges the training rows, with ``fit_predict``. True judges new rows, with
        ``predict``, ``score_samples`` and ``decision_function``.
    metric, p, algorithm, n_jobs
        As in :class:`~knnlib.NearestNeighbors`.

    Attributes
    ----------
    negative_outlier_factor_ : array of shape (n_samples,)
        Minus each training row's factor: the lower, the stranger.
    n_neighbors_ : int
        The k that was used.
    offset_ : float
        Scores below this are outliers.

    Examples
    --------
    >>> model = LocalOutlierFactor(2)
    >>> model.fit_predict([[0], [1], [2], [3], [20]]).tolist()
    [1, 1, 1, 1, -1]
    >>> model.negative_outlier_factor_.round(1).tolist()
    [-1.0, -1.0, -1.0, -1.0, -11.7]
    """

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        contamination: str | float = "auto",
        novelty: bool = False,
        metric: MetricChoice = "euclidean",
        p: float = 2,
        algorithm: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.contamination = contamination
        self.novelty = novelty
        self.metric = metric
        self.p = p
        self.algorithm = algorithm
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the rows of X, of shape (n_samples, n_features). ``y`` is ignored."""
        share = self.contamination
        if share != "auto" and not (isinstance(share, Real) and 0 < float(share) <= 0.5):
            raise ValueError(
                f"contamination must be 'auto' or a share above 0 and at most 0.5; got {share!r}."
            )
        table, metric = self._read_training_rows(X)
        index = distinct = Index(table, metric, self.algorithm)
        groups = index.groups
        self.n_neighbors_ = self._usable_k(groups.n_points, len(table))
        if not groups.all_distinct:
            firsts = (table.iloc if isinstance(table, pd.DataFrame) else table)[groups.first_rows]
            distinct = Index(firsts, make_metric(self.metric, self.p), self.algorithm)
        self._densities = Densities(distinct, groups.sizes, self.n_neighbors_, self.n_jobs)
        scores = self.negative_outlier_factor_ = -self._densities.factors[groups.point_of]
        self.offset_ = -AUTO_THRESHOLD if share == "auto" else np.quantile(scores, float(share))
        self._index, self.n_samples_fit_ = index, len(table)
        return self

    def _usable_k(self, n_points: int, n_rows: int) -> int:
        if n_points == 1:
            raise ValueError(
                f"Finding outliers needs rows that differ, but X has only one distinct row "
                f"(n_samples={n_rows})."
            )
        if self.n_neighbors <= max(1, n_points - 2):
            return int(self.n_neighbors)
        k = max(1, (n_points - 1) // 2)
        warnings.warn(
            f"n_neighbors={self.n_neighbors} would take in all {n_points} distinct rows, and then "
            f"none could stand out. Using n_neighbors={k}.",
            stacklevel=3,
        )
        return k

    @available_if(_for_training_rows)
    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return -1 for each outlier among the rows of X and 1 for the others."""
        return np.where(self._margins(self.fit(X).negative_outlier_factor_) < 0, -1, 1)

    @available_if(_for_new_rows)
    def score_samples(self, X: Any) -> np.ndarray:
        """Return minus the factor of each new row, judged against the training rows alone."""
        self._check_fitted()
        table = read_features(self, X, self._index.metric, reset=False)
        return -self._densities.factors_of(table, self.n_jobs)

    @available_if(_for_new_rows)
    def decision_function(self, X: Any) -> np.ndarray:
        """Return ``score_samples(X) - offset_``, which is negative for an outlier."""
        return self._margins(self.score_samples(X))

    @available_if(_for_new_rows)
    def predict(self, X: Any) -> np.ndarray:
        """Return -1 for each outlier among the new rows of X and 1 for the others."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _margins(self, scores: np.ndarray) -> np.ndarray:
        margins = scores - self.offset_
        return np.where(np.abs(margins) <= -self.offset_ * TOLERANCE, 0, margins)
