"""Random draws that depend only on a seed and a query's own values, never on the batch."""

import numpy as np
from pandas.util import hash_array


def _scramble(numbers: np.ndarray) -> np.ndarray:
    return hash_array(numbers.ravel(), categorize=False).reshape(numbers.shape)


def draw_without_replacement(
    totals: np.ndarray, counts: np.ndarray, queries: np.ndarray, seed: int
) -> np.ndarray:
    """Draw ``counts[i]`` different numbers below ``totals[i]`` for each query, padded with 0.

    This is Floyd's algorithm, whose cost does not grow with the totals.
    """
    # A sum does not care about the order of the columns. Adding 0 turns -0 into 0.
    state = _scramble(queries + 0.0).sum(axis=1) + np.uint64(seed)
    drawn = np.zeros((len(totals), counts.max()), np.intp)
    for turn in range(drawn.shape[1]):
        state = _scramble(state + np.uint64(1))
        highest = totals - counts + turn
        number = (state % (highest + 1).astype(np.uint64)).astype(np.intp)
        taken = (drawn[:, :turn] == number[:, None]).any(axis=1)
        drawn[:, turn] = np.where(taken, highest, number) * (turn < counts)
    return drawn
