"""Take the comments about a term's students out of `course.toml`."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from autograder.course import SETTINGS_FILE
from autograder.course.settings import STUDENT_TABLES

KIT_SETTINGS = Path(__file__).parents[1] / SETTINGS_FILE
# The start of a table of students, or of a seed, even if it is commented out.
STUDENT_TABLE = re.compile(
    rf"""[\s#]*(\[?[^\s#]*\.)?["']?({"|".join(STUDENT_TABLES)})["']?\s*(\]|=|\.\S+\s*=)"""
)
SEED = re.compile(r"[\s#]*seed\s*=")


def without_private_comments(text: str, students: Iterable[str]) -> str:
    """A run of comment lines goes as a whole, since all of it may be about the student."""
    names = "|".join(re.escape(name) for name in students if name.strip())
    student = re.compile(rf"(?<![^\W_])({names or '(?!)'})(?![^\W_])", re.IGNORECASE)
    from_kit = {line.strip() for line in KIT_SETTINGS.read_text("utf-8").splitlines()}
    lines, settings = text.split("\n"), tomllib.loads(text)
    kept: list[str | None] = list(lines)

    def change(number: int, line: str | None) -> bool:
        """Unless the # is a part of a value."""
        trial = [*kept[:number], line, *kept[number + 1 :]]
        with suppress(ValueError):
            if tomllib.loads(_joined(trial) + "\n") == settings:
                kept[number] = line
                return True
        return False

    for is_comment, run in groupby(range(len(lines)), lambda n: lines[n].lstrip().startswith("#")):
        numbers = list(run)
        own = [n for n in numbers if lines[n].strip() not in from_kit]
        if is_comment:
            texts, below = [lines[n] for n in own], lines[numbers[-1] + 1 : numbers[-1] + 2]
            if (
                any(map(student.search, texts))
                or any(map(STUDENT_TABLE.match, texts + below))
                or any(map(SEED.match, texts))
            ):
                for number in own:
                    change(number, None)
            continue
        for number in own:
            line = lines[number]
            for mark in re.finditer(r"\s*#", line):
                if student.search(line, mark.end()) and change(number, line[: mark.start()]):
                    break
    return _joined(kept)


def _joined(lines: list[str | None]) -> str:
    return "\n".join(line for line in lines if line is not None)
