"""Find the course's lessons, and read and write notebooks."""

from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from knnlib._bundle import NOTEBOOKS


def lesson_files(names: Iterable[str] = ()) -> list[Path]:
    """The lessons with these numbers or file names; with none, the whole course.

    >>> [file.name for file in lesson_files(["3"])]
    ['03-dict-of-groups.ipynb']
    """
    course = {lesson_number(file): file for file in sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))}
    chosen = []
    for name in names:
        number = lesson_number(Path(name))
        if number not in course:
            raise ValueError(f"There is no lesson {name!r}. The lessons are {', '.join(course)}.")
        chosen.append(course[number])
    return chosen or list(course.values())


def presented_lessons() -> list[Path]:
    """The core lessons, which are also slides."""
    return [file for file in lesson_files() if "01" <= lesson_number(file) <= "08"]


def lesson_number(file: Path) -> str:
    """The two digits that a lesson's file name starts with.

    >>> lesson_number(Path("03-dict-of-groups.ipynb"))
    '03'
    """
    return file.stem.partition("-")[0].zfill(2)


def read_notebook(file: Path) -> NotebookNode:
    """The notebook in a file, in the current format."""
    return nbformat.reads(file.read_bytes(), as_version=4)


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """A notebook's file, the same on every system."""
    return (nbformat.writes(notebook) + "\n").encode()
