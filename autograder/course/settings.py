"""A course's settings. `settings_file.py` reads and validates them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.seed import KIT_SEED, current_seed, stored_seed

SETTINGS_FILE = "course.toml"
EXTENSIONS_FILE = "extensions.toml"  # for the tables that name students, since git ignores it
STUDENT_TABLES = ("extensions", "decided")  # inside each [late.ASSIGNMENT]
NO_SEED = ("", "SECRET")  # the second is the placeholder in the template of version 0.1.0


@dataclass(frozen=True)
class Limits:
    """What student code may use. `docs/security.md` explains each."""

    seconds: float = 30
    total_seconds: float | None = None  # for one submission; by default, see `TimeBudget`
    memory_mb: float = 1024
    output_kb: float = 100
    processes: float = 64
    disk_mb: float = 200
    file_mb: float = 100

    @property
    def brief_seconds(self) -> float:
        """The time limit for code that earns no points, or that will probably hang again."""
        return max(self.seconds / 10, 1)


@dataclass(frozen=True)
class Settings:
    seed: str = KIT_SEED
    run_uncontained: bool = False
    readable: tuple[str, ...] = ()  # more folders that student code may read
    limits: Limits = Limits()
    late: dict[str, Any] = field(default_factory=dict)  # a table for each assignment
    # The course's own limits, if the command line overrides them for this run. Results are stored
    # under these, so that the next run does not find them outdated.
    usual_limits: Limits | None = None

    @classmethod
    def read(cls, root: Path, seconds: float = Limits.seconds, store: bool = True) -> "Settings":
        """A course with no seed gets one. Without `store`, it may last only for this run."""
        from autograder.course.settings_file import read_settings_file  # `--help` needs no msgspec

        file = read_settings_file(root / SETTINGS_FILE, vars(Limits()))
        seed = str(file.seed)
        if seed.strip() in NO_SEED:
            seed = stored_seed(root) if store else current_seed(root)
        return cls(
            seed,
            file.run_uncontained,
            tuple(str(root / Path(str(name)).expanduser()) for name in file.readable),
            Limits(**{"seconds": seconds, **file.limits}),
            file.late,
        )
