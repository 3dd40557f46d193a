"""How crowded each point's surroundings are, and how that compares with its neighbours'."""

from collections.abc import Callable

import numpy as np

from knnlib.progress import progress
from knnlib.search import Ballots, Index, Neighbourhood
from knnlib.search.metrics import Table
from knnlib.search.rowwise import total

# Ballots are kept between passes unless ties make them this many times wider than k on average.
KEPT_WIDTH = 4


class Densities:
    """The local densities and outlier factors of distinct points, each standing for some rows.

    Attributes
    ----------
    radii : each point's distance to the k-th nearest other point.
    densities : one over the mean reach to a point's neighbours. A reach is the distance, but
        never less than the neighbour's radius.
    factors : the neighbours' mean density over the point's own.
    """

    def __init__(self, index: Index, sizes: np.ndarray, k: int, n_jobs: int | None) -> None:
        self.index, self.sizes, self.k = index, sizes, k
        kept: list[tuple[Ballots, np.ndarray]] = []
        room = KEPT_WIDTH * k * index.n_rows

        def radius(ballots: Ballots, own: np.ndarray) -> np.ndarray:
            nonlocal room
            room -= ballots.rows.size
            if room >= 0:
                kept.append((ballots, own))
            voting = True if ballots.shares is None else ballots.shares > 0
            return ballots.distances.max(axis=1, where=voting, initial=0)

        def each_point(measure: Callable[[Ballots, np.ndarray], np.ndarray]) -> np.ndarray:
            if sum(len(own) for _, own in kept) < index.n_rows:
                return self._search(None, measure, n_jobs)
            values = np.empty(index.n_rows)
            for ballots, own in kept:
                values[own] = measure(ballots, own)
            return values

        radii = self._search(None, radius, n_jobs)
        # Under cosine, or when gaps are skipped, even distinct points can be 0 apart.
        self.radii = np.maximum(radii, radii[radii > 0].min() if radii.any() else 1)
        self.densities = 1 / each_point(self._mean_reach)
        self.factors = each_point(self._mean_density) / self.densities

    def factors_of(self, table: Table, n_jobs: int | None) -> np.ndarray:
        """Return the outlier factors of new rows."""

        def factor(ballots: Ballots, own: None) -> np.ndarray:
            return self._mean_density(ballots, own) * self._mean_reach(ballots, own)

        return self._search(table, factor, n_jobs)

    def _search(
        self, table: Table | None, measure: Callable[..., np.ndarray], n_jobs: int | None
    ) -> np.ndarray:
        n_queries = self.index.n_rows if table is None else len(table)
        with progress(description="Measuring densities", total=n_queries) as bar:

            def answer(near: Neighbourhood) -> tuple[np.ndarray]:
                bar.update(len(near.queries))
                return (measure(near.ballots(self.k), near.own_rows),)

            return self.index.search(table, self.k, answer, n_jobs=n_jobs)[0]

    def _mean_reach(self, ballots: Ballots, own: np.ndarray | None) -> np.ndarray:
        reaches = np.maximum(ballots.distances, self.radii.take(ballots.rows))
        return self._mean(reaches, self.radii, ballots, own)

    def _mean_density(self, ballots: Ballots, own: np.ndarray | None) -> np.ndarray:
        return self._mean(self.densities.take(ballots.rows), self.densities, ballots, own)

    def _mean(
        self, values: np.ndarray, at_home: np.ndarray, ballots: Ballots, own: np.ndarray | None
    ) -> np.ndarray:
        """Average over the neighbouring rows, and over the other rows at each query's own point."""
        weights = self.sizes.take(ballots.rows)
        if ballots.shares is not None:
            weights, values = weights * ballots.shares, np.where(ballots.shares > 0, values, 0)
        top, bottom = total(weights * values), total(weights)
        if own is None:
            return top / bottom
        twins = self.sizes[own] - 1
        return (top + twins * at_home[own]) / (bottom + twins)
