"""Tell the instructor what an upgrade changes, what needs them, and what it means for students."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from autograder.authoring.upgrade.kit_files import ORIGINAL_KIT, CourseFiles, differences
from autograder.authoring.upgrade.match_masters import cell_id
from autograder.authoring.upgrade.merge_files import read_notebooks
from autograder.authoring.upgrade.one_assignment import KIT_COPY, AssignmentUpgrade
from autograder.authoring.upgrade.plan import UpgradePlan
from autograder.course import SETTINGS_FILE, Course
from autograder.course.git_ignore import ignore_notes
from autograder.course.seed import SEED_FILE
from autograder.course.settings import EXTENSIONS_FILE, NO_SEED
from autograder.course.settings_file import read_toml
from autograder.errors import UserError
from autograder.gradebook.late_students import students_in


def describe(course: Course, plan: UpgradePlan, with_changes: bool) -> str:
    """`with_changes` adds each file's name, and the kit's side of each conflict."""
    lines = []
    if not (course.root / ORIGINAL_KIT).exists():
        lines.append(f"The course has no {ORIGINAL_KIT}, so it is compared with version 0.1.0.")
    for old, (chosen, *others) in plan.ambiguous.items():
        commands = " and ".join(f"`autograder upgrade {other}`" for other in others)
        lines.append(
            f"{', '.join([chosen, *others])}: each matches the kit's {old}. This run takes only "
            f"{chosen}. For {' and '.join(others)}, run {commands}."
        )
    for upgrade in plan.assignments:
        lines += _assignment(course, upgrade, with_changes)
    if plan.shared_changes:
        lines.append(f"Also changed: {', '.join(plan.shared_changes)}.")
    if plan.release.edited:
        lines.append(
            "The build replaces or deletes these files, which differ from what your masters give. "
            "They are saved in upgrades/DATE/before/. To keep such a change, make it in source/."
        )
        lines += (f"    {path}" for path in plan.release.edited)
    lines += ignore_notes(course)
    for name in plan.offered:
        lines.append(f"New in the kit: {name}. To add it, run `autograder upgrade {name}`.")
    for name in plan.name_taken:
        lines.append(
            f"New in the kit: {name}. Your own assignment has that name, and is not touched. "
            f"To have both, rename yours and run `autograder upgrade {name}`."
        )
    lines += _private_settings(course)
    if plan.conflicts:
        lines.append(f"\nConflicts ({len(plan.conflicts)}). The kit's versions go in {KIT_COPY}/.")
        lines += _conflicts(plan, with_changes)
    return "\n".join(lines)


def _assignment(course: Course, upgrade: AssignmentUpgrade, with_files: bool) -> Iterator[str]:
    name, before, after = upgrade.name, upgrade.before, upgrade.after
    changed = differences(before, after)
    if upgrade.is_waiting:
        yield (
            f"{name}: not upgraded, because it has submissions and new tests could change their "
            f"marks. Upgrade after `autograder new-term`, or now with `autograder upgrade {name}`."
        )
        return
    if not changed:
        yield f"{name}: {'not upgraded; see the conflict below' if upgrade.held else 'up to date'}."
        return
    if not before:
        yield f"{name}: added."
        return
    files = "1 file changes" if len(changed) == 1 else f"{len(changed)} files change"
    done = "the lessons are upgraded, but not the suite" if upgrade.held else "upgraded"
    yield f"{name}: {done} ({files})."
    if with_files:
        yield from (f"    {path}{'' if path in after else ' (deleted)'}" for path in changed)
    yield from _for_students(upgrade)
    if course.students("submitted", name):
        yield (
            "  Submissions and marks are not touched, but results may now be outdated. Run "
            f"`autograder grade {name} --dry-run` to see whose marks a regrade would move."
        )


def _for_students(upgrade: AssignmentUpgrade) -> Iterator[str]:
    before = after = _points(upgrade.after)
    with suppress(UserError):  # a damaged master that is being replaced
        before = _points(upgrade.before)
    yield (
        "  If students already have it, their notebooks are graded by the new tests. Send them "
        f"checker.py and checker.zip from release/{upgrade.name}/, so that their checks agree."
    )
    if added := [id_ for id_ in after if id_ not in before]:
        yield (
            f"  Their notebooks lack the new graded cells {', '.join(added)}. They lose those "
            "points unless you give them the new notebooks."
        )
    if removed := [id_ for id_ in before if id_ not in after]:
        yield f"  These cells no longer count: {', '.join(removed)}."
    for id_ in (id_ for id_ in after if before.get(id_, after[id_]) != after[id_]):
        yield f"  The points of {id_} change from {before[id_]} to {after[id_]}."


def _points(files: CourseFiles) -> dict[str, float]:
    cells = (cell for notebook in read_notebooks(files).values() for cell in notebook["cells"])
    points = {cell_id(cell): cell["metadata"].get("nbgrader", {}).get("points") for cell in cells}
    return {id_: value for id_, value in points.items() if value}


def _conflicts(plan: UpgradePlan, with_changes: bool) -> Iterator[str]:
    by_problem = defaultdict(list)
    for conflict in plan.conflicts:
        by_problem[conflict.problem].append(conflict)
    for problem, conflicts in by_problem.items():
        yield f"  {problem}"
        for conflict in conflicts:
            yield f"    {conflict.where}"
            if with_changes and conflict.kit_change:
                yield "      The kit's change:"
                yield textwrap.indent(conflict.kit_change, " " * 8)


def _private_settings(course: Course) -> Iterator[str]:
    """They are not moved in mid-term: a second marker's clone would lose them."""
    has_seed = str(read_toml(course.root / SETTINGS_FILE).get("seed", "")) not in NO_SEED
    has_students = any(map(students_in, course.settings.late.values()))
    found = [what for what, has in (("the seed", has_seed), ("students' ids", has_students)) if has]
    if found:
        yield (
            f"{SETTINGS_FILE} holds {' and '.join(found)}, so keep it private. From the next "
            f"`autograder new-term`, the seed is in {SEED_FILE} and extensions go in "
            f"{EXTENSIONS_FILE}, which git ignores."
        )
