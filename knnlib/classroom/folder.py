"""The learner's own copies of the lessons. Nothing here overwrites a file."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from knnlib._bundle import NOTEBOOKS
from knnlib.classroom.course import lesson_files, notebook_bytes, read_notebook

SLIDE_STYLE = NOTEBOOKS / "rise.css"


def copy_course(folder: Path) -> list[Path]:
    """Give a folder the lessons that it lacks, with outputs cleared, and return those."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder for your copies of the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    _create(folder / SLIDE_STYLE.name, SLIDE_STYLE.read_bytes())
    return [
        folder / lesson.name
        for lesson in lesson_files()
        if _create(folder / lesson.name, _unrun(lesson))
    ]


def copy_afresh(lesson: Path, folder: Path) -> Path:
    """Put an untouched copy of a lesson beside the learner's own, and return it."""
    content = _unrun(lesson)
    copies = (folder / f"{lesson.stem}-{number}.ipynb" for number in count(2))
    return next(copy for copy in copies if _create(copy, content))


def _unrun(lesson: Path) -> bytes:
    notebook = read_notebook(lesson)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook_bytes(notebook)


def _create(file: Path, content: bytes) -> bool:
    """Write a file unless its name is taken, and say whether it was written."""
    with suppress(FileExistsError), file.open("xb") as stream:
        stream.write(content)
        return True
    return False
