"""A progress bar for long work, shown only to a person and gone when the work ends."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

DELAY_SECONDS = 1.0


def progress(
    steps: Iterable[Any] | None = None, description: str = "", *, total: int | None = None
) -> tqdm:
    """Return a tqdm bar: loop over it, or call its ``update`` inside a ``with`` block.

    It appears after a second, in a terminal or a live notebook. It never appears in a pipe, or
    in a notebook that a program is running.

    >>> sum(progress(range(4), "Adding"))
    6
    >>> with progress(description="Copying", total=100) as bar:
    ...     _ = bar.update(100)
    """
    settings = {"desc": description, "total": total, "delay": DELAY_SECONDS, "leave": False}
    kernel = getattr(_running_ipython(), "kernel", None)
    if kernel is None:
        return tqdm(steps, disable=None, **settings)
    # A front end with a person at it offers to answer input(); nbval and nbclient do not.
    attended = kernel.get_parent().get("content", {}).get("allow_stdin", False)
    return tqdm(steps, file=_CellLine(), ncols=80, ascii=False, disable=not attended, **settings)


def _running_ipython() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


class _CellLine:
    """One line of a cell's output, replaced by each write. A widget would be saved with it."""

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = {"text/plain": text.strip()}
        if self._handle is not None:
            self._handle.update(line, raw=True)
        elif text.strip():
            self._handle = display(line, raw=True, display_id=True)
