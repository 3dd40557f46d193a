"""Start `knnlib lab` and a headless Chromium, for the slide check and the browser tests."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect, sync_playwright

HOST = "127.0.0.1"
PATIENCE = 180  # seconds; generous, for a busy machine


def find_chromium() -> str | None:
    """The path of an installed Chromium or Chrome, if there is one."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@dataclass(frozen=True)
class Lab:
    """A running JupyterLab. ``log`` holds what it would print in a terminal."""

    address: str
    token: str
    log: Path

    def url(self, path: str = "") -> str:
        """The address of a page, such as `lab/tree/01-fifteen-points.ipynb`, signed in."""
        return f"{self.address}{path}?token={self.token}"


@contextmanager
def jupyter_lab(folder: Path) -> Iterator[Lab]:
    """Run `knnlib lab` on a folder, apart from the user's own Jupyter settings."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        private = {
            f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
        } | {"IPYTHONDIR": str(home)}
        command = [sys.executable, "-m", "knnlib", "lab", str(folder)]
        flags = ["--no-browser", "--allow-root", f"--ip={HOST}", "--port=0"]
        with (home / "log").open("wb") as log:
            server = psutil.Popen(
                command + flags,
                env=os.environ | private,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield _wait_for(server, home)
        finally:
            _stop(server)


def _wait_for(server: psutil.Popen, home: Path) -> Lab:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        # Jupyter records its address, then writes this page, and only then starts to listen.
        if any((home / "RUNTIME").glob("jpserver-*-open.html")):
            details = json.loads(next((home / "RUNTIME").glob("jpserver-*.json")).read_bytes())
            if _is_listening(details["port"]):
                return Lab(details["url"], details["token"], home / "log")
        time.sleep(0.1)
    log = (home / "log").read_text(encoding="utf-8", errors="replace")
    raise OSError(f"JupyterLab did not start:\n{log}")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stop(server: psutil.Popen) -> None:
    if server.poll() is None:
        family = [server, *server.children(recursive=True)]
        server.terminate()
        for survivor in psutil.wait_procs(family, timeout=10)[1]:
            with suppress(psutil.NoSuchProcess):
                survivor.kill()


@contextmanager
def chromium_page(width: int = 1280, height: int = 720) -> Iterator[Page]:
    """A page of this size in a headless Chromium."""
    program = find_chromium()
    if program is None:
        raise OSError("This needs Chromium or Chrome on the PATH.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(
            viewport={"width": width, "height": height}
        )
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
