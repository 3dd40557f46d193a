"""A pytest plugin that puts the tests' kernels on Unix sockets, where the system has them.

Jupyter picks a kernel's TCP ports a second or two before the kernel binds them. Test workers that
start kernels side by side now and then pick the same port, and nbval does not try again.
"""

import os
import tempfile
from itertools import count
from typing import Any

import pytest
from jupyter_client.manager import KernelManager


def pytest_configure(config: pytest.Config) -> None:
    if os.name != "posix":
        return
    folder, numbers, set_up = tempfile.TemporaryDirectory(), count(), KernelManager.__init__

    def set_up_with_sockets(manager: KernelManager, **options: Any) -> None:
        set_up(manager, transport="ipc", ip=f"{folder.name}/{next(numbers)}", **options)

    patch = pytest.MonkeyPatch()
    patch.setattr(KernelManager, "__init__", set_up_with_sockets)
    config.add_cleanup(patch.undo)
    config.add_cleanup(folder.cleanup)
