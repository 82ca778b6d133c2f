"""A figure as a PNG, drawn once."""

import base64
import io
from typing import Any

DPI, MARGIN, PADDING, MAX_PIXELS = 80, 2.0, 8, 1600  # the margin is in inches


class _Nowhere(io.RawIOBase):
    """The pixels are read from the canvas, so the saved copy is not needed."""

    def write(self, data: Any) -> int:
        return len(data)


def png_of(figure: Any) -> str:
    """Draw with room for labels that stick out, and crop. A "tight" box would draw it twice."""
    import numpy as np
    from matplotlib.layout_engine import PlaceHolderLayoutEngine
    from matplotlib.transforms import Bbox
    from PIL import Image

    if isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine):
        figure.set_layout_engine(None)  # tight_layout() leaves this, and it costs a second draw
    size = figure.get_size_inches()
    box = Bbox.from_bounds(0, 0, *size).padded(MARGIN)
    dpi = min(DPI, MAX_PIXELS / max(size))
    figure.savefig(_Nowhere(), format="rgba", dpi=dpi, bbox_inches=box, facecolor="white")
    pixels = np.asarray(figure.canvas.buffer_rgba())
    not_white = pixels.view(np.uint32)[..., 0] != 0xFFFFFFFF
    rows, columns = (np.flatnonzero(not_white.any(axis)) for axis in (1, 0))
    if rows.size:
        top, left = max(rows[0] - PADDING, 0), max(columns[0] - PADDING, 0)
        pixels = pixels[top : rows[-1] + PADDING, left : columns[-1] + PADDING]
    png = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(png, "png", compress_level=3)
    return base64.b64encode(png.getvalue()).decode()
