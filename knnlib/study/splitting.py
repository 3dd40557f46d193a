"""Seeded splits that keep together the rows that share a number in the index."""

import numpy as np
import pandas as pd

from knnlib.search import group_rows
from knnlib.study.cleaning import FEWEST_IN_A_CLASS, FEWEST_ROWS, ranks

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

    >>> groups, kinds = np.array([0, 0, 1, 2]), np.zeros(4, int)
    >>> deal(groups, kinds, 3, random_stream(0, "example"))[:2].tolist()
    [0, 0]
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A group of mixed kinds counts as its rarest, which most needs to be spread.
    rarest_first = np.lexsort([kinds, np.bincount(kinds)[kinds], group_of])
    kind_of_group = kinds[rarest_first[sizes.cumsum() - sizes]]
    order = np.lexsort([rng.random(len(sizes)), -sizes, kind_of_group])
    return (order.argsort() % parts)[group_of]


def set_aside(
    rows: pd.DataFrame, target: str, task: str, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training rows and the held-out quarter."""
    groups, kinds = rows.index.to_numpy(), strata(rows[target], task)
    held_out = deal(groups, kinds, 4, random_stream(seed, "hold out")) == 2
    if task == "classification":
        # A class that is seen only in the held-out rows could never be predicted.
        held_out &= ~np.isin(groups, groups[~np.isin(kinds, kinds[~held_out])])
    return rows[~held_out], rows[held_out]


def has_enough_groups(groups: np.ndarray, kinds: np.ndarray, task: str) -> bool:
    """Whether whole groups can make up a test and five folds."""
    cases = pd.DataFrame({"group": groups, "kind": kinds}).drop_duplicates()
    if cases["group"].nunique() < FEWEST_ROWS:
        return False
    return task == "regression" or cases["kind"].value_counts().iloc[1] >= FEWEST_IN_A_CLASS


def repeats_are_copies(rows: pd.DataFrame, target: str, task: str) -> bool:
    """False where identical rows are no more than what a few short scales must give by chance."""
    if not has_enough_groups(rows.index.to_numpy(), strata(rows[target], task), task):
        return False
    if rows.index.duplicated().mean() < 0.5:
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
