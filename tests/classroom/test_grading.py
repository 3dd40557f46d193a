import csv
import json
import sys
from itertools import count
from pathlib import Path
from textwrap import indent

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from knnlib.classroom import marking
from knnlib.classroom.course import notebook_bytes
from knnlib.classroom.grading import find_submissions
from knnlib.classroom.marking import Conditions, Mark, code_cells, lessons_in, mark
from knnlib.cli import main

OPEN = 'from knnlib import exercises\nlesson = exercises.lesson("01")'
RIGHT = 'lesson.check("by_hand", 5)'
WRONG = 'lesson.check("by_hand", 25)'
WAIT = "while True: time.sleep(0.01)\n"


def hand_in(file, *sources):
    """Every cell carries a saved output that claims a pass."""
    claim = [new_output("stream", text="✓ Passed")]
    cells = [new_code_cell(source, outputs=claim) for source in sources]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(notebook_bytes(new_notebook(cells=cells)))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_class_is_marked_by_running_its_notebooks(tmp_path, capsys):
    folder = tmp_path / "class"
    hand_in(folder / "=claims.ipynb", OPEN, WRONG, 'def (\nlesson.check("nearest", f)', "input()")
    hand_in(
        folder / "crashes.ipynb", OPEN, WRONG, 'import os; os._exit(1)\nlesson.check("share", 1)'
    )
    overwrite = "from pathlib import Path\nPath('answer.txt').write_text('gone')"
    read = "lesson.check('by_hand', int(open('answer.txt').read()))"
    hand_in(folder / "twice ü" / "work" / "01.ipynb", OPEN, read, overwrite)
    hand_in(folder / "twice ü" / "work" / "02.ipynb", OPEN, WRONG)
    (folder / "twice ü" / "work" / "answer.txt").write_text("5")
    (folder / "essay.pdf").write_bytes(b"%PDF\xff")
    (folder / "forgot").mkdir()
    before = contents(folder)

    assert main(["grade", str(folder), "--out", str(tmp_path / "marks.csv")]) == 0

    assert contents(folder) == before
    marks = {row["learner"]: row for row in rows(tmp_path / "marks.csv")}
    assert {
        name: (row["passed"], row["01 by_hand"], row["problems"]) for name, row in marks.items()
    } == {
        "'=claims": ("0", "wrong: Forgotten square root", ""),
        "crashes": ("0", "wrong: Forgotten square root", "crashes.ipynb: crashed in code cell 3"),
        "essay": ("0", "missing", "essay.pdf: not a notebook"),
        "forgot": ("0", "missing", "forgot: holds no notebook"),
        "twice ü": ("1", "passed", ""),
    }
    assert (marks["'=claims"]["01 nearest"], marks["'=claims"]["01 share"]) == (
        "error",
        "not attempted",
    )
    assert (marks["crashes"]["01 share"], marks["crashes"]["01 nearest"]) == ("crashed", "not run")
    assert rows(tmp_path / "marks-mistakes.csv")[0] == {
        "learners": "2",
        "exercise": "01 by_hand",
        "mistake": "Forgotten square root",
        "who": "'=claims; crashes",
    }
    assert "2 of 5  01 by_hand: Forgotten square root" in capsys.readouterr().out


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Mark cells under a limit that runs out when one of them calls `overrun()`, and only then."""
    overruns = count()
    monkeypatch.setattr(marking, "after", lambda _: (tmp_path / f"late-{next(overruns)}").exists)
    define = (
        "import itertools, os, signal, time\n"
        "def overrun(*_, numbers=itertools.count()): os.mkdir(f'late-{next(numbers)}')\n"
    )
    return lambda *cells: mark([define + OPEN, *cells], tmp_path, Conditions(time_limit=1))


def test_one_endless_loop_costs_one_exercise_and_a_second_ends_the_run(run):
    hang = "overrun()\nwhile True: print('again')\n"
    result = run(hang + 'lesson.check("nearest", 1)', RIGHT, hang, 'lesson.check("share", 1)')
    assert result.problems == ["timed out in code cell 2", "timed out in code cell 4"]
    assert [result.marks["01", name] for name in ("nearest", "by_hand", "share")] == [
        Mark("timed out"),
        Mark("passed"),
        Mark("not run"),
    ]


def test_a_lost_interruption_is_repeated(run, monkeypatch):
    monkeypatch.setattr("knnlib.classroom.kernel._INTERRUPT_SECONDS", 2)
    result = run("try:\n    overrun()\n" + indent(WAIT, "    ") + "except: pass\n" + WAIT, RIGHT)
    assert result.problems == ["timed out in code cell 2"]
    assert result.marks["01", "by_hand"] == Mark("passed")


def test_a_cell_that_cannot_be_interrupted_ends_the_run_and_alone_is_blamed(run):
    result = run("signal.signal(signal.SIGINT, overrun)\noverrun()\n" + WAIT, RIGHT)
    assert result.problems == ["timed out in code cell 2"]
    assert result.marks["01", "by_hand"] == Mark("not run")


def test_the_time_limit_comes_from_the_command_line(tmp_path):
    hand_in(tmp_path / "hangs.ipynb", "import time\n" + WAIT)
    main(["grade", str(tmp_path), "--out", str(tmp_path / "marks.csv"), "--timeout", "0.5"])
    (row,) = rows(tmp_path / "marks.csv")
    assert row["problems"] == "hangs.ipynb: timed out in code cell 1"


def test_a_notebooks_pip_install_changes_nothing(tmp_path):
    pip = next(Path(pytest.importorskip("ensurepip").__file__).parent.glob("*/pip-*.whl"), None)
    if pip is None:
        pytest.skip("This Python carries no pip.")
    target = tmp_path / ".packages"
    command = [sys.executable, str(pip / "pip"), "install", "--target", str(target), str(pip)]
    log = tmp_path / ".log"
    install = f"import subprocess\nsubprocess.run({command!r}, stdout=open({str(log)!r}, 'w'))"
    hand_in(tmp_path / "installs.ipynb", install)
    main(["grade", str(tmp_path), "--out", str(tmp_path / "marks.csv")])
    assert b"Would install pip" in log.read_bytes()
    assert list(target.glob("*")) == []


def test_other_lessons_are_not_run_and_old_marks_are_no_learner(tmp_path):
    trace = tmp_path / ".ran"
    hand_in(tmp_path / "other.ipynb", f"open({str(trace)!r}, 'w')")
    for _ in range(2):
        assert (
            main(["grade", str(tmp_path), "--out", str(tmp_path / "m.csv"), "--lesson", "1"]) == 0
        )
    assert not trace.exists()
    assert [(row["learner"], row["problems"]) for row in rows(tmp_path / "m.csv")] == [
        ("other", "no exercises found")
    ]


def test_checkpoints_and_archive_litter_are_not_submissions(tmp_path):
    litter = [".ipynb_checkpoints/a.ipynb", "__MACOSX/a.ipynb", "b/._01.ipynb", ".DS_Store"]
    for name in [*litter, "a.v2.ipynb", "b/01.IPYNB", "c.ipynb.txt"]:
        hand_in(tmp_path / name)
    assert [(each.learner, each.file.name) for each in find_submissions(tmp_path)] == [
        ("a.v2", "a.v2.ipynb"),
        ("b", "01.IPYNB"),
        ("c", "c.ipynb.txt"),
    ]


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", "<html>", '{"cells": [', json.dumps({"nbformat": 4, "cells": [1]})],
)
def test_a_file_that_is_no_notebook_has_no_cells(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text)
    assert code_cells(tmp_path / "a.ipynb") is None


@pytest.mark.parametrize(
    ("minor", "extras"),
    [
        (0, {"metadata": {"id": "x1", "colab": {}}}),  # Colab
        (2, {"metadata": {"vscode": {"languageId": "python"}}}),  # VS Code
        (4, {"id": "too-new-for-this-format"}),
        (5, {"id": "the-same-twice"}),
        (5, {}),  # no ids
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_editors_notebooks_are_read_quietly(tmp_path, recwarn, minor, extras, encoding):
    cell = {"cell_type": "code", "source": ["a\n", "é"], "metadata": {}, "outputs": []} | extras
    notebook = {"nbformat": 4, "nbformat_minor": minor, "metadata": {}, "cells": [cell, cell]}
    text = json.dumps(notebook, indent=1, ensure_ascii=False)
    (tmp_path / "a.ipynb").write_text(text, encoding=encoding, newline="\r\n")
    assert code_cells(tmp_path / "a.ipynb") == ["a\né", "a\né"]
    assert not recwarn


@pytest.mark.parametrize("argument", ["1", "'01'", 'number="01"'])
def test_the_lesson_is_known_however_it_is_opened(argument):
    assert lessons_in([f"work = exercises.lesson({argument})\n# exercises.lesson(2)"]) == ["01"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "--out", "m.csv"], "not a folder"),
        (["empty", "--out", "m.csv"], "is empty"),
        ([".", "--out", "a.ipynb"], "CSV file"),
        ([".", "--out", "register.csv"], "holds something else"),
        ([".", "--out", "nowhere/m.csv"], "no folder"),
        ([".", "--out", "m.csv", "--timeout", "0"], "above 0"),
        ([".", "--out", "m.csv", "--lesson", "99"], "no exercises for lesson"),
    ],
)
def test_a_bad_request_is_refused_and_loses_nothing(
    tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path / "a.ipynb")
    (tmp_path / "empty").mkdir()
    (tmp_path / "register.csv").write_text("name,email\n")
    before = contents(tmp_path)
    assert main(["grade", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == before
