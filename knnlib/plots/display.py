"""Showing a figure together with its alt text."""

import io
from base64 import b64encode
from html import escape

from IPython import get_ipython
from IPython.display import display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

SCREEN_DPI = 96


def show(alt: str) -> None:
    """Display the current figure with ``alt`` as its alt text, and close it.

    Say what the picture shows and what it finds. Outside a notebook this is ``plt.show()``.

    >>> show("")
    Traceback (most recent call last):
    ValueError: Describe the figure in words, as in plots.show("Error falls with k.").
    """
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError('Describe the figure in words, as in plots.show("Error falls with k.").')
    if not plt.get_fignums():
        raise ValueError("There is no figure to show. Draw it in the same cell as plots.show.")
    figure = plt.gcf()
    try:
        if hasattr(get_ipython(), "kernel"):
            data, metadata = picture(figure, alt)
            display(data, metadata=metadata, raw=True)
        elif figure.canvas.required_interactive_framework:
            plt.show(block=True)
    finally:
        plt.close(figure)


def picture(figure: Figure, alt: str) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """A figure as a notebook output and its metadata.

    JupyterLab, nbconvert and myst-nb all drop the alt text of an ``image/png`` output, and
    all prefer ``text/html``. So the HTML carries the picture, at double resolution, and a
    small PNG stands by for viewers and exports that take no HTML.
    """
    alt = " ".join(alt.split())
    drawn = io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=2 * SCREEN_DPI, bbox_inches="tight", facecolor="white")
    sharp = Image.open(drawn).convert("RGB")
    small = sharp.reduce(2)
    data = {
        "text/html": image_tag(_compact(sharp), small.width, alt),
        "image/png": b64encode(_compact(small)).decode("ascii"),
        "text/plain": f"Figure: {alt}",
    }
    return data, {"image/png": {"alt": alt}}


def image_tag(png: bytes, width: int, alt: str) -> str:
    """HTML for a picture that shrinks to fit a narrow page."""
    return (
        f'<img src="data:image/png;base64,{b64encode(png).decode("ascii")}" width="{width}" '
        f'alt="{escape(alt)}" style="max-width: 100%; height: auto">'
    )


def _compact(image: Image.Image) -> bytes:
    """A PNG in 256 colours, which is about a third of the size of a full-colour one."""
    # This method keeps rare colours true. It leaves the paper off-white, so put that back.
    reduced = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    palette = reduced.getpalette() or []
    brightest = max(range(0, len(palette), 3), key=lambda at: sum(palette[at : at + 3]))
    palette[brightest : brightest + 3] = [255, 255, 255]
    reduced.putpalette(palette)
    file = io.BytesIO()
    reduced.save(file, "png", compress_level=9)
    return file.getvalue()
