"""Predicting a class by a vote among the nearest rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from knnlib.models import vote
from knnlib.models.inputs import read_labels
from knnlib.models.voting import VotingBase
from knnlib.search import Ballots, Neighbourhood


class KNNClassifier(ClassifierMixin, VotingBase):
    """Predict the class that is most common among a row's k nearest training rows.

    A level vote goes to the class with the nearest neighbour, then to the class with more
    training rows, then to the first in ``classes_``.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours vote, the k of KNN.
    weights : {"uniform", "distance"}, default="uniform"
        "distance" multiplies each vote by 1/distance. If some neighbours match exactly, only
        they vote.
    ties : {"share", "all", "first", "random"}, default="share"
        What happens when several rows are as far away as the k-th. They "share" the remaining
        votes equally, or "all" get a whole vote. Or the "first" in the table are taken (and a
        level vote goes to the first class), or some at "random": these two depend on row order.
    metric, p, algorithm, n_jobs
        As in :class:`~knnlib.NearestNeighbors`.
    random_state : int, optional
        The seed for ``ties="random"``.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The labels, sorted: the order of the columns of ``predict_proba``.

    Examples
    --------
    >>> model = KNNClassifier(1).fit([[2], [4]], ["a", "b"])
    >>> model.predict([[2.5]]).tolist()
    ['a']
    >>> model.predict_proba([[3]]).round(9).tolist()
    [[0.5, 0.5]]
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Remember the rows X, of shape (n_samples, n_features), and their labels y."""
        table, metric = self._read_training_rows(X)
        self.classes_, self._labels = read_labels(y, len(table))
        self._class_sizes = np.bincount(self._labels)
        self._store(table, metric, kinds=self._labels)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each row of X. With None, of each training row without itself."""
        k = self._checked_k()
        (winners,) = self._search(X, k, lambda near: self._vote(near, k)[1:], self._cells(k))
        return self.classes_.take(winners)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each class's share of the vote, as an array of shape (n_queries, n_classes)."""
        k = self._checked_k()
        (shares,) = self._search(
            X, k, lambda near: (vote.probabilities(*self._vote(near, k)),), self._cells(k)
        )
        return shares

    def _cells(self, k: int) -> int:
        self._check_fitted()
        return 1 + len(self.classes_) // k

    def _vote(self, near: Neighbourhood, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the votes, as (classes, queries), and the winners."""
        ballots = self._ballots(near, k)
        labels = self._labels.take(ballots.rows)
        votes = vote.tally(ballots, labels, len(self.classes_), self.weights)
        return votes, vote.elect(votes, lambda level: self._merits(near, ballots, level))

    def _merits(
        self, near: Neighbourhood, ballots: Ballots, queries: np.ndarray
    ) -> list[np.ndarray]:
        """Return what settles a level vote on these queries, as ``vote.elect`` takes it."""
        if self.ties == "first":
            return []
        distinct, places = np.unique(queries, return_inverse=True)
        ballots = ballots.select(distinct)
        n_classes = len(self.classes_)
        nearest = vote.nearest_of_each_class(ballots, self._labels[ballots.rows], n_classes)
        sizes = self._class_sizes[:, None]
        if near.own_rows is not None:
            sizes = sizes - (self._labels[near.own_rows[queries]] == np.arange(n_classes)[:, None])
        return [-nearest[:, places], sizes]

    def _predict_each_k(self, X: Any, ks: np.ndarray, *, as_shares: bool = False) -> np.ndarray:
        """Return places in ``classes_`` as (queries, ks), or shares as (queries, ks, classes)."""
        n_classes = len(self.classes_)

        def answer(near: Neighbourhood) -> tuple[np.ndarray]:
            ballots = near.everyone()
            is_class = self._labels.take(ballots.rows) == np.arange(n_classes)[:, None, None]
            amounts = is_class * vote.ballot_weights(ballots, self.weights)
            votes = near.totals_by_k(amounts, ks, self.ties).reshape(n_classes, -1)
            winners = vote.elect(votes, lambda at: self._merits(near, ballots, at // len(ks)))
            # Running totals cannot pick among tied rows. They also round a shared vote in their
            # own way, which a score that ranks probabilities would notice.
            if (as_shares or self.ties in ("first", "random")) and len(tied := near.with_ties()):
                near = near.select(tied)
                for place, k in enumerate(ks):
                    contests = tied * len(ks) + place
                    votes[:, contests], winners[contests] = self._vote(near, k)
            if as_shares:
                return (vote.probabilities(votes, winners).reshape(-1, len(ks), n_classes),)
            return (winners.reshape(-1, len(ks)),)

        return self._search(X, int(ks.max()), answer, n_classes)[0]

    def _answers_of(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {"label": self.classes_[self._labels[rows]]}
