"""The start page's progress table. Keep this file beside start.ipynb."""

from importlib import import_module
from pathlib import Path

__path__ = sorted(map(str, Path(__file__).resolve().parent.glob("*/checker.zip")))[:1]
if not __path__:
    raise ImportError("No folder here has its checker.zip. Start the course again to get it.")
overview = import_module("checker.overview").overview
