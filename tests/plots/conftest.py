import matplotlib as mpl
import pytest
from matplotlib import pyplot as plt
from matplotlib.backends.backend_agg import RendererAgg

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

        def record(renderer, gc, x, y, text, prop, angle, ismath=False, mtext=None):
            if not ismath:
                words.add(text)

        monkeypatch.setattr(RendererAgg, "draw_text", record)
        figure.canvas.draw()
        return words

    return draw
