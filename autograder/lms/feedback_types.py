"""A feedback page as another type of file, for an LMS that renames it after the upload."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from html import unescape

FORMULA = re.compile(r'<math\b[^>]*\balttext="([^"]*)".*?</math>', re.DOTALL)


def _as_zip(page: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:  # the outer zip compresses it
        archive.writestr("feedback.html", page)
    return file.getvalue()


def _as_notebook(page: bytes) -> bytes:
    """One Markdown cell with no code. Markdown passes a single line of HTML through whole."""
    body = page.decode().partition("<main>")[2].rpartition("</main>")[0]
    body = re.sub(r"[\n\r$\\]", lambda match: f"&#{ord(match[0])};", body)
    source = f"<div>{FORMULA.sub(_as_latex, body)}</div>"
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}).encode()


def _as_latex(match: re.Match[str]) -> str:
    """Jupyter drops MathML. No sign is left in the formula that could end it, or start a tag."""
    latex = " ".join(unescape(match[1]).replace("$", "").split()).rstrip("\\")
    return "$" + latex.replace("<", r"\lt ").replace(">", r"\gt ") + "$"


# By suffix, with the type that is best for feedback first.
FEEDBACK_TYPES: dict[str, Callable[[bytes], bytes]] = {
    ".zip": _as_zip,
    ".ipynb": _as_notebook,
    ".html": bytes,
}
