"""The rubrics: first from the marking guides, then as the instructor edits `rubric.toml`."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import count, product
from pathlib import Path

import msgspec
import tomlkit

from autograder.errors import UserError
from autograder.files import write_file
from autograder.marking.guide import THE_REST, plain_rubric
from autograder.marking.questions import MarkedQuestion
from autograder.marking.record import Decision, MarkingRecord, Rubric, RubricItem
from autograder.reports.rubric_comment import RubricLine
from autograder.reports.wording import count as counted

RUBRIC_FILE = "rubric.toml"
ABOUT = """\
# Change an item's points or text, or add or remove a line. Every mark that used the item follows
# at the next `autograder import-marks`. Students see the text of the items that applied to them.
# Marks refer to an item by the name before its `=`, so keep that name.
"""
REWORDED = 0.6  # how alike two texts must be to count as one item


def applied_lines(decision: Decision, rubric: Rubric) -> list[RubricLine]:
    return [
        RubricLine(item.text, item.points * decision.items[name], item.points)
        for name, item in rubric.items()
        if name in decision.items
    ]


def score_of(decision: Decision, rubric: Rubric, points: float) -> float:
    total = sum(line.earned for line in applied_lines(decision, rubric)) + decision.adjustment
    return float(min(max(round(total, 4), 0), points))


def update_rubrics(
    folder: Path, record: MarkingRecord, questions: Mapping[str, MarkedQuestion]
) -> list[str]:
    """Take in what has changed in the file and in the guides. Returns a note for each change."""
    before = {name: dict(rubric) for name, rubric in record.rubrics.items()}
    edited = _read(folder / RUBRIC_FILE)
    if unknown := edited.keys() - before.keys() - questions.keys():
        raise UserError(
            f"{folder / RUBRIC_FILE} has [{min(unknown)}], which is not a question. "
            f"Use one of: {', '.join(questions)}."
        )
    record.rubrics |= {
        name: _with_old_names(own, before.get(name, {})) for name, own in edited.items()
    }
    for name, question in questions.items():
        rubric, was = record.rubrics.setdefault(name, {}), record.guides.get(name, {})
        items = _without_more_rest(question.guide.items, was)
        plain = {item.text for item in plain_rubric(0)} - {item.text for item in items}
        # Marks may have used these before there was a guide, and none of its items replaces them.
        was = {item_id: item for item_id, item in was.items() if item.text not in plain}
        now = record.guides[name] = _with_ids(items, was, rubric)
        for item_id in was.keys() - now.keys():
            rubric.pop(item_id, None)
        for item_id, item in now.items():
            if item_id not in was:
                rubric[item_id] = item
            elif item_id in rubric:  # only what the guide changed, so that other edits stay
                old, own = was[item_id], rubric[item_id]
                text = own.text if item.text == old.text else item.text
                points = own.points if item.points == old.points else item.points
                rubric[item_id] = RubricItem(text, points)
    return [
        f"{name}: {describe_change(old.get(item_id), record.rubrics[name].get(item_id))}"
        for name, old in before.items()
        for item_id in old | record.rubrics[name]
        if old.get(item_id) != record.rubrics[name].get(item_id)
    ]


def write_rubrics(
    folder: Path, record: MarkingRecord, questions: Mapping[str, MarkedQuestion]
) -> None:
    """A file that is up to date is left as the instructor wrote it."""
    if _read(folder / RUBRIC_FILE) == {name: record.rubrics[name] for name in questions}:
        return
    lines = [ABOUT]
    for name, question in questions.items():
        lines.append(f"[{tomlkit.key(name)}]  # {counted(question.cell.points, 'point')}")
        for item_id, item in record.rubrics[name].items():
            values = f"points = {item.points!r}, text = {tomlkit.string(item.text).as_string()}"
            lines.append(f"{tomlkit.key(item_id)} = {{ {values} }}")
        lines.append("")
    write_file(folder / RUBRIC_FILE, "\n".join(lines).encode())


def describe_change(old: RubricItem | None, new: RubricItem | None) -> str:
    if old and new:
        changes = [f'now reads "{new.text}"'] if old.text != new.text else []
        if old.points != new.points:
            changes.append(f"is worth {new.points:g}, not {old.points:g}")
        return f'"{old.text}" {" and ".join(changes)}.'
    if new:
        return f'"{new.text}" is added, worth {new.points:g}.'
    return f'"{old.text if old else ""}" is removed.'


def _read(path: Path) -> dict[str, Rubric]:
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        return msgspec.convert(tables, dict[str, Rubric], strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(
            f"{path} cannot be read: {error}. Save it as UTF-8, with each item like "
            'name = { points = 0.5, text = "..." }. Or delete it, to get its last version back.'
        ) from None


def _with_old_names(edited: Rubric, before: Rubric) -> Rubric:
    """An item whose name was changed in the file, but not its text, is the same item."""
    gone = {item.text: name for name, item in before.items() if name not in edited}
    return {
        name if name in before else gone.pop(item.text, name): item for name, item in edited.items()
    }


def _without_more_rest(items: Sequence[RubricItem], earlier: Rubric) -> Sequence[RubricItem]:
    """Points that an edit takes from an item do not go to the item for the rest."""
    if not (earlier and items and items[-1].text == THE_REST):
        return items
    rest = min(items[-1].points, sum(i.points for i in earlier.values() if i.text == THE_REST))
    return [*items[:-1], RubricItem(THE_REST, rest)] if rest else items[:-1]


def _with_ids(items: Sequence[RubricItem], earlier: Rubric, taken: Collection[str]) -> Rubric:
    """An item keeps its id when the guide moves or rewords it."""
    if list(earlier.values()) == list(items):
        return earlier
    likeness = {
        (place, name): SequenceMatcher(None, item.text, earlier[name].text, False).ratio()
        for (place, item), name in product(enumerate(items), earlier)
    }
    ids: dict[int, str] = {}
    for place, name in sorted(likeness, key=lambda pair: -likeness[pair]):
        is_free = place not in ids and name not in ids.values()
        if is_free and (likeness[place, name] >= REWORDED or len(items) == len(earlier)):
            ids[place] = name
    for place, (item, name) in enumerate(zip(items, earlier, strict=False)):
        if name not in ids.values() and item.points == earlier[name].points:
            ids.setdefault(place, name)  # new words, in the same place and for the same points
    for place, item in enumerate(items):
        stem = "-".join(re.findall(r"[a-z0-9]+", item.text.lower())[:3]) or "item"
        names = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        used = {*earlier, *taken, *ids.values()}
        ids.setdefault(place, next(name for name in names if name not in used))
    return {ids[place]: item for place, item in enumerate(items)}
