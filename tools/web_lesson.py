"""Turn a saved lesson into one for readers who have no kernel."""

import copy
import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from knnlib import exercises
from knnlib.exercises import Exercise

_WIDGET_NOTE = """\
:::{note}
This cell's output is interactive, so it shows only in a running notebook. `knnlib lab` opens one.
:::"""


def for_the_web(notebook: NotebookNode, number: str) -> NotebookNode:
    """A copy with help folded under each exercise, and without widgets or the progress card."""
    web = copy.deepcopy(notebook)
    cells, web.cells = web.cells, []
    for cell in cells:
        code = cell.source if cell.cell_type == "code" else ""
        if code.strip() == "lesson.progress()":
            continue
        web.cells.append(cell)
        if names := exercises.checked_in(code):
            cell.outputs = []
            lesson = exercises.lesson(number)
            web.cells += [new_markdown_cell(_help(lesson.exercises[name])) for name in names]
        elif code.startswith("lesson.quiz("):
            cell.metadata["tags"] = ["remove-input"]
        elif "widget" in cell.metadata.get("tags", []):
            cell.outputs = []
            web.cells.append(new_markdown_cell(_WIDGET_NOTE))
    return web


def _help(exercise: Exercise) -> str:
    folds = {f"Hint {n}": _markdown(hint) for n, hint in enumerate(exercise.hints, start=1)}
    mistakes = (f"**{mistake.name}.** {mistake.nudge}" for mistake in exercise.mistakes)
    folds["Solution"] = "\n\n".join(
        [
            f"```python\n{exercise.solution_code}\n```",
            _markdown(exercise.reasoning),
            "Did you get something else? The check in the notebook would have said:",
            *(f"- {_markdown(mistake)}" for mistake in mistakes),
        ]
    )
    return "\n\n".join(f":::{{dropdown}} {title}\n{text}\n:::" for title, text in folds.items())


def _markdown(text: str) -> str:
    """Escape everything but the `code` and **bold** that an exercise's text may use."""
    return re.sub(r"(`[^`]+`|\*\*)|([$*_<>\[\]\\#&])", lambda m: m[1] or f"\\{m[2]}", text)
