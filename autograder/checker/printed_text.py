"""The default rule for a function whose work is to print."""

import itertools

from .compare import Wrong
from .key import Trial


def same_text(trial: Trial) -> None:
    """Blank lines and the amount of space between words do not matter."""
    got, expected = _lines(trial.got), _lines(trial.expected)
    if expected and not got:
        raise Wrong("it prints nothing. Returning the text is not enough: use `print`.")
    for number, (ours, theirs) in enumerate(itertools.zip_longest(got, expected), 1):
        if ours is None or theirs is None:
            lines = f"{len(got)} line{'s' * (len(got) != 1)}"
            raise Wrong(f"it prints {lines}, but it should print {len(expected)}.")
        if ours != theirs:
            message = (
                f"line {number} of what it prints is {ours!r:.90}.\nIt should be {theirs!r:.90}."
            )
            raise Wrong(message)


def _lines(text: object) -> list[str]:
    lines = text.splitlines() if isinstance(text, str) else []
    return [" ".join(line.split()) for line in lines if line.strip()]
