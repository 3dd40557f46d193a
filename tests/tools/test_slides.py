import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnlib.classroom.course import notebook_bytes
from tools.browser import chromium_page, find_chromium, jupyter_lab
from tools.refresh import normalise
from tools.slides import present


@pytest.mark.browser
@pytest.mark.skipif(find_chromium() is None, reason="no Chromium")
def test_faulty_slides_are_found_and_widgets_are_live(tmp_path):
    cells = [
        new_markdown_cell("# Fits"),
        new_code_cell("from ipywidgets import Label\nLabel('live ' + 'widget').add_class('mine')"),
        new_code_cell("print('line\\n' * 60)"),
        new_code_cell("# " + "wide " * 60),
        new_markdown_cell("<!-- nothing -->"),
        new_code_cell("1 / 0"),
    ]
    for cell in cells:
        cell.metadata["slideshow"] = {"slide_type": "slide"}
    notebook = new_notebook(cells=cells)
    normalise(notebook)
    (tmp_path / "deck.ipynb").write_bytes(notebook_bytes(notebook))
    with jupyter_lab(tmp_path) as lab, chromium_page() as page:
        faults = [" ".join(slide.faults()) for slide in present(page, lab, "deck.ipynb")]
        assert page.locator(".mine").text_content() == "live widget"
    assert [fault.rpartition("px ")[2] for fault in faults] == [
        "",
        "",
        "too tall",
        "too wide",
        "blank",
        "shows an error",
    ]
