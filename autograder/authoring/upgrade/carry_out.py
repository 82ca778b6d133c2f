"""Write an upgrade's changes, so that an interrupted run can be finished and nothing is lost."""

import base64
import time
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.unused_path import unused_path
from autograder.authoring.upgrade.kit_files import locate
from autograder.authoring.upgrade.one_assignment import KIT_COPY, UPGRADES
from autograder.authoring.upgrade.plan import UpgradePlan
from autograder.course import Course
from autograder.files import write_file


@dataclass(frozen=True)
class UpgradeSteps:
    """Plain data, which is stored until the upgrade has finished."""

    folder: str  # for the report and the replaced files
    changes: dict[str, str | None]  # each file's new content in base64. None deletes
    summary: str
    report: str
    to_build: list[str]

    @classmethod
    def of(cls, root: Path, plan: UpgradePlan, summary: str, report: str) -> "UpgradeSteps":
        name = unused_path(root / UPGRADES / time.strftime("%Y-%m-%d_%H-%M-%S")).name
        folder = f"{UPGRADES}/{name}"
        saved = {f"{folder}/before/{path}": data for path, data in plan.release.files.items()}
        encoded = {
            path: None if data is None else base64.b64encode(data).decode()
            for path, data in (plan.changes | saved).items()
        }
        return cls(folder, encoded, summary, report, plan.to_build)

    def carry_out(self, course: Course) -> None:
        folder = course.root / self.folder
        write_file(course.root / UPGRADES / ".gitignore", b"*\n")
        write_file(folder / "report.txt", f"{self.report}\n".encode(errors="replace"))
        # Deletions come first: where letter case is ignored, an old name can also be the new one.
        for name, text in sorted(self.changes.items(), key=lambda change: change[1] is not None):
            path, data = locate(course, name), None if text is None else base64.b64decode(text)
            present = path.read_bytes() if path.is_file() else None
            if present == data:
                continue
            backup = folder / "before" / name
            is_saved = backup.is_file() and backup.read_bytes() == present
            if present is not None and not is_saved and not name.startswith(f"{KIT_COPY}/"):
                write_file(unused_path(backup), present)
            if data is None:
                path.unlink()
            else:
                write_file(path, data)
