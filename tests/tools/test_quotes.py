import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.quotes import unsupported_numbers


def lesson(prose, printed, **metadata):
    code = new_code_cell("print(result)", outputs=[new_output("stream", text=printed)])
    return new_notebook(cells=[code, new_markdown_cell(prose, metadata=metadata)])


@pytest.mark.parametrize(
    ("prose", "printed"),
    [
        ("It scores 0.9474.", "0.9474"),
        ("It scores 0.95.", "0.9474"),
        ("It scores 94.7%.", "0.9474"),
        ("It scores 94.7%.", "94.74%"),
        ("There are 5,000 rows.", "(5000, 14)"),
        ("There are 5000 rows.", "5,000 rows"),
        ("With k = 8 and 3 classes.", ""),
        ("# 12 · Fast search\n\nAbout 40 minutes.", ""),
        ("See lessons 10, 11 and 12, or [13 · Shrinking](13-shrinking.ipynb).", ""),
        ("Use float64 and the F1 score.", ""),
    ],
)
def test_a_number_that_the_output_bears_out_passes(prose, printed):
    assert unsupported_numbers(lesson(prose, printed)) == []


@pytest.mark.parametrize(
    ("prose", "printed", "stale"),
    [
        ("It scores 0.9474.", "0.9211", ["0.9474"]),
        ("It scores 0.94.", "0.9474", ["0.94"]),
        ("It scores 0.950.", "0.9474", ["0.950"]),
        ("It finds 5% of them.", "0.07", ["5%"]),
        ("It finds 36 of 38.", "136 of 38", ["36"]),
        ("There are 95 rows.", "0.95", ["95"]),
        ("In lesson 10, 480 said yes.", "", ["480"]),
    ],
)
def test_a_stale_number_is_reported(prose, printed, stale):
    assert unsupported_numbers(lesson(prose, printed)) == stale


def test_a_given_fact_needs_no_output():
    assert unsupported_numbers(lesson("In 1967, not 1968.", "", given=["1967"])) == ["1968"]


def test_a_figure_size_or_a_style_is_no_evidence():
    figure = {"image/png": "", "text/plain": "<Figure size 640x480>"}
    table = {"text/html": "<td style='width: 50%'>12</td>"}
    notebook = lesson("640 rows, 50% of them, 12 columns.", "")
    notebook.cells[0].outputs = [new_output("display_data", data) for data in (figure, table)]
    assert unsupported_numbers(notebook) == ["640", "50%"]
