import sys

import pytest

from tools import kit_install
from tools.kit import SYSTEMS, needed_on

LOCKED = """\
appnope==0.1 ; sys_platform == 'darwin'
numpy==2.4 ; python_full_version < '3.11.5'
numpy==2.5 ; python_full_version >= '3.11.5'
pandas==3.0
pywinpty==3.0 ; os_name == 'nt'
"""


@pytest.mark.parametrize(
    ("system", "python", "expected"),
    [
        ("linux", "3.11.0", ["numpy==2.4", "pandas==3.0"]),
        ("macos", "3.11.99", ["appnope==0.1", "numpy==2.5", "pandas==3.0"]),
        ("windows", "3.13.0", ["numpy==2.5", "pandas==3.0", "pywinpty==3.0"]),
    ],
)
def test_each_system_gets_its_own_packages(system, python, expected):
    assert needed_on(LOCKED, SYSTEMS[system], python) == expected


@pytest.mark.parametrize(
    ("pythons", "message"),
    [("2.7", "The kit is for Python 2.7"), ("{}.{}".format(*sys.version_info), "other files")],
)
def test_the_installer_refuses_before_it_writes(tmp_path, monkeypatch, capsys, pythons, message):
    (tmp_path / "pythons.txt").write_text(pythons)
    monkeypatch.setattr(kit_install, "KIT", tmp_path)
    monkeypatch.setattr(sys, "argv", ["install.py", str(tmp_path)])
    with pytest.raises(SystemExit):
        kit_install.main()
    assert message in capsys.readouterr().err
    assert [entry.name for entry in tmp_path.iterdir()] == ["pythons.txt"]
