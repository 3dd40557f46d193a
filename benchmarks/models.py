"""The other models, against scikit-learn and imbalanced-learn."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from imblearn import under_sampling
from scipy.spatial.distance import cdist
from sklearn import impute, neighbors

import knnlib
from benchmarks.estimators import labelled
from benchmarks.timing import Timed, best_time, duration, heading, require, row, versus

Pair = tuple[Timed, Timed]


def _with_labels(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, amounts = labelled(n_rows, n_columns)
    return X, (amounts > 2.5) * 1


def _peer_search(X: np.ndarray) -> dict[str, object]:
    # Told to scan, the peers are several times quicker on ten columns than by their own choice.
    return {"algorithm": "brute", "n_jobs": -1} if X.shape[1] > 5 else {}


def _imputing(X: np.ndarray, y: np.ndarray) -> Pair:
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    ours = best_time(partial(knnlib.KNNImputer(scale=False).fit_transform, X), 30, budget=9)
    theirs = best_time(partial(impute.KNNImputer().fit_transform, X), 30)
    require(np.allclose(ours.result, theirs.result), "imputing")
    return ours, theirs


def _outliers(X: np.ndarray, y: np.ndarray) -> Pair:
    ours = best_time(partial(knnlib.LocalOutlierFactor().fit, X), 30, budget=9)
    theirs = best_time(partial(neighbors.LocalOutlierFactor(**_peer_search(X)).fit, X), 30)
    factors = (side.result.negative_outlier_factor_ for side in (ours, theirs))
    require(np.allclose(*factors), "outlier factors")
    return ours, theirs


def _editing(X: np.ndarray, y: np.ndarray) -> Pair:
    search = neighbors.NearestNeighbors(n_neighbors=4, **_peer_search(X))
    peer = under_sampling.EditedNearestNeighbours(
        sampling_strategy="all", n_neighbors=search, kind_sel="mode"
    )
    ours, theirs = (best_time(partial(e.fit_resample, X, y), 30) for e in (knnlib.EditedNN(), peer))
    require(np.array_equal(*(np.sort(side.result[0][:, 0]) for side in (ours, theirs))), "editing")
    return ours, theirs


def _condensing(X: np.ndarray, y: np.ndarray) -> Pair:
    peer = under_sampling.CondensedNearestNeighbour(random_state=0)
    ours, theirs = (best_time(partial(c.fit_resample, X, y)) for c in (knnlib.CondensedNN(), peer))
    require(knnlib.KNNClassifier(1).fit(*ours.result).score(X, y) == 1, "condensing")
    return ours, theirs


def _scatter(X: np.ndarray, y: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    """What k-means makes small: the squared distances to each row's own class's nearest centre."""
    return sum(
        cdist(X[y == label], centres[labels == label], "sqeuclidean").min(axis=1).sum()
        for label in set(labels)
    )


def _prototypes(X: np.ndarray, y: np.ndarray, quotas: dict[int, int] | None = None) -> Pair:
    """The mean over some seeds, since how long k-means takes is partly luck."""
    quotas, seeds = quotas or {0: 40, 1: 10}, range(5)

    def timed(make: Callable[..., Any]) -> Timed:
        runs = [best_time(partial(make(random_state=s).fit_resample, X, y), 9, 1) for s in seeds]
        scatter = fmean(_scatter(X, y, *run.result) for run in runs)
        return Timed(fmean(run.seconds for run in runs), scatter)

    ours = timed(partial(knnlib.ClusterPrototypes, quotas))
    theirs = timed(partial(under_sampling.ClusterCentroids, sampling_strategy=quotas))
    require(ours.result < 1.01 * theirs.result, "prototypes fit over 1% worse")
    return ours, theirs


def _even_prototypes(X: np.ndarray, y: np.ndarray) -> Pair:
    return _prototypes(X, (X[:, 0] > 0) * 1, {0: 25, 1: 25})


def _similar_items(X: np.ndarray, y: np.ndarray) -> Pair:
    chances = 5 / np.arange(10, X.shape[1] + 10)
    baskets = pd.DataFrame(np.random.default_rng(0).random(X.shape) < chances).astype(int)
    peer = neighbors.NearestNeighbors(n_neighbors=20, metric="cosine")
    ours = best_time(partial(knnlib.ItemRecommender(20).fit, baskets), 30)
    theirs = best_time(lambda: peer.fit(baskets.to_numpy().T).kneighbors(), 30)
    best = ours.result.similar_items(0)["similarity"][:20]
    require(np.allclose(best, 1 - theirs.result[0][0]), "similar items")
    return ours, theirs


def other_models() -> None:
    """Imputing, outliers, the reducers and the recommender, small and large."""
    heading("Other models", "Work", "knnlib", "Peer", "Lead")
    for name, race, shapes in (
        ("Imputing, a tenth missing", _imputing, [(300, 8), (3_000, 20), (10_000, 12)]),
        ("Outlier factor", _outliers, [(3_000, 2), (3_000, 20), (50_000, 10)]),
        ("Editing", _editing, [(3_000, 2), (3_000, 20), (50_000, 10)]),
        ("Condensing", _condensing, [(3_000, 11)]),
        ("Cluster centres, nine to one", _prototypes, [(3_000, 20), (50_000, 10)]),
        ("Cluster centres, even classes", _even_prototypes, [(3_000, 20), (50_000, 10)]),
        ("Similar items", _similar_items, [(5_000, 200), (5_000, 2_000)]),
    ):
        for n_rows, n_columns in shapes:
            versus(f"{name}, {n_rows:,} × {n_columns:,}", *race(*_with_labels(n_rows, n_columns)))

    X, y = _with_labels(100_000, 11)
    for reducer in (knnlib.CondensedNN, knnlib.ReducedNN):
        ours = best_time(partial(reducer().fit_resample, X, y), 1)
        require(knnlib.KNNClassifier(1).fit(*ours.result).score(X, y) == 1, reducer.__name__)
        row(f"{reducer.__name__}, 100,000 × 11", duration(ours.seconds), "", "")
