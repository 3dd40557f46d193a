"""Lesson 03 prints scikit-learn's scores on tied data, where the processor picks the voters."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import RepeatedStratifiedKFold

from knnlib import datasets


@pytest.mark.parametrize("luck", [1, -1], ids=["every tie lost", "every tie won"])
@pytest.mark.parametrize(("dropped", "printed"), [([], "0.62"), (["id"], "0.97")])
def test_no_way_of_breaking_ties_changes_the_printed_score(dropped, printed, luck):
    biopsies = datasets.load_breast_cancer().drop(columns=dropped).fillna(1)
    y = biopsies.pop("class").to_numpy(str)
    X = biopsies.to_numpy()
    scores = []
    for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(X, y):
        agrees = y[test, None] == y[train]
        voters = np.lexsort((luck * agrees, cdist(X[test], X[train], "sqeuclidean")))[:, :5]
        scores.append((np.take_along_axis(agrees, voters, axis=1).sum(axis=1) > 2).mean())
    assert f"{np.mean(scores):.2f}" == printed
