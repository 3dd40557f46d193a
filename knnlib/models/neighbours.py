"""Finding the nearest rows, which every estimator here starts from."""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from knnlib.models.inputs import check_choice, check_count, read_features
from knnlib.search import ALGORITHMS, Index, Metric, Neighbourhood, make_metric
from knnlib.search.metrics import Table
from knnlib.search.rounds import Answers

MetricChoice = str | Callable[[np.ndarray, np.ndarray], float]


class NeighboursBase(BaseEstimator):
    """An estimator that keeps its training rows and searches them."""

    n_neighbors: int
    metric: MetricChoice
    p: float
    algorithm: str
    n_jobs: int | None

    def _checked_metric(self) -> Metric:
        """Check the search settings, and return the metric that they name."""
        check_count("n_neighbors", self.n_neighbors)
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(
                f"n_jobs must be a number of threads, or None for all cores; got {self.n_jobs!r}."
            )
        if not isinstance(self.p, Real) or not float(self.p) >= 1:
            raise ValueError(
                f"p must be a number, 1 or more; got {self.p!r}. "
                "Below 1, a detour would be shorter than the direct way."
            )
        if self.p != 2 and self.metric == "euclidean":
            warnings.warn(f"p={self.p} has no effect unless metric='minkowski'.", stacklevel=4)
        return make_metric(self.metric, self.p)

    def _read_training_rows(self, X: Any) -> tuple[Table, Metric]:
        metric = self._checked_metric()
        # If this fit fails half-way, the old rows must not be searched under the new columns.
        if self.__sklearn_is_fitted__():
            del self._index
        table = read_features(self, X, metric, reset=True, may_be_single=metric.takes_singles)
        return table, metric

    def _store(self, table: Table, metric: Metric, kinds: np.ndarray | None = None) -> None:
        self._index = Index(table, metric, self.algorithm, kinds)
        self.n_samples_fit_ = len(table)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_index")

    def _search(
        self, X: Any, k: int, answer: Callable[[Neighbourhood], Answers], cells: int = 1
    ) -> Answers:
        """Search for the rows of X or, if X is None, for each training row without itself."""
        self._check_fitted()
        table = None if X is None else read_features(self, X, self._index.metric, reset=False)
        return self._index.search(table, k, answer, n_jobs=self.n_jobs, cells_per_candidate=cells)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. "
                "Call fit with the training rows first."
            )

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Find exactly k training rows for each row of X: nearest first, ties in training order.

        Parameters
        ----------
        X : table of shape (n_queries, n_features), optional
            By default, the training rows, each without itself. An identical row still counts.
        n_neighbors : int, optional
            By default, the estimator's own.
        return_distance : bool, default=True

        Returns
        -------
        distances : array of shape (n_queries, k), only if ``return_distance``
        rows : array of shape (n_queries, k)
            Positions in the training table, from 0.
        """
        k = check_count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        found = self._search(X, k, lambda near: near.nearest_rows(k)[0 if return_distance else 1 :])
        return found if return_distance else found[0]

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> csr_matrix:
        """Return ``kneighbors`` as a sparse (n_queries, n_training_rows) matrix.

        It holds 1 for each neighbour, or with ``mode="distance"`` the distance.
        """
        check_choice("mode", mode, ("connectivity", "distance"))
        distances, rows = self.kneighbors(X, n_neighbors)
        values = distances.ravel() if mode == "distance" else np.ones(rows.size)
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        return csr_matrix((values, rows.ravel(), starts), shape=(len(rows), self.n_samples_fit_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.metric in ("gower", "nan_euclidean")
        return tags


class NearestNeighbors(NeighboursBase):
    """Find the rows of a table that are nearest to new rows, or to each other.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours, the k of KNN.
    metric : str or function, default="euclidean"
        "euclidean", "manhattan", "minkowski", "chebyshev", "cosine", "hamming" (takes text),
        "gower" or "nan_euclidean" (both take text and skip missing cells), or a function of two
        rows.
    p : float, default=2
        The power of the "minkowski" metric, 1 or more.
    algorithm : {"auto", "brute", "kd_tree", "ball_tree"}, default="auto"
        How large searches are done. It changes the speed, never the answer.
    n_jobs : int, optional
        How many threads. By default, every core.

    Examples
    --------
    >>> search = NearestNeighbors(2).fit([[0, 0], [3, 4], [6, 8]])
    >>> distances, rows = search.kneighbors([[6, 4]])
    >>> distances.tolist(), rows.tolist()
    ([[3.0, 4.0]], [[1, 2]])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        metric: MetricChoice = "euclidean",
        p: float = 2,
        algorithm: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.p = p
        self.algorithm = algorithm
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Remember the rows of X, of shape (n_samples, n_features). ``y`` is ignored."""
        self._store(*self._read_training_rows(X))
        return self
