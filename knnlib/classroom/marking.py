"""Mark one handed-in notebook by running it."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import NamedTuple

from knnlib import exercises
from knnlib.classroom.course import read_notebook
from knnlib.classroom.kernel import Kernel, after, either, running_kernel

_OPENS_LESSON = re.compile(r"""^[^#\n]*\blesson\(\s*(?:number\s*=\s*)?["']?(\d+)""", re.MULTILINE)
_VERDICTS = "__import__('knnlib.exercises').exercises.lesson({!r}).verdicts()"
_INTERRUPTIONS = 1
UNANSWERED = ("not attempted", "not run")


class Mark(NamedTuple):
    """A check's status, or why there is none: "timed out", "crashed" or "not run"."""

    status: str
    mistake: str | None = None


@dataclass
class Result:
    """A notebook's marks by (lesson, exercise), and what went wrong in running it."""

    marks: dict[tuple[str, str], Mark] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Conditions:
    """What every notebook of a class runs under. Setting ``cancelled`` ends them all."""

    time_limit: float
    variables: dict[str, str] = field(default_factory=dict)
    cancelled: Event = field(default_factory=Event)

    def clock(self) -> Callable[[], bool]:
        """Start the time limit, and return the test of whether to give up."""
        return either(after(self.time_limit), self.cancelled.is_set)


def code_cells(file: Path) -> list[str] | None:
    """The code of a notebook, cell by cell, or None if the file is not a notebook."""
    try:
        with warnings.catch_warnings(action="ignore"):
            cells = read_notebook(file).cells
        # nbformat only logs an invalid notebook. Adding "" raises for a source that is not text.
        return [cell.source + "" for cell in cells if cell.cell_type == "code"]
    except Exception:  # nbformat raises many kinds of error at malformed files
        return None


def lessons_in(cells: list[str]) -> list[str]:
    """The lessons whose exercises some code opens.

    >>> lessons_in(['lesson = exercises.lesson("01")'])
    ['01']
    """
    named = {number.zfill(2) for cell in cells for number in _OPENS_LESSON.findall(cell)}
    return sorted(named.intersection(exercises.lesson_numbers()))


def mark(cells: list[str], folder: Path, conditions: Conditions) -> Result:
    """Run cells in a new kernel, past any errors, and ask that kernel what its checks found.

    At the time limit the running cell is interrupted and the rest get as long again, so one
    endless loop costs one exercise.
    """
    run = _Run(cells)
    with running_kernel(folder, **conditions.variables) as kernel:
        give_up = conditions.clock()
        for number, cell in enumerate(cells, start=1):
            try:
                run.take(kernel, cell, give_up)
            except TimeoutError:
                run.fail(number, cell, "timed out")
                give_up = conditions.clock()
                if len(run.result.problems) > _INTERRUPTIONS or not kernel.interrupt(give_up):
                    break
            except ChildProcessError:
                run.fail(number, cell, "crashed")
                break
        else:
            run.finish()
    return run.result


class _Run:
    """The marks so far. They are fetched after each check, so a crash loses no earlier one."""

    def __init__(self, cells: list[str]) -> None:
        self.lessons = lessons_in(cells)
        names = [(n, name) for n in self.lessons for name in exercises.lesson(n).exercises]
        self.result = Result(dict.fromkeys(names, Mark("not run")))

    def take(self, kernel: Kernel, cell: str, give_up: Callable[[], bool]) -> None:
        ended_well = kernel.run(cell, give_up)
        if "check" not in cell:
            return
        for lesson in self.lessons:
            for name, verdict in kernel.evaluate(_VERDICTS.format(lesson), give_up).items():
                if verdict["status"] != "not attempted":
                    self.result.marks[lesson, name] = Mark(**verdict)
        self._settle(cell, "not attempted" if ended_well else "error")

    def fail(self, number: int, cell: str, status: str) -> None:
        self.result.problems.append(f"{status} in code cell {number}")
        self._settle(cell, status)

    def finish(self) -> None:
        for key, found in self.result.marks.items():
            if found.status == "not run":
                self.result.marks[key] = Mark("not attempted")

    def _settle(self, cell: str, status: str) -> None:
        """Give a status to the exercises of a cell whose checks gave none."""
        checked = exercises.checked_in(cell)
        for (lesson, name), found in self.result.marks.items():
            if name in checked and found.status in UNANSWERED:
                self.result.marks[lesson, name] = Mark(status)
