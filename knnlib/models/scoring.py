"""Predicting and scoring for many k from one search."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import LeaveOneOut
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as take_rows

from knnlib.models.named_scores import area_under_roc, score_classes, score_numbers
from knnlib.progress import progress


def final_step(estimator: Any) -> Any:
    """Return the estimator at the end of a Pipeline, or the estimator itself."""
    return final_step(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def _predict_each_k(model: Any, X: Any, ks: np.ndarray, **options: bool) -> np.ndarray:
    while isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            # A resampling step acts only while fitting.
            if hasattr(step, "transform") and not hasattr(step, "fit_resample"):
                X = step.transform(X)
        model = model.steps[-1][1]
    return model._predict_each_k(X, ks, **options)


class Predictions:
    """What a fitted estimator or Pipeline makes of X for every k, worked out when first needed."""

    def __init__(self, model: Any, X: Any, ks: np.ndarray) -> None:
        self.model, self.X, self.ks = model, X, ks
        self.classes = model.classes_ if is_classifier(model) else None

    def _predict(self, **options: bool) -> np.ndarray:
        return _predict_each_k(self.model, self.X, self.ks, **options)

    @cached_property
    def answers(self) -> np.ndarray:
        """Numbers, or places in ``classes``, as (rows, ks)."""
        return self._predict()

    @cached_property
    def shares(self) -> np.ndarray:
        """Probabilities, as (rows, ks, classes)."""
        return self._predict(as_shares=True)


class LeftOut(Predictions):
    """The same for the training rows, each predicted from all the others."""

    def __init__(self, model: Any, X: Any, ks: np.ndarray, y: Any) -> None:
        super().__init__(model, X, ks)
        self.y = y

    def _predict(self, **options: bool) -> np.ndarray:
        if not isinstance(self.model, Pipeline) and not self.model._index.metric.learns:
            return _predict_each_k(self.model, None, self.ks, **options)
        parts = []
        for others, one in progress(
            LeaveOneOut().split(self.X), "Leaving one out", total=len(self.y)
        ):
            model = clone(self.model).fit(take_rows(self.X, others), take_rows(self.y, others))
            part = _predict_each_k(model, take_rows(self.X, one), self.ks, **options)
            if self.classes is not None:  # The row left out may be the only one of its class.
                places = np.searchsorted(self.classes, model.classes_)
                part = part @ np.eye(len(self.classes))[places] if options else places[part]
            parts.append(part)
        return np.concatenate(parts)


def score_each_k(predictions: Predictions, y: Any, scoring: Any) -> np.ndarray:
    """Score predictions against the true y, for every k."""
    if scoring is None:
        scoring = "r2" if predictions.classes is None else "accuracy"
    if isinstance(scoring, str) and (quick := _all_at_once(predictions, y, scoring)) is not None:
        return quick
    if not isinstance(scoring, str) and not callable(scoring):
        raise ValueError(f"scoring must be one name, such as 'f1', or a scorer; got {scoring!r}.")
    scorer = check_scoring(predictions.model, scoring)
    if isinstance(scoring, str):
        y = np.asarray(y)
    scores = []
    with config_context(skip_parameter_validation=True):
        for place, k in enumerate(predictions.ks):
            final_step(predictions.model).n_neighbors = int(k)
            scores.append(scorer(_Replay(predictions, place), predictions.X, y))
    return np.array(scores, dtype=float)


def _all_at_once(predictions: Predictions, y: Any, name: str) -> np.ndarray | None:
    classes = predictions.classes
    if classes is None:
        return score_numbers(name, np.asarray(y, dtype=float), predictions.answers)
    truth = pd.Index(classes).get_indexer(y)
    if name == "roc_auc" and len(classes) == 2 and np.unique(truth).tolist() == [0, 1]:
        return area_under_roc(truth == 1, predictions.shares[:, :, 1])
    return score_classes(name, truth, lambda: predictions.answers, classes)


class _Replay:
    """A fitted model as a scorer sees it, with its predictions for one k already made."""

    def __init__(self, predictions: Predictions, place: int) -> None:
        self._made, self._place = predictions, place

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made.model, name)

    def __getitem__(self, step: Any) -> Any:
        return self._made.model[step]

    def predict(self, X: Any) -> np.ndarray:
        if X is not self._made.X:
            return self._made.model.predict(X)
        answers = self._made.answers[:, self._place]
        return answers if self._made.classes is None else self._made.classes[answers]

    def predict_proba(self, X: Any) -> np.ndarray:
        if X is not self._made.X:
            return self._made.model.predict_proba(X)
        return self._made.shares[:, self._place]

    def score(self, X: Any, y: Any) -> float:
        return type(final_step(self._made.model)).score(self, X, y)
