"""A course folder: nbgrader's directories, and the settings in `course.toml`."""

import glob
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from autograder.errors import UserError

SETTINGS_FILE = "course.toml"
PACKAGE = Path(__file__).parent
Step = Literal["source", "release", "submitted", "autograded", "feedback"]


@dataclass(frozen=True)
class Limits:
    """What student code may use. `docs/security.md` explains each."""

    seconds: float = 30
    total_seconds: float | None = None  # for one submission; by default, see `TimeBudget`
    memory_mb: float = 1024
    output_kb: float = 100
    processes: float = 16
    disk_mb: float = 200
    file_mb: float = 100

    @property
    def brief_seconds(self) -> float:
        """For code that earns nothing, or is likely to repeat a hang."""
        return max(self.seconds / 10, 1)


@dataclass(frozen=True)
class Settings:
    seed: str = "backprop-course"
    run_uncontained: bool = False
    readable: tuple[str, ...] = ()  # more folders that student code may read
    limits: Limits = Limits()
    late: dict[str, Any] = field(default_factory=dict)  # a table for each assignment

    @classmethod
    def read(cls, root: Path, seconds: float = Limits.seconds) -> "Settings":
        path = root / SETTINGS_FILE
        try:
            table = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise UserError(f"{path} is not valid TOML in UTF-8: {error}. Mend it.") from None
        _check(path, table, {"seed": str | int, "run_uncontained": bool, "readable": list}, "")
        limits = table.get("limits", {})
        _check(path, limits, dict.fromkeys(vars(Limits()), int | float), "limits.")
        if small := [name for name, value in limits.items() if not value > 0]:
            raise UserError(f"{path}: limits.{small[0]} must be above 0. Mend it.")
        return cls(
            str(table.get("seed", cls.seed)),
            table.get("run_uncontained", False),
            tuple(str(root / Path(str(name)).expanduser()) for name in table.get("readable", [])),
            Limits(**{"seconds": seconds, **limits}),
            table.get("late", {}),
        )


def _check(path: Path, table: dict[str, Any], kinds: dict[str, Any], prefix: str) -> None:
    kinds = kinds if prefix else kinds | {"limits": dict, "late": dict}
    for name, value in table.items():
        if name not in kinds:
            raise UserError(f"{path}: no setting is called {prefix}{name}. Use {', '.join(kinds)}.")
        if not isinstance(value, kinds[name]):
            raise UserError(f"{path}: {prefix}{name} cannot be {value!r}. See docs/instructors.md.")


@dataclass(frozen=True)
class Course:
    directory: Any  # nbgrader's CourseDirectory, so that a course's own layout is honoured
    settings: Settings

    @classmethod
    def open(cls, folder: Path) -> "Course":
        """The course as `nbgrader` would see it when run in this folder."""
        from jupyter_core.paths import jupyter_config_path
        from nbgrader.coursedir import CourseDirectory
        from traitlets.config import Application

        app, folder = Application(), folder.resolve()
        app.raise_config_file_errors = True
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # a configuration may name plugins that lie beside it
        try:
            app.load_config_file("nbgrader_config.py", [str(folder), *jupyter_config_path()])
        except Exception as error:
            raise UserError(
                f"{folder / 'nbgrader_config.py'} failed: {error!r}. Mend it."
            ) from None
        root = folder / app.config.CourseDirectory.get("root", "")
        app.config.CourseDirectory.root = str(root)
        return cls.of(CourseDirectory(config=app.config))

    @classmethod
    def of(cls, directory: Any) -> "Course":
        """A course that has given nbgrader a time limit of its own keeps it; "none" is an hour."""
        given = directory.config.ExecutePreprocessor | directory.config.Execute
        seconds = given.get("timeout", Limits.seconds) or -1
        return cls(directory, Settings.read(Path(directory.root), seconds if seconds > 0 else 3600))

    @cached_property
    def root(self) -> Path:
        return Path(self.directory.root)

    def folder(self, step: Step, assignment: str, student: str = ".") -> Path:
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def assignments(self) -> list[str]:
        names = _matches(self.folder("source", "\0"))
        return [name for name in names if any(self.folder("source", name).glob("*.ipynb"))]

    def require(self, assignment: str) -> str:
        """The assignment's name as `source/` spells it."""
        name, known = assignment.rstrip("/\\"), self.assignments()
        if name in known:
            return name
        if not known:
            source = self.folder("source", "")
            raise UserError(
                f"There are no assignments in {source}. Run this in a course folder, "
                "or make one with `autograder init DIR`."
            )
        raise UserError(f"{self.folder('source', name)} has no notebooks. Use: {', '.join(known)}.")

    def students(self, step: Step, assignment: str) -> list[str]:
        """Who has a folder for this assignment at this step."""
        return _matches(self.folder(step, assignment, "\0"))

    @property
    def excluded(self) -> list[str]:
        """The students whom nbgrader's configuration leaves out."""
        return self.directory.student_id_exclude.split(",")

    @property
    def keeps_guides_private(self) -> bool:
        """Whether nbgrader's feedback is ours. Its own page would show students marking guides."""
        return "autograder" in str(self.directory.config.GenerateFeedback.get("exporter_class", ""))

    def private_paths(self) -> list[Path]:
        """Everything of the course, wherever its configuration has put it."""
        steps = (getattr(self.directory, f"{step}_directory") for step in get_args(Step))
        gradebook = self.directory.db_url.removeprefix("sqlite:///")
        return [self.root, *(self.root / name for name in (*steps, gradebook))]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time."""
        import filelock

        try:
            with filelock.FileLock(self.root / ".autograder.lock", timeout=0):
                yield
        except filelock.Timeout:
            raise UserError(f"Another grader is at work in {self.root}. Wait for it.") from None


def _matches(template: Path) -> list[str]:
    """The names that, put in place of the NUL in the path, give a folder."""
    before, _, after = str(template).partition("\0")
    pattern = re.compile(f"{re.escape(before)}(.*){re.escape(after)}")
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
    return sorted(m[1] for path in paths if (m := pattern.fullmatch(path)) and Path(path).is_dir())
