"""Sliders for a figure, with a still picture for whoever has no widgets."""

import importlib.util
import io
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure


def explore(
    draw: Callable[..., Figure], alt: str, start: dict[str, Any] | None = None, **choices: Any
) -> None:
    """Show `draw(name=value, ...)` under one slider for each list of choices."""
    values = {name: options[0] for name, options in choices.items()} | (start or {})

    @cache
    def picture(**chosen: Any) -> bytes:
        figure, png = draw(**chosen), io.BytesIO()
        figure.savefig(png, format="png", dpi=90, facecolor="white")
        plt.close(figure)
        return png.getvalue()

    bundle: dict[str, Any] = {"image/png": picture(**values), "text/plain": alt}
    if importlib.util.find_spec("ipywidgets"):
        bundle = _widget(picture, choices, values, alt)._repr_mimebundle_() | bundle
    display(bundle, raw=True, metadata={"image/png": {"alt": alt}})


def _widget(
    picture: Callable[..., bytes],
    choices: dict[str, Sequence[Any]],
    values: dict[str, Any],
    alt: str,
) -> Any:
    import ipywidgets

    image = ipywidgets.Image(value=picture(**values), tooltip=alt, layout={"max_width": "100%"})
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

    def redraw(change: Any) -> None:
        image.value = picture(**{name: slider.value for name, slider in sliders.items()})

    for slider in sliders.values():
        slider.observe(redraw, "value")
    return ipywidgets.VBox([*sliders.values(), image], layout={"align_items": "flex-start"})
