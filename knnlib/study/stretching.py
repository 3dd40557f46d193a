"""Learning how long each piece of each ruler should be.

Every row is predicted from the others, each weighing exp(-distance²). That error is a smooth
function of the lengths, so gradient descent can shrink it. This is neighbourhood components
analysis (Goldberger and others, 2004), with a length for each piece in place of a full matrix.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knnlib.study.rulers import NumberRuler, Ruler

STEPS = 120
STEP_SIZE = 0.25
QUERIES_A_STEP = 128
NEIGHBOURS_A_STEP = 2_000
# These are all divided by the number of rows: few rows leave the rulers nearly plain.
PRICE_OF_WEIGHT = 2.0
PRICE_OF_UNEVEN_WEIGHTS = 1.5
PRICE_OF_BENDING = 10.0
LEAST_ERROR = 30.0
NEGLIGIBLE = 0.04


class Stretcher:
    """Learns lengths for some rulers from any part of one table.

    `answers` has a row for each row of the table: one-hot classes, or an amount. Rows with the
    same number in the table's index never predict each other.
    """

    def __init__(self, rulers: Sequence[Ruler], table: pd.DataFrame, answers: np.ndarray) -> None:
        self.rulers, self.groups = rulers, table.index.to_numpy()
        self.pieces = np.hstack([ruler.pieces(table) for ruler in rulers], dtype=float)
        self.pieces -= self.pieces.mean(axis=0)
        self.ruler_of = np.repeat(np.arange(len(rulers)), [len(each.lengths) for each in rulers])
        own_axes = np.concatenate([ruler.axes() for ruler in rulers])
        is_new_axis = np.diff([self.ruler_of, own_axes], prepend=-1).any(axis=0)
        self.axis_starts, self.axis_of = np.flatnonzero(is_new_axis), is_new_axis.cumsum() - 1
        self.plain = np.concatenate([ruler.lengths for ruler in rulers])
        self.start = np.concatenate([_robust_lengths(ruler, table) for ruler in rulers])
        self.start *= min(1, np.sqrt(10 / len(rulers)))

        centred = answers - answers.mean(axis=0)
        self.answers = centred / (np.sqrt(np.square(centred).sum(axis=1).mean()) or 1)
        # Rows of a rare class are drawn more often, and then count for less.
        is_class = answers.shape[1] > 1
        self.appeal = (answers @ answers.sum(axis=0)) ** -0.5 if is_class else np.ones(len(answers))

    def learn(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the lengths that suit these rows, by Adam on their logarithms."""
        n_rulers = len(self.rulers)
        chances = self.appeal[rows] / self.appeal[rows].sum()
        logs = np.zeros(n_rulers + len(self.start))  # a weight a ruler, then a bend a piece
        drift, power, usual_error = np.zeros_like(logs), np.zeros_like(logs), 1.0
        for step in range(1, STEPS + 1):
            drawn = rng.choice(len(rows), min(QUERIES_A_STEP, len(rows)), p=chances)
            counts_for = 1 / (chances[drawn] * len(rows) * len(drawn))
            others = rng.permutation(rows)[:NEIGHBOURS_A_STEP]
            lengths = self._lengths(logs)
            error, slope = self.error_and_slope(lengths, rows[drawn], others, counts_for)
            # Relative to the error, so that the penalties do not swamp an accurate model.
            usual_error = 0.9 * usual_error + 0.1 * error
            slope *= lengths / (2 * (usual_error + LEAST_ERROR / len(rows)))
            gradient = np.concatenate([np.bincount(self.ruler_of, slope, n_rulers), slope])
            gradient += _slope_of_prices(logs[:n_rulers], logs[n_rulers:]) / len(rows)
            drift = 0.8 * drift + 0.2 * gradient
            power = 0.95 * power + 0.05 * gradient**2
            stride = STEP_SIZE * min(1, 2 * (1 - step / STEPS)) / (1 - 0.8**step)
            logs -= stride * drift / (np.sqrt(power / (1 - 0.95**step)) + 1e-8)
        return self._lengths(logs)

    def _lengths(self, logs: np.ndarray) -> np.ndarray:
        return self.start * np.exp(logs[self.ruler_of] + logs[len(self.rulers) :])

    def _points(self, pieces: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return np.add.reduceat(pieces * lengths, self.axis_starts, axis=1)

    def error_and_slope(
        self, lengths: np.ndarray, queries: np.ndarray, others: np.ndarray, counts_for: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Return the squared error of predicting `queries` from `others`, and its gradient."""
        pieces = self.pieces[np.concatenate([queries, others])]
        here, there = np.split(self._points(pieces, lengths), [len(queries)])
        votes = (2 * here) @ there.T
        votes -= np.square(there).sum(axis=1)
        votes[self.groups[queries, None] == self.groups[others]] = -1e300
        votes -= votes.max(axis=1, keepdims=True)
        np.exp(np.maximum(votes, -40, out=votes), out=votes)
        votes /= votes.sum(axis=1, keepdims=True)
        predicted = votes @ self.answers[others]
        misses = predicted - self.answers[queries]

        blame = 2 * misses * counts_for[:, None]
        pull = np.dot(blame, self.answers[others].T)
        pull -= (blame * predicted).sum(axis=1, keepdims=True)
        pull *= votes
        moves = np.vstack([pull @ there, pull.T @ here - pull.sum(axis=0)[:, None] * there])
        error = float(counts_for @ np.square(misses).sum(axis=1))
        return error, 2 * np.einsum("ij,ij->j", pieces, moves.take(self.axis_of, axis=1))

    def spreads(self, lengths: np.ndarray) -> np.ndarray:
        """Return how widely each ruler spreads the rows: its weight in the distance."""
        variances = self._points(self.pieces, lengths).var(axis=0)
        return np.sqrt(np.bincount(self.ruler_of[self.axis_starts], variances))

    def stretched(self, lengths: np.ndarray, trust: float) -> list[Ruler]:
        """Return rulers `trust` of the way from plain to `lengths`, without negligible ones."""
        if not trust:
            return list(self.rulers)
        blend = lengths**trust * self.plain ** (1 - trust)
        spreads = self.spreads(blend)
        return [
            ruler.with_lengths(blend[self.ruler_of == number])
            for number, ruler in enumerate(self.rulers)
            if spreads[number] >= NEGLIGIBLE * spreads.max()
        ]


def _slope_of_prices(weights: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """The gradient of the penalties, given the logarithms of the weights and of the bends."""
    uneven = PRICE_OF_UNEVEN_WEIGHTS * (weights - weights.mean())
    return np.concatenate([PRICE_OF_WEIGHT * np.exp(weights) + uneven, PRICE_OF_BENDING * bends])


def _robust_lengths(ruler: Ruler, table: pd.DataFrame) -> np.ndarray:
    """Plain lengths, half mixed with equal ones, so that an outlier cannot squash the rest."""
    lengths = np.array(ruler.lengths)
    if isinstance(ruler, NumberRuler) and (n_pieces := len(ruler.marks) - 1):
        spread = ruler.pieces(table)[:, :n_pieces].sum(axis=1).std()
        lengths[:n_pieces] = (lengths[:n_pieces] + 1 / max(spread, 0.1)) / 2
    return lengths
