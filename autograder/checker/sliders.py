"""Sliders for a figure. The picture is an ordinary output, so it outlives them, and needs none."""

import base64
import importlib.util
import io
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure

from . import views

CAPTION = "Move a slider to redraw the picture. No sliders? Run this cell again."
# Once its kernel has gone, JupyterLab shows an error in a widget's place. The caption says enough.
HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.checker-sliders) + .jp-OutputArea-child"
    " .jp-OutputArea-output.lm-Panel:not(:has(*)) {display:none}</style>"
)
DPI = 90


def explore(
    draw: Callable[..., Figure], alt: str, start: dict[str, Any] | None = None, **choices: Any
) -> None:
    """Show `draw(name=value, ...)` under one slider for each list of choices."""
    values = {name: options[0] for name, options in choices.items()} | (start or {})
    panel = views.Panel()

    @cache
    def picture(**chosen: Any) -> str:
        figure, png = draw(**chosen), io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI, facecolor="white")
        plt.close(figure)
        # With its size given, the page does not jump while a new picture loads.
        width, height = (figure.get_size_inches() * DPI).astype(int)
        return (
            f'<img alt="{escape(alt)}" width="{width}" height="{height}" '
            f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
        )

    first = picture(**values)
    if choices and importlib.util.find_spec("ipywidgets"):
        views.show(CAPTION, f'<small class="checker-sliders">{CAPTION}</small>{HIDE_DEAD_WIDGET}')
        _show_sliders(choices, values, lambda chosen: panel.show(alt, picture(**chosen)))
    panel.show(alt, first)


def _show_sliders(
    choices: dict[str, Sequence[Any]],
    values: dict[str, Any],
    redraw: Callable[[dict[str, Any]], None],
) -> None:
    import ipywidgets

    sliders = {
        name: ipywidgets.SelectionSlider(
            options=list(options),
            value=values[name],
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "8em"},
            layout={"width": "32em"},
        )
        for name, options in choices.items()
    }
    for slider in sliders.values():
        slider.observe(lambda _: redraw({n: each.value for n, each in sliders.items()}), "value")
    widget = ipywidgets.VBox(list(sliders.values()))._repr_mimebundle_()
    display(widget | {"text/plain": f"Sliders: {', '.join(choices)}"}, raw=True)
