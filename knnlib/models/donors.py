"""Finding the nearest rows that have a value to lend, and what those rows agree on."""

import numpy as np
import pandas as pd
from tqdm import tqdm

from knnlib.models import vote
from knnlib.progress import progress
from knnlib.search import Ballots, Index, Neighbourhood, group_rows
from knnlib.search.metrics import NanEuclidean, Table
from knnlib.search.rowwise import total


class Choices:
    """A training column of categories. Its donors vote for a place in ``levels``."""

    def __init__(self, column: pd.Series) -> None:
        codes, self.levels = pd.factorize(column, sort=True)
        self.codes, self.n_levels = codes.clip(0), len(self.levels)
        self._sizes = np.bincount(codes[codes >= 0])

    def agree(self, ballots: Ballots) -> np.ndarray:
        labels = self.codes.take(ballots.rows)

        def merits(level: np.ndarray) -> list[np.ndarray]:
            nearest = vote.nearest_of_each_class(ballots, labels, self.n_levels)
            return [-nearest[:, level], self._sizes[:, None]]

        return vote.elect(vote.tally(ballots, labels, self.n_levels, "uniform"), merits)


class _InUnits(NanEuclidean):
    """Measures each column's differences in a unit of its own."""

    def __init__(self, units: np.ndarray) -> None:
        self.units = units

    def fit(self, table: Table) -> None:
        super().fit(table)
        self.weights = 1 / self.units


class Donors:
    """The training rows, ready to lend their values to rows with gaps.

    One search, somewhat wider than k, finds the donors for nearly all of a row's gaps. Where too
    few of those neighbours have the missing column, the rows that do have it are searched alone.
    The donors vote in the columns that ``choices`` names by place, and are averaged in the others.
    """

    def __init__(self, table: Table, choices: dict[int, Choices], units: np.ndarray) -> None:
        metric = _InUnits(units)
        metric.fit(table)
        self._index, self._choices = Index(metric.encode(table), metric, encoded=True), choices

    def lend(self, queries: Table, k: int) -> np.ndarray:
        """Return a matrix with each gap's average or winning level, and NaN in the other cells."""
        points = self._index.metric.encode(queries)
        lent = np.full(points.shape, np.nan)
        incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
        if not len(incomplete):
            return lent
        twins = group_rows(points[incomplete])
        asking = points[incomplete[twins.first_rows]]
        gaps = np.isnan(asking)

        with progress(description="Filling gaps", total=int(gaps.sum())) as bar:
            found = self._search(asking, None, k, bar)
            unfilled = gaps & np.isnan(found)
            for place in np.flatnonzero(unfilled.any(axis=0)).tolist():
                which = unfilled[:, place]
                found[which, place] = self._search(asking[which], place, k, bar)[:, place]
        lent[incomplete] = found[twins.point_of]
        return lent

    def _search(self, queries: np.ndarray, place: int | None, k: int, bar: tqdm) -> np.ndarray:
        """Fill those gaps whose donors are all within reach of one search.

        Given a ``place``, only that column is filled, and only the rows that have it are searched.
        """
        index, rows = self._index, np.arange(self._index.n_rows)
        reach = max(k, min(2 * k + 4, len(rows)))
        wanted = np.ones(queries.shape[1], bool)
        if place is not None:
            wanted = np.arange(len(wanted)) == place
            rows = rows[~np.isnan(index.points[index.groups.point_of, place])]
            index = Index(index.points[index.groups.point_of[rows]], index.metric, encoded=True)
            k = reach = min(k, len(rows))
        first_rows = rows[index.groups.first_rows]

        def answer(near: Neighbourhood) -> tuple[np.ndarray]:
            found, horizon = np.full(near.queries.shape, np.nan), near.reach(reach)
            counts = (near.distances <= horizon[:, None]) * index.groups.sizes.take(near.points)
            which, places = np.nonzero(np.isnan(near.queries) & wanted)
            values = index.points[near.points[which], places[:, None]]
            donors = counts[which] * (values == values)
            enough = donors.sum(axis=1) >= k
            if enough.any():
                which, places, values = which[enough], places[enough], values[enough]
                among = near.recounted(which, donors[enough])
                ballots = among.ballots(k)
                voters = first_rows.take(among.points[:, : ballots.rows.shape[1]])
                agreed = self._agree(ballots._replace(rows=voters), values, places)
                # A donor beyond the horizon was not listed, so none may tie with the k-th.
                settled = among.reach(k) <= horizon[which]
                found[which[settled], places[settled]] = agreed[settled]
                bar.update(int(settled.sum()))
            return (found,)

        most_gaps = int((np.isnan(queries) & wanted).sum(axis=1).max())
        widest = max(len(wanted), *(column.n_levels for column in self._choices.values()), 0)
        cells = most_gaps + widest // reach
        return index.search(queries, reach, answer, cells_per_candidate=cells)[0]

    def _agree(self, ballots: Ballots, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return each gap's mean or vote, given its donors, their values and its column."""
        weights = vote.ballot_weights(ballots, "uniform")
        assert weights is not None
        values = np.where(weights > 0, values[:, : weights.shape[1]], 0)
        agreed = total(weights * values) / total(weights)
        for place in self._choices.keys() & places.tolist():
            these = places == place
            agreed[these] = self._choices[place].agree(ballots.select(these))
        return agreed
