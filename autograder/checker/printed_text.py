"""The default rule for a function whose work is to print."""

import itertools
import re
from difflib import SequenceMatcher

from .compare import Wrong
from .key import Trial, slip

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
PRINTING_SLIPS = [
    slip(
        "printed_wording",
        0.8,
        "the numbers are right. Copy the words and signs around them exactly.",
    ),
    slip("printed_decimals", 0.75, "a number is printed with too many or too few decimal places."),
]


def same_text(trial: Trial) -> None:
    """Blank lines and the amount of space between words do not matter, but a shape does."""
    got, expected = _lines(trial.got), _lines(trial.expected)
    if expected and not got:
        raise Wrong("it prints nothing. Returning the text is not enough: use `print`.")
    if got != expected and len(got) == len(expected) and (name := _slip(got, expected)):
        raise Wrong(mistake=name)
    for number, (ours, theirs) in enumerate(itertools.zip_longest(got, expected), 1):
        if ours is None or theirs is None:
            lines = f"{len(got)} line{'s' * (len(got) != 1)}"
            raise Wrong(f"it prints {lines}, but it should print {len(expected)}.")
        if ours != theirs:
            message = (
                f"line {number} of what it prints is {ours!r:.90}.\nIt should be {theirs!r:.90}."
            )
            raise Wrong(message)
    is_drawing = len(set(_indents(trial.expected))) > 1 and not NUMBER.search(trial.expected)
    if is_drawing and _indents(trial.got) != _indents(trial.expected):
        raise Wrong("its lines are right, but not the number of spaces before them.")
    if not any(map(str.isalnum, trial.expected)) and _rows(trial.got) != _rows(trial.expected):
        raise Wrong("its lines have the right signs, but not the right spaces between them.")


def _rows(text: object) -> list[str]:
    return [line.strip() for line in str(text).splitlines() if line.strip()]


def _indents(text: object) -> list[int]:
    """Of each line, beyond that of the least indented one."""
    lines = str(text).expandtabs(4).splitlines()
    indents = [len(line) - len(line.lstrip()) for line in lines if line.strip()]
    return [each - min(indents) for each in indents]


def _slip(got: list[str], expected: list[str]) -> str:
    ours, theirs = "\n".join(got), "\n".join(expected)
    own, right = NUMBER.findall(ours), NUMBER.findall(theirs)
    if len(own) != len(right) or not right:
        return ""
    if (
        own == right
        and SequenceMatcher(None, ours[:500].lower(), theirs[:500].lower(), False).ratio() > 0.8
    ):
        return "printed_wording"
    is_rounding = NUMBER.sub("", ours) == NUMBER.sub("", theirs) and all(map(_rounds, own, right))
    return "printed_decimals" if is_rounding else ""


def _rounds(one: str, other: str) -> bool:
    """Whether they could be the same number, rounded to different places."""
    fewer, more = sorted(len(each.partition(".")[2]) for each in (one, other))
    return one == other or (fewer < more and abs(float(one) - float(other)) <= 0.55 * 10**-fewer)


def _lines(text: object) -> list[str]:
    return [" ".join(row.split()) for row in _rows(text)] if isinstance(text, str) else []
