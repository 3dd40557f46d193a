"""scikit-learn's commonest named scores, for every k at once.

A call of a scorer spends about a millisecond checking its input, which is longer than knnlib
takes to predict for one more k.
"""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata
from sklearn import metrics

_OF_NUMBERS: dict[str, Callable[..., np.ndarray]] = {
    "r2": metrics.r2_score,
    "explained_variance": metrics.explained_variance_score,
    "neg_mean_squared_error": metrics.mean_squared_error,
    "neg_root_mean_squared_error": metrics.root_mean_squared_error,
    "neg_mean_absolute_error": metrics.mean_absolute_error,
    "neg_mean_absolute_percentage_error": metrics.mean_absolute_percentage_error,
    "neg_median_absolute_error": metrics.median_absolute_error,
}


def score_numbers(name: str, truth: np.ndarray, answers: np.ndarray) -> np.ndarray | None:
    """Score a regressor's answers, of shape (rows, ks). None means: ask scikit-learn for each k."""
    if name not in _OF_NUMBERS:
        return None
    truth = np.broadcast_to(truth[:, None], answers.shape)
    scores = _OF_NUMBERS[name](truth, answers, multioutput="raw_values")
    return np.broadcast_to(-scores if name.startswith("neg_") else scores, answers.shape[1])


def score_classes(
    name: str, truth: np.ndarray, predict: Callable[[], np.ndarray], classes: np.ndarray
) -> np.ndarray | None:
    """The same for a classifier. ``truth`` and the predictions are places in ``classes``."""
    if name == "accuracy":
        return (predict() == truth[:, None]).mean(axis=0)
    measure, _, average = name.partition("_")
    if name == "balanced_accuracy":
        measure = "recall"
    elif measure not in ("precision", "recall", "f1") or average not in ("", "macro", "weighted"):
        return None
    if truth.min() < 0 or (not average and classes.tolist() != [0, 1]):
        return None

    answers = predict()
    n_classes, n_ks = len(classes), answers.shape[1]
    cells, right = answers * n_ks + np.arange(n_ks), answers == truth[:, None]
    said, hits = (
        np.bincount(counted, minlength=n_classes * n_ks).reshape(n_classes, n_ks)
        for counted in (cells.ravel(), cells[right])
    )
    actual = np.bincount(truth, minlength=n_classes)[:, None]
    chances = {"precision": said, "recall": actual, "f1": (said + actual) / 2}[measure]
    scores = hits / np.where(chances, chances, 1)
    if not average:
        return scores[1]
    weights: np.ndarray = actual
    if average != "weighted":
        weights = actual > 0 if name == "balanced_accuracy" else said + actual > 0
    return (scores * weights).sum(axis=0) / weights.sum(axis=0)


def area_under_roc(is_positive: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the chance that a positive row outranks a negative one, from shares as (rows, ks)."""
    n_positive, n_negative = is_positive.sum(), (~is_positive).sum()
    ranks = rankdata(shares.T, axis=1)[:, is_positive].sum(axis=1)
    return (ranks - n_positive * (n_positive + 1) / 2) / (n_positive * n_negative)
