"""The final step of every search, where ties are settled."""

from copy import copy
from typing import NamedTuple

import numpy as np

from knnlib.search.duplicates import Groups
from knnlib.search.lottery import draw_without_replacement
from knnlib.search.rowwise import count_below, pick, unroll

TOLERANCE = 1e-9
TIE_RULES = ("share", "all", "first", "random")

_ABOVE, _BELOW = 1 + TOLERANCE, 1 - TOLERANCE


class Ballots(NamedTuple):
    """Who votes for each query. Arrays are (queries, ballots); a share of 0 is padding.

    ``rows`` are training rows. Where ``counts`` is not None, a ballot stands for that many
    identical rows, of which ``rows`` names the first. ``shares`` is each row's part of a whole
    vote; None means that every ballot is a whole vote.
    """

    rows: np.ndarray
    distances: np.ndarray
    shares: np.ndarray | None = None
    counts: np.ndarray | None = None

    def select(self, which: np.ndarray) -> "Ballots":
        """Return the ballots of some of the queries."""
        return Ballots._make(None if part is None else part[which] for part in self)


class Neighbourhood:
    """The nearest points of some queries, nearest first, out to the last that ties with the k-th.

    ``points``, ``distances`` and ``counts`` are (queries, candidates), padded with infinite
    distances. ``counts`` is the number of rows at each point, or None if that is always 1.
    ``own_rows`` is set when the queries are training rows, each left out of its own count.
    """

    __slots__ = ("counts", "distances", "groups", "own_rows", "points", "queries")

    def __init__(
        self,
        groups: Groups,
        queries: np.ndarray,
        points: np.ndarray,
        distances: np.ndarray,
        own_rows: np.ndarray | None,
    ) -> None:
        counts = None if groups.all_distinct else groups.sizes.take(points)
        if counts is not None and counts.max() == 1:
            counts = None
        if own_rows is not None:
            is_own = (points == groups.point_of[own_rows, None]) & (distances < np.inf)
            if counts is None and is_own[:, 0].all():
                points, distances = points[:, 1:].copy(), distances[:, 1:].copy()
            else:
                counts = (1 if counts is None else counts) - is_own.astype(np.intp)
        self.groups, self.queries, self.own_rows = groups, queries, own_rows
        self.points, self.distances, self.counts = points, distances, counts

    def select(self, which: np.ndarray) -> "Neighbourhood":
        """Return the neighbourhood of some of the queries."""
        part = copy(self)
        for name in ("queries", "own_rows", "points", "distances", "counts"):
            if (values := getattr(self, name)) is not None:
                setattr(part, name, values[which])
        return part

    def recounted(self, which: np.ndarray, counts: np.ndarray) -> "Neighbourhood":
        """Return the same, but with only ``counts`` rows at each point, and no queries' cells."""
        part = copy(self)
        part.queries, part.counts = self.queries[:, :0], None
        part = part.select(which)
        part.counts = counts
        return part

    def _kth_distance(self, k: int) -> np.ndarray:
        if self.counts is None:
            return self.distances[:, k - 1 : k]
        # Unless rows are left out, the k-th is among the first k points.
        rows = self.counts[:, : k + 1].cumsum(axis=1)
        if rows[:, -1].min() < k:
            rows = self.counts.cumsum(axis=1)
        return pick(self.distances, count_below(rows, np.array([[k]]), inclusive=False))

    def reach(self, k: int) -> np.ndarray:
        """Return, for each query, the greatest distance that ties with its k-th row's."""
        return self._kth_distance(k)[:, 0] * _ABOVE

    def _cut(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Mark the points nearer than the k-th row, and those tied with it."""
        kth = self._kth_distance(k)
        nearer = self.distances < kth * _BELOW
        return nearer, ~nearer & (self.distances <= kth * _ABOVE)

    def _rows_in(self, marked: np.ndarray) -> np.ndarray:
        return (marked if self.counts is None else marked * self.counts).sum(axis=1, keepdims=True)

    def _first_rows(self, points: np.ndarray) -> np.ndarray:
        return points if self.groups.all_distinct else self.groups.first_rows.take(points)

    def nearest_rows(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and numbers of exactly k rows, tied ones in training order."""
        distances, rows = self.distances[:, :k], self._first_rows(self.points[:, :k])
        span = self.distances[:, : k + 1]
        tangled = span[:, :-1] >= span[:, 1:] * _BELOW
        if self.counts is not None:
            sizes = self.groups.sizes.take(self.points[:, :k])
            tangled = np.hstack([tangled, sizes * self.counts[:, :k] != 1])
        if not tangled.any():
            return distances, rows
        which = np.flatnonzero(tangled.any(axis=1))
        padding = ((0, 0), (0, k - rows.shape[1]))
        distances, rows = np.pad(distances, padding), np.pad(rows, padding)
        distances[which], rows[which] = self._untangle(k, which)
        return distances, rows

    def _untangle(self, k: int, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nearer, tied = (marks[which] for marks in self._cut(k))
        distances, groups = self.distances[which], self.groups
        # A level is a run of equal distances. The rows tied with the k-th make the last level.
        new_level = np.ones(distances.shape, bool)
        new_level[:, 1:] = nearer[:, :-1] & (
            tied[:, 1:] | (distances[:, :-1] < distances[:, 1:] * _BELOW)
        )
        entries = np.flatnonzero(nearer | tied)
        levels = new_level.take(entries).cumsum()
        rows = points = self.points[which].take(entries)
        if not groups.all_distinct:
            runs, rows = groups.rows_at(points, np.minimum(groups.sizes[points], k + 1))
            entries, levels = entries[runs], levels[runs]
        queries = entries // distances.shape[1]
        if self.own_rows is not None:
            others = rows != self.own_rows[which][queries]
            entries, levels, rows, queries = (a[others] for a in (entries, levels, rows, queries))
        order = np.argsort(levels * len(groups.point_of) + rows)
        chosen = order[np.searchsorted(queries, np.arange(len(which)))[:, None] + np.arange(k)]
        # Sorted again, because training order can swap distances that differ only by rounding.
        return np.sort(distances.take(entries[chosen]), axis=1), rows[chosen]

    def ballots(self, k: int, ties: str = "share", seed: int = 0) -> Ballots:
        """Return who votes, and with what share, under a tie rule."""
        distances = self.distances
        if self.counts is None and (
            distances.shape[1] == k or (distances[:, k] > distances[:, k - 1] * _ABOVE).all()
        ):
            return Ballots(self._first_rows(self.points[:, :k]), distances[:, :k])
        if ties in ("first", "random"):
            distances, rows = self.nearest_rows(k)
            return Ballots(rows if ties == "first" else self._redraw(k, rows, seed), distances)
        nearer, tied = self._cut(k)
        share = 1.0 if ties == "all" else (k - self._rows_in(nearer)) / self._rows_in(tied)
        shares = nearer + tied * share
        if self.counts is not None:
            shares *= self.counts > 0
        width = np.flatnonzero(tied.any(axis=0))[-1] + 1
        return Ballots(
            self._first_rows(self.points[:, :width]),
            distances[:, :width],
            shares[:, :width],
            None if self.counts is None else self.counts[:, :width],
        )

    def _redraw(self, k: int, rows: np.ndarray, seed: int) -> np.ndarray:
        """Replace the tied rows among the first k by a fair draw from all the tied rows."""
        nearer, tied = self._cut(k)
        n_nearer, n_tied = self._rows_in(nearer)[:, 0], self._rows_in(tied)[:, 0]
        which = np.flatnonzero(n_nearer + n_tied > k)
        if not len(which):
            return rows
        groups, seats = self.groups, k - n_nearer[which]
        tickets = draw_without_replacement(n_tied[which], seats, self.queries[which], seed)
        # Tickets are handed out in training order, which no algorithm or rounding can change.
        order = np.argsort(np.where(tied, self.points, groups.n_points)[which], axis=1)
        held = pick((tied * (1 if self.counts is None else self.counts))[which], order)
        ends = held.cumsum(axis=1)
        columns = count_below(ends, tickets, inclusive=True)
        points = pick(self.points[which], pick(order, columns))
        places = groups.starts[points] + tickets - pick(ends - held, columns)
        if self.own_rows is not None:
            own = self.own_rows[which, None]
            places += (points == groups.point_of[own]) & (groups.members[places] >= own)
        query, seat = unroll(seats)
        rows = rows.copy()
        rows[which[query], (k - seats)[query] + seat] = groups.members[places[query, seat]]
        return rows

    def with_ties(self) -> np.ndarray:
        """Return the queries for which some k would meet a tie or identical rows."""
        tangled = self.distances[:, :-1] >= self.distances[:, 1:] * _BELOW
        tangled &= self.distances[:, 1:] < np.inf
        if self.counts is not None:
            tangled = np.hstack([tangled, self.counts != 1])
        return np.flatnonzero(tangled.any(axis=1))

    def everyone(self) -> Ballots:
        """Return a whole vote for every candidate, to be passed on to ``totals_by_k``."""
        present = self.distances < np.inf
        shares = present if self.counts is None else present & (self.counts > 0)
        return Ballots(self._first_rows(self.points), self.distances, shares * 1.0, self.counts)

    def totals_by_k(self, amounts: np.ndarray, ks: np.ndarray, ties: str) -> np.ndarray:
        """Add up ``amounts`` (..., queries, candidates) for many k at once, as (..., queries, k).

        Each amount counts with the share that ``ballots`` gives it under "share" or "all".
        """

        def running(values: np.ndarray) -> np.ndarray:
            sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
            np.cumsum(values, axis=-1, out=sums[..., 1:])
            return sums

        sums = running(amounts)
        totals = sums.take(ks, axis=-1, mode="clip")
        which = self.with_ties()
        if len(which):
            distances, sums = self.distances[which], sums[..., which, :]
            rows = running(np.ones_like(distances) if self.counts is None else self.counts[which])
            wanted = np.broadcast_to(ks, (len(which), len(ks)))
            kth = pick(distances, count_below(rows[:, 1:], wanted, inclusive=False))
            offsets = np.arange(0, rows.size, rows.shape[1])[:, None]
            start = count_below(distances, kth * _BELOW, inclusive=False) + offsets
            end = count_below(distances, kth * _ABOVE, inclusive=True) + offsets
            share = (ks - rows.take(start)) / (rows.take(end) - rows.take(start))
            sums = sums.reshape(*sums.shape[:-2], -1)
            nearer, within = sums.take(start, axis=-1), sums.take(end, axis=-1)
            totals[..., which, :] = within if ties == "all" else nearer + share * (within - nearer)
        return totals
