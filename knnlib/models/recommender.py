"""Recommending the items whose buyers are most like those of the items in a basket."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from knnlib.models.baskets import ItemCosine, read_baskets
from knnlib.models.inputs import check_count
from knnlib.progress import progress
from knnlib.search import TOLERANCE, Index, Neighbourhood
from knnlib.search.finders import BLOCK_CELLS
from knnlib.search.threads import blocks


class ItemRecommender(BaseEstimator):
    """Suggest what to add to a basket, and say why.

    Two items are similar if the same baskets hold them: the cosine of their columns. Each item
    in a basket votes for its k most similar items, with a vote as large as the similarity. Items
    tied for the k-th place share it. Equal scores go to the better seller, then to the name
    that sorts first.

    Parameters
    ----------
    n_neighbors : int, default=20
        How many items each item votes for. In a smaller catalogue, it votes for all the others.

    Attributes
    ----------
    popularity_ : Series
        The fraction of the baskets that hold each item.

    Examples
    --------
    >>> baskets = [["tea", "milk"], ["tea", "milk", "jam"], ["bread", "jam"], ["tea"]]
    >>> model = ItemRecommender().fit(baskets)
    >>> model.recommend(["tea"], 2).round(2)  # doctest: +NORMALIZE_WHITESPACE
          score because
    item
    milk   0.82     tea
    jam    0.41     tea
    """

    def __init__(self, n_neighbors: int = 20) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, baskets: Any, y: Any = None) -> Self:
        """Find each item's neighbours. ``y`` is ignored.

        ``baskets`` is a table of 0s and 1s, with a row for each basket and a column for each
        item (a DataFrame, an array or a sparse matrix), or a list of lists of items.
        """
        k = check_count("n_neighbors", self.n_neighbors)
        items, bought = read_baskets(baskets)
        if len(items) < 2 or not bought.nnz:
            raise ValueError(
                "Recommending needs two items or more, and some purchases; "
                f"got {len(items)} and {bought.nnz}."
            )
        sales = np.diff(bought.indptr)
        # Items are numbered by the order that settles equal scores.
        order = np.lexsort([pd.factorize(items, sort=True)[0], -sales])
        self._similarities, self._shares = _neighbours(bought, order, min(k, len(items) - 1))
        self._votes = self._similarities * self._shares
        self._items = items[order].rename("item")
        self.popularity_ = pd.Series(sales[order] / bought.shape[0], self._items, name="popularity")
        return self

    def similar_items(self, item: Hashable) -> pd.DataFrame:
        """List an item's neighbours: their ``similarity``, and their ``share`` of a place."""
        number = self._numbers([item])
        similarity = self._similarities[number].toarray()[0]
        found = _ranking(similarity[None])[0, : np.count_nonzero(similarity)]
        shares = self._shares[number].toarray()[0]
        return pd.DataFrame(
            {"similarity": similarity[found], "share": shares[found]}, self._items[found]
        )

    def recommend(self, basket: Any, n: int = 3) -> pd.DataFrame:
        """Return the best ``n`` items that are not in a basket, best first.

        ``basket`` is a list of items, or one row of a table of 0s and 1s as a Series. The column
        ``because`` names the items that voted, the strongest first. Where too few items get a
        vote, best sellers fill the list, with a ``score`` of 0 and the reason "(popular)".
        """
        n, owned = check_count("n", n), self._numbers(basket)
        votes = self._votes[owned].toarray()
        scores = votes.sum(axis=0)
        ranked = _ranking(scores[None])[0]
        best = ranked[~np.isin(ranked, owned)][:n]
        reasons = [
            ", ".join(map(str, self._items[owned[voters[: np.count_nonzero(cast)]]])) or "(popular)"
            for cast, voters in zip(votes.T[best], _ranking(votes.T[best]), strict=True)
        ]
        return pd.DataFrame({"score": scores[best], "because": reasons}, self._items[best])

    def hit_rate(self, baskets: Any, n: int = 3) -> pd.Series:
        """Hide each item of each basket in turn, and say how often ``n`` guesses find it.

        Pass baskets that ``fit`` has not seen. Each basket of two or more items counts equally,
        and an item unknown to ``fit`` is never found. The result has two rates: that of the
        ``neighbours``, and that of guessing the ``most popular`` items not in the basket.
        """
        check_is_fitted(self)
        n, (items, bought) = check_count("n", n), read_baskets(baskets)
        sizes = bought.sum(axis=1)
        bought, sizes = bought.tocsr()[sizes >= 2], sizes[sizes >= 2]
        if not len(sizes):
            raise ValueError("No basket has two items, one to hide and one to guess from.")
        rows, columns = bought.nonzero()
        hidden = self._items.get_indexer(items)[columns]
        rows, hidden = rows[hidden >= 0], hidden[hidden >= 0]
        if not len(rows):
            raise ValueError(
                f"These baskets hold no item that fit saw, such as {self._items[0]!r}."
            )
        known = csr_array((np.ones(len(rows)), (rows, hidden)), (len(sizes), len(self._items)))
        parts = progress(blocks(len(rows), 1 + BLOCK_CELLS // len(self._items)), "Scoring")
        hits = np.hstack([self._places(known[rows[part]], hidden[part]) < n for part in parts])
        rates = [(np.sort(np.bincount(rows, found, len(sizes)) / sizes)).mean() for found in hits]
        return pd.Series(rates, ["neighbours", "most popular"], name="hit rate")

    def _places(self, baskets: csr_array, hidden: np.ndarray) -> np.ndarray:
        """Return each hidden item's place, from 0, among the guesses by score and by sales."""
        turns = np.arange(len(hidden))
        shown = baskets - csr_array((np.ones(len(hidden)), (turns, hidden)), baskets.shape)
        owned = shown.astype(bool).toarray()
        scores = np.where(owned, -1, (shown @ self._votes).toarray())
        own_scores = scores[turns, hidden, None]
        better_sellers = (np.arange(len(self._items)) < hidden[:, None]) & ~owned
        ahead = scores > own_scores * (1 + TOLERANCE)
        ahead |= better_sellers & (scores >= own_scores * (1 - TOLERANCE))
        return np.count_nonzero([ahead, better_sellers], axis=2)

    def _numbers(self, basket: Any) -> np.ndarray:
        """Return the numbers of the distinct items in a basket, ascending."""
        check_is_fitted(self)
        if isinstance(basket, dict | pd.Series):
            row = pd.Series(basket)
            if isinstance(basket, dict) or row.isin([0, 1, False, True]).all():
                basket = row.to_frame().T
        if isinstance(basket, pd.DataFrame):
            if len(basket) != 1:
                raise ValueError(f"recommend takes one basket at a time, but got {len(basket)}.")
            items, bought = read_baskets(basket)
            basket = items[bought.nonzero()[1]]
        is_one = isinstance(basket, str) or not isinstance(basket, Iterable)
        names = [basket] if is_one else list(basket)
        for name in names:
            if not pd.api.types.is_hashable(name) or name not in self._items:
                close = get_close_matches(str(name), [str(item) for item in self._items], 1)
                advice = f"Did you mean {close[0]!r}?" if close else "popularity_ lists them all."
                raise ValueError(f"{name!r} is not one of the items seen at fit. {advice}")
        return np.unique(np.array([self._items.get_loc(name) for name in names], np.intp))


def _neighbours(bought: csc_array, order: np.ndarray, k: int) -> tuple[csr_array, csr_array]:
    """Return the similarity and the share of each item's neighbours, as (items, items) in order."""
    n_items, numbers = len(order), order.argsort()
    found: list[tuple[np.ndarray, ...]] = []

    def keep(near: Neighbourhood) -> tuple[np.ndarray]:
        ballots = near.ballots(k)
        shares = np.ones(ballots.rows.shape) if ballots.shares is None else ballots.shares
        query, seat = at = np.nonzero((shares > 0) & (ballots.distances < 1))
        items = numbers[near.queries[query, 0].astype(np.intp)]
        found.append((items, ballots.rows[query, seat], 1 - ballots.distances[at], shares[at]))
        bar.update(len(shares))
        return (near.queries,)

    with progress(description="Comparing items", total=n_items) as bar:
        index = Index(order[:, None].astype(float), ItemCosine(bought))
        index.search(None, k, keep, n_jobs=1)
    items, others, similarities, shares = map(np.concatenate, zip(*found, strict=True))
    cells, shape = (items, others), (n_items, n_items)
    return csr_array((similarities, cells), shape), csr_array((shares, cells), shape)


def _ranking(scores: np.ndarray) -> np.ndarray:
    """Order each row's columns from the highest score down, tied ones from left to right."""
    order = np.argsort(-scores, axis=1)
    ranked = np.take_along_axis(scores, order, axis=1)
    drops = -np.diff(ranked, axis=1, prepend=ranked[:, :1]) > np.abs(ranked) * TOLERANCE
    return np.sort(drops.cumsum(axis=1) * scores.shape[1] + order, axis=1) % scores.shape[1]
