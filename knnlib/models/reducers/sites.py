"""The distinct places in a training table, and whether some kept ones classify them safely.

A site is *safe* when a kept site of its own class (a friend) is nearer, beyond any tie, than
every kept site of another (an enemy). 1-NN then gets it right under every tie rule.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from knnlib.search import TOLERANCE, Index, Metric, Neighbourhood, content_order, group_rows
from knnlib.search.metrics import Table
from knnlib.search.rounds import Answers


def is_safe(friend: np.ndarray, enemy: np.ndarray) -> np.ndarray:
    """Say which sites are safe, given how far off their nearest friends and enemies are."""
    return friend * (1 + TOLERANCE) < enemy


class Sites:
    """One row for each set of identical rows, in a shuffled order that row order cannot change.

    Attributes
    ----------
    rows : the training row that stands for each site. It has the label that 1-NN gives there.
    points, labels : those rows' encoded features, and their classes.
    site_of : the site of each training row.
    """

    def __init__(self, table: Table, labels: np.ndarray, metric: Metric, random_state: Any) -> None:
        metric.fit(table)
        points = metric.encode(table)
        order = content_order(_sortable(table), labels)
        place_of = group_rows(points[order]).point_of
        leaders = order[_leaders(place_of, labels[order])]
        shuffle = check_random_state(random_state).permutation(len(leaders))
        self.rows = leaders[shuffle]
        self.points, self.labels = points[self.rows], labels[self.rows]
        self.site_of = shuffle.argsort()[place_of][order.argsort()]
        self.metric = metric
        self.anchors = _extremes(table, self.rows) if metric.learns else []

    def __len__(self) -> int:
        return len(self.rows)

    def distances(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Measure from each of some encoded points to each of some others."""
        return self.metric.report(self.metric.pairwise(queries, points))

    def search(
        self,
        queries: np.ndarray,
        among: np.ndarray,
        k: int,
        answer: Callable[[Neighbourhood], Answers],
        n_jobs: int | None,
    ) -> Answers:
        """Search some sites for others. ``answer`` sees points as positions in ``among``."""
        index = Index(self.points[among], self.metric, encoded=True)
        return index.search(self.points[queries], k, answer, n_jobs=n_jobs)


def _sortable(table: Table) -> np.ndarray:
    """Number categories alphabetically: a metric numbers them in the order of the rows."""
    if isinstance(table, np.ndarray):
        return table
    return np.column_stack(
        [
            column if column.dtype == np.float64 else pd.factorize(column.astype(str), sort=True)[0]
            for _, column in table.items()
        ]
    )


def _leaders(place_of: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return a row for each place: of the class with most rows there, then most rows overall."""
    _, pair_of, counts = np.unique(
        place_of * (labels.max() + 1) + labels, return_inverse=True, return_counts=True
    )
    ranked = np.lexsort([labels, -np.bincount(labels)[labels], -counts[pair_of], place_of])
    return ranked[np.diff(place_of[ranked], prepend=-1) > 0]


def _extremes(table: Table, rows: np.ndarray) -> list[int]:
    """Return the sites that span each column's range, so that a subset measures as the whole."""
    numbers = pd.DataFrame(table).iloc[rows].reset_index(drop=True).select_dtypes(np.float64)
    numbers = numbers.dropna(axis="columns", how="all")
    return sorted({*numbers.idxmin(), *numbers.idxmax()})
