import io
import re
from base64 import b64decode
from pathlib import Path

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib import pyplot as plt
from matplotlib.colors import to_rgb
from nbconvert import HTMLExporter
from nbval.plugin import get_sanitize_patterns
from PIL import Image

from knnlib import datasets, plots
from knnlib.plots.display import picture

ALT = 'Income < $5 & "age" > $9: <b>no</b> link.'


def test_the_alt_text_reaches_nbconverts_html():
    plt.plot([1, 2])
    data, metadata = picture(plt.gcf(), ALT)
    output = nbformat.v4.new_output("display_data", data, metadata=metadata)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
    page = BeautifulSoup(HTMLExporter().from_notebook_node(notebook)[0], "html.parser")
    assert [image["alt"] for image in page.select("img")] == [ALT]


def test_a_busy_figure_is_sharp_small_and_true_in_colour():
    plots.use_style()
    plots.points(datasets.load_loans(), "Income", "CCAvg", "Personal Loan")
    data, _ = picture(plt.gcf(), ALT)
    tag = BeautifulSoup(data["text/html"], "html.parser").img
    sharp = Image.open(io.BytesIO(b64decode(tag["src"].partition(",")[2]))).convert("RGB")
    assert sharp.width / int(tag["width"]) == pytest.approx(2, abs=0.01)
    assert Image.open(io.BytesIO(b64decode(data["image/png"]))).width == int(tag["width"])
    assert sum(map(len, data.values())) < 130_000
    assert sharp.getpixel((0, 0)) == (255, 255, 255)
    used = np.array([colour for _, colour in sharp.getcolors()])
    for colour in (plots.BLUE, plots.ORANGE):
        assert np.abs(used - 255 * np.array(to_rgb(colour))).max(axis=1).min() < 8


def test_nbval_compares_the_alt_text_but_not_the_pixels():
    rules = Path(__file__).with_name("nbval-figures.cfg").read_text(encoding="utf-8")
    ((pattern, replacement),) = get_sanitize_patterns(rules)

    def compared(width, alt):
        figure, _ = plt.subplots(figsize=(width, 1))
        return re.sub(pattern, replacement, picture(figure, alt)[0]["text/html"])

    assert compared(1, "It rises.") == compared(2, "It rises.") != compared(1, "It falls.")


@pytest.mark.parametrize("alt", ["", "  ", None])
def test_a_figure_needs_a_description_and_is_kept_until_it_has_one(alt):
    plt.plot([1, 2])
    with pytest.raises(ValueError, match="Describe the figure"):
        plots.show(alt)
    assert plt.get_fignums()


def test_showing_nothing_is_an_error():
    with pytest.raises(ValueError, match="no figure"):
        plots.show(ALT)
