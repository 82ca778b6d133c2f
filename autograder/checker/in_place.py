"""Observe and judge a function whose work is to change its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .diagnose.finding import Diagnosis, Finding
from .key import Key
from .serialization import serialize
from .subject import Subject
from .verdict import Verdict

NEW_VALUE = Finding(
    "returns_a_new_value",
    "it returns a new value, but it should change its argument in place.",
    0.6,
)
UNCHANGED = (
    "it leaves its argument as it was, but it should change it in place.\n"
    "`x = ...` makes a new variable. `x[:] = ...` or `x[key] = ...` changes `x` itself."
)


def changing(places: Sequence[int]) -> Callable[..., Any]:
    """A driver whose result is the arguments at these places, after the call."""

    def driver(answer: Any, *args: Any) -> Any:
        answer(*args)
        return _at(places, args)

    return driver


def with_unchanged_argument(
    key: Key, subject: Subject, verdict: Verdict, judge: Callable[[Subject], Verdict]
) -> Verdict:
    """An answer that changes nothing is judged again, on what it returns."""
    places = key.cases[0].facts.get("in_place")
    if not places or verdict.status != "wrong" or not all(case.driver for case in key.cases):
        return verdict
    returns = False
    for case in key.cases:
        left = subject.call(case.calls[0], None).value
        if repr(serialize(left)) != repr(serialize(_at(places, case.args[0]))):
            return verdict
        returns = returns or subject.call(case.calls[0][:-1], None).value is not None
    if not returns:
        is_vague = verdict.mistake in (None, "returns_its_argument")
        return replace(verdict, says=UNCHANGED, detail="", outline="") if is_vague else verdict
    rest = judge(replace(subject, call=lambda args, edited: subject.call(args[:-1], edited)))
    credit = round(NEW_VALUE.credit * rest.credit, 2)
    return replace(
        verdict,
        credit=credit,
        mistake=NEW_VALUE.name,
        says=NEW_VALUE.says + ("" if rest.status == "passed" else "\nThat value is wrong too."),
        detail="",
        outline="",
        diagnosis=Diagnosis([NEW_VALUE], credit, is_complete=True, is_attempt=bool(credit)),
    )


def _at(places: Sequence[int], args: Sequence[Any]) -> Any:
    found = tuple(args[place] for place in places if place < len(args))
    return found[0] if len(found) == 1 else found
