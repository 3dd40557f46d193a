import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnlib.classroom.course import notebook_bytes, read_notebook
from tools.refresh import normalise, refresh


def test_outputs_are_saved_without_timings_or_widgets(tmp_path):
    kept = {"slideshow": {"slide_type": "slide"}, "given": ["1967"]}
    cells = [
        new_markdown_cell("In 1967", metadata={**kept, "editable": True}),
        new_code_cell("print(6 * 7, flush=True)\nprint('again')"),
        new_code_cell(
            "import ipywidgets\nipywidgets.IntSlider()", metadata={"tags": ["nbval-ignore-output"]}
        ),
    ]
    file = tmp_path / "lesson.ipynb"
    file.write_bytes(notebook_bytes(new_notebook(cells=cells)))
    refresh(file)
    saved = read_notebook(file)
    prose, printing, widget = saved.cells
    assert prose.metadata == kept
    assert [output.text for output in printing.outputs] == ["42\nagain\n"]
    assert printing.metadata == {}
    assert widget.outputs == []
    assert "widgets" not in saved.metadata


def test_a_failing_lesson_is_left_as_it_was(tmp_path):
    file = tmp_path / "lesson.ipynb"
    before = notebook_bytes(new_notebook(cells=[new_code_cell("1 / 0")]))
    file.write_bytes(before)
    with pytest.raises(CellExecutionError):
        refresh(file)
    assert file.read_bytes() == before


def test_cell_ids_are_distinct_and_survive_an_insertion():
    def ids(*sources):
        notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
        normalise(notebook)
        return [cell.id for cell in notebook.cells]

    assert len(set(ids("a", "b", "a"))) == 3
    assert ids("new", "a", "b")[1:] == ids("a", "b")
