"""The start page's progress table. Keep this file beside start.ipynb."""

from importlib import import_module
from pathlib import Path

__path__ = [str(min(Path(__file__).resolve().parent.glob("*/checker.zip")))]
overview = import_module("checker.overview").overview
