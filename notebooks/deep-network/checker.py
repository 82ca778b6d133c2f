"""The checks of this assignment. Keep this file and checker.zip beside the notebooks."""

from importlib import import_module
from pathlib import Path

__path__ = [str(Path(__file__).resolve().with_suffix(".zip"))]
globals().update(import_module("checker.exports").EXPORTS)
