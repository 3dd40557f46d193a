import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from knnlib import load_study, run_study
from knnlib.study import folder as folders

STORED = Path(__file__).with_name("format-1")
NEW_REPORTS = {"report.html": b"new", "report.ipynb": b"new"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_reopened_study_predicts_the_same(saved, members):
    reopened, study = load_study(saved[1]), saved[2]
    assert reopened.model.settings == study.model.settings
    pd.testing.assert_frame_equal(reopened.predict(members), study.predict(members))
    assert list(reopened.model.training) == ["visits", "plan", "joined", "age", "left"]


def test_a_study_saved_in_format_1_still_predicts_the_same():
    study = load_study(STORED)
    found, expected = study.predict(STORED / "new.csv"), pd.read_csv(STORED / "expected.csv")
    pd.testing.assert_frame_equal(found[list(expected)], expected, atol=1e-8)
    assert str(study).startswith("KNN predicts 'left'")


@pytest.mark.parametrize("name", ["thesis.txt", "model.json", "results.json", "report.html"])
def test_a_folder_that_is_not_a_study_is_never_written_to(members, tmp_path, name):
    (tmp_path / name).write_text('{"format": 1}')
    with pytest.raises(ValueError, match="is not a study"):
        run_study(members, "left", out=tmp_path)
    with pytest.raises(ValueError, match="is a file"):
        run_study(members, "left", out=tmp_path / name / "below")
    assert contents(tmp_path) == {name: b'{"format": 1}'}


def test_a_study_does_not_overwrite_its_own_input(folder):
    with pytest.raises(ValueError, match="would overwrite"):
        run_study(folder / "training.parquet", "left", out=folder)


def test_saving_again_keeps_other_files_and_an_edited_notebook(study, folder):
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    folders.save(study, before, folder)
    assert contents(folder) == before

    edited = before["report.ipynb"].replace(b"training.head()", b"training.tail()")
    (folder / "report.ipynb").write_bytes(edited)
    folders.save(study, before, folder)
    assert contents(folder) == before | {"report-edited-1.ipynb": edited}


def interrupt(monkeypatch, method, on_call, error):
    original, calls = getattr(Path, method), []

    def failing(*args):
        calls.append(args)
        if len(calls) == on_call:
            raise error
        return original(*args)

    monkeypatch.setattr(Path, method, failing)


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_an_interruption_while_writing_leaves_the_earlier_study(study, folder, monkeypatch, error):
    before = contents(folder)
    interrupt(monkeypatch, "write_bytes", 5, error)
    with pytest.raises(error):
        folders.save(study, NEW_REPORTS, folder)
    assert contents(folder) == before
    assert len(list(folder.iterdir())) == len(before)


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_an_interruption_while_moving_never_leaves_a_mixture(study, folder, monkeypatch, error):
    newer = replace(study, results=study.results | {"seed": 9}, held_out=study.held_out[:5])
    interrupt(monkeypatch, "replace", 3, error)
    with pytest.raises(error):
        folders.save(newer, NEW_REPORTS, folder)
    reopened = load_study(folder)
    assert (reopened.results["seed"], len(reopened.held_out)) == (9, 5)
    assert (folder / "report.html").read_bytes() == b"new"


def test_a_later_format_asks_for_an_upgrade(folder):
    described = json.loads((folder / "model.json").read_bytes())
    (folder / "model.json").write_text(json.dumps(described | {"format": 2}))
    with pytest.raises(ValueError, match=r"format 2.*upgrade"):
        load_study(folder)


@pytest.mark.parametrize("name", ["results.json", "training.parquet"])
def test_a_damaged_file_is_called_damaged(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ValueError, match="is damaged"):
        load_study(folder)
