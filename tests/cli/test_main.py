import subprocess
import sys

import pytest

from knnlib.cli import classroom, main


def test_no_command_lists_the_commands(capsys):
    assert main([]) == 0
    assert {"lab", "doctor", "grade"} <= set(capsys.readouterr().out.split())


def test_an_unknown_flag_is_refused():
    with pytest.raises(SystemExit, match="2"):
        main(["doctor", "--port"])


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (ValueError("No such column."), 1, "knnlib: No such column.\n"),
        (
            PermissionError(13, "Permission denied", "a.csv"),
            1,
            "knnlib: a.csv: Permission denied\n",
        ),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_failure_is_one_line_and_a_status(monkeypatch, capsys, error, status, message):
    def fail(args):
        raise error

    monkeypatch.setattr(classroom, "_doctor", fail)
    assert main(["doctor"]) == status
    assert capsys.readouterr().err == message


def test_help_waits_for_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "knnlib", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "argparse" in imported
    assert imported & {"numpy", "pandas", "jupyterlab", "nbformat"} == set()
