"""Judge a function of this process: in a student's kernel, or in the audit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .describe_function import describe_function, namespace_of
from .diagnose.conventions import Convention
from .edited_copy import WRITES_AN_ATTRIBUTE, probe_copy
from .interrupt import Interrupted, call_within_limits
from .judge import judge
from .key import Key
from .libraries import Libraries
from .probe import Outcome, probe
from .subject import Description, Edited, Subject
from .variables import READ, judge_variable
from .verdict import Verdict

LIBRARIES = Libraries()  # as they are when the notebook imports its checker


def judge_function(
    key: Key, function: Callable[..., Any], conventions: Sequence[Convention] = ()
) -> Verdict:
    with LIBRARIES.restored() as overwrites:
        verdict = judge_as_it_is(key, function, conventions)
    if slips := [each for each in overwrites if each.is_slip]:
        name = f"{slips[0].owner.__name__}.{slips[0].name}"
        note = (
            f"`{name}` is a function, but a cell has overwritten it with `=`. Change that line "
            f"to `{slips[0].name}(...)`, then restart the kernel (Kernel > Restart Kernel)."
        )
        verdict = replace(verdict, note=note)
    return verdict


def judge_as_it_is(
    key: Key, function: Callable[..., Any], conventions: Sequence[Convention] = ()
) -> Verdict:
    """Where no cell has run that could have overwritten a library. Looking for that is slow."""
    description = describe_function(function, key.name, [*key.earlier, key.name])
    subject = local_subject(key.name, function, namespace_of(function), description)
    return judge(key, subject, conventions=conventions)


def judge_local_variable(key: Key, namespace: dict[str, Any], cell: str) -> Verdict:
    """`cell` is the code that set the variable, if that is known."""
    with LIBRARIES.restored():
        call = local_subject(key.name, namespace.get(key.name), namespace, Description()).call
        held = call(READ, None) if key.name in namespace else None
        return judge_variable(key, held, cell, lambda correct, args, edited: call(args, edited))


def local_subject(
    name: str, function: Any, namespace: dict[str, Any], description: Description
) -> Subject:
    # Looking through the libraries takes longer than most calls, and is rarely needed after each.
    texts = [source.text for source in description.sources]
    watched = LIBRARIES if not texts or any(map(WRITES_AN_ATTRIBUTE.search, texts)) else None

    def probed(args: list[Any], edited: Edited | None) -> dict[str, Any]:
        if edited:
            return probe_copy(namespace, name, edited, args, LIBRARIES)
        return probe(function, args, watched)

    def call(args: list[Any], edited: Edited | None) -> Outcome:
        try:
            return Outcome.deserialized(call_within_limits(lambda: probed(args, edited)))
        except Interrupted as stop:
            return Outcome(stopped=str(stop), timed_out=stop.timed_out)
        except Exception as error:
            return Outcome(stopped=f"the check itself failed: {error!r}.", grader_failed=True)

    return Subject(call, description)
