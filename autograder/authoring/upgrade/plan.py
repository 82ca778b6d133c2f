"""Work out what an upgrade would change. Nothing is written here."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from autograder.authoring.upgrade import kit_files
from autograder.authoring.upgrade.kit_files import (
    ORIGINAL_KIT,
    CourseFiles,
    FileChanges,
    as_stored,
    assignments_in,
    differences,
    folders_of,
    locate,
    outside,
    read_folder,
    taking,
    within,
    without_generated,
)
from autograder.authoring.upgrade.merge_files import merge_files
from autograder.authoring.upgrade.merge_text import Conflict
from autograder.authoring.upgrade.one_assignment import (
    KIT_COPY,
    AssignmentUpgrade,
    upgrade_assignment,
)
from autograder.authoring.upgrade.release_edits import release_backup
from autograder.authoring.upgrade.renamed_assignments import (
    COPIES,
    as_named,
    names_in_course,
    origin_of,
    with_origin,
)
from autograder.authoring.upgrade.trial import objection
from autograder.course import TEMPLATE, Course
from autograder.course.git_ignore import with_private_patterns
from autograder.errors import UserError


class UpgradePlan:
    """`named` are assignments to upgrade or add, and `replace` paths to take from the kit."""

    def __init__(
        self,
        course: Course,
        named: Sequence[str],
        replace: Sequence[str],
        say: Callable[[str], None],
    ) -> None:
        if course.root.resolve() == TEMPLATE.resolve():
            raise UserError(f"{course.root} is the kit itself. Update it with `git pull`.")
        self._course, self._say = course, say
        self._kit, self._original = kit_files.installed_kit(), kit_files.original_kit(course.root)
        self._record = self._original  # what the course will have been merged with
        self.changes: FileChanges = {}
        self.conflicts: list[Conflict] = []
        self.assignments: list[AssignmentUpgrade] = []

        named = [name.rstrip("/\\") for name in named]
        matches = names_in_course(course, self._original, self._kit, named)
        present = {old: names[0] for old, names in matches.items()}
        absent = [name for name in assignments_in(self._kit) if name not in present]
        chosen = self._choose(present, absent, named)
        self.ambiguous = {old: matches[old] for old in chosen if len(matches.get(old, [])) > 1}
        for old, names in self.ambiguous.items():  # so that the others can be upgraded later
            for name in names:
                self._record = with_origin(self._record, name, origin_of(self._original, old, name))
        new = [name for name in absent if name not in {*assignments_in(self._original), *named}]
        self.offered = [name for name in new if name not in course.assignments()]
        self.name_taken = [name for name in new if name in course.assignments()]

        folders = [
            f for name in assignments_in(self._original | self._kit) for f in folders_of(name)
        ]
        shared_kit = outside(self._kit, *folders)
        parts = [shared_kit, *(as_named(self._kit, old, name) for old, name in chosen.items())]
        self._replace = [_path_in_kit(path, parts) for path in replace]
        own, shared = self._merge_shared(outside(self._original, COPIES, *folders), shared_kit)
        for old, name in chosen.items():
            base = (
                as_named(origin_of(self._original, old, name), old, name) if old in present else {}
            )
            self._plan_assignment(old, name, base, shared, is_named=name in named)
        self.shared_changes = differences(own, self._keep_data_in_use(own, shared))
        self.changes |= self.shared_changes | self._own_files()
        self.to_build = [a.name for a in self.assignments if a.after != a.before or not a.held]
        self.release = release_backup(course, self.to_build if self.changes else [])

    def _choose(
        self, present: dict[str, str], absent: list[str], named: list[str]
    ) -> dict[str, str]:
        """From the kit's name to the course's."""
        root = self._course.root
        if not ((root / ORIGINAL_KIT).exists() or (root / "suites").is_dir()):
            raise UserError(
                f"{root} has neither {ORIGINAL_KIT} nor suites/. Run this in a folder that "
                "`autograder init` made. If this is one, make an empty suites/ and run it again."
            )
        possible = present | {
            name: name for name in absent if name not in self._course.assignments()
        }
        if unknown := [name for name in named if name not in possible.values()]:
            choices = ", ".join(sorted(possible.values()))
            raise UserError(f"{unknown[0]} is not one of the kit's assignments. Use: {choices}.")
        return {old: name for old, name in possible.items() if name in named} if named else present

    def _merge_shared(self, base: CourseFiles, kit: CourseFiles) -> tuple[CourseFiles, CourseFiles]:
        """The files that belong to no single assignment, before and after."""
        paths = {path: locate(self._course, path) for path in base | kit}
        own = {path: file.read_bytes() for path, file in paths.items() if file.is_file()}
        merged = merge_files(
            taking(base, kit, *self._replace), taking(own, kit, *self._replace), kit
        )
        self._add_conflicts(merged.conflicts, kit, *(each.path for each in merged.conflicts))
        self._record = taking(self._record, kit, *base, *kit)
        return own, merged.files

    def _plan_assignment(
        self, old: str, name: str, base: CourseFiles, shared: CourseFiles, is_named: bool
    ) -> None:
        course, folders, kit = self._course, folders_of(name), as_named(self._kit, old, name)
        data = read_folder(course.root / "data", "data")
        own = {k: v for f in folders for k, v in read_folder(locate(course, f), f).items()}
        own = outside(without_generated(own | data), "data")
        is_replaced = bool(within(kit, *self._replace))
        has_submissions = any(course.students(step, name) for step in ("submitted", "autograded"))
        if base == kit and not is_replaced:
            upgrade = AssignmentUpgrade(name, own, own)
        elif has_submissions and not (is_named or is_replaced):
            upgrade = AssignmentUpgrade(name, own, own, folders, is_waiting=True)
        else:
            trial = partial(objection, course, name, data | shared, self._say)
            upgrade = upgrade_assignment(name, base, own, kit, self._replace, trial)
        self.assignments.append(upgrade)
        self.changes |= differences(upgrade.before, upgrade.after)
        self._add_conflicts(upgrade.conflicts, kit, *folders)
        pairs = zip(folders_of(old), folders, strict=True)
        done = [in_kit for in_kit, folder in pairs if folder not in upgrade.held]
        if within(self._record, f"{COPIES}/{name}"):
            origin = taking(origin_of(self._record, old, name), self._kit, *done)
            self._record = with_origin(self._record, name, origin)
        self._record = taking(self._record, self._kit, *done)

    def _keep_data_in_use(self, own: CourseFiles, shared: CourseFiles) -> CourseFiles:
        """A data file changes only together with all the assignments that use it."""
        done = {a.name for a in self.assignments if folders_of(a.name)[0] not in a.held}
        others = [name for name in self._course.assignments() if name not in done]
        for path in outside(within(own, "data"), *self._replace):
            users = [
                n for n in others if (self._course.folder("source", n) / Path(path).name).exists()
            ]
            if users and own[path] != shared.get(path):
                shared = taking(shared, own, path)
                self._record = taking(self._record, self._original, path)
                problem = (
                    f"The kit has changed this file. It stays as it is, because {', '.join(users)} "
                    f"uses it and is not upgraded. To take the kit's, add `--replace {path}`."
                )
                self.conflicts.append(Conflict(path, "", problem))
        return shared

    def _add_conflicts(self, conflicts: list[Conflict], kit: CourseFiles, *paths: str) -> None:
        """With the kit's version of these paths, for the instructor to compare."""
        if conflicts:
            self.conflicts += conflicts
            copy = read_folder(self._course.root / KIT_COPY, KIT_COPY)
            wanted = {f"{KIT_COPY}/{path}": data for path, data in within(kit, *paths).items()}
            self.changes |= differences(within(copy, *(f"{KIT_COPY}/{p}" for p in paths)), wanted)

    def _own_files(self) -> FileChanges:
        """The record of this upgrade, and the .gitignore."""
        course, changes = self._course, FileChanges()
        if self._record != self._original or not (course.root / ORIGINAL_KIT).exists():
            changes[ORIGINAL_KIT] = as_stored(self._record)
        path, ignored = course.root / ".gitignore", with_private_patterns(course)
        if not path.exists() or path.read_bytes() != ignored:
            changes[path.name] = ignored
        return changes


def _path_in_kit(typed: str, parts: list[CourseFiles]) -> str:
    path = Path(typed).as_posix()
    if not any(within(files, path) for files in parts):
        raise UserError(
            f"The kit has no {typed} in what is being upgraded. Give --replace a file or folder "
            "as the list of conflicts names it, such as suites/primers."
        )
    return path
