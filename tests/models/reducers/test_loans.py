"""What each reducer keeps of the loan training set, and what that costs."""

import pytest
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from knnlib import ClusterPrototypes, CondensedNN, EditedNN, KNNClassifier, ReducedNN, datasets


@pytest.mark.parametrize(
    ("reducers", "rows", "accuracy"),
    [
        ([], 3000, 0.957),
        ([CondensedNN()], 350, 0.944),
        ([ReducedNN()], 286, 0.935),
        ([EditedNN(), CondensedNN()], 132, 0.955),
        ([ClusterPrototypes(100)], 100, 0.954),
    ],
)
def test_rows_kept_and_accuracy(reducers, rows, accuracy):
    X = datasets.load_loans().drop(columns=["ID", "ZIP Code"])
    y = X.pop("Personal Loan")
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.4, random_state=42, stratify=y)
    model = make_pipeline(StandardScaler(), *reducers, KNNClassifier(1)).fit(X, y)
    assert model[-1].n_samples_fit_ == pytest.approx(rows, rel=0.05)
    assert model.score(X_test, y_test) == pytest.approx(accuracy, abs=0.005)
