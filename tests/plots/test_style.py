import subprocess
import sys

import pandas as pd
import pytest
from matplotlib import pyplot as plt

from knnlib import plots
from knnlib.plots.scatter import MOST_CLASSES
from knnlib.plots.style import class_look

AWKWARD = [r"$5 to $\oops", "_hidden", r"a\$b $c$"]


def test_a_script_can_import_draw_and_show_and_its_settings_stay_its_own():
    script = (
        "import matplotlib as mpl; mpl.use('agg'); before = dict(mpl.rcParams)\n"
        "from knnlib import plots\n"
        "plots.confusion_matrix([0, 1], [0, 1]); plots.show('Both rows are right.')\n"
        "assert dict(mpl.rcParams) == before and not mpl.pyplot.get_fignums()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Warning" not in done.stderr


def test_the_style_gives_plain_matplotlib_the_palette():
    plots.use_style()
    assert [plt.plot([0])[0].get_color() for _ in plots.COLOURS] == list(plots.COLOURS)


def test_no_two_classes_look_alike():
    assert len({class_look(number) for number in range(MOST_CLASSES)}) == MOST_CLASSES


@pytest.mark.parametrize("text", AWKWARD)
@pytest.mark.parametrize(
    "draw",
    [
        lambda text: plots.points(pd.DataFrame({text: [1], "y": [2]}), text, "y"),
        lambda text: plots.points(pd.DataFrame({"x": [1], "c": [text]}), "x", "x", "c"),
        lambda text: plots.points(pd.DataFrame({"x": [1]}, index=[text]), "x", "x", names=True),
        lambda text: plots.confusion_matrix([text], [text]),
        lambda text: plots.error_curve(pd.DataFrame({text: [0.5]}, index=[1])),
        lambda text: plots.gains_chart([0, 1], {text: [0, 1]}),
        lambda text: plots.gains_chart([0, 1], [0, 1], title=text),
    ],
    ids=["column", "class", "row", "matrix", "curve", "model", "title"],
)
def test_users_text_is_drawn_as_typed(draw, text, drawn_words):
    assert text in drawn_words(draw(text).figure)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plots.points(pd.DataFrame({"x": [1]}), "x", "x", ax=ax),
        lambda ax: plots.confusion_matrix([0], [0], ax=ax),
        lambda ax: plots.error_curve(pd.DataFrame({"test": [0.5]}, index=[1]), ax=ax),
        lambda ax: plots.gains_chart([0, 1], [0, 1], ax=ax),
    ],
)
def test_a_figure_goes_on_the_axes_that_it_is_given(draw):
    _, (left, right) = plt.subplots(1, 2)
    assert draw(left) is left
    assert (left.has_data(), right.has_data(), len(plt.get_fignums())) == (True, False, 1)
