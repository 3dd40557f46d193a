import matplotlib as mpl
import pytest
from matplotlib import pyplot as plt
from matplotlib.text import Text

from knnlib import datasets


@pytest.fixture(autouse=True)
def no_figure_or_style_outlives_a_test():
    plt.switch_backend("agg")
    plt.close("all")
    with mpl.rc_context():
        yield
    plt.close("all")


@pytest.fixture
def fifteen():
    return datasets.load_fifteen_points().set_axis(["x", "y", "class"], axis=1)


@pytest.fixture
def legend():
    return lambda ax: [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.fixture
def drawn_words(monkeypatch):
    """Render a figure, and return the strings that were drawn as plain text."""

    def draw(figure):
        words = set()
        prepare = Text._preprocess_math

        def record(self, text):
            shown, is_formula = prepare(self, text)
            if not is_formula:
                words.add(shown)
            return shown, is_formula

        monkeypatch.setattr(Text, "_preprocess_math", record)
        figure.canvas.draw()
        return words

    return draw
