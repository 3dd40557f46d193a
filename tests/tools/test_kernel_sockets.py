import os
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from knnlib.classroom.course import notebook_bytes

EVERY_PORT_IS_TAKEN = """
import socket
from jupyter_client.connect import LocalPortCache
taken = socket.create_server(("127.0.0.1", 0))
LocalPortCache.find_available_port = lambda *_: taken.getsockname()[1]
"""


@pytest.mark.skipif(os.name != "posix", reason="no Unix sockets")
def test_nbval_starts_a_kernel_though_its_ports_are_taken(tmp_path):
    (tmp_path / "conftest.py").write_text(EVERY_PORT_IS_TAKEN)
    (tmp_path / "a.ipynb").write_bytes(notebook_bytes(new_notebook(cells=[new_code_cell("a = 1")])))
    plugins = ["-p", "nbval.plugin", "-p", "tools.kernel_sockets"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *plugins, "--nbval", "--nbval-current-env", tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout, done.stdout + done.stderr
