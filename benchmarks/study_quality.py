"""Compare the study's KNN with a tuned scikit-learn KNN pipeline, on the same splits.

    python benchmarks/study_quality.py                        # the loan table, ten seeds
    python benchmarks/study_quality.py wine.csv quality cars.data 1 --seeds 5

The pipeline gets the study's own cleaned rows, so the comparison is of the models alone. It
imputes, standardises and one-hot encodes, and a grid search chooses its k, vote and metric. For
a rare class it also tunes a threshold.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from knnlib import datasets, run_study
from knnlib.study import Study
from knnlib.study.scores import Judge

KS = (1, 3, 5, 9, 15, 21, 31)


def scikit_learn_score(study: Study) -> float:
    """Tune on the study's training rows, and score on its held-out rows."""
    target, task, measure = (study.results[key] for key in ("target", "task", "measure"))
    X, new = (_features(rows, target) for rows in (study.model.training, study.held_out))
    y = study.model.training[target]
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=categories
    )
    knn = KNeighborsRegressor() if task == "regression" else KNeighborsClassifier()
    grid = {
        "knn__n_neighbors": [k for k in KS if k < 0.7 * len(y)],
        "knn__weights": ["uniform", "distance"],
        "knn__p": [1, 2],
    }
    folds = list(GroupKFold(5, shuffle=True, random_state=0).split(X, groups=X.index))
    has_threshold = measure == "f1" and y.nunique() == 2
    # With a threshold to follow, what matters is how well the probabilities rank the rows.
    scoring = "roc_auc" if has_threshold else None
    pipeline = Pipeline([("columns", columns), ("knn", knn)])
    best = GridSearchCV(pipeline, grid, cv=folds, scoring=scoring).fit(X, y).best_estimator_
    if has_threshold:
        f1 = make_scorer(f1_score, pos_label=study.results["classes"][1])
        best = TunedThresholdClassifierCV(best, scoring=f1, cv=folds).fit(X, y)
    return Judge(y, study.held_out[target], task, 0).metrics(best.predict(new))[measure]


def _features(rows: pd.DataFrame, target: str) -> pd.DataFrame:
    dates = rows.select_dtypes("datetime")
    days = {name: (dates[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in dates}
    return rows.drop(columns=target).assign(**days)


def compare(file: Path, target: str, seeds: range) -> str:
    """Return a line of the table for one file."""
    scores = []
    for seed in seeds:
        study = run_study(file, target, seed=seed)
        ours = study.scores[study.results["measure"]]
        scores.append([ours["knn"], scikit_learn_score(study), ours["linear"], ours["forest"]])
    means = " | ".join(f"{mean:.3f}" for mean in np.mean(scores, axis=0))
    leads = pd.Series([ours - theirs for ours, theirs, *_ in scores])
    lead = f"{leads.mean():+.3f} ± {leads.sem():.3f}"
    return f"| {file.name} | {study.results['measure']} | {means} | {lead} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="FILE TARGET")
    parser.add_argument("--seeds", type=int, default=10, help="how many splits")
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    if len(args.tables) % 2:
        parser.error("give a target after each file")
    tables = args.tables or [datasets.path("universal_bank"), "Personal Loan"]
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    print("| File | Measure | Study | scikit-learn KNN | Linear | Forest | Lead ± standard error |")
    print("|---|---|---|---|---|---|---|")
    for file, target in zip(tables[::2], tables[1::2], strict=True):
        print(compare(Path(file), target, seeds), flush=True)


if __name__ == "__main__":
    main()
