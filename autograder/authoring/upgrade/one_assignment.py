"""Upgrade one assignment as far as it still builds and passes its audit."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.authoring.upgrade.affected import is_affected
from autograder.authoring.upgrade.kit_files import CourseFiles, folders_of, taking, within
from autograder.authoring.upgrade.merge_files import merge_files
from autograder.authoring.upgrade.merge_text import Conflict
from autograder.errors import UserError

UPGRADES = "upgrades"
KIT_COPY = f"{UPGRADES}/kit"  # the kit's version of whatever has a conflict
TryFiles = Callable[[CourseFiles, Callable[[str], bool]], str]  # see `trial.objection`


@dataclass(frozen=True)
class AssignmentUpgrade:
    name: str
    before: CourseFiles
    after: CourseFiles
    held: tuple[str, ...] = ()  # the folders that stay as they are, until a later upgrade
    conflicts: list[Conflict] = field(default_factory=list)
    is_waiting: bool = False  # for the end of the term


def upgrade_assignment(
    name: str,
    base: CourseFiles,
    own: CourseFiles,
    kit: CourseFiles,
    replace: list[str],
    trial: TryFiles,
) -> AssignmentUpgrade:
    """Try the merged lessons with the merged suite, and then with the instructor's suite."""
    source, suite = folders_of(name)
    if not within(own, suite):  # version 0.1.0 then used the kit's
        replace = [*replace, suite]
    try:
        merged = merge_files(taking(base, kit, *replace), taking(own, kit, *replace), kit)
    except UserError as error:
        return AssignmentUpgrade(
            name, own, own, (source, suite), [Conflict(source, "", str(error))]
        )

    def objection(files: CourseFiles) -> str:
        if files in (own, kit):  # the kit's own tests have tried the second
            return ""
        return trial(files, lambda name: all(is_affected(name, files, x) for x in (own, kit)))

    # An edit to a module that the kit has removed may no longer have any effect.
    if stranded := [path for path in merged.stranded if path.startswith(f"{suite}/")]:
        why = f"You edited {stranded[0]}, which the kit has removed, and the edit fits nowhere."
    elif not (why := objection(merged.files)):
        return AssignmentUpgrade(name, own, merged.files, (), merged.conflicts)

    lessons = within(merged.files, source) | within(own, suite)
    if within(own, suite) and lessons != merged.files and not objection(lessons):
        edited = [path for path in within(own, suite) if own[path] != base.get(path)]
        left_out = {each.path: each.kit_change for each in merged.conflicts}
        joined = f"Your edits of {', '.join(edited)}" if edited else "Your lessons"
        if same_lines := [path for path in edited if left_out.get(path)]:
            why = f"You and the kit changed the same lines of {', '.join(same_lines)}. {why}"
        problem = (
            f"{joined} do not work with the kit's new suite, so your suite stays as it is.\n"
            f"    {why}\n"
            f"    To keep your edits: copy the modules of {KIT_COPY}/{suite}/ over yours, delete "
            "those that the kit no longer has, repeat your edits, and upgrade again.\n"
            f"    To drop your edits of the suite: add `--replace {suite}`."
        )
        conflicts = [each for each in merged.conflicts if each.path.startswith(f"{source}/")]
        conflicts += [Conflict(p, "", problem, left_out.get(p, "")) for p in edited or [suite]]
        return AssignmentUpgrade(name, own, lessons, (suite,), conflicts)
    problem = (
        f"The merged assignment would not work, so it stays as it is. {why} "
        f"Compare it with {KIT_COPY}/{source}/, fix it, and upgrade again. To drop your edits, "
        f"add `--replace {source} --replace {suite}`."
    )
    return AssignmentUpgrade(name, own, own, (source, suite), [Conflict(source, "", problem)])
