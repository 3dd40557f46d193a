"""The imputer, the outlier factor and the reducers, against scikit-learn and imbalanced-learn."""

from functools import partial

import numpy as np
from imblearn.under_sampling import CondensedNearestNeighbour, EditedNearestNeighbours
from sklearn import impute, neighbors

import knnlib
from benchmarks.estimators import labelled
from benchmarks.timing import best_time, duration, heading, require, row, versus


def _with_labels(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, amounts = labelled(n_rows, n_columns)
    return X, (amounts > 2.5) * 1


def other_models() -> None:
    """Imputing, outliers, editing and condensing."""
    heading("Other models", "Work", "knnlib", "Peer", "Lead")
    X = labelled(10_000, 12)[0]
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    ours = best_time(partial(knnlib.KNNImputer(scale=False).fit_transform, X), budget=9)
    theirs = best_time(partial(impute.KNNImputer().fit_transform, X))
    require(np.allclose(ours.result, theirs.result), "imputing")
    versus("Imputing 10,000 × 12, a tenth missing (scikit-learn)", ours, theirs)

    X, y = _with_labels(50_000, 10)
    ours = best_time(partial(knnlib.LocalOutlierFactor().fit, X), budget=9)
    # Told to scan, the peers are several times quicker here than by their own choice of a tree.
    search = partial(neighbors.NearestNeighbors, algorithm="brute", n_jobs=-1)
    theirs = best_time(partial(neighbors.LocalOutlierFactor(algorithm="brute", n_jobs=-1).fit, X))
    factors = (side.result.negative_outlier_factor_ for side in (ours, theirs))
    require(np.allclose(*factors), "outlier factors")
    versus("Outlier factor, 50,000 × 10 (scikit-learn)", ours, theirs)

    ours = best_time(partial(knnlib.EditedNN().fit_resample, X, y))
    peer = EditedNearestNeighbours(
        sampling_strategy="all", n_neighbors=search(n_neighbors=4), kind_sel="mode"
    )
    theirs = best_time(partial(peer.fit_resample, X, y))
    require(np.array_equal(*(np.sort(side.result[0][:, 0]) for side in (ours, theirs))), "editing")
    versus("Editing 50,000 × 10 (imbalanced-learn)", ours, theirs)

    X, y = _with_labels(3_000, 11)
    ours = best_time(partial(knnlib.CondensedNN().fit_resample, X, y))
    theirs = best_time(partial(CondensedNearestNeighbour(random_state=0).fit_resample, X, y))
    require(knnlib.KNNClassifier(1).fit(*ours.result).score(X, y) == 1, "condensing")
    versus("Condensing 3,000 × 11 (imbalanced-learn)", ours, theirs)

    X, y = _with_labels(100_000, 11)
    for reducer in (knnlib.CondensedNN, knnlib.ReducedNN):
        ours = best_time(partial(reducer().fit_resample, X, y), 1)
        require(knnlib.KNNClassifier(1).fit(*ours.result).score(X, y) == 1, reducer.__name__)
        row(f"{reducer.__name__}, 100,000 × 11", duration(ours.seconds), "", "")
