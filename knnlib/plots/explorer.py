"""What the explorers share: controls beside a picture that follows them."""

import io
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from knnlib.plots.display import SCREEN_DPI, image_tag, picture

SHARPNESS = 1.5


class Explorer(widgets.Box):
    """Controls, a picture, and a sentence that says what the picture shows.

    ``draw`` is called with the value of each control, by name. It updates ``figure`` and
    returns the sentence, which is also the picture's alt text. Where widgets cannot run, the
    explorer shows as a still picture. It closes when the cell that made it is run again.
    """

    def __init__(
        self, controls: dict[str, widgets.ValueWidget], figure: Figure, draw: Callable[..., str]
    ) -> None:
        self.controls, self.figure, self._draw = controls, figure, draw
        self.finding = ""
        self._view = widgets.HTML(layout={"flex": "1 1 420px", "max_width": "640px"})
        for control in controls.values():
            control.style.description_width = "120px"
            control.layout.width = "auto"
            control.observe(self._redraw, "value")
        panel = widgets.VBox(list(controls.values()), layout={"flex": "0 1 380px"})
        super().__init__([panel, self._view], layout={"flex_flow": "row wrap"})
        self.add_class("knnlib-explorer")

        self._canvas = FigureCanvasAgg(figure)
        figure.set(dpi=SHARPNESS * SCREEN_DPI, layout_engine="constrained", facecolor="white")
        self._redraw()
        # Laying out takes longer than drawing, and would make the picture jump about.
        figure.set_layout_engine("none")
        self._close_with_cell()

    def close(self) -> None:
        """Close every part, and let go of the picture and the data.

        ipywidgets keeps a widget until it is closed, and IPython's ``Out`` keeps it after that.
        """
        if self.comm is not None:
            _close_parts(self)
            del self.figure, self._canvas, self._draw
        super().close()

    def _close_with_cell(self) -> None:
        shell = get_ipython()
        request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
        cell_id = request.get("metadata", {}).get("cellId")

        def before_a_cell(cell: ExecutionInfo) -> None:
            if cell.cell_id == cell_id:
                shell.events.unregister("pre_run_cell", before_a_cell)
                self.close()

        if cell_id:
            shell.events.register("pre_run_cell", before_a_cell)

    def _redraw(self, _change: object = None) -> None:
        self.finding = self._draw(**{name: part.value for name, part in self.controls.items()})
        self._canvas.draw()
        png = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", compress_level=1)
        self._view.value = (
            image_tag(png.getvalue(), round(pixels.width / SHARPNESS), self.finding)
            + f'<p class="mathjax_ignore" style="line-height: 1.4">{_as_html(self.finding)}</p>'
        )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still, _ = picture(self.figure, self.finding)
        still["text/html"] += "<p><em>Run this cell in JupyterLab to get the controls.</em></p>"
        return super()._repr_mimebundle_(**options) | still


def _close_parts(widget: widgets.Widget) -> None:
    for part in (*getattr(widget, "children", ()), widget.layout, getattr(widget, "style", None)):
        if isinstance(part, widgets.DOMWidget):
            _close_parts(part)
        if part is not None:
            part.close()


def _as_html(text: str) -> str:
    # A dollar sign in an element of its own cannot open a formula.
    return escape(text).replace("$", "<span>$</span>")


def round_step(span: float, most_steps: int) -> float:
    """The smallest of ..., 0.5, 1, 5, 10, ... that crosses ``span`` in ``most_steps`` or fewer."""
    power = 10.0 ** np.floor(np.log10(span / most_steps))
    return float(next(step for step in (power, 5 * power, 10 * power) if span / step <= most_steps))


def slider(name: str, value: float, low: float, high: float, step: float) -> widgets.FloatSlider:
    """A slider whose stops are multiples of ``step``, and whose range takes in ``value``."""
    low, high = min(low, value), max(high, value)
    return widgets.FloatSlider(
        value,
        min=np.floor(low / step) * step,
        max=np.ceil(high / step) * step,
        step=step,
        description=name,
        tooltip=name,
        readout_format=f".{max(0, -int(np.floor(np.log10(step))))}f",
    )
