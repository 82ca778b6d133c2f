"""What a figure shows, as plain data, whichever matplotlib calls drew it."""

import zlib
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyQuadMesh, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .bars import Bars, bars_of, noting_hist
from .box_plots import noting_boxes
from .colour_maps import as_numbers
from .plot_categories import categories_of, ticks_of
from .plot_dates import in_days
from .plot_parts import caps_of, parts_of


@dataclass(frozen=True)
class Panel:
    """One pair of axes. Colour bars are left out."""

    title: str  # its own, and the figure's
    xlabel: str
    ylabel: str
    legend: list[str]
    xticks: list[tuple[float, str]]  # (position, label), on panels with a grid
    yticks: list[tuple[float, str]]
    # Of each line or scatter: x, y, label, entry, dots, joined, looks; of a line: color, style;
    # of a scatter: sizes, and shades if it has `c=values`; colours if each dot has its own
    curves: list[dict[str, Any]]
    grids: list[dict[str, Any]]  # values of each image or mesh, and x, y of its cells' centres
    texts: list[tuple[float, float, str]]
    bars: list[Bars] = field(default_factory=list)  # of each bar chart or histogram
    parts: dict[str, Any] = field(default_factory=dict)  # see `plot_parts`


@contextmanager
def recording() -> Iterator[list[Figure]]:
    """Collect the figures made inside the block, without showing, laying out or saving them."""
    made: list[Figure] = []
    start = Figure.__init__

    def remember(figure: Figure, *args: Any, **kwargs: Any) -> None:
        start(figure, *args, **kwargs)
        made.append(figure)

    def skip(*args: Any, **kwargs: Any) -> None:
        return None

    def show(*args: Any, **kwargs: Any) -> None:
        plt.close("all")  # as in a notebook, the next plot starts a new figure

    with (
        _swapped(Gcf, figs=OrderedDict()),
        _swapped(Figure, __init__=remember, tight_layout=skip, savefig=skip, show=skip),
        _swapped(Axes, hist=noting_hist, bxp=noting_boxes),
        _swapped(plt, show=show, savefig=skip, pause=skip),
    ):
        try:
            yield made
        finally:
            plt.close("all")


@contextmanager
def _swapped(owner: Any, **attributes: Any) -> Iterator[None]:
    """As `mock.patch.multiple`, which takes longer than most calls of a student's function."""
    originals = {name: getattr(owner, name) for name in attributes}
    try:
        for name, value in attributes.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in originals.items():
            setattr(owner, name, value)


def read_panels(figures: list[Figure]) -> list[Panel]:
    every = [axes for figure in figures for axes in figure.axes]
    return [_panel(axes) for axes in every if not hasattr(axes, "_colorbar")]


def _panel(axes: Any) -> Panel:
    if axes.name == "3d":  # what its artists hold depends on the angle of view
        flat = Figure().add_subplot(title=axes.get_title())
        flat.set(xlabel=axes.get_xlabel(), ylabel=axes.get_ylabel())
        return replace(_panel(flat), parts=parts_of(flat) | {"unread": ["Axes3D"]})
    grids = [_image(image) for image in axes.images]
    grids += [_mesh(mesh) for mesh in axes.collections if isinstance(mesh, QuadMesh | PolyQuadMesh)]
    # A guide line, such as `axhline(0)`, is not in the data's coordinates, and is no curve.
    lines = [line for line in axes.lines if line.get_transform().contains_branch(axes.transData)]
    drawn = [(line.get_xydata(), line) for line in lines if line not in caps_of(axes)]
    drawn += [(c.get_offsets(), c) for c in axes.collections if isinstance(c, PathCollection)]
    figure = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend]
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    shared_x = (other.get_xlabel() for other in axes.get_shared_x_axes().get_siblings(axes))
    categories = categories_of(axes) if drawn else {}
    return Panel(
        title=" ".join(filter(None, [*titles, figure.get_suptitle()])),
        xlabel=axes.get_xlabel() or max(shared_x) or figure.get_supxlabel(),
        ylabel=axes.get_ylabel() or figure.get_supylabel(),
        legend=[text.get_text() for legend in legends for text in legend.get_texts()],
        xticks=ticks_of(axes.xaxis) if grids else [],
        yticks=ticks_of(axes.yaxis) if grids else [],
        curves=[_curve(np.asarray(xy), each) | {"entry": _entry(each)} for xy, each in drawn],
        grids=grids,
        texts=[(*text.get_unitless_position(), text.get_text()) for text in axes.texts],
        bars=bars_of(axes),
        parts=parts_of(axes) | ({"categories": categories} if categories else {}),
    )


def _curve(xy: Any, artist: Any) -> dict[str, Any]:
    dots = isinstance(artist, PathCollection) or artist.get_marker() not in ("None", "none", "")
    joined = not isinstance(artist, PathCollection) and artist.get_linestyle() != "None"
    curve = {"x": xy[:, 0], "y": xy[:, 1], "label": artist.get_label(), "dots": dots}
    curve |= in_days(artist.axes.xaxis, xy[:, 0])
    if joined:
        color = [float(each) for each in to_rgba(artist.get_color())[:3]]
        curve |= {"color": color, "style": artist.get_linestyle()}
    if isinstance(artist, PathCollection):
        for key, values in (("shades", artist.get_array()), ("sizes", artist.get_sizes())):
            if values is not None and len(values):
                curve[key] = np.resize(np.asarray(values, float), len(xy))
    looks = [] if joined else _looks(artist)
    if looks and "shades" not in curve and len(looks) == len(xy):
        curve["colours"] = as_numbers(_colours(artist))
    return curve | {"joined": joined, "looks": np.resize(looks or [0], 0 if joined else len(xy))}


def _entry(artist: Any) -> str:
    """What a legend calls a curve. It may be the figure's legend, or that of twin axes."""
    figure, place = artist.axes.figure, artist.axes.get_position(original=True).bounds
    twins = [axes for axes in figure.axes if axes.get_position(original=True).bounds == place]
    legends = [each for each in (*(axes.get_legend() for axes in twins), *figure.legends) if each]
    entries = [
        (handle, text.get_text())
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
    ]
    if any(text == artist.get_label() for _, text in entries):
        return str(artist.get_label())
    own = _appearance(artist)
    texts = [text for handle, text in entries if _appearance(handle) == own]
    drawn = (each for axes in twins for each in (*axes.lines, *axes.collections))
    if len(texts) != 1 or any(each is not artist and _appearance(each) == own for each in drawn):
        return ""
    return str(texts[0])


def _appearance(artist: Any) -> Any:
    if isinstance(artist, Line2D):
        return to_rgba(artist.get_color()), artist.get_linestyle(), str(artist.get_marker())
    return _looks(artist)[:1] if isinstance(artist, PathCollection) else None


def _looks(artist: Any) -> list[int]:
    """A number for the colour and the marker of each dot, or one for them all."""
    if isinstance(artist, PathCollection):
        marker: Any = [np.asarray(path.vertices).tolist() for path in artist.get_paths()[:1]]
    else:
        marker = artist.get_marker()
    start = zlib.crc32(str(marker).encode())
    return [zlib.crc32(np.asarray(each[:3], float).tobytes(), start) for each in _colours(artist)]


def _colours(artist: Any) -> Any:
    if not isinstance(artist, PathCollection):
        return [to_rgba(artist.get_markerfacecolor())]
    artist.update_scalarmappable()
    return artist.get_facecolor() if len(artist.get_facecolor()) else artist.get_edgecolor()


def _image(image: Any) -> dict[str, Any]:
    values = image.get_array()
    left, right, bottom, top = image.get_extent()
    first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
    x = _centres(np.linspace(left, right, values.shape[1] + 1))
    return {"values": values, "x": x, "y": _centres(np.linspace(first, last, len(values) + 1))}


def _mesh(mesh: Any) -> dict[str, Any]:
    corners = np.asarray(mesh.get_coordinates())
    x, y, values = corners[0, :, 0], corners[:, 0, 1], mesh.get_array()
    if values.size != len(x) * len(y):  # one value a cell, not one a corner
        x, y = _centres(x), _centres(y)
    return {"values": values.reshape(len(y), len(x), *values.shape[2:]), "x": x, "y": y}


def _centres(edges: Any) -> Any:
    return (edges[:-1] + edges[1:]) / 2
