"""What holds for every reducer."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from knnlib import ClusterPrototypes, CondensedNN, EditedNN, KNNClassifier, ReducedNN, datasets

CHOOSERS = [CondensedNN(), ReducedNN(), EditedNN(), ClusterPrototypes(12, real_rows=True)]
REDUCERS = [*CHOOSERS, ClusterPrototypes(12)]

pytestmark = pytest.mark.filterwarnings("ignore:No subset can", "ignore:Editing removed")
every = pytest.mark.parametrize("reducer", REDUCERS, ids=repr)


@pytest.fixture
def iris():
    X = datasets.load_iris()
    return X, X.pop("species")


@parametrize_with_checks([*CHOOSERS[:3], ClusterPrototypes(), ReducedNN(metric="gower")])
def test_estimator_checks(estimator, check):
    check(estimator)


@every
def test_column_names_are_recorded(reducer):
    check_dataframe_column_names_consistency(type(reducer).__name__, reducer)


@pytest.mark.parametrize("reducer", CHOOSERS, ids=repr)
def test_a_dataframe_keeps_its_index_columns_and_dtypes(reducer, iris):
    X, y = iris
    X = X.astype({"sepal_length": "float32"}).assign(
        wide=X["petal_width"] > 1, size=X["petal_length"].round().astype("Int8")
    )
    X.index = y.index = pd.Index([f"flower {row // 2}" for row in range(150)], name="name")
    y, before, reducer = y.astype("category"), X.copy(), clone(reducer)
    X_kept, y_kept = reducer.fit_resample(X, y)
    assert 0 < len(X_kept) < len(X)
    pd.testing.assert_frame_equal(X_kept, before.iloc[reducer.sample_indices_])
    pd.testing.assert_series_equal(y_kept, y.iloc[reducer.sample_indices_])
    pd.testing.assert_frame_equal(X, before)


@every
def test_row_order_and_class_names_do_not_matter(reducer):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (200, 3))
    y = (X.sum(axis=1) + rng.integers(0, 3, 200) > 5).astype(int)

    def kept(X, y):
        return sorted(np.column_stack(clone(reducer).fit_resample(X, y)).tolist())

    shuffled = rng.permutation(200)
    assert kept(X[shuffled], y[shuffled]) == kept(X, y)
    assert sorted([*row[:-1], 1 - row[-1]] for row in kept(X, 1 - y)) == kept(X, y)


@every
def test_it_shrinks_only_the_training_rows_of_a_pipeline(reducer, iris):
    steps = StandardScaler().set_output(transform="pandas"), clone(reducer), KNNClassifier(1)
    pipeline = make_pipeline(*steps).fit(*iris)
    assert pipeline[-1].n_samples_fit_ < len(pipeline.predict(iris[0])) == 150
    assert_array_equal(pipeline[:-1].get_feature_names_out(), iris[0].columns)
    assert cross_val_score(pipeline, *iris, cv=3, error_score="raise").mean() > 0.85


@every
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "inf")])
def test_a_bad_cell_is_named(reducer, iris, value, word):
    X, y = iris
    X.loc[7, "petal_width"] = value
    with pytest.raises(ValueError, match=f"{word}.*'petal_width', row 7"):
        clone(reducer).fit_resample(X, y)


@every
def test_a_missing_label_is_named(reducer, iris):
    X, y = iris
    with pytest.raises(ValueError, match="row 9"):
        clone(reducer).fit_resample(X, y.mask(y.index == 9))
