"""Values as JSON, so that inputs and results cross between processes without a pickle.

Packing keeps what a value holds and drops how it behaves: an object that claims to equal
everything arrives as its numbers, or as an `Opaque` that equals nothing.
"""

import base64
import numbers
import sys
from collections import deque
from collections.abc import Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import dates

MAX_DEPTH = 12
MAX_ENTRIES = 2_000_000
PACKED_AS_BYTES = "biufMm"  # the kinds of array
AS_THEY_ARE = (float, str, bool)  # but not their subclasses


@dataclass(frozen=True)
class File:
    """An argument that reaches the function as the path of a file with this text."""

    name: str
    text: str


@dataclass(frozen=True, eq=False)
class Opaque:
    """A value that is not plain data, such as a figure or a function."""

    kind: str


@dataclass(frozen=True, eq=False)
class ShippedCode:
    """A function, class or module of a suite, as text. Only `drivers.built` runs it."""

    name: str  # that the source defines
    source: str
    uses: dict[str, Any]  # the values of the other names in the source
    role: Literal["itself", "made", "driver"] = "itself"  # "made" stands for what it returns


class Observations(dict[str, Any]):
    """What a driver has yielded, under the name of each step."""


def serialize(value: Any, around: tuple[int, ...] = ()) -> Any:
    """`around` has the ids of the containers that the value is in."""

    def each(values: Any) -> list[Any]:
        inner = (*around, id(value))
        return [item if type(item) in AS_THEY_ARE else serialize(item, inner) for item in values]

    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, dates.KINDS):  # before integers, since NumPy counts its durations as such
        return _date(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**1023:
        return int(value)
    if isinstance(value, np.floating | Fraction | Decimal):
        return float(value)
    if isinstance(value, str):
        return str(value)
    if id(value) in around:
        return {"opaque": f"{type(value).__name__} that contains itself"}
    if len(around) > MAX_DEPTH or _too_large(value):
        return {"opaque": f"very large {type(value).__name__}"}
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "biuf":
        value = np.ma.filled(value.astype(float), np.nan)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        value = _values(value)
    if isinstance(value, np.ndarray):
        if value.dtype.kind in PACKED_AS_BYTES and not value.dtype.str.endswith(("[M]", "[Y]")):
            data = base64.b64encode(np.asarray(value).tobytes()).decode()
            return {"array": data, "dtype": value.dtype.str, "shape": value.shape}
        return {"objects": each(np.asarray(value).flat), "shape": value.shape}
    if isinstance(value, pd.DataFrame):
        columns = [_values(column) for _, column in value.items()]
        return {"table": each(columns), "names": each(value.columns)} | _index(value)
    if isinstance(value, pd.Series):
        return {"series": each([_values(value)])[0]} | _index(value)
    if isinstance(value, Observations):
        return {"observed": list(value), "values": each(value.values())}
    if isinstance(value, set | frozenset):
        return {"set": each(sorted(value, key=repr))}
    if isinstance(value, ShippedCode):
        return {"code": vars(value) | {"uses": serialize(value.uses)}}
    if isinstance(value, Mapping):
        return {"keys": each(value.keys()), "values": each(value.values())}
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, list | range | deque | MappingView):
        return each(value)
    if isinstance(value, File):
        return {"file": value.name, "text": value.text}
    if isinstance(value, np.random.Generator):
        return {"rng": value.bit_generator.state}
    return {"opaque": value.kind if isinstance(value, Opaque) else type(value).__name__}


def deserialize(data: Any) -> Any:
    """A new copy of the packed value. Malformed data raises; it never runs anything."""
    match data:
        case float() | int() | None:
            return data
        case list():
            return [deserialize(item) for item in data]
        case {"array": text, "dtype": dtype, "shape": shape} if (
            np.dtype(dtype).kind in PACKED_AS_BYTES
        ):
            return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
        case {"objects": items, "shape": shape}:
            return np.fromiter(deserialize(items), object, len(items)).reshape(shape)
        case {"table": columns, "names": names, "index": index}:
            table = pd.DataFrame(dict(enumerate(deserialize(columns))), index=deserialize(index))
            table.columns = pd.Index(deserialize(names))
            table.index.name = data.get("index_name")
            return table
        case {"series": values, "index": index}:
            return pd.Series(deserialize(values), index=deserialize(index)).rename_axis(
                data.get("index_name")
            )
        case {"keys": keys, "values": values}:
            return dict(zip(deserialize(keys), deserialize(values), strict=True))
        case {"observed": steps, "values": values}:
            return Observations(zip(map(str, steps), deserialize(values), strict=True))
        case {"date": [kind, *arguments]}:
            return dates.READERS[kind](*arguments)
        case {"set": items}:
            return set(deserialize(items))
        case {"code": fields}:
            return ShippedCode(**fields | {"uses": deserialize(fields["uses"])})
        case {"tuple": items}:
            return tuple(deserialize(items))
        case {"file": name, "text": text}:
            return File(name, text)
        case {"rng": state}:
            rng = np.random.default_rng(0)
            rng.bit_generator.state = state
            return rng
        case dict():
            return Opaque(str(data["opaque"])[:40])
    # As in a notebook, where `activation is "relu"` works because equal literals are one object.
    return sys.intern(data) if isinstance(data, str) else data


def opaque_in(value: Any) -> str:
    """The kind of the first thing in the value that is not plain data, or nothing."""
    return _opaque_in(serialize(value))


def _opaque_in(data: Any) -> str:
    if isinstance(data, dict):
        return data.get("opaque") or _opaque_in(list(data.values()))
    return next(filter(None, map(_opaque_in, data)), "") if isinstance(data, list) else ""


def _date(value: Any) -> Any:
    try:
        return None if pd.isna(value) else {"date": dates.packed(value)}
    except (ValueError, TypeError, OverflowError):  # such as a duration in months
        return {"opaque": f"{type(value).__name__} of an unusual kind"}


def _too_large(value: Any) -> bool:
    if isinstance(value, range):
        return bool(value[MAX_ENTRIES:])
    return isinstance(value, np.ndarray | pd.DataFrame | pd.Series) and value.size > MAX_ENTRIES


def _index(value: Any) -> dict[str, Any]:
    labels = serialize(value.index.to_numpy(), (0,) * (MAX_DEPTH - 2))  # a label may be a tuple
    name = value.index.name
    return {"index": labels} | ({} if name is None else {"index_name": str(name)})


def _values(column: Any) -> Any:
    """A column as an array, with pandas' nullable numbers as floats."""
    if not isinstance(column.dtype, np.dtype) and pd.api.types.is_numeric_dtype(column.dtype):
        return column.to_numpy(dtype=float, na_value=np.nan)
    return column.to_numpy()
