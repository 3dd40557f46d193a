import io
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

import knnlib.progress
from knnlib.progress import progress

SLOW_WORK = """
import time, knnlib.progress
knnlib.progress.DELAY_SECONDS = 0.01
for step in knnlib.progress.progress(range(2), "Working"):
    time.sleep(0.11)
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def outputs_of(kernel, code, attended):
    messages = []
    kernel.execute_interactive(code, allow_stdin=attended, output_hook=messages.append)
    return [m for m in messages if m["msg_type"] not in ("status", "execute_input")]


def test_a_terminal_shows_the_bar_and_then_wipes_it(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(knnlib.progress, "DELAY_SECONDS", 0)
    assert list(progress("abc", "Working")) == ["a", "b", "c"]
    *earlier, last, after = sys.stderr.getvalue().split("\r")
    assert any("Working" in line for line in earlier)
    assert (last + after).strip() == ""


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(knnlib.progress, "DELAY_SECONDS", 3600)
    list(progress(range(3), "Working"))
    assert sys.stderr.getvalue() == ""


def test_a_pipe_gets_nothing_and_jupyter_stays_unloaded():
    code = SLOW_WORK + "import sys; print({'IPython', 'ipywidgets'} & set(sys.modules))"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (run.stdout.strip(), run.stderr) == ("set()", "")


def test_a_live_notebook_shows_one_line_that_ends_empty(kernel):
    first, *updates = outputs_of(kernel, SLOW_WORK, attended=True)
    assert "Working" in first["content"]["data"]["text/plain"]
    assert {message["msg_type"] for message in updates} == {"update_display_data"}
    assert updates[-1]["content"]["data"] == {"text/plain": ""}


def test_a_notebook_run_by_a_program_gets_nothing(kernel):
    assert outputs_of(kernel, SLOW_WORK, attended=False) == []
