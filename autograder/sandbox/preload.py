"""Which modules the fork server imports, so that no notebook's process has to.

It imports them outside the sandbox, and every later process gets them. So they come only from
libraries that are safe across a fork, and that read none of the user's secrets as they load.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

LIBRARIES = {
    *("numpy", "pandas", "scipy", "sklearn", "statsmodels", "sympy", "networkx", "xarray"),
    *("matplotlib", "mpl_toolkits", "seaborn", "plotly", "ipywidgets", "PIL", "skimage", "torch"),
}
# A module that is private, runs a program, or changes the behaviour of others when it is imported.
UNSAFE_PART = re.compile(
    r"_.*|.*test(s|_.*)?|setup|experimental|distutils|f2py|backend_.*|sphinxext|bin|examples"
)
MAX_PARTS = 3
IMPORT = re.compile(r"\b(?:from +([\w.]+) +)?import +(\([^()]{,2000}\)|[\w., *]+)")
# A process with a suite needs these, and cannot read our package.
FOR_THE_CHECKER = [
    "autograder.sandbox.inside.function_runner",
    "autograder.sandbox.inside.checker_stub",
    *(
        f"autograder.checker.toolkit.{path.stem}"
        for path in (Path(__file__).parents[1] / "checker/toolkit").glob("[!_]*.py")
    ),
]


def modules_named(code: Iterable[str]) -> list[str]:
    """The modules to import for this code. Some may turn out to be functions or classes."""
    names = {name for source in code for name in _imported(source)}
    checker = any(name.partition(".")[0] == "checker" for name in names)
    return sorted(filter(is_safe, names)) + (FOR_THE_CHECKER if checker else [])


def is_safe(module: str) -> bool:
    parts = module.split(".")
    is_public = all(part.isidentifier() and not UNSAFE_PART.fullmatch(part) for part in parts)
    return parts[0] in LIBRARIES and len(parts) <= MAX_PARTS and is_public


def _imported(source: str) -> Iterator[str]:
    for package, listed in IMPORT.findall(source):
        if package:
            yield package
        for name in re.findall(r"(?:^|[(,])\s*([\w.]+)", re.sub("#.*", "", listed)):
            yield f"{package}.{name}" if package else name
