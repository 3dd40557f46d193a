"""Scores, their intervals, and how sure the gap between two models is."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest, norm, t
from sklearn.metrics import f1_score, r2_score

from knnlib.study.labels import by_size
from knnlib.study.model import decide
from knnlib.study.splitting import random_stream

# Once one class has this share of the rows, accuracy says little and F1 is the measure.
DOMINANT = 0.8
THRESHOLDS = np.arange(1, 50) / 50
RESAMPLES = 2_000
MOST_BLOCKS = 1_500


def common_class(labels: pd.Series) -> Any:
    """Return the class that makes all the others rare, or None if there is none."""
    largest = by_size(labels)[0]
    return largest if (labels == largest).mean() > DOMINANT else None


def _f1_terms(truth: np.ndarray, predicted: np.ndarray, common: Any) -> np.ndarray:
    """F1 of the rare classes together is the sum of the first line over that of the second."""
    is_rare = truth != common
    return np.array([2.0 * (is_rare & (predicted == truth)), 1.0 * is_rare + (predicted != common)])


def _ratio(terms: np.ndarray) -> Any:
    return np.divide(terms[0], terms[1], out=np.zeros(np.shape(terms[0])), where=terms[1] > 0)


def best_threshold(
    shares: np.ndarray, classes: np.ndarray, truth: np.ndarray, common: Any
) -> float:
    """Return the threshold with the best F1, smoothed so that a lucky spike does not win."""
    places, usual = pd.Index(classes).get_indexer(truth), classes.tolist().index(common)
    scores = [
        _ratio(_f1_terms(places, decide(shares, classes, common, threshold), usual).sum(axis=1))
        for threshold in THRESHOLDS
    ]
    # Near 0 a step is a large change, so the window narrows there.
    widths = 0.2 * np.minimum(THRESHOLDS, 0.5)
    nearness = np.exp(-0.5 * np.square((THRESHOLDS - THRESHOLDS[:, None]) / widths[:, None]))
    smoothed = (nearness @ scores / nearness.sum(axis=1)).round(9)
    best = THRESHOLDS[smoothed == smoothed.max()]
    return float(best[np.abs(best - 0.5).argmin()])


class Judge:
    """Scores predictions of the held-out rows, of which those in one group are not independent.

    >>> judge = Judge(pd.Series(list("aaab") * 5), pd.Series(list("aabb")), "classification", 0)
    >>> judge.measure, judge.metrics(np.array(list("abbb")))
    ('accuracy', {'accuracy': 0.75, 'f1': 0.8})
    """

    def __init__(self, training: pd.Series, held_out: pd.Series, task: str, seed: int) -> None:
        self.truth = held_out.to_numpy()
        self.classes = by_size(training) if task == "classification" else []
        self.common = common_class(training) if self.classes else None
        self.measure = "r2" if not self.classes else "accuracy" if self.common is None else "f1"
        self._groups = groups = held_out.index.factorize()[0]
        self._block_of = groups % MOST_BLOCKS
        blocks = self._block_of.max() + 1
        rng = random_stream(seed, "resample")
        self._draws = rng.integers(blocks, size=(RESAMPLES, blocks), dtype=np.int32)

    def metrics(self, predicted: np.ndarray) -> dict[str, float]:
        """Return `accuracy` and `f1`, or `r2`, `mae` and `rmse`."""
        if self.measure == "r2":
            misses = predicted - self.truth
            sizes = {"mae": np.abs(misses).mean(), "rmse": np.sqrt(np.square(misses).mean())}
            rounded = {name: float(f"{size:.6g}") for name, size in sizes.items()}
            return {"r2": round(float(r2_score(self.truth, predicted)), 6), **rounded}
        if self.measure == "f1" or len(self.classes) == 2:
            f1 = _ratio(_f1_terms(self.truth, predicted, self.classes[0]).sum(axis=1))
        else:
            places = map(pd.Index(self.classes).get_indexer, (self.truth, predicted))
            f1 = f1_score(*places, average="macro", zero_division=0)
        accuracy = (predicted == self.truth).mean()
        return {"accuracy": round(float(accuracy), 6), "f1": round(float(f1), 6)}

    def tally(self, predicted: np.ndarray) -> dict[str, int]:
        """Count the `rare` rows, those of them `found`, and the `false_alarms`."""
        is_rare, is_right = self.truth != self.common, predicted == self.truth
        rows = {"rare": is_rare, "found": is_rare & is_right, "false_alarms": ~is_rare & ~is_right}
        return {name: int(which.sum()) for name, which in rows.items()}

    def interval(self, predicted: np.ndarray) -> list[float]:
        """Return the 95% interval of the measure."""
        if self.measure == "r2":
            return _middle(self._resampled(predicted))
        # Wilson's interval, unlike resampling, does not shrink to nothing at a perfect score.
        counts = np.ones(len(predicted), bool)
        if self.measure == "f1":
            counts = (self.truth != self.common) | (predicted != self.common)
        is_hit = counts & (predicted == self.truth)
        share = is_hit.sum() / max(1, counts.sum())
        cases = max(1, round(counts.sum() * self._independent_share(is_hit - share * counts)))
        ends = np.array(binomtest(round(share * cases), cases).proportion_ci(method="wilson"))
        if self.measure == "f1":
            ends = 2 * ends / (1 + ends)  # from hits among the rows that are rare or called so
        score = self.metrics(predicted)[self.measure]
        return np.round([min(ends[0], score), max(ends[1], score)], 6).tolist()

    def _independent_share(self, surprises: np.ndarray) -> float:
        """What a row is worth: less, the more its group's rows are right or wrong together."""
        sizes = np.bincount(self._groups)
        if_copies = sizes.sum() / np.square(sizes).sum()
        between = np.square(np.bincount(self._groups, surprises)).sum()
        if not between or len(sizes) < 2:
            return float(if_copies)
        # Student's allowance for having judged this from few groups.
        doubt = (t.ppf(0.975, len(sizes) - 1) / norm.ppf(0.975)) ** 2
        return float(np.clip(np.square(surprises).sum() / (between * doubt), if_copies, 1))

    def lead(self, predicted: np.ndarray, rival: np.ndarray) -> list[float]:
        """Return the 95% interval of one model's lead over another, on the same resamples."""
        return _middle(self._resampled(predicted) - self._resampled(rival))

    def _resampled(self, predicted: np.ndarray) -> np.ndarray:
        if self.measure == "r2":
            centred = self.truth - self.truth.mean()
            errors, squares, sums, rows = self._resampled_sums(
                np.array([(predicted - self.truth) ** 2, centred**2, centred, centred**0])
            )
            spread = squares - sums**2 / rows
            return np.where(spread > 1e-9 * squares, 1 - _ratio(np.array([errors, spread])), 0)
        if self.measure == "f1":
            return _ratio(self._resampled_sums(_f1_terms(self.truth, predicted, self.common)))
        terms = np.array([predicted == self.truth, np.ones(len(predicted))])
        return _ratio(self._resampled_sums(terms))

    def _resampled_sums(self, terms: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(self._block_of, row)[self._draws].sum(1) for row in terms])


def _middle(resampled: np.ndarray) -> list[float]:
    return np.quantile(resampled, [0.025, 0.975]).round(6).tolist()
