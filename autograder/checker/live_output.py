"""An output that keeps updating after its cell has run, even after the page is reloaded.

A reloaded page forgets which output belongs to a display id, but it asks the kernel for its
widgets again. So the content is shown twice: in a widget, and as an ordinary output that is saved
with the notebook. The ordinary one is in view only while the widget is missing or disconnected.
"""

import importlib.util
from collections.abc import Sequence
from typing import Any

from IPython.display import display

from . import views

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
CONNECTED = ".checker-live:not(.jupyter-widgets-disconnected)"
STILL = ".jp-OutputArea-child:has(.checker-still)"
# A restart disconnects a widget. A shutdown does not, and shows only in the notebook's toolbar.
NO_KERNEL = (
    ".jp-NotebookPanel:has(.jp-Notebook-ExecutionIndicator"
    ":is([data-status=unknown], [data-status=connecting], [data-status=disconnected]))"
)
OUT_OF_VIEW = (
    f"{STILL}:has(+ * {CONNECTED}):not({NO_KERNEL} *)",
    f"{STILL} + :not(:has({CONNECTED}))",  # a dead widget, or JupyterLab's error in its place
    f"{NO_KERNEL} {STILL} + *",
)
STYLE = f"<style>{', '.join(OUT_OF_VIEW)} {{display:none !important}}</style>"


def has_widgets() -> bool:
    return importlib.util.find_spec("ipywidgets") is not None


class LivePanel:
    """`controls` are widgets, which go above the content."""

    def __init__(self, controls: Sequence[Any] = ()) -> None:
        self._still, self._controls = views.UpdatingOutput(), controls
        self._output: Any = None

    def show(self, view: views.View, live_note: str, still_note: str) -> None:
        """Show the view, or redraw it. Each note says whether its copy is up to date."""
        text, html = view
        note = views.box(views.inline(still_note), views.GREY) if still_note else ""
        if not has_widgets():
            self._still.show(text, note + html)
            return
        self._still.show(text, f'<div class="checker-still">{note}{html}</div>{STYLE}')
        if self._output is None:
            self._output = self._show_widget()
        data = views.mime_bundle(text, f"{html}<div><small>{views.inline(live_note)}</small></div>")
        self._output.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    def _show_widget(self) -> Any:
        import ipywidgets

        output = ipywidgets.Output()  # in an HTML widget, a link would not open its notebook
        box = ipywidgets.VBox([*self._controls, output])
        box.add_class("checker-live")
        model = {"model_id": box.model_id, "version_major": 2, "version_minor": 0}
        display({WIDGET_VIEW: model, "text/plain": ""}, raw=True)
        return output
