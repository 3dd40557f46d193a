import inspect
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from knnlib import datasets, read_table
from knnlib.cli import main
from knnlib.cli.study import READING

STORED = Path(__file__).parents[1] / "study" / "format-1"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, "club")


def test_every_option_of_read_table_is_a_flag():
    assert set(READING) == set(inspect.signature(read_table).parameters) - {"path", "like"}


def test_a_study_and_then_predictions(capsys):
    flowers = datasets.load_iris()[::2].assign(note="=1+1", depth=[-999, 1, 2] * 25)
    flowers["species"] = "=" + flowers["species"]
    flowers.to_csv("flowers.csv", sep=";", decimal=",", index=False)
    flags = ["--seed", "3", "--drop", "1", "--keep", "note", "--real=-999", "--sep", ";"]
    assert main(["study", "flowers.csv", "--target", "Species", *flags]) == 0
    said = capsys.readouterr().out
    assert said.startswith("KNN predicts 'species' well.")
    assert "report.html" in said
    assert "holds your training rows" in said
    results = json.loads(Path("flowers-study/results.json").read_bytes())
    assert (results["seed"], list(results["dropped"]), results["notes"]) == (
        3,
        ["sepal_length"],
        [],
    )

    assert main(["predict", "flowers-study", "flowers.csv"]) == 0
    written = pd.read_csv("predictions.csv")
    assert written["petal_width"].tolist() == flowers["petal_width"].tolist()
    assert (written["prediction"] == written["species"]).mean() > 0.9
    assert written["prediction"].str.startswith("'=").all()


def test_a_new_category_is_mentioned_in_a_plain_line(capsys):
    Path("new.csv").write_text("visits,plan,joined,age\n3,weekly,2021-05-01,40\n")
    assert main(["predict", "club", "new.csv", "--out", "out.csv"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "In 'plan', 'weekly' matches no category of the study.",
        "Wrote 1 prediction to out.csv",
    ]


def test_no_row_shifts_or_vanishes_without_a_word(capsys):
    row = "3,monthly,2021-05-01,40\n"
    Path("new.csv").write_text(f"visits,plan,joined,age\n{row}\n{row}Total,,,80\n")
    assert main(["predict", "club", "new.csv"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Left out line 5 (a note or total).",
        "Kept 1 empty row in place, with no prediction.",
        "Wrote 2 predictions to predictions.csv",
    ]
    _, first, gap, last = Path("predictions.csv").read_text().splitlines()
    assert (set(gap), first) == ({","}, last)
    assert first.startswith(row.strip())


def unloadable(cause):
    """What llvmlite raises in place of the loader's own error."""
    error = OSError("Could not find/load shared object file 'libllvmlite.so'")
    error.__context__ = OSError(f"libllvmlite.so: {cause}")
    return error


@pytest.mark.parametrize("command", ["study club/new.csv --target 1", "predict club club/new.csv"])
@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        RuntimeError("can't start new thread"),
        ImportError("_image.so: cannot map zero-fill pages"),
        unloadable("failed to map segment from shared object"),
    ],
)
def test_running_out_of_memory_is_one_line(monkeypatch, capsys, command, error):
    def exhaust(*_):
        raise error

    monkeypatch.setattr("knnlib.tables.read.read_delimited", exhaust)
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "not enough memory" in line


def test_a_missing_library_is_not_blamed_on_memory(monkeypatch, capsys):
    def fail(*_):
        raise unloadable("No such file or directory")

    monkeypatch.setattr("knnlib.tables.read.read_delimited", fail)
    assert main(["study", "club/new.csv", "--target", "1"]) == 1
    assert "libllvmlite.so" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "command", "message"),
    [
        ("", "study in.csv --target y", "is empty"),
        ("x,y\n1,a\n2,b\n", "study in.csv --target y", "Too few rows"),
        ("x,y\n" + "1,a\n" * 30, "study in.csv --target y", "only one class"),
        ("x,y\n1,a\n2,b\n", "study in.csv --target z", "'x', 'y'"),
        ("x,y\n1,a\n2,b\n", "study in.csv", "--target"),
        ("", "study nowhere.csv --target y", "nowhere.csv"),
        ("", "study --out .", "not a study"),
        ("", "predict . in.csv", "not a study"),
        ("visits,plan\n1,yearly\n", "predict club in.csv --out out.csv", "'joined', 'age'"),
        ("", "predict club club/new.csv --out club/new.csv", "would overwrite"),
        ("", "predict club club/new.csv --out club/model.json", "would overwrite"),
        ("", "predict club club/new.csv --out out.xlsx", "written as CSV"),
        ("", "predict club club/new.csv", "predictions.csv exists"),
    ],
)
def test_failure_is_one_line_and_changes_nothing(tmp_path, capsys, text, command, message):
    Path("in.csv").write_text(text)
    Path("predictions.csv").write_text("earlier")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = files()
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert files() == before
