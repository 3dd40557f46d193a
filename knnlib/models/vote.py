"""The one vote: how much each neighbour counts, and which class wins."""

from collections.abc import Callable

import numpy as np

from knnlib.search import TOLERANCE, Ballots
from knnlib.search.rowwise import pick

WEIGHTINGS = ("uniform", "distance")


def row_weights(ballots: Ballots, weighting: str) -> np.ndarray | None:
    """Return the weight of one row of each ballot, or None if all weigh 1."""
    shares, distances = ballots.shares, ballots.distances
    if weighting == "uniform":
        return shares
    nearest = (
        distances[:, :1] if shares is None else pick(distances, (shares > 0).argmax(1)[:, None])
    )
    # In proportion to 1/d. If the nearest is an exact match, this leaves only exact matches.
    closeness = np.divide(nearest, distances, out=np.ones(distances.shape), where=distances > 0)
    return closeness if shares is None else closeness * shares


def ballot_weights(ballots: Ballots, weighting: str) -> np.ndarray | None:
    """Return the weight of all the rows of each ballot together, or None if all weigh 1."""
    weights = row_weights(ballots, weighting)
    return weights if ballots.counts is None else weights * ballots.counts


def tally(ballots: Ballots, labels: np.ndarray, n_classes: int, weighting: str) -> np.ndarray:
    """Count the votes as (classes, queries), given the class of each ballot."""
    weights = ballot_weights(ballots, weighting)
    if weights is not None and ballots.counts is not None:
        # Added in order of size, so that the order of the training rows cannot change the rounding.
        order = weights.argsort(axis=1)
        labels, weights = pick(labels, order), pick(weights, order)
    n_queries = len(labels)
    cells = labels if n_queries == 1 else labels * n_queries + np.arange(n_queries)[:, None]
    votes = np.bincount(
        cells.ravel(), None if weights is None else weights.ravel(), n_classes * n_queries
    )
    return votes.reshape(n_classes, n_queries)


def nearest_of_each_class(ballots: Ballots, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the distance of each class's nearest voter, as (classes, queries)."""
    distances = ballots.distances
    if ballots.shares is not None:
        distances = np.where(ballots.shares > 0, distances, np.inf)
    nearest = np.full(n_classes * len(labels), np.inf)
    cells = labels * len(labels) + np.arange(len(labels))[:, None]
    np.minimum.at(nearest, cells.ravel(), distances.ravel())
    return nearest.reshape(n_classes, -1)


Merits = Callable[[np.ndarray], list[np.ndarray]]


def _leaders(votes: np.ndarray) -> np.ndarray:
    return votes >= votes.max(axis=0) * (1 - TOLERANCE)


def elect(votes: np.ndarray, merits: Merits) -> np.ndarray:
    """Return the winning class of each contest, from votes of shape (classes, contests).

    Given the numbers of the level contests, ``merits`` returns their tie-breakers in order of
    importance: arrays of (classes, those contests) in which more is better. Last of all, the
    first class wins.
    """
    leaders = _leaders(votes)
    # Across two classes, argmax spends all its time starting loops.
    winners = (~leaders[0]).astype(np.intp) if len(votes) == 2 else leaders.argmax(axis=0)
    if np.count_nonzero(leaders) > len(winners):
        level = np.flatnonzero(leaders.sum(axis=0) > 1)
        leaders = leaders[:, level]
        for merit in merits(level):
            best = np.where(leaders, merit, -np.inf).max(axis=0)
            leaders &= merit >= best - np.abs(best) * TOLERANCE
        winners[level] = leaders.argmax(axis=0)
    return winners


def probabilities(votes: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Return each class's share of the votes as (contests, classes), the winner's the largest."""
    shares = votes / votes.cumsum(axis=0)[-1]
    leaders = _leaders(votes)
    level = np.flatnonzero(leaders.sum(axis=0) > 1)
    if len(level):
        leaders, contested = leaders[:, level], shares[:, level]
        equal = (contested * leaders).cumsum(axis=0)[-1] / leaders.sum(axis=0)
        shares[:, level] = np.where(leaders, equal, contested)
        # scikit-learn requires the prediction to be the most probable class.
        shares[winners[level], level] = np.nextafter(equal, 1)
    return np.ascontiguousarray(shares.T)
