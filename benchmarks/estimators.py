"""The estimators, through the interfaces that people call, against scikit-learn's."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import Timed, best_time, heading, require, versus
from knnlib import KNNClassifier, KNNRegressor, choose_k, datasets

COLUMNS = ("Work", "knnlib", "scikit-learn", "Lead")


def labelled(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return normal rows, and a noisy amount that depends on them."""
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows, n_columns))
    return X, X[:, :3].sum(axis=1) + rng.normal(size=n_rows)


def _fit_and_predict(model: Any, X: Any, y: Any, queries: Any) -> np.ndarray:
    return model.fit(X, y).predict(queries)


def _at_its_best(work: Any, repeats: int) -> Timed:
    """Time scikit-learn on one core and on all, since threads slow its small calls."""
    return min(
        (best_time(partial(work, n_jobs), repeats) for n_jobs in (None, -1)),
        key=lambda t: t.seconds,
    )


def _compare(n_rows: int, n_columns: int, interface: str) -> None:
    rows, amounts = labelled(n_rows + n_rows // 4, n_columns)
    table: Any = rows if interface == "array" else pd.DataFrame(rows).add_prefix("x")
    X, queries, y = table[:n_rows], table[n_rows:], amounts[:n_rows]
    ours, theirs = KNNRegressor, KNeighborsRegressor
    if "regressor" not in interface:
        ours, theirs = KNNClassifier, KNeighborsClassifier
        y = y > 0 if interface == "array" else pd.Series(np.where(y > 0, "yes", "no"))

    def run(kind: Any, n_jobs: int | None = None) -> np.ndarray:
        model = kind(n_jobs=n_jobs)
        model = make_pipeline(StandardScaler(), model) if "Pipeline" in interface else model
        return _fit_and_predict(model, X, y, queries)

    repeats = 5 if n_rows > 5000 else 30
    run(ours)
    mine, peer = best_time(partial(run, ours), repeats), _at_its_best(partial(run, theirs), repeats)
    agree = np.allclose if ours is KNNRegressor else np.array_equal
    require(agree(mine.result, peer.result), interface)
    versus(f"{n_rows:,} × {n_columns}, {interface}", mine, peer)


def fit_and_predict() -> None:
    """Fit, then predict a quarter as many rows, from a lesson's size upwards."""
    heading("Fit plus predict, k=5", *COLUMNS)
    small = [(150, 4), (700, 9), (1_500, 64), (5_000, 2), (5_000, 5), (5_000, 11), (5_000, 100)]
    large = [(20_000, 2), (20_000, 10), (20_000, 50), (20_000, 400), (200_000, 6)]
    for n_rows, n_columns in small + large:
        for interface in ("array", "DataFrame, text labels", "DataFrame, regressor"):
            _compare(n_rows, n_columns, interface)
    _compare(1_000, 8, "Pipeline, text labels")
    _compare(50_000, 20, "Pipeline, text labels")


def _dummies(rng: np.random.Generator, n_rows: int, n_categories: int, n_levels: int) -> np.ndarray:
    codes = rng.integers(n_levels, size=(n_rows, n_categories))
    return np.eye(n_levels)[codes].reshape(n_rows, -1)


def awkward() -> None:
    """Real tables, and those that suit knnlib least: tied, very wide, or seldom asked."""
    heading("Real and awkward tables, fit plus predict, k=5", *COLUMNS)
    rng = np.random.default_rng(0)
    loans = datasets.load_loans().drop(columns="Personal Loan")
    tables: list[tuple[str, Any, int]] = [
        ("Loans, unscaled", loans, 1_000),
        ("Digits", datasets.load_digits().drop(columns="digit"), 360),
        ("Answers from 0 to 4", rng.integers(5, size=(5_000, 6)), 1_000),
        ("Yes or no", rng.integers(2, size=(250_000, 4)), 50_000),
        ("Four categories, one-hot", _dummies(rng, 4_000, 4, 10), 1_000),
        ("Four categories, one-hot", _dummies(rng, 40_000, 4, 25), 10_000),
        ("Two categories, one-hot", _dummies(rng, 4_000, 2, 150), 1_000),
        ("Two categories, one-hot", _dummies(rng, 25_000, 2, 150), 5_000),
        ("Many queries", rng.normal(size=(100_300, 3)), 100_000),
        ("Very wide", rng.normal(size=(1_250, 5_000)), 250),
        ("Few queries", rng.normal(size=(500_005, 30)), 5),
        ("Few queries, float32", rng.normal(size=(100_005, 300)).astype(np.float32), 5),
    ]
    for name, table, n_queries in tables:
        X, queries = table[:-n_queries], table[-n_queries:]
        job = X, rng.integers(3, size=len(X)), queries

        def run(kind: Any, n_jobs: int | None = None, job: Any = job) -> Any:
            return _fit_and_predict(kind(n_jobs=n_jobs), *job)

        run(KNNClassifier)
        versus(
            f"{name}: {len(X):,} × {X.shape[1]:,}, {n_queries:,} queries",
            best_time(partial(run, KNNClassifier), 30),
            _at_its_best(partial(run, KNeighborsClassifier), 30),
        )


def one_row() -> None:
    """One iris at a time through ``predict``."""
    heading("One row through predict (iris)", *COLUMNS)
    iris = datasets.load_iris()
    table, y = iris.drop(columns="species"), iris["species"]
    for name, X in (("array", table.to_numpy()), ("DataFrame", table)):
        rows = [X[i : i + 1] + 0.03 for i in range(len(X))]
        ours, theirs = (
            best_time(lambda model=model, rows=rows: [model.predict(row) for row in rows], 20)
            for model in (KNNClassifier().fit(X, y), KNeighborsClassifier().fit(X, y))
        )
        versus(name, *(Timed(side.seconds / len(rows), None) for side in (ours, theirs)))


def choosing_k() -> None:
    """``choose_k`` against ``GridSearchCV``, for k=1..50 in five folds."""
    heading("choose_k, k=1..50, 5 folds, 5,000 × 11", "Scoring", "knnlib", "GridSearchCV", "Lead")
    X, amounts = labelled(5_000, 11)
    y, ks = (amounts > 0) * 1, range(1, 51)
    for scoring in (None, "f1", "roc_auc"):
        ours = best_time(partial(choose_k, KNNClassifier(), X, y, ks=ks, scoring=scoring))
        for n_jobs in (None, -1):
            grid = GridSearchCV(
                KNeighborsClassifier(),
                {"n_neighbors": ks},
                scoring=scoring,
                n_jobs=n_jobs,
                refit=False,
            )
            # The first run on all cores starts the workers.
            theirs = best_time(partial(grid.fit, X, y), 2 if n_jobs else 1, budget=60)
            # An even k can give a level vote, which the two settle differently.
            scores = ours.result.scores["validation"][::2], grid.cv_results_["mean_test_score"][::2]
            require(np.allclose(*scores), f"choose_k with {scoring}")
            versus(f"{scoring or 'default'}, n_jobs={n_jobs}", ours, theirs)
