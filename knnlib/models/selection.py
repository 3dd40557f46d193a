"""Choosing k by cross-validation, with one search for all k."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.model_selection import LeaveOneOut, check_cv
from sklearn.utils import _safe_indexing as take_rows

from knnlib.models.inputs import check_count, read_target
from knnlib.models.scoring import LeftOut, Predictions, final_step, score_each_k
from knnlib.models.voting import VotingBase
from knnlib.progress import progress


@dataclass(frozen=True, eq=False)
class KChoice:
    """What :func:`choose_k` found. Higher scores are better.

    Attributes
    ----------
    scores : DataFrame
        Indexed by k: the mean score on the ``train`` rows and on the ``validation`` rows.
    folds : DataFrame
        Indexed by k: the validation score in each fold, to see how much they disagree.
    best_k : int
        The k with the best validation score; among equals, the largest.
    """

    scores: pd.DataFrame
    folds: pd.DataFrame
    best_k: int

    def __repr__(self) -> str:
        best = self.scores.loc[self.best_k, "validation"]
        return f"KChoice(best_k={self.best_k}, validation score {best:.4f})"


def choose_k(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    ks: Iterable[int] = range(1, 31),
    cv: Any = 5,
    scoring: Any = None,
    groups: Any = None,
) -> KChoice:
    """Score every k by cross-validation. The scores are those of refitting for each k.

    Parameters
    ----------
    estimator : KNNClassifier, KNNRegressor, or a Pipeline that ends in one
        A copy is fitted inside each fold, so a scaler never sees its validation rows.
    X, y : table, column
        The training rows and their answers.
    ks : whole numbers, default=1..30
        A k that is larger than a fold's training rows is left out.
    cv : int, splitter or "loo", default=5
        As in scikit-learn. "loo" predicts each row from all the others and scores those
        predictions together, as one fold; its train score is that of a fit on all the rows.
    scoring : str or scorer, optional
        As in scikit-learn. By default, accuracy for a classifier and R² for a regressor.
    groups : array, optional
        For a splitter that keeps groups of rows together.

    Examples
    --------
    >>> from knnlib import KNNClassifier, datasets
    >>> iris = datasets.load_iris()
    >>> choose_k(KNNClassifier(), iris.drop(columns="species"), iris["species"], ks=[1, 7, 99])
    KChoice(best_k=7, validation score 0.9800)
    """
    if not isinstance(final_step(estimator), VotingBase):
        raise TypeError(
            "choose_k needs knnlib's KNNClassifier or KNNRegressor, or a Pipeline that ends in "
            f"one; got {type(final_step(estimator)).__name__}."
        )
    if not isinstance(ks, Iterable) or not (tried := {check_count("Each k", k) for k in ks}):
        raise ValueError(f"ks must list the values of k to try, such as range(1, 31); got {ks!r}.")
    every_k = np.array(sorted(tried))
    y = read_target(y, X.shape[0] if hasattr(X, "shape") else len(X))
    if isinstance(cv, str) and cv != "loo":
        raise ValueError(f"cv must be a number of folds, a splitter or 'loo'; got {cv!r}.")
    if isinstance(cv, str | LeaveOneOut):
        folds = [_leave_one_out(estimator, X, y, every_k, scoring)]
    else:
        splits = check_cv(cv, y, classifier=is_classifier(estimator)).split(X, y, groups)
        folds = list(_cross_validate(estimator, X, y, every_k, scoring, splits))

    usable = min(len(validation) for _, validation in folds)
    index = pd.Index(every_k[:usable], name="k")
    train, validation = (np.array([fold[side][:usable] for fold in folds]) for side in (0, 1))
    means = validation.mean(axis=0)
    if np.isnan(means).all():
        raise ValueError("No k has a score: the folds are too small for this scoring.")
    best = np.isclose(means, np.nanmax(means), rtol=1e-12, atol=0)
    return KChoice(
        scores=pd.DataFrame({"train": train.mean(axis=0), "validation": means}, index=index),
        folds=pd.DataFrame(validation.T, index=index).rename_axis(columns="fold"),
        best_k=int(index[best][-1]),
    )


def _at_most(ks: np.ndarray, n_rows: int) -> np.ndarray:
    if ks[0] > n_rows:
        raise ValueError(
            f"The smallest k is {ks[0]}, but a fold has only {n_rows} training rows. "
            "Try smaller values of k."
        )
    return ks[ks <= n_rows]


def _cross_validate(
    estimator: Any, X: Any, y: Any, ks: np.ndarray, scoring: Any, splits: Iterable[Any]
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield the train and validation scores of each fold."""
    for split in progress(list(splits), "Cross-validating"):
        sides = [(take_rows(X, rows), take_rows(y, rows)) for rows in split]
        model = clone(estimator).fit(*sides[0])
        usable = _at_most(ks, final_step(model).n_samples_fit_)
        yield tuple(
            score_each_k(Predictions(model, rows, usable), truth, scoring) for rows, truth in sides
        )


def _leave_one_out(
    estimator: Any, X: Any, y: Any, ks: np.ndarray, scoring: Any
) -> tuple[np.ndarray, ...]:
    """Return the train scores, and the scores of predicting each row from the others."""
    model = clone(estimator).fit(X, y)
    ks = _at_most(ks, min(len(y), final_step(model).n_samples_fit_) - 1)
    return (
        score_each_k(Predictions(model, X, ks), y, scoring),
        score_each_k(LeftOut(model, X, ks, y), y, scoring),
    )
