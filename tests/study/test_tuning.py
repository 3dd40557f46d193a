import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from knnlib import KNNRegressor
from knnlib.study import Model, Settings, tune, tuning
from knnlib.study.rulers import place, plain_rulers
from knnlib.study.stretching import Stretcher


def test_plain_rulers_standardise():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(500, 2)), columns=["a", "b"])
    points = place(plain_rulers(table), table)
    expected = StandardScaler().fit_transform(table)
    np.testing.assert_allclose(points - points.mean(axis=0), expected, atol=1e-3)


def test_a_date_gets_a_ruler_for_each_part_that_varies():
    table = pd.DataFrame({"day": [*pd.date_range("2021-03-01", periods=20), pd.NaT]})
    assert [ruler.date_part for ruler in plain_rulers(table)] == ["days", "day_of_week"]


def test_a_column_of_many_categories_does_not_crowd_out_the_others():
    rows = np.arange(2000)
    table = pd.DataFrame({"town": rows % 900, "size": rows % 7}).astype("str")
    assert [len(ruler.categories) for ruler in plain_rulers(table)] == [293, 7]


def test_the_gradient_is_that_of_the_error(members):
    table = members[["visits", "plan"]].assign(age=members["age"].where(members["age"] > 0))
    answers = tuning.as_matrix(members["left"], "classification")
    stretcher = Stretcher(plain_rulers(table), table, answers)
    rows = np.arange(40), np.arange(100), np.full(40, 1 / 40)
    lengths = stretcher.start
    nudged = [
        [stretcher.error_and_slope(lengths + step, *rows)[0] for step in (nudge, -nudge)]
        for nudge in 1e-6 * np.eye(len(lengths))
    ]
    slope = stretcher.error_and_slope(lengths, *rows)[1]
    np.testing.assert_allclose(slope, -np.diff(nudged).ravel() / 2e-6, atol=1e-6)
    assert np.abs(slope).max() > 0.01


def test_the_curve_is_that_of_refitting_for_each_k():
    rng = np.random.default_rng(0)
    points, answers = rng.normal(size=(60, 2)), pd.Series(rng.normal(size=60))
    known, asked = np.arange(40), np.arange(40, 60)
    settings = Settings("regression", "y", [], 1, "manhattan", "distance")
    curve, _ = tuning.validate(settings, [points], answers, [(known, asked)])
    assert curve.index.max() == 40
    for k, skill in curve.items():
        knn = KNNRegressor(k, metric="manhattan", weights="distance")
        knn.fit(points[known], answers[known])
        assert skill == pytest.approx(knn.score(points[asked], answers[asked]), abs=1e-6)


def crossed(n, seed):
    """Two columns that tell nothing alone, among ten of noise."""
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 12))).add_prefix("x")
    return table.assign(y=(table["x0"] * table["x1"] > 0).astype(int))


def test_weights_find_columns_that_matter_only_together():
    training, new = crossed(300, 0), crossed(500, 1)
    found = tune(training, "y", "classification")
    assert found.curve["chosen"].max() > found.curve["plain"].max() + 0.4
    assert (Model(found.settings, training).predict(new)["prediction"] == new["y"]).mean() > 0.9


def test_weights_do_not_find_skill_in_noise():
    noise = crossed(120, 0).assign(y=np.random.default_rng(5).normal(size=120))
    assert tune(noise, "y", "regression").trials["skill"].max() < 0.1


def test_a_large_table_is_tuned_on_a_sample_but_k_on_all_of_it(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_ROWS_COMPARED", 150)
    table = crossed(2000, 0)[["x0", "x1"]]
    table["y"] = np.select([table["x0"] > 1.6, table["x0"] < -1.6], ["high", "low"], "usual")
    shares = []
    found = tune(table, "y", "classification", advance=shares.append)
    assert found.rows < 170
    assert sum(shares) == pytest.approx(1)
    assert found.settings.common == "usual"
    new = pd.DataFrame({"x0": [-2, 0, 2], "x1": 0})
    predicted = Model(found.settings, table).predict(new)["prediction"]
    assert predicted.tolist() == ["low", "usual", "high"]
