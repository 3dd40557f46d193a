import csv
import os
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from knnlib.tables import read_table, write_csv


def written(table, path):
    write_csv(table, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\r=1"])
def test_formulas_stay_text(tmp_path, text, dtype):
    table = pd.DataFrame({text: [text]}, dtype=dtype)
    assert written(table, tmp_path / "out.csv") == [["'" + text], ["'" + text]]


def test_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame({"a": [-1.5, None], "b": ["-2", "-"], "c": [-3, "x=1"]}, index=[7, 7])
    assert written(table, tmp_path / "out.csv")[1:] == [["-1.5", "-2", "-3"], ["", "-", "x=1"]]


def test_round_trip(tmp_path):
    table = pd.DataFrame(
        {"name": ['Zoë, "Z"', "two\nlines"], "code": ["007", None], "x": [0.1, -2]}
    )
    write_csv(table, tmp_path / "new" / "out.csv")
    assert_frame_equal(read_table(tmp_path / "new" / "out.csv"), table)


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    path = tmp_path / "out.csv"
    path.write_bytes(b"earlier")

    def interrupt(self, data):
        self.write_text("half", encoding="utf-8")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_csv(pd.DataFrame({"a": [1]}), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    write_csv(pd.DataFrame({"a": [1]}), path)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_csv(pd.DataFrame({"a": [1]}), path)
        assert pipe.read() == b"a\r\n1\r\n"
