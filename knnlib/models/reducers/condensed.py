"""Condensed nearest neighbours (Hart, 1968)."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd

from knnlib.models.inputs import read_features, read_labels
from knnlib.models.neighbours import MetricChoice, NearestNeighbors
from knnlib.models.reducers.base import Reducer
from knnlib.models.reducers.sites import Sites, is_safe
from knnlib.progress import progress
from knnlib.search import Neighbourhood
from knnlib.search.threads import blocks

# A block meets the rows kept earlier in one search, and those kept from within it one by one.
BLOCK_SITES = 1024


class CondensedNN(Reducer):
    """Keep few rows, from which 1-NN still classifies every training row rightly.

    The rows are visited in a shuffled order, and each that the kept rows get wrong is kept too,
    until a whole pass adds none. A row that ties between classes counts as wrong, so the promise
    holds under every tie rule.

    Parameters
    ----------
    metric, p, n_jobs
        As in :class:`~knnlib.NearestNeighbors`. Give the classifier the same metric.
    random_state : int, default=0
        The seed of the shuffle. The order of the rows in X does not matter.

    Attributes
    ----------
    sample_indices_ : array
        The positions of the kept rows, ascending.
    contradictory_indices_ : array
        The positions of the rows left out of the promise, because rows at distance 0 have
        another label. Identical rows get their commonest label. If there are any, ``fit`` warns.

    Examples
    --------
    >>> X, y = CondensedNN().fit_resample([[1], [2], [3], [11], [12], [13]], list("aaabbb"))
    >>> y
    ['a', 'b']
    """

    def __init__(
        self,
        *,
        metric: MetricChoice = "euclidean",
        p: float = 2,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.metric = metric
        self.p = p
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows of X to keep, given their labels y."""
        search = NearestNeighbors(metric=self.metric, p=self.p, n_jobs=self.n_jobs)
        metric = search._checked_metric()
        table = read_features(self, X, metric, reset=True)
        _, labels = read_labels(y, len(table))
        sites = Sites(table, labels, metric, self.random_state)
        kept, safe = self._choose(sites)
        self.sample_indices_ = np.sort(sites.rows[kept])
        right = safe[sites.site_of] & (sites.labels[sites.site_of] == labels)
        self.contradictory_indices_ = np.flatnonzero(~right)
        if not right.all():
            _report(self.contradictory_indices_, X)
        return self

    def _choose(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Return the kept sites, and whether they make each site safe."""
        return _Store(sites, self.n_jobs).condense()


def _report(rows: np.ndarray, X: Any) -> None:
    names = (X.index[rows] if isinstance(X, pd.DataFrame) else rows).tolist()
    listed = ", ".join(map(str, names[:5])) + (", ..." if len(names) > 5 else "")
    warnings.warn(
        f"No subset can classify every row rightly: {len(names)} cannot be told apart from rows "
        f"with another label (row {listed}). contradictory_indices_ holds their positions.",
        stacklevel=4,
    )


class _Store:
    """The sites kept so far, and how near each site is to a kept friend and a kept enemy."""

    def __init__(self, sites: Sites, n_jobs: int | None) -> None:
        self.sites, self.n_jobs = sites, n_jobs
        self.kept = list(sites.anchors)
        self.waiting = np.ones(len(sites), bool)
        self.waiting[self.kept] = False
        self.friend, self.enemy = np.full((2, len(sites)), np.inf)

    def condense(self) -> tuple[np.ndarray, np.ndarray]:
        parts = blocks(len(self.sites), BLOCK_SITES)
        n_met, n_passes = [0] * len(parts), 0
        while min(n_met) < len(self.kept) or self._wrong(slice(None)).any():
            n_passes += 1
            for number, block in enumerate(progress(parts, f"Condensing, pass {n_passes}")):
                self._meet(block, np.array(self.kept[n_met[number] :], np.intp))
                self._visit(block)
                n_met[number] = len(self.kept)
        return np.array(self.kept), is_safe(self.friend, self.enemy)

    def _wrong(self, block: slice) -> np.ndarray:
        return self.waiting[block] & ~is_safe(self.friend[block], self.enemy[block])

    def _meet(self, block: slice, newcomers: np.ndarray) -> None:
        """Bring a block up to date with the sites kept since its last visit."""
        if not len(newcomers):
            return
        labels = self.sites.labels[newcomers]

        def answer(near: Neighbourhood) -> tuple[np.ndarray, ...]:
            theirs = labels[near.points]
            rivals = np.where(theirs != theirs[:, :1], near.distances, np.inf)
            return theirs[:, 0], near.distances[:, 0], rivals.min(axis=1)

        # Only the nearest and those tied with it can matter, so one neighbour is enough.
        queries = np.arange(block.start, block.stop)
        label, nearest, rival = self.sites.search(queries, newcomers, 1, answer, self.n_jobs)
        friendly = label == self.sites.labels[block]
        self.friend[block] = np.minimum(self.friend[block], np.where(friendly, nearest, np.inf))
        self.enemy[block] = np.minimum(self.enemy[block], np.where(friendly, rival, nearest))

    def _visit(self, block: slice) -> None:
        """Go through a block once, in order, keeping each site that is wrong when reached."""
        points, labels = self.sites.points[block], self.sites.labels[block]
        friend, enemy = self.friend[block], self.enemy[block]
        at = 0
        while (ahead := self._wrong(slice(block.start + at, block.stop))).any():
            at += int(ahead.argmax())
            self.kept.append(block.start + at)
            self.waiting[block.start + at] = False
            distances = self.sites.distances(points[at : at + 1], points)[0]
            friendly = labels == labels[at]
            np.minimum(friend, np.where(friendly, distances, np.inf), out=friend)
            np.minimum(enemy, np.where(friendly, np.inf, distances), out=enemy)
