"""The settings in `course.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.seed import KIT_SEED, current_seed, stored_seed
from autograder.errors import UserError

SETTINGS_FILE = "course.toml"
NO_SEED = ("", "SECRET")  # the second is the placeholder in the kit's template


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
        """For code that earns nothing, or is likely to repeat a hang."""
        return max(self.seconds / 10, 1)


@dataclass(frozen=True)
class Settings:
    seed: str = KIT_SEED
    run_uncontained: bool = False
    readable: tuple[str, ...] = ()  # more folders that student code may read
    limits: Limits = Limits()
    late: dict[str, Any] = field(default_factory=dict)  # a table for each assignment
    # The course's own, in a run whose command line overrides them. Its marks are not outdated.
    usual_limits: Limits | None = None

    @classmethod
    def read(cls, root: Path, seconds: float = Limits.seconds, store: bool = True) -> "Settings":
        """A course with no seed gets one. Without `store`, it may last only for this run."""
        path = root / SETTINGS_FILE
        try:
            table = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise UserError(f"{path} is not valid TOML in UTF-8: {error}. Fix it.") from None
        _check(path, table, {"seed": str | int, "run_uncontained": bool, "readable": list}, "")
        limits = table.get("limits", {})
        _check(path, limits, dict.fromkeys(vars(Limits()), int | float), "limits.")
        if small := [name for name, value in limits.items() if not value > 0]:
            raise UserError(f"{path}: limits.{small[0]} must be above 0. Fix it.")
        seed = str(table.get("seed", ""))
        if seed.strip() in NO_SEED:
            seed = stored_seed(root) if store else current_seed(root)
        return cls(
            seed,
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
