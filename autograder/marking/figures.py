"""The pictures on a page. Each is stored once, and without the details that may name its maker."""

import struct
from base64 import b64decode
from io import BytesIO

from PIL import Image, ImageOps

from autograder.reports.thumbnails import MAX_PIXELS, Picture, read_figure

DRAWN_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
PHOTO_PIXELS = 1600


class FigureStore:
    def __init__(self) -> None:
        self.pictures: list[Picture] = []
        self._numbers: dict[Picture, int] = {}

    def add(self, encoded: str) -> int | None:
        """The number of this picture, which is in base64. None if it cannot be shown."""
        png = read_figure(encoded)
        picture = _bare(png) if png else _photo(encoded)
        if picture and picture not in self._numbers:
            self._numbers[picture] = len(self.pictures)
            self.pictures.append(picture)
        return self._numbers[picture] if picture else None


def _bare(png: Picture) -> Picture:
    """Copying its chunks is a hundred times faster than saving the picture again."""
    data, place = png.data, 8
    kept = [data[:place]]
    while place + 12 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, place)
        if kind in DRAWN_CHUNKS:
            kept.append(data[place : place + size + 12])
        place += size + 12
    return Picture(b"".join(kept), png.width, png.height)


def _photo(encoded: str) -> Picture | None:
    try:
        photo = Image.open(BytesIO(b64decode(encoded)), formats=["JPEG", "GIF", "WEBP", "BMP"])
        photo.draft("RGB", (PHOTO_PIXELS, PHOTO_PIXELS))
        if photo.width * photo.height > MAX_PIXELS:
            return None
        image = ImageOps.exif_transpose(photo).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
    image.info.clear()
    image.save(file := BytesIO(), "JPEG", quality=75)
    return Picture(file.getvalue(), *image.size, "jpeg")
