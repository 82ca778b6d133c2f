"""A name under which nothing is overwritten."""

import os
from pathlib import Path


def unused_path(path: Path) -> Path:
    """The path or, if it exists, the first of `name-2`, `name-3` and so on that does not."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
