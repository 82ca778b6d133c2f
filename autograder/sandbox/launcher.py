"""Decide whether students' code may run here at all, and what it may read."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.course import PACKAGE, SETTINGS_FILE, TEMPLATE, Settings
from autograder.errors import UserError
from autograder.sandbox import isolation
from autograder.sandbox.forkserver_client import ForkServer, library_folders

SOLUTIONS = ("source", "suites", "notebooks")  # the folders of a checkout that hold them


@dataclass(frozen=True)
class Launcher:
    server: ForkServer
    readable: list[str] | None  # None if the code runs without a sandbox
    private: tuple[str, ...] = ()  # folders that exist, but may not be read

    @classmethod
    def of(cls, server: ForkServer, settings: Settings, private: Iterable[Path] = ()) -> "Launcher":
        """No child may read what is `private`, even where it lies inside a system folder."""
        if not (obstacle := isolation.obstacle()):
            # The package holds suites and masters, and may be installed as well as checked out.
            copies = [PACKAGE, *(Path(folder, PACKAGE.name) for folder in library_folders())]
            hidden = [
                *private,
                *filter(Path.exists, [*copies, *(TEMPLATE / name for name in SOLUTIONS)]),
                Path.home(),
                Path(tempfile.gettempdir()),
            ]
            readable = isolation.readable_paths(settings.readable, hidden)
            return cls(server, readable, tuple(str(path.resolve()) for path in hidden))
        if settings.run_uncontained:
            return cls(server, None)
        raise UserError(
            f"This system cannot run students' code in a sandbox, because {obstacle}. Nothing was "
            "run. Grade on Linux 6.2 or later. Or, if you accept that their code can read and "
            f"change your files, put `run_uncontained = true` at the top of {SETTINGS_FILE}."
        )
