"""The function that is being judged, wherever it lives: in this process or in a sandbox."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .probe import Outcome


@dataclass(frozen=True)
class Source:
    """The text of one of the student's functions or classes, or of a variable's cell."""

    name: str
    text: str
    first_line: int  # in its cell
    is_cell: bool = False
    blank: str = ""  # a class as it was released


@dataclass(frozen=True)
class Description:
    """What can be seen of a function without calling it."""

    calls: list[str] = field(default_factory=list)  # the other exercises that it reaches
    functions: list[str] = field(default_factory=list)  # those that it could call
    outside: list[str] = field(default_factory=list)  # data of the notebook that it reads
    ignored: list[str] = field(default_factory=list)  # arguments that it never uses
    overwritten: list[str] = field(default_factory=list)  # functions that it assigns to
    sources: list[Source] = field(default_factory=list)  # its own first, then its helpers'

    @classmethod
    def deserialized(cls, data: Mapping[str, Any]) -> "Description":
        sources = [
            Source(str(s["name"]), str(s["text"]), int(s["first_line"])) for s in data["sources"]
        ]
        names: dict[str, Any] = {key: [*map(str, data[key])] for key in data if key != "sources"}
        return cls(**names, sources=sources)


@dataclass(frozen=True)
class Edited:
    """A changed copy of the function and its helpers, to call in its place."""

    source: str
    steps: int  # how many of its lines may run


@dataclass(frozen=True)
class Subject:
    call: Callable[[list[Any], Edited | None], Outcome]  # with serialized arguments
    description: Description = field(default_factory=Description)
