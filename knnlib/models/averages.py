"""Weighted means and medians of the neighbours' targets, however many rows are identical."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from knnlib.models.vote import row_weights
from knnlib.search import TOLERANCE, Ballots, Groups
from knnlib.search.rowwise import pick, total

_SIDES = 1 - TOLERANCE, 1 + TOLERANCE


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = values.argsort(axis=1)
    values, running = pick(values, order), pick(weights, order).cumsum(axis=1)
    lower, upper = (
        pick(values, (running > running[:, -1:] / 2 * side).argmax(axis=1)[:, None])[:, 0]
        for side in _SIDES
    )
    return (lower + upper) / 2


class Targets:
    """The training targets, summarised for each group of identical rows.

    In every method, ``own_rows`` is as in a ``Neighbourhood``: rows to leave out of their groups.
    """

    def __init__(self, values: np.ndarray, groups: Groups) -> None:
        self.values, self.groups = values, groups

    @cached_property
    def _sums(self) -> np.ndarray:
        order = self.values.argsort()  # So that row order cannot change the rounding.
        return np.bincount(self.groups.point_of[order], self.values[order])

    @cached_property
    def _ranked(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct targets, and the rows as sorted keys: point first, then target's rank."""
        distinct, ranks = np.unique(self.values, return_inverse=True)
        return distinct, np.sort(self.groups.point_of * len(distinct) + ranks)

    def mean_terms(
        self, ballots: Ballots, weighting: str, own_rows: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return what each ballot adds to the top and to the bottom of the weighted mean."""
        weights = row_weights(ballots, weighting)
        weights = np.ones(ballots.rows.shape) if weights is None else weights
        if ballots.counts is None:
            return weights * self.values.take(ballots.rows), weights
        points = self.groups.point_of.take(ballots.rows)
        sums = self._sums.take(points)
        if own_rows is not None:
            sums -= (points == self.groups.point_of[own_rows, None]) * self.values[own_rows, None]
        return weights * sums, weights * ballots.counts

    def mean(self, ballots: Ballots, weighting: str, own_rows: np.ndarray | None) -> np.ndarray:
        if weighting == "uniform" and ballots.shares is None:
            return total(self.values.take(ballots.rows)) / ballots.rows.shape[1]
        sums, weights = self.mean_terms(ballots, weighting, own_rows)
        return total(sums) / total(weights)

    def median(self, ballots: Ballots, weighting: str, own_rows: np.ndarray | None) -> np.ndarray:
        weights = row_weights(ballots, weighting)
        weights = np.ones(ballots.rows.shape) if weights is None else weights
        if ballots.counts is None:
            return _weighted_median(self.values.take(ballots.rows), weights)
        counts = ballots.counts * (weights > 0)
        crowded = counts.sum(axis=1) > 4 * counts.shape[1] + 32
        medians = _weighted_median(*self._one_by_one(ballots, weights, own_rows, ~crowded))
        if crowded.any():
            ballots, weights = ballots.select(crowded), weights[crowded]
            half = (weights * counts[crowded]).sum(axis=1) / 2
            weigh = self._weigher(ballots, weights, None if own_rows is None else own_rows[crowded])
            medians[crowded] = sum(self._bisect(weigh, half * side) for side in _SIDES) / 2
        return medians

    def _one_by_one(
        self, ballots: Ballots, weights: np.ndarray, own_rows: np.ndarray | None, listed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the target and weight of each voting row of the listed queries, padded with 0."""
        groups = self.groups
        points = groups.point_of.take(ballots.rows)
        sizes = groups.sizes.take(points) * ((weights > 0) & listed[:, None])
        entries, members = groups.rows_at(points.ravel(), sizes.ravel())
        lengths = sizes.sum(axis=1, keepdims=True)
        filled = np.arange(max(1, lengths.max())) < lengths
        rows, each = np.zeros(filled.shape, np.intp), np.zeros(filled.shape)
        rows[filled], each[filled] = members, weights.take(entries)
        if own_rows is not None:
            each *= rows != own_rows[:, None]
        return self.values.take(rows), each

    def _weigher(
        self, ballots: Ballots, weights: np.ndarray, own_rows: np.ndarray | None
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function that weighs the voters up to a rank, without listing their rows."""
        distinct, keys = self._ranked
        points = self.groups.point_of[ballots.rows]

        def weight_up_to(ranks: np.ndarray) -> np.ndarray:
            ends = np.searchsorted(keys, points * len(distinct) + ranks[:, None], side="right")
            counts = ends - self.groups.starts[points]
            if own_rows is not None:
                counted = self.values[own_rows] <= distinct[ranks]
                counts -= (points == self.groups.point_of[own_rows, None]) & counted[:, None]
            return (weights * counts).sum(axis=1)

        return weight_up_to

    def _bisect(
        self, weight_up_to: Callable[[np.ndarray], np.ndarray], goal: np.ndarray
    ) -> np.ndarray:
        """Return the smallest target up to which the weight passes the goal."""
        distinct = self._ranked[0]
        low, high = np.zeros(len(goal), np.intp), np.full(len(goal), len(distinct) - 1)
        while (low < high).any():
            middle = (low + high) // 2
            passed = weight_up_to(middle) > goal
            low, high = np.where(passed, low, middle + 1), np.where(passed, middle, high)
        return distinct[high]
