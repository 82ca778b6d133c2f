"""The checks of this assignment. Keep this file and checker.zip beside the notebooks."""

from importlib import import_module
from pathlib import Path

__path__ = [str(Path(__file__).resolve().with_suffix(".zip"))]
if not Path(__path__[0]).is_file():
    raise ImportError(
        "checker.zip is not in this folder. Get it again with the assignment, put it beside the "
        "notebooks without unpacking it, and run this cell again."
    )
globals().update(import_module("checker.exports").EXPORTS)
import_module("checker.hooks").install()
