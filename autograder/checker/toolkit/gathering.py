"""Rules that report every requirement that fails, so that one mistake does not hide another."""

from collections.abc import Callable, Iterator
from functools import wraps

from ..compare import Wrong
from ..key import Rule, Trial

Mistakes = Iterator[str]  # by their names


class Objections(Wrong):
    """The mistakes that a rule yielded, and the objection at which it stopped, if any."""

    def __init__(self, names: list[str], last: Wrong | None) -> None:
        first = names[0] if names else last.mistake if last else None
        super().__init__(last.message if last else "", mistake=first)
        self.names, self.last = names, last


def gathering(rule: Callable[[Trial], Mistakes]) -> Rule:
    """Make a rule of a generator, which yields the name of each mistake that it finds.

    Every name that it yields in any case is charged, so they must be different mistakes. It may
    still raise `Wrong` where nothing more can be judged.
    """

    @wraps(rule)
    def gathered(trial: Trial) -> None:
        names: list[str] = []
        try:
            for name in rule(trial):
                names.append(name)
        except Wrong as last:
            raise Objections(names, last) from None
        if names:
            raise Objections(names, None)

    return gathered
