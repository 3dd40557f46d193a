import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from knnlib import run_study


def test_results_describe_the_study(saved):
    file, folder, study = saved
    results = json.loads((folder / "results.json").read_text("utf-8"))
    assert results == study.results
    expected = {
        "format": 1,
        "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
        "rows": 240,
        "task": "classification",
        "target": "left",
        "features": ["visits", "plan", "joined", "age"],
        "seed": 0,
        "k": study.model.settings.k,
    }
    assert {key: results[key] for key in expected} == expected
    assert list(results["dropped"]) == ["member id", "club"]
    assert {"knnlib", "numpy", "scikit-learn"} <= set(results["versions"])
    assert set(list(results["importance"])[:2]) == {"visits", "plan"}
    assert any("-999" in note and "16 cells" in note for note in results["notes"])


def test_the_scores_are_those_of_the_saved_model_on_the_held_out_rows(study):
    actual, predicted = study.held_out["left"], study.predict(study.held_out)["prediction"]
    f1 = f1_score(actual, predicted, pos_label="yes")
    assert study.results["metrics"]["f1"] == pytest.approx(f1, abs=1e-6)
    assert study.results["baseline"] == pytest.approx(
        {"accuracy": (actual == "no").mean(), "f1": 0}, abs=1e-6
    )
    assert f1 > 0.85
    assert study.model.training.merge(study.held_out).empty


def test_the_same_file_and_seed_give_the_same_bytes_on_any_number_of_threads(
    saved, tmp_path, monkeypatch
):
    file, folder, _ = saved
    monkeypatch.setattr("knnlib.study.tuning.thread_count", lambda _: 3)
    run_study(file, 7, out=tmp_path)
    for path in folder.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes(), path.name


def test_shuffled_rows_give_the_same_results(study, members):
    shuffled = run_study(members.sample(frac=1, random_state=0), "left").results
    assert shuffled | {"sha256": ""} == study.results | {"sha256": ""}


def test_the_held_out_rows_settle_nothing(study, members):
    # The first column fixes the order of the rows, so the same ones are held out again.
    is_held_out = members.set_index(["visits", "joined"]).index.isin(
        study.held_out.set_index(["visits", "joined"]).index
    )
    members.loc[is_held_out, "visits"] = 50.0
    spoilt = run_study(members, "left")
    assert spoilt.model.settings == study.model.settings
    assert spoilt.results["metrics"]["f1"] < 0.5


def test_the_loan_table_by_default():
    results = run_study(seed=50).results
    assert list(results["dropped"]) == ["ID", "ZIP Code"]
    assert results["metrics"]["f1"] > 0.88
    assert results["verdict"]["finding"] == "good"


def test_it_says_when_a_straight_line_is_better():
    X = np.random.default_rng(0).normal(size=(160, 12))
    table = pd.DataFrame(np.column_stack([X, X.sum(axis=1)]))
    results = run_study(table, 12).results
    assert (results["task"], results["target"]) == ("regression", "12")
    assert results["baseline"]["r2"] <= 0 < results["metrics"]["r2"]
    assert "wrong tool here: a linear model" in results["verdict"]["headline"]


def test_a_column_of_ticks_and_blanks_is_a_feature():
    rng = np.random.default_rng(0)
    ticked, x = rng.random(60) < 0.5, rng.normal(size=60)
    table = pd.DataFrame({"ticked": np.where(ticked, 1, np.nan), "x": x, "y": x + 3 * ticked})
    assert list(run_study(table, "y").results["importance"]) == ["ticked", "x"]


@pytest.mark.parametrize(
    ("shape", "message"), [((30, 1_001), "1,001 columns"), ((2_000_001, 1), "2,000,001 rows")]
)
def test_a_table_past_the_limits_is_refused(shape, message):
    with pytest.raises(ValueError, match=message):
        run_study(pd.DataFrame(np.zeros(shape)), 0)


def test_luck_with_a_rare_class_is_not_called_a_pattern():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(600, 3)), columns=list("abc"))
    verdict = run_study(table.assign(y=rng.random(600) < 0.15), "y").results["verdict"]
    assert verdict["finding"] == "no pattern"
    assert any("split by row" in caution for caution in verdict["cautions"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--target: 'member id', 'visits'"),
        ({"target": "gone"}, "no column 'gone'.*'left'"),
        ({"target": "left", "drop": "height"}, "no column 'height'"),
        ({"target": "left", "real": float("nan")}, "finite numbers"),
        ({"target": "left", "seed": -1}, "seed must be"),
    ],
)
def test_bad_options_write_nothing(members, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        run_study(members, out=tmp_path / "study", **options)
    assert list(tmp_path.iterdir()) == []
