import numpy as np
import pandas as pd
import pytest

from knnlib import read_table, run_study
from knnlib.study.missing import named_codes, spare_target


@pytest.mark.parametrize(
    ("answers", "word", "kept"),
    [
        (["0", "1", "1", "0"], "0", 4),
        (["0", "1", "2", "?"], "0", 3),
        (["0", "12.5", "30", "0.0"], "0", 4),
        (["0", "1", "2+", "2+", "0", "1"], "0", 6),
        (["-1", "1", "1", "-1"], "-1", 4),
        (["8", "9", "10", "9"], "9", 4),
        (["1", "2", "9", "3"], "9", 3),
        (["1", "2", "n/k", "3"], "n/k", 3),
    ],
)
def test_the_target_keeps_its_answers_and_loses_its_codes(tmp_path, answers, word, kept):
    path, rows = tmp_path / "file.csv", len(answers)
    days = [word, *["2024-01-31"] * (rows - 1)]
    columns = {"x": [word, *range(20, 19 + rows)], "day": days, "y": answers}
    pd.DataFrame(columns).to_csv(path, index=False)
    table = read_table(path, missing=word)
    spare_target(table, "y", path, {"missing": word})
    assert table.count().tolist() == [rows - 1, rows - 1, kept]


def test_a_code_can_be_for_one_column_and_is_remembered():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"pulse": rng.integers(60, 90, 60), "children": np.arange(60) % 3})
    table["y"] = (table["pulse"] + rng.normal(size=60) * 9 > 75).astype(int)
    table.loc[:9, "pulse"] = 0
    study = run_study(table, "y", missing="Pulse=0")
    rows = pd.concat([study.model.training, study.held_out])
    assert rows.isna().sum().to_dict() == {"pulse": 10, "children": 0, "y": 0}
    assert study.codes == {"pulse": [0]}
    everywhere = run_study(table, "y", missing=0).results
    assert sorted(everywhere["classes"]) == [0, 1]
    assert any('add --missing "y=0"' in note for note in everywhere["notes"])


@pytest.mark.parametrize(("word", "message"), [("puls=0", "no column"), ("a=0", "no numbers")])
def test_a_code_for_an_unsuitable_column_is_refused(word, message):
    with pytest.raises(ValueError, match=message):
        named_codes(pd.DataFrame({"a": ["x"]}), {"missing": word})
