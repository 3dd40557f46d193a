"""What every saved lesson must satisfy. `-k 03` picks one lesson."""

import copy
import re

import nbformat
import pytest

from knnlib.classroom.course import lesson_files, lesson_number, presented_lessons, read_notebook
from knnlib.classroom.marking import code_cells, lessons_in
from tools.figures import figure_descriptions
from tools.quotes import unsupported_numbers
from tools.refresh import normalise

LESSONS = lesson_files()
SLIDE_TYPES = {"slide", "subslide", "fragment", "-", "notes", "skip"}
MACHINE_PATH = re.compile(
    r"(?<![\w.])/(?:home|Users|tmp|work|root|opt|usr|var|private)/|\b[A-Z]:\\|site-packages"
)


@pytest.fixture(params=LESSONS, ids=lambda file: file.stem)
def file(request):
    return request.param


@pytest.fixture
def notebook(file):
    return read_notebook(file)


def cells(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def outputs(notebook):
    return [output for cell in cells(notebook, "code") for output in cell.outputs]


def links(text):
    targets = re.findall(r"\]\(([^)\s]+)\)", text)
    return [target for target in targets if not target.startswith(("http", "attachment:"))]


def test_numbers_in_the_prose_come_from_the_code(notebook):
    assert unsupported_numbers(notebook) == []


def test_every_figure_has_alt_text(notebook):
    assert [text for text in figure_descriptions(notebook) if len(text.split()) < 5] == []


def test_it_was_run_once_from_the_top(notebook):
    counts = [cell.execution_count for cell in cells(notebook, "code")]
    assert counts == list(range(1, len(counts) + 1))


def test_it_was_saved_by_the_refresh_command(notebook):
    nbformat.validate(notebook)
    refreshed = copy.deepcopy(notebook)
    normalise(refreshed)
    assert notebook == refreshed, "run python -m tools.refresh"


def test_no_output_is_an_error_or_a_warning(notebook):
    assert [
        output
        for output in outputs(notebook)
        if output.output_type == "error" or output.get("name") == "stderr"
    ] == []


def test_no_path_of_the_authors_machine_shows(notebook):
    texts = [cell.source for cell in notebook.cells]
    for output in outputs(notebook):
        data = output.get("data", {})
        texts += [output.get("text", ""), *(data[kind] for kind in data if "text/" in kind)]
    assert [line for text in texts for line in text.splitlines() if MACHINE_PATH.search(line)] == []


def test_it_is_small_enough_for_github_to_show(file):
    assert file.stat().st_size < 1_000_000


def test_code_cells_are_short(notebook):
    sources = [cell.source.splitlines() for cell in cells(notebook, "code")]
    assert [lines[0] for lines in sources if len(lines) > 25] == []
    assert [line for lines in sources for line in lines if len(line) > 88] == []


def test_the_title_carries_the_number(file, notebook):
    assert notebook.cells[0].source.startswith(f"# {lesson_number(file)} · ")


def test_the_grader_recognises_it(file):
    assert lessons_in(code_cells(file)) == sorted({lesson_number(file)} - {"00"})


def test_links_lead_to_lessons(notebook):
    """A learner's folder holds the lessons and nothing else."""
    prose = "\n".join(cell.source for cell in cells(notebook, "markdown"))
    targets = {link.partition("#")[0] for link in links(prose)} - {""}
    assert targets - {lesson.name for lesson in LESSONS} == set()


def test_it_links_to_the_next_lesson(file, notebook):
    prose = "\n".join(cell.source for cell in cells(notebook, "markdown"))
    following = {lesson.name for lesson in LESSONS[LESSONS.index(file) + 1 :][:1]}
    assert following - set(links(prose)) == set()


@pytest.mark.parametrize("file", presented_lessons(), ids=lambda file: file.stem)
def test_every_cell_of_a_core_lesson_has_a_slide_type(notebook):
    types = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in notebook.cells]
    assert types[0] == "slide"
    assert [number for number, kind in enumerate(types) if kind not in SLIDE_TYPES] == []
