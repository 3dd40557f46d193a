"""Reduced nearest neighbours (Gates, 1972)."""

from itertools import count

import numpy as np

from knnlib.models.reducers.condensed import CondensedNN
from knnlib.models.reducers.sites import Sites, is_safe
from knnlib.progress import progress
from knnlib.search import Neighbourhood
from knnlib.search.finders import BLOCK_CELLS
from knnlib.search.rowwise import pick
from knnlib.search.threads import blocks

# How many kept sites each site remembers. One that outlives them all measures every kept site.
SHORTLIST = 12


class ReducedNN(CondensedNN):
    """Condense, then drop each kept row that no training row needs.

    The result keeps the promise of :class:`CondensedNN`, and would break it without any one of
    its rows. A different, smaller subset may still exist. The parameters and attributes are
    those of :class:`CondensedNN`.

    Examples
    --------
    >>> from knnlib import datasets
    >>> X = datasets.load_iris()
    >>> y = X.pop("species")
    >>> [len(reducer.fit_resample(X, y)[0]) for reducer in (CondensedNN(), ReducedNN())]
    [20, 15]
    """

    def _choose(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        kept, safe = super()._choose(sites)
        return kept[_Guard(sites, kept, safe, self.n_jobs).thin()], safe


class _Guard:
    """Each safe site is the ward of its nearest kept site. Only its wards can miss a kept site.

    Kept sites are numbered by their positions in ``kept``.
    """

    def __init__(
        self, sites: Sites, kept: np.ndarray, safe: np.ndarray, n_jobs: int | None
    ) -> None:
        self.sites, self.points, self.labels = sites, sites.points[kept], sites.labels[kept]
        self.present = np.ones(len(kept), bool)
        self.optional = safe[kept] & ~np.isin(kept, sites.anchors)
        width = min(SHORTLIST, len(kept))

        def answer(near: Neighbourhood) -> tuple[np.ndarray, ...]:
            return near.points[:, :width], near.distances[:, :width]

        everyone = np.arange(len(sites))
        self.listed, self.distances = sites.search(everyone, kept, width, answer, n_jobs)
        self.wards: list[list[int]] = [[] for _ in kept]
        self._assign(everyone[safe], self.listed[safe, 0])

    def thin(self) -> np.ndarray:
        """Drop sites in the order they were kept until none can go, and mark those that stay."""
        for number in count(1):
            candidates = np.flatnonzero(self.present & self.optional).tolist()
            if not sum(map(self._try_dropping, progress(candidates, f"Reducing, pass {number}"))):
                break
        return self.present

    def _assign(self, wards: np.ndarray, guards: np.ndarray) -> None:
        for ward, guard in zip(wards.tolist(), guards.tolist(), strict=True):
            self.wards[guard].append(ward)

    def _try_dropping(self, site: int) -> bool:
        self.present[site] = False
        wards = np.array(self.wards[site], np.intp)
        guards = self._new_guards(wards)
        if guards is None:
            self.present[site] = True
            return False
        self._assign(wards, guards)
        return True

    def _new_guards(self, wards: np.ndarray) -> np.ndarray | None:
        """Return the nearest present friend of each ward, or None if some ward is not safe."""
        listed, distances = self.listed[wards], self.distances[wards]
        columns, friend, enemy = self._nearest(wards, listed, distances)
        if (~is_safe(friend, enemy) & (enemy < np.inf)).any():
            return None
        guards = pick(listed, columns)[:, 0]
        # An enemy just off the end of a shortlist could still tie with the friend.
        unsure = np.flatnonzero(~is_safe(friend, distances[:, -1]))
        for block in blocks(len(unsure), 1 + BLOCK_CELLS // len(self.points)):
            some = wards[unsure[block]]
            distances = self.sites.distances(self.sites.points[some], self.points)
            columns, friend, enemy = self._nearest(some, slice(None), distances)
            if not is_safe(friend, enemy).all():
                return None
            guards[unsure[block]] = columns[:, 0]
        return guards

    def _nearest(
        self, wards: np.ndarray, candidates: np.ndarray | slice, distances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the column of each ward's nearest friend, its distance, and that of an enemy."""
        distances = np.where(self.present[candidates], distances, np.inf)
        friendly = self.labels[candidates] == self.sites.labels[wards, None]
        friends = np.where(friendly, distances, np.inf)
        enemies = np.where(friendly, np.inf, distances)
        return friends.argmin(axis=1)[:, None], friends.min(axis=1), enemies.min(axis=1)
