"""Run code in a kernel of this very Python, whatever other kernels are registered."""

import ast
import os
import queue
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

_START_SECONDS = 120
_START_ATTEMPTS = 3  # another program can take a port between its choice and its use
_INTERRUPT_SECONDS = 5


class OwnKernelSpecs(KernelSpecManager):
    """Looks in no kernel folder, which leaves only the running interpreter's kernel."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_dirs=[], **options)


class Kernel:
    """Runs code and discards what it prints, so that no flood of output can fill the memory.

    A call raises `TimeoutError` as soon as its ``give_up()`` is true, and `ChildProcessError` if
    the kernel dies.
    """

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        self._manager = KernelManager(
            kernel_spec_manager=OwnKernelSpecs(), transport_encryption="auto"
        )
        self._manager.start_kernel(
            cwd=str(folder),
            env={**os.environ, **variables},
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._client = self._manager.blocking_client()
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def run(self, code: str, give_up: Callable[[], bool]) -> bool:
        """Run a cell, and say whether it ended without an exception."""
        return self._request(code, give_up)["status"] == "ok"

    def evaluate(self, expression: str, give_up: Callable[[], bool]) -> Any:
        """The value of an expression that gives plain data."""
        asked = {"value": f"__import__('builtins').ascii({expression})"}
        reply = self._request("", give_up, silent=True, user_expressions=asked)
        answer = reply.get("user_expressions", {}).get("value", reply)
        if "data" not in answer:
            raise ChildProcessError(f"{answer.get('ename')}: {answer.get('evalue')}")
        # The text travels as a string, because IPython would abbreviate a long collection.
        return ast.literal_eval(ast.literal_eval(answer["data"]["text/plain"]))

    def interrupt(self, give_up: Callable[[], bool]) -> bool:
        """Stop the running cell, as Jupyter's stop button does, and say whether it stopped.

        One press can be lost: between two cells, in a finaliser or to a bare ``except``.
        """
        while not give_up():
            self._manager.interrupt_kernel()
            if self.answers(either(give_up, after(_INTERRUPT_SECONDS))):
                return True
            if not self._manager.is_alive():
                break
        return False

    def answers(self, give_up: Callable[[], bool]) -> bool:
        """Wait until the kernel is free, and say whether it became so."""
        try:
            return self.run("", give_up)
        except (ChildProcessError, TimeoutError):
            return False

    def close(self) -> None:
        """End the kernel at once."""
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def _request(self, code: str, give_up: Callable[[], bool], **options: Any) -> dict[str, Any]:
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while not give_up():
            with suppress(queue.Empty):
                reply = self._client.get_shell_msg(timeout=0.1)
                if reply["parent_header"].get("msg_id") == request:
                    return reply["content"]
            if not self._manager.is_alive():
                raise ChildProcessError("The kernel stopped.")
        raise TimeoutError("The kernel did not answer in time.")


def after(seconds: float) -> Callable[[], bool]:
    """A test that turns true so many seconds from now.

    >>> after(60)()
    False
    """
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def either(first: Callable[[], bool], second: Callable[[], bool]) -> Callable[[], bool]:
    """A test that is true once one of two others is.

    >>> either(after(60), after(-1))()
    True
    """
    return lambda: first() or second()


@contextmanager
def running_kernel(folder: Path, **variables: str) -> Iterator[Kernel]:
    """A new kernel, ready to work in a folder, with these environment variables added."""
    for _ in range(_START_ATTEMPTS):
        kernel = Kernel(folder, variables)
        try:
            if kernel.answers(after(_START_SECONDS)):
                yield kernel
                return
        finally:
            kernel.close()
    raise ChildProcessError("Jupyter's Python kernel does not start.")
