"""Check a table of `course.toml` with msgspec, and explain any error to the instructor."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from autograder.errors import UserError

Schema = TypeVar("Schema", bound=msgspec.Struct)
# The two ways in which a msgspec error names a field.
FIELD_IN_ERROR = re.compile(r"^Object [a-z ]+ field `(.*)`$|at `\$\.(\w+)[^`]*`$", re.DOTALL)


def validate(table: Mapping[str, Any], schema: type[Schema], prefix: str = "") -> Schema:
    """Each field of `schema` is annotated with `Meta(description=...)`, saying what it accepts."""
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        match = FIELD_IN_ERROR.search(str(error))
        if not match:
            raise UserError(f"{error}. Fix it.") from None
        name = match[2] or match[1]
    fields = msgspec.structs.fields(schema)
    types = {field.name: field.type for field in fields if not field.name.startswith("_")}
    if name not in types:
        raise UserError(f"no setting is called {prefix}{name}. Use {', '.join(types)}.")
    wanted = types[name].__metadata__[-1].description
    if name not in table:
        raise UserError(f"add {prefix}{name}, and give {wanted}.")
    advice = quotation_advice(table[name], types[name])
    raise UserError(f"{prefix}{name} cannot be {table[name]!r}. Give {wanted}.{advice}")


def quotation_advice(value: Any, wanted_type: Any) -> str:
    """A sentence for a value that would be right without its quotation marks, or else nothing."""
    if not isinstance(value, str):
        return ""
    try:
        msgspec.convert(tomllib.loads(f"value = {value}")["value"], wanted_type)
    except (ValueError, msgspec.ValidationError):
        return ""
    return f' Remove the quotes: write {value.strip()}, not "{value}".'
