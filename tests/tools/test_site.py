import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import knnlib
from knnlib import exercises
from knnlib.classroom.course import lesson_files, read_notebook
from tools.figures import figure_descriptions
from tools.site import ROOT, faults, with_every_page
from tools.web_lesson import for_the_web


def test_the_web_lesson_folds_help_under_each_exercise_and_has_no_dead_parts():
    saved = read_notebook(lesson_files(["01"])[0])
    cells = for_the_web(saved, "01").cells
    for name, exercise in exercises.lesson("01").exercises.items():
        at = next(n for n, cell in enumerate(cells) if name in exercises.checked_in(cell.source))
        assert cells[at].outputs == []
        assert cells[at + 1].source.count("{dropdown} Hint") == len(exercise.hints)
        assert exercise.solution_code in cells[at + 1].source.partition("{dropdown} Solution")[2]
    assert "Not attempted" in str(saved)
    assert "Not attempted" not in str(cells)
    assert [cell.outputs for cell in cells if "plots.explore_" in cell.source] == [[]]


def test_the_contents_pick_up_a_new_page():
    contents = with_every_page("glossary\n\nties\n*\nend", ["index", "new", "glossary", "ties"])
    assert contents == "glossary\n\nties\nnew\nend"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<img src="a.png" alt="Error falls."><a href="https://example.org">', []),
        ('<img src="a.png">', ["has a picture without alt text"]),
        ('<img src="a.png" alt="../_images/a.png">', ["has a picture without alt text"]),
        ('<script src="//example.org/a.js">', ["needs the network for //example.org/a.js"]),
    ],
)
def test_page_faults(page, expected):
    assert faults(page) == expected


def test_a_figure_without_alt_text_is_noticed():
    outputs = [
        new_output("display_data", {"image/png": ""}),
        new_output("display_data", {"image/png": "", "text/html": '<img alt="A line.">'}),
    ]
    cells = [new_markdown_cell("![](a.png)"), new_code_cell(outputs=outputs)]
    assert figure_descriptions(new_notebook(cells=cells)) == ["", "", "A line."]


def test_the_api_reference_names_everything_public():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert set(knnlib.__all__) - set(re.findall(r":: knnlib\.(\w+)", page)) == set()
