"""What KNN has to beat: a trivial answer, a linear model and a random forest."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV

from knnlib.search.threads import thread_count, thread_pools
from knnlib.study.labels import by_size
from knnlib.study.model import decide
from knnlib.study.rulers import place, plain_rulers
from knnlib.study.scores import best_threshold, common_class
from knnlib.study.splitting import random_stream, sample, strata

MOST_ROWS = 100_000
MOST_ROWS_A_TREE = 25_000
MOST_LEAF_CELLS = 100_000


def rival_predictions(
    training: pd.DataFrame, held_out: pd.DataFrame, target: str, task: str, seed: int
) -> dict[str, np.ndarray]:
    """Predict the held-out rows by `baseline`, `linear` and `forest`.

    Where classes are rare, the models get a threshold as KNN does, and `always rare` joins
    them, because answering the common class scores an F1 of 0, which anything beats.
    """
    answers, rng = training[target], random_stream(seed, "rivals")
    rulers = plain_rulers(training.drop(columns=target))
    rows = training.iloc[sample(strata(answers, task), MOST_ROWS, rng)]
    known, asked, truth = place(rulers, rows), place(rulers, held_out), rows[target].to_numpy()
    centre = known.mean(axis=0)
    known, asked = known - centre, asked - centre
    common = common_class(answers) if task == "classification" else None
    trees = {
        "max_samples": min(len(rows), MOST_ROWS_A_TREE),
        "random_state": int(rng.integers(2**31)),
        "n_jobs": thread_count(None) if len(rows) > 1_000 else 1,
    }
    if task == "regression":
        linear = RidgeCV(np.logspace(-2, 4, 7))
        tried = min(len(centre), int(2 * np.sqrt(len(centre))))
        forest = RandomForestRegressor(max_features=tried, **trees)
    else:
        linear = LogisticRegression(max_iter=300)
        leaves = MOST_LEAF_CELLS // answers.nunique()
        forest = RandomForestClassifier(oob_score=common is not None, **trees)
        forest.set_params(max_leaf_nodes=leaves if leaves < len(rows) else None)
    with thread_pools().limit(limits=1, user_api="blas"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # nearly converged is good enough
        linear.fit(known, truth)
        # Threads would add up the trees' answers in a different order on each run.
        forest.fit(known, truth).set_params(n_jobs=1)

    if task == "regression":
        found = {"baseline": np.full(len(asked), answers.mean())}
    else:
        found = {"baseline": np.full(len(asked), by_size(answers)[0], truth.dtype)}
    if common is None:
        return found | {"linear": linear.predict(asked), "forest": forest.predict(asked)}
    found["always rare"] = np.full(len(asked), by_size(answers)[1], truth.dtype)
    seen = {"linear": linear.predict_proba(known), "forest": forest.oob_decision_function_}
    for name, model in {"linear": linear, "forest": forest}.items():
        threshold = best_threshold(seen[name], model.classes_, truth, common)
        winners = decide(model.predict_proba(asked), model.classes_, common, threshold)
        found[name] = model.classes_[winners]
    return found
