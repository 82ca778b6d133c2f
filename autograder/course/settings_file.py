"""What `course.toml` may contain. The `[late.*]` tables are in `gradebook/late_policy.py`."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, defstruct

from autograder.course.validation import validate
from autograder.errors import UserError

Limit = Annotated[
    Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)], Meta(description="a number above 0")
]


class SettingsFile(Struct, forbid_unknown_fields=True):
    seed: Annotated[str | int | bool, Meta(description="a secret text in quotation marks")] = ""
    run_uncontained: Annotated[bool, Meta(description="true or false")] = False
    readable: Annotated[list[Any], Meta(description='a list of folders, like ["/srv/data"]')] = []
    limits: Annotated[dict[str, Any], Meta(description="a table headed [limits]")] = {}
    late: Annotated[dict[str, Any], Meta(description="tables headed [late.ASSIGNMENT]")] = {}


def read_toml(path: Path) -> dict[str, Any]:
    """A file that does not exist is empty."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}. Fix it.") from None


def read_settings_file(path: Path, limit_names: Iterable[str]) -> SettingsFile:
    """A file that does not exist gives the defaults."""
    table = read_toml(path)
    fields: list[Any] = [(name, Limit, None) for name in limit_names]
    try:
        file = validate(table, SettingsFile)
        # Version 0.1 reads `true` as 1, so a course may have it as a limit.
        file.limits = {name: 1 if value is True else value for name, value in file.limits.items()}
        validate(file.limits, defstruct("Limits", fields, forbid_unknown_fields=True), "limits.")
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return file
