"""Cluster centres in place of rows."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.utils import _safe_indexing as take_rows

from knnlib.models.inputs import check_count, read_features, read_labels
from knnlib.models.neighbours import NearestNeighbors
from knnlib.models.reducers.base import Reducer
from knnlib.progress import progress
from knnlib.search import content_order, group_rows, make_metric
from knnlib.search.threads import run_all, thread_count, thread_pools

# From this many pairs of a row and a centre, k-means stops at a hundred times scikit-learn's
# tolerance. The creeping that would follow takes most of the time, and hardly helps 1-NN.
MANY_PAIRS = 200_000


class ClusterPrototypes(Reducer):
    """Replace the rows of each class with the centres of its k-means clusters.

    Parameters
    ----------
    n_prototypes : int or dict, default=100
        How many in all, shared in proportion to the sizes of the classes, with at least one
        each. Or a dict with the number for every class. A class gets no more prototypes than it
        has distinct rows.
    real_rows : bool, default=False
        Keep the row of its class that is nearest to each centre, instead of the centre. Rows
        keep their index and dtypes. Centres are new rows of floats, numbered from 0.
    random_state : int, default=0
        The seed of k-means. The order of the rows in X does not matter.

    Attributes
    ----------
    prototypes_ : array of shape (n_prototypes, n_features)
    labels_ : array of shape (n_prototypes,)
    sample_indices_ : array
        With ``real_rows``, the positions of the kept rows, ascending.

    Examples
    --------
    >>> X, y = ClusterPrototypes(2).fit_resample([[1], [2], [10], [14]], list("aabb"))
    >>> X.tolist(), y
    ([[1.5], [12.0]], ['a', 'b'])
    """

    def __init__(
        self,
        n_prototypes: int | Mapping[Any, int] = 100,
        *,
        real_rows: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.real_rows = real_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Find the prototypes of the rows X, given their labels y."""
        table = np.asarray(read_features(self, X, make_metric("euclidean"), reset=True))
        classes, labels = read_labels(y, len(table))
        order = content_order(table, labels)
        members = [order[labels[order] == label] for label in range(len(classes))]
        quotas = self._quotas(classes.tolist(), members, order)
        centres = self._all_centres(table, members, quotas)
        sources = [
            rows[self._stand_ins(table, rows, found)]
            for rows, found in zip(members, centres, strict=True)
        ]
        self.prototypes_, self._sources = np.vstack(centres), np.concatenate(sources)
        if self.real_rows:
            self.sample_indices_ = self._sources = np.unique(self._sources)
            self.prototypes_ = table[self._sources]
        self.labels_ = classes[labels[self._sources]]
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Fit, and return the prototypes and their labels. A DataFrame keeps its columns."""
        if self.real_rows:
            return super().fit_resample(X, y)
        centres, labels = self.fit(X, y).prototypes_.copy(), take_rows(y, self._sources)
        if isinstance(labels, pd.Series | pd.DataFrame):
            labels = labels.reset_index(drop=True)
        if isinstance(X, pd.DataFrame):
            floats = {name: dtype for name, dtype in X.dtypes.items() if dtype.kind == "f"}
            return pd.DataFrame(centres, columns=X.columns).astype(floats), labels
        is_single = getattr(X, "dtype", None) == np.float32
        return centres.astype(np.float32) if is_single else centres, labels

    def _stand_ins(self, table: np.ndarray, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Return a row for each centre: the nearest or, if only its label is needed, the first."""
        if not self.real_rows:
            return np.zeros(len(centres), int)
        search = NearestNeighbors(1).fit(table[rows])
        return search.kneighbors(centres, return_distance=False)[:, 0]

    def _quotas(self, classes: list[Any], members: list[np.ndarray], order: np.ndarray) -> Any:
        """Return how many prototypes each class may have."""
        if isinstance(self.n_prototypes, Mapping):
            if set(self.n_prototypes) != set(classes):
                raise ValueError(
                    f"n_prototypes needs a number for each of the classes {classes}, "
                    f"but it names {list(self.n_prototypes)}."
                )
            return [check_count(f"n_prototypes[{c!r}]", self.n_prototypes[c]) for c in classes]
        total = min(check_count("n_prototypes", self.n_prototypes), len(order))
        if total < len(classes):
            raise ValueError(
                f"n_prototypes={total} is too few: each of the {len(classes)} classes needs one."
            )
        sizes = np.array([len(rows) for rows in members])
        # Equal claims are settled by the classes' rows, so that their names cannot matter.
        by_content = order.argsort()[[rows[0] for rows in members]].argsort()
        quotas = np.ones(len(classes), int)
        for _ in range(total - len(classes)):
            quotas[by_content[(sizes / (quotas + 0.5))[by_content].argmax()]] += 1
        return quotas

    def _all_centres(
        self, table: np.ndarray, members: list[np.ndarray], quotas: Any
    ) -> list[np.ndarray]:
        """Cluster the classes side by side, since one k-means on many threads rounds by chance."""
        centres: dict[int, np.ndarray] = {}

        def cluster(label: int) -> None:
            with thread_pools().limit(limits=1, user_api="openmp"):  # Each thread has its own.
                centres[label] = self._centres(table[members[label]], quotas[label])
            bar.update()

        labels = range(len(members))
        work = [len(rows) * quota for rows, quota in zip(members, quotas, strict=True)]
        hardest_first = sorted(labels, key=lambda label: -work[label])
        # A small k-means is mostly Python, so threads would only queue for the interpreter.
        n_threads = thread_count(None) if sum(work) - max(work) > 50_000 else 1
        with progress(None, "Clustering", total=len(labels)) as bar, thread_pools().limit(limits=1):
            run_all(cluster, hardest_first, n_threads)
        return [centres[label] for label in labels]

    def _centres(self, rows: np.ndarray, count: int) -> np.ndarray:
        groups = group_rows(rows)
        distinct = rows[groups.first_rows]
        if count >= len(distinct):
            return distinct
        tolerance = 1e-2 if len(distinct) * count >= MANY_PAIRS else 1e-4
        clusters = KMeans(count, n_init=1, tol=tolerance, random_state=deepcopy(self.random_state))
        return clusters.fit(distinct, sample_weight=groups.sizes).cluster_centers_
