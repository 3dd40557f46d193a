"""One look for every figure: a colour-blind-safe palette, markers and plain text."""

import matplotlib as mpl
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, with the easiest colours to tell apart first.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
RED = "#D55E00"
SKY = "#56B4E9"
YELLOW = "#F0E442"
INK = "#222831"
GREY = "#7A828C"

COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, YELLOW, INK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "h")


def use_style() -> None:
    """Give all later figures the course's look. Importing `knnlib.plots` changes nothing.

    >>> with mpl.rc_context():
    ...     use_style()
    ...     mpl.rcParams["axes.spines.top"]
    False
    """
    # Jupyter's backend sets a few defaults of its own when it loads, so load it first.
    plt.get_backend()
    mpl.rc("figure", figsize=(7, 4), dpi=100, facecolor="white", titlesize=12, titleweight="bold")
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("font", size=10)
    mpl.rc("text", color=INK)
    mpl.rc("axes", titlesize=11.5, titleweight="bold", titlelocation="left", titlepad=9)
    mpl.rc("axes", edgecolor=GREY, labelcolor=INK, prop_cycle=cycler(color=COLOURS))
    mpl.rc("axes", grid=True, axisbelow=True)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("grid", color="#E9EBEE", linewidth=0.8)
    mpl.rc("xtick", color=GREY, labelcolor=INK, labelsize=9)
    mpl.rc("ytick", color=GREY, labelcolor=INK, labelsize=9)
    mpl.rc("lines", linewidth=2, markersize=5)
    mpl.rc("legend", frameon=False, fontsize=9, title_fontsize=9)
    mpl.rc("image", cmap="cividis")


def literal(text: object) -> str:
    r"""Return ``text`` in a form that matplotlib draws as typed, not as a formula.

    >>> print(literal("from $5 to $9"))
    from \$5 to \$9
    """
    return str(text).replace("$", r"\$")


def class_look(number: int) -> tuple[str, str]:
    """The colour and marker of a class. The two cycles differ in length, so 88 pairs differ."""
    return COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]


def tint(colour: str, strength: float) -> tuple[float, float, float]:
    """A colour thinned with white: ``strength`` 1 is the colour itself."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def canvas(ax: Axes | None, title: str | None, size: tuple[float, float] | None = None) -> Axes:
    """The Axes to draw on, titled: the caller's, or that of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=size, layout="constrained")
    if title is not None:
        ax.set_title(literal(title))
    return ax
