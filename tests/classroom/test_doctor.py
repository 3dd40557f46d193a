import json
import shutil

import pytest

from knnlib import search
from knnlib.classroom import course, doctor
from knnlib.cli import main


@pytest.fixture
def failures(monkeypatch):
    """The doctor's complaints, with its slowest check left out."""
    monkeypatch.setattr(doctor, "_kernel", lambda: "not checked")
    return lambda: {finding.name: finding for finding in doctor.examine() if finding.remedy}


def test_this_installation_is_sound(capsys):
    status = main(["doctor"])
    assert capsys.readouterr().out.endswith("All is well.\n")
    assert status == 0


def test_old_and_missing_packages_are_named(monkeypatch, failures):
    needs = ["numpy>=999", "no-such-package>=1", "pandas", "absent; extra == 'dask'"]
    monkeypatch.setattr(doctor.metadata, "requires", lambda name: needs)
    finding = failures()["Versions"]
    assert finding.detail.endswith("not >=999; no-such-package is missing")
    assert finding.remedy.endswith(('"numpy>=999" "no-such-package>=1"', "environment.yml"))


def test_changed_and_missing_tables_are_named(tmp_path, monkeypatch, failures, capsys):
    data = shutil.copytree(doctor.DATA, tmp_path / "data")
    (data / "penguins.csv").write_text("saved by a spreadsheet")
    (data / "auto_mpg.csv").unlink()
    monkeypatch.setattr(doctor, "DATA", data)
    assert main(["doctor"]) == 1
    assert "changed or missing: auto_mpg.csv, penguins.csv" in capsys.readouterr().out


def test_missing_lessons_are_named(tmp_path, monkeypatch, failures):
    monkeypatch.setattr(course, "NOTEBOOKS", tmp_path)
    assert failures()["Lessons"].detail.startswith("missing: 00, 01")


def test_a_switched_off_extension_is_noticed(tmp_path, monkeypatch, failures):
    (tmp_path / "labconfig").mkdir()
    config = {"disabledExtensions": {"@jupyter-widgets/jupyterlab-manager": True}}
    (tmp_path / "labconfig" / "page_config.json").write_text(json.dumps(config))
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    assert "labextension enable" in failures()["Widgets"].remedy


def test_an_unwritable_cache_has_a_remedy(monkeypatch, failures):
    monkeypatch.setattr(search, "compile_cache_folder", lambda: None)
    assert "NUMBA_CACHE_DIR" in failures()["Compile cache"].remedy


def test_a_kernel_that_cannot_start_fails_only_its_own_check(tmp_path, monkeypatch):
    (tmp_path / "ipykernel_launcher.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (finding,) = (finding for finding in doctor.examine() if finding.remedy)
    assert finding.name == "Kernel"
    assert "does not start" in finding.detail
