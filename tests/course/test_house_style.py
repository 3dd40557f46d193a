"""The lessons read as one course."""

import re

import pytest

from knnlib.classroom.course import lesson_files, read_notebook

LESSONS = lesson_files()
each_lesson = pytest.mark.parametrize("file", LESSONS, ids=lambda file: file.stem)


@each_lesson
def test_exercises_are_headed_alike_and_numbered_in_order(file):
    text = "\n".join(cell.source for cell in read_notebook(file).cells)
    headings = re.findall(r"^#+ Exercise \d+..", text, flags=re.MULTILINE)
    assert headings == [f"### Exercise {n}: " for n in range(1, len(headings) + 1)]


@each_lesson
def test_explorers_are_tagged(file):
    for cell in read_notebook(file).cells:
        if cell.cell_type == "code" and "plots.explore_" in cell.source:
            assert {"widget", "nbval-ignore-output"} <= set(cell.metadata.get("tags", []))


@each_lesson
def test_the_map_lists_the_lesson_by_its_title(file):
    start = "\n".join(cell.source for cell in read_notebook(LESSONS[0]).cells)
    title = read_notebook(file).cells[0].source.partition("\n")[0].removeprefix("# ")
    assert f"[{title}]({file.name}) |" in start
