"""Seeded splits that keep identical rows, which share a number in the index, together."""

import numpy as np
import pandas as pd

from knnlib.search import group_rows
from knnlib.study.cleaning import FEWEST_ROWS, ranks

FOLDS = 5


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """Give each step numbers of its own, so that no step depends on how many another drew."""
    return np.random.default_rng([seed, *purpose.encode("ascii")])


def strata(answers: pd.Series, task: str) -> np.ndarray:
    """Return what a split should spread evenly: the classes, or four bands of the amounts."""
    if task == "classification":
        return ranks(answers)
    return np.searchsorted(np.quantile(answers, [0.25, 0.5, 0.75]), answers)


def deal(groups: np.ndarray, kinds: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Deal whole groups out like cards, a kind at a time, and return each row's part.

    >>> deal(np.array([0, 0, 1, 2]), np.zeros(4), 3, random_stream(0, "example"))[:2].tolist()
    [0, 0]
    """
    _, first, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort([rng.random(len(first)), -sizes, kinds[first]])
    return (order.argsort() % parts)[group_of]


def set_aside(
    rows: pd.DataFrame, target: str, task: str, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    """Return the training rows, the held-out quarter, and whether identical rows stay together."""
    kinds = strata(rows[target], task)
    together = _has_enough_groups(rows, kinds, task)
    if not together:
        rows = rows.reset_index(drop=True)
    groups = rows.index.to_numpy()
    held_out = deal(groups, kinds, 4, random_stream(seed, "hold out")) == 2
    if task == "classification":
        # A class that is seen only in the held-out rows could never be predicted.
        held_out &= np.isin(kinds, kinds[~held_out])
    return rows[~held_out], rows[held_out], together


def _has_enough_groups(rows: pd.DataFrame, kinds: np.ndarray, task: str) -> bool:
    """False where repeats are no copies, but what a few short scales must give by chance."""
    distinct = ~rows.index.duplicated()
    if distinct.sum() < FEWEST_ROWS:
        return False
    if task == "classification" and np.sort(np.bincount(kinds[distinct]))[-2] < 4:
        return False
    if distinct.mean() > 0.5:
        return True
    rng = random_stream(0, "chance")
    scrambled = np.column_stack([rng.permutation(ranks(column)) for _, column in rows.items()])
    return group_rows(scrambled.astype(float)).n_points > 0.6 * len(rows)


def sample(kinds: np.ndarray, size: int, rng: np.random.Generator, floor: int = 1) -> np.ndarray:
    """Return about `size` positions in order, with `floor` or more of each kind if it has them."""
    if len(kinds) <= size:
        return np.arange(len(kinds))
    turn = pd.Series(rng.random(len(kinds))).groupby(kinds).rank(method="first").to_numpy()
    quotas = np.maximum(np.bincount(kinds) * size / len(kinds), floor)
    return np.flatnonzero(turn <= quotas[kinds])
