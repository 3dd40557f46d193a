"""Finding the nearest rows that have a value to lend, and what those rows agree on."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from knnlib.models import vote
from knnlib.progress import progress
from knnlib.search import Ballots, Index, Neighbourhood, group_rows
from knnlib.search.metrics import NanEuclidean, Table
from knnlib.search.rowwise import total


class Amounts:
    """A training column of numbers. Its donors are averaged."""

    n_levels = 0

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.present = values, ~np.isnan(values)

    def agree(self, ballots: Ballots) -> np.ndarray:
        weights = vote.ballot_weights(ballots, "uniform")
        assert weights is not None
        return total(weights * np.nan_to_num(self.values.take(ballots.rows))) / total(weights)


class Choices:
    """A training column of categories. Its donors vote for a place in ``levels``."""

    def __init__(self, column: pd.Series) -> None:
        codes, self.levels = pd.factorize(column, sort=True)
        self.codes, self.present, self.n_levels = codes.clip(0), codes >= 0, len(self.levels)
        self._sizes = np.bincount(codes[self.present])

    def agree(self, ballots: Ballots) -> np.ndarray:
        labels = self.codes.take(ballots.rows)

        def merits(level: np.ndarray) -> list[np.ndarray]:
            nearest = vote.nearest_of_each_class(ballots, labels, self.n_levels)
            return [-nearest[:, level], self._sizes[:, None]]

        return vote.elect(vote.tally(ballots, labels, self.n_levels, "uniform"), merits)


Column = Amounts | Choices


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
    """

    def __init__(self, table: pd.DataFrame, columns: list[Column], units: np.ndarray) -> None:
        self._table, self._columns, self._units = table, columns, units
        self._index = Index(table, _InUnits(units))

    def lend(self, queries: pd.DataFrame, k: int) -> np.ndarray:
        """Return a matrix with each gap's average or winning level, and NaN where there is none."""
        points = self._index.metric.encode(queries)
        lent = np.full(points.shape, np.nan)
        incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
        if not len(incomplete):
            return lent
        twins = group_rows(points[incomplete])
        asking = incomplete[twins.first_rows]
        gaps = np.isnan(points[asking])
        places = np.flatnonzero(gaps.any(axis=0)).tolist()

        with progress(description="Filling gaps", total=int(gaps.sum())) as bar:
            reach = max(k, min(2 * k + 4, self._index.n_rows))
            search = _Search(self._columns, k, bar.update)
            found = search.run(self._index, None, queries.iloc[asking], places, reach)
            for place in places:
                if (unfilled := gaps[:, place] & np.isnan(found[:, place])).any():
                    rows = np.flatnonzero(self._columns[place].present)
                    index = Index(self._table.iloc[rows], _InUnits(self._units))
                    again = queries.iloc[asking[unfilled]]
                    closer = search.run(index, rows, again, [place], min(k, len(rows)))
                    found[unfilled, place] = closer[:, place]
        lent[incomplete] = found[twins.point_of]
        return lent


class _Search:
    """What stays the same through one call's searches."""

    def __init__(self, columns: list[Column], k: int, report: Callable[[int], object]) -> None:
        self.columns, self.k, self.report = columns, k, report

    def run(
        self,
        index: Index,
        rows: np.ndarray | None,
        queries: pd.DataFrame,
        places: list[int],
        reach: int,
    ) -> np.ndarray:
        """Fill those gaps in columns ``places`` whose donors are all among the ``reach`` nearest.

        ``rows`` are the training rows in the index, or None if it holds them all.
        """
        first_rows = index.groups.first_rows if rows is None else rows[index.groups.first_rows]
        seats = {place: min(self.k, self.columns[place].present.sum()) for place in places}

        def answer(near: Neighbourhood) -> tuple[np.ndarray]:
            found, horizon = np.full(near.queries.shape, np.nan), near.reach(reach)
            counts = (near.distances <= horizon[:, None]) * index.groups.sizes.take(near.points)
            neighbours = first_rows.take(near.points)
            for place, k in seats.items():
                column = self.columns[place]
                which = np.flatnonzero(np.isnan(near.queries[:, place]))
                donors = counts[which] * column.present.take(neighbours[which])
                enough = donors.sum(axis=1) >= k
                if enough.any():
                    which = which[enough]
                    among = _counting(near, which, donors[enough])
                    ballots = among.ballots(k)
                    ballots = ballots._replace(rows=neighbours[which, : ballots.rows.shape[1]])
                    # A donor beyond the horizon was not listed, so none may tie with the k-th.
                    settled = among.reach(k) <= horizon[which]
                    found[which[settled], place] = column.agree(ballots)[settled]
            self.report(int(np.count_nonzero(~np.isnan(found))))
            return (found,)

        cells = 1 + max(len(self.columns), *(self.columns[p].n_levels for p in places)) // reach
        return index.search(queries, reach, answer, cells_per_candidate=cells)[0]


def _counting(near: Neighbourhood, which: np.ndarray, counts: np.ndarray) -> Neighbourhood:
    """Return some queries' neighbourhoods, in which only ``counts`` rows stand at each point."""
    among = Neighbourhood(
        near.groups, near.queries[which], near.points[which], near.distances[which], None
    )
    among.counts = counts
    return among
