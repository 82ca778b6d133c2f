"""Notice and undo what code has overwritten in libraries, such as `plt.xlabel = "epoch"`."""

import builtins
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

DELETED = object()
# Python and IPython change these as they work.
UNWATCHED = ("__main__", "sys", "IPython", "ipykernel", "traitlets", "zmq", "tornado", "debugpy")


@dataclass(frozen=True, eq=False)
class Overwrite:
    owner: Any  # a module or a class
    name: str
    value: Any  # what was put in the original's place

    @property
    def is_slip(self) -> bool:
        """Whether a function became a value. A deliberate patch puts a function in its place."""
        return not (callable(self.value) or hasattr(self.value, "__get__"))

    def redo(self) -> None:
        if self.value is DELETED:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, self.value)


class Libraries:
    """The public modules and classes of every imported library, as they were when first seen."""

    def __init__(self) -> None:
        self._modules = {"builtins"}
        self._originals: list[tuple[Any, Mapping[str, Any], dict[str, Any]]] = []
        self._classes: list[tuple[type, set[str]]] = []  # each with the names that it defines
        self._remember(builtins)  # first, so that restoring the others can rely on it
        self.notice_imports()

    def notice_imports(self) -> None:
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            module = sys.modules.get(name)
            if isinstance(module, ModuleType) and _is_public_library(name, module):
                self._remember(module)
                for value in list(vars(module).values()):
                    if issubclass(type(value), type) and _is_at_home(value, name):
                        self._remember(value)
                        self._classes.append((value, set(vars(value))))

    def restore(self) -> list[Overwrite]:
        """Put the originals back, and return what stood in their places."""
        found = []
        for owner, now, originals in self._originals:
            try:
                if originals.items() <= now.items():  # nearly always, and quickly seen
                    continue
            except Exception:  # an array does not say whether it equals a function
                pass
            for name, original in originals.items():
                if (value := now.get(name, DELETED)) is not original:
                    found.append(Overwrite(owner, name, value))
                    if owner is builtins:
                        builtins.__dict__[name] = original
                    else:
                        setattr(owner, name, original)
        for kind, names in self._classes:  # an inherited method is overwritten by a new name
            for name in vars(kind).keys() - names if len(vars(kind)) != len(names) else ():
                if name[:1] != "_" and any(name in vars(base) for base in kind.__mro__[1:]):
                    found.append(Overwrite(kind, name, vars(kind)[name]))
                    delattr(kind, name)
        return found

    @contextmanager
    def restored(self) -> Iterator[list[Overwrite]]:
        """Use the originals inside the block, and then leave the libraries as they were."""
        found = self.restore()
        try:
            self.notice_imports()
            yield found
        finally:
            self.restore()
            redo(found)

    def _remember(self, owner: Any) -> None:
        originals = {
            name: value
            for name, value in vars(owner).items()
            if name[:1] != "_" and (callable(value) or type(value) in (ModuleType, float, property))
        }
        if originals:
            self._originals.append((owner, vars(owner), originals))


def redo(overwrites: Iterable[Overwrite]) -> None:
    for overwrite in overwrites:
        with suppress(AttributeError, TypeError):
            overwrite.redo()


def _is_public_library(name: str, module: ModuleType) -> bool:
    folder = os.path.dirname(vars(module).get("__file__") or "")
    is_private = name.startswith("_") or "._" in name
    return not (is_private or name.partition(".")[0] in UNWATCHED or folder == os.getcwd())


def _is_at_home(kind: type, module: str) -> bool:
    """Whether the class belongs to this module or a private part of it, and not to another."""
    home = str(vars(kind).get("__module__"))
    return home == module or home.startswith(f"{module}._")
