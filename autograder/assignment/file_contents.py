"""Everything that someone could read in a file, with archives opened and markup removed."""

import bz2
import gzip
import html
import io
import logging
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator

MAX_DEPTH = 5
COMPRESSED: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b\x08": gzip.decompress,
    b"BZh9": bz2.decompress,
    b"\xfd7zXZ\0": lzma.decompress,
    b"x\x9c": zlib.decompress,
    b"x\x01": zlib.decompress,
}
UNSUPPORTED = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # the last is zstd
HAS_MARKUP = re.compile(rb"<(html|span|pre|code|p|w:t|text:p)[ >]|\\PY\{", re.IGNORECASE)
MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|\\PY\{[^{}]*\}")


class Unreadable(Exception):
    """The file is an archive or a PDF that is locked, damaged or of an unsupported kind."""


def texts_in(data: bytes, depth: int = 0) -> Iterator[bytes]:
    if depth > MAX_DEPTH or data.startswith(UNSUPPORTED):
        raise Unreadable
    is_container = False
    for inner in _opened(data):
        is_container = True
        yield from texts_in(inner, depth + 1)
    if not is_container:
        yield data
        if HAS_MARKUP.search(data, 0, 2**16):
            yield html.unescape(MARKUP.sub("", data.decode(errors="ignore"))).encode()


def _opened(data: bytes) -> Iterator[bytes]:
    """What an archive or a PDF holds; nothing for any other file."""
    try:
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                yield from map(archive.read, archive.infolist())
        elif data[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                yield from (file.read() for each in tar if (file := tar.extractfile(each)))
        elif data.startswith(b"%PDF-"):
            from pypdf import PdfReader

            logging.getLogger("pypdf").setLevel(logging.ERROR)
            pages = PdfReader(io.BytesIO(data)).pages
            yield "\n".join(page.extract_text() for page in pages).encode(errors="ignore")
        else:
            yield from (unpack(data) for s, unpack in COMPRESSED.items() if data.startswith(s))
    except ImportError:
        raise
    except Exception as error:  # each format has errors of its own
        raise Unreadable from error
