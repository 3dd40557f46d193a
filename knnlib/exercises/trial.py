"""Run a learner's code once, and keep what happened."""

import inspect
import io
import linecache
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from knnlib.exercises.values import settled

_MAX_PRINTED = 500


@dataclass(frozen=True)
class Trial:
    """The result of one call, or its error and the learner's line that led to it."""

    result: Any = None
    error: str = ""
    line: str = ""
    printed: str = ""

    def evidence(self) -> tuple[tuple[str, str], ...]:
        """Return whatever the call left behind besides a result, labelled."""
        rows = ("Your line", self.line), ("Raised", self.error), ("Printed", self.printed)
        return tuple((label, text) for label, text in rows if text)


def attempt(run: Callable[..., Any], answer: Any, *inputs: Any) -> Trial:
    """Call ``run(answer, *inputs)`` on copies of the inputs, catching errors and printing.

    >>> attempt(lambda answer, row: answer(row), max, []).error[:10]
    'ValueError'
    """
    printed = io.StringIO()
    result, error, line = None, "", ""
    with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            result = settled(run(answer, *deepcopy(inputs)))
        except Exception as raised:
            error = f"{type(raised).__name__}: {raised}"[:_MAX_PRINTED]
            line = _own_line(raised, answer)
    return Trial(result, error, line, printed.getvalue()[:_MAX_PRINTED].rstrip())


def _own_line(error: Exception, answer: Any) -> str:
    """Find the innermost line of the traceback that the learner wrote."""
    is_code = inspect.isfunction(answer) or inspect.isclass(answer)
    home = answer.__module__ if is_code else "__main__"
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == home:
            text = linecache.getline(frame.f_code.co_filename, number).strip()
            return f"{text}    # line {number}, in {frame.f_code.co_name}"
    return ""
