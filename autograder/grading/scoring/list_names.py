"""Write `changed_names.txt`: the public names and keywords that only some versions have.

    python -P list_names.py OLD/bin/python NEW/bin/python ... > changed_names.txt

Each of those Pythons runs this file too, so it imports only the standard library.
"""

import contextlib
import importlib
import inspect
import json
import subprocess
import sys
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

LIBRARY_MODULES = """
    numpy numpy.lib numpy.linalg numpy.ma numpy.random numpy.testing
    pandas pandas.api.types pandas.api.typing pandas.core.groupby pandas.core.strings.accessor
    pandas.core.window pandas.io.formats.style pandas.plotting pandas.testing
    matplotlib matplotlib.axes matplotlib.axis matplotlib.cm matplotlib.colorbar matplotlib.colors
    matplotlib.contour matplotlib.figure matplotlib.legend matplotlib.pyplot matplotlib.ticker
"""
# Importing these opens a window or prints.
SKIPPED = {"antigravity", "idlelib", "this", "tkinter", "turtle", "turtledemo"}
UNNAMED = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL)


def installed() -> dict[str, Any]:
    """The version of each library, and what each module, class and function offers."""
    standard = [name for name in sys.stdlib_module_names - SKIPPED if not name.startswith("_")]
    offers: dict[str, list[str]] = {}
    versions = {"Python": sys.version.split()[0]}
    for name in [*standard, "os.path", *LIBRARY_MODULES.split()]:
        with contextlib.suppress(ImportError):
            module = importlib.import_module(name)
            if name in ("numpy", "pandas", "matplotlib"):
                versions[name] = module.__version__
            offers.update(_offers(module, "export", name, name))
    return {"versions": versions, "offers": offers}


def _offers(owner: Any, kind: str, label: str, path: str) -> Iterator[tuple[str, list[str]]]:
    """A key is the start of a line in the file, and then the path that tells owners apart."""
    public = (name for name in dir(owner) if not name.startswith("_"))
    members: dict[str, Any] = {name: getattr(owner, name, None) for name in public}
    yield f"{kind} {label}:{path}", list(members)
    for name, member in members.items():
        if kind == "export" and inspect.isclass(member):
            library = member.__module__.partition(".")[0]
            yield from _offers(
                member, "attribute", f"{library}.{member.__name__}", f"{path}.{name}"
            )
        with contextlib.suppress(TypeError, ValueError, AttributeError, NameError):
            parameters = inspect.signature(member).parameters.values()
            if all(p.kind != p.VAR_KEYWORD for p in parameters):  # or it may take any keyword
                named = (p for p in parameters if p.kind not in UNNAMED)
                yield f"keyword {name}:{path}", [p.name for p in named if p.name != "self"]


def main(pythons: list[str]) -> None:
    runs = [json.loads(subprocess.check_output([each, "-P", __file__])) for each in pythons]
    changed: dict[str, set[str]] = defaultdict(set)
    for key in {key for run in runs for key in run["offers"]}:
        offered = [set(run["offers"][key]) for run in runs if key in run["offers"]]
        changed[key.partition(":")[0]] |= set.union(*offered) - set.intersection(*offered)
    print("# The names that only some of these versions have. `list_names.py` writes this file.")
    for run in runs:
        print("#", ", ".join(f"{name} {version}" for name, version in run["versions"].items()))
    for start, names in sorted(changed.items()):
        for line in textwrap.wrap(" ".join(sorted(names)), 99 - len(start)):
            print(start, line)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        main(sys.argv[1:])
    else:
        print(json.dumps(installed()))
