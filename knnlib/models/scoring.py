"""Predicting and scoring for many k from one search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring, r2_score
from sklearn.pipeline import Pipeline


@dataclass(frozen=True)
class Predictions:
    """Answers as (rows, ks): numbers, or places in ``classes``; shares as (rows, ks, classes)."""

    ks: np.ndarray
    answers: np.ndarray
    shares: np.ndarray | None = None
    classes: np.ndarray | None = None

    @classmethod
    def join(cls, parts: Sequence[Self], classes: np.ndarray | None) -> Self:
        """Stack the predictions of models that may each have missed a class or the largest k."""
        ks = min((part.ks for part in parts), key=len)
        answers, shares = [], []
        for part in parts:
            answers.append(part.answers[:, : len(ks)])
            if classes is not None and part.classes is not None:
                places = np.searchsorted(classes, part.classes)
                answers[-1] = places[answers[-1]]
                if part.shares is not None:
                    shares.append(part.shares[:, : len(ks)] @ np.eye(len(classes))[places])
        return cls(ks, np.concatenate(answers), np.concatenate(shares) if shares else None, classes)


def final_step(estimator: Any) -> Any:
    """Return the estimator at the end of a Pipeline, or the estimator itself."""
    return final_step(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def predict_each_k(model: Any, X: Any, ks: np.ndarray, scoring: Any = None) -> Predictions:
    """Predict X for every k with a fitted estimator or Pipeline, keeping what ``scoring`` needs."""
    while isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            # A resampling step acts only while fitting.
            if hasattr(step, "transform") and not hasattr(step, "fit_resample"):
                X = step.transform(X)
        model = model.steps[-1][1]
    if not is_classifier(model):
        return Predictions(ks, model._predict_each_k(X, ks))
    winners, *shares = model._predict_each_k(X, ks, with_probabilities=not _is_accuracy(scoring))
    return Predictions(ks, winners, shares[0] if shares else None, model.classes_)


def _is_accuracy(scoring: Any) -> bool:
    return scoring is None or scoring == "accuracy"


def score_each_k(model: Any, X: Any, y: Any, predictions: Predictions, scoring: Any) -> np.ndarray:
    """Score a fitted model's predictions of X against the true y, for every k."""
    answers, classes = predictions.answers, predictions.classes
    if classes is not None and _is_accuracy(scoring):
        return (answers == pd.Index(classes).get_indexer(y)[:, None]).mean(axis=0)
    if classes is None and scoring in (None, "r2"):
        truth = np.broadcast_to(np.asarray(y, dtype=float)[:, None], answers.shape)
        return np.broadcast_to(r2_score(truth, answers, multioutput="raw_values"), answers.shape[1])
    if not isinstance(scoring, str) and not callable(scoring):
        raise ValueError(f"scoring must be one name, such as 'f1', or a scorer; got {scoring!r}.")
    scorer = check_scoring(model, scoring)
    if isinstance(scoring, str):
        y = np.asarray(y)
    scores = []
    with config_context(skip_parameter_validation=True):
        for place, k in enumerate(predictions.ks):
            final_step(model).n_neighbors = int(k)
            scores.append(scorer(_Replay(model, X, predictions, place), X, y))
    return np.array(scores, dtype=float)


class _Replay:
    """A fitted model as a scorer sees it, with its predictions of X already made."""

    def __init__(self, model: Any, X: Any, predictions: Predictions, place: int) -> None:
        self._model, self._X, self._predictions, self._place = model, X, predictions, place

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def __getitem__(self, step: Any) -> Any:
        return self._model[step]

    def predict(self, X: Any) -> np.ndarray:
        if X is not self._X:
            return self._model.predict(X)
        answers, classes = self._predictions.answers[:, self._place], self._predictions.classes
        return answers if classes is None else classes[answers]

    def predict_proba(self, X: Any) -> np.ndarray:
        if X is not self._X or self._predictions.shares is None:
            return self._model.predict_proba(X)
        return self._predictions.shares[:, self._place]

    def score(self, X: Any, y: Any) -> float:
        return type(final_step(self._model)).score(self, X, y)
