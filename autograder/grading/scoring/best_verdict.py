"""Judge one exercise so that a mistake in an earlier one does not cost marks again."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.verdict import Verdict, blame_name_use, judge

CallWith = Callable[[Sequence[str], list[Any]], Outcome]  # from correct helpers and arguments


def best_verdict(
    key: Key,
    call: CallWith,
    described: Mapping[str, Sequence[str]],
    earlier: Sequence[str],
    passed: Collection[str],
    stopped: Collection[str] = (),
) -> Verdict:
    """The best of a few tries.

    First every earlier exercise is a correct version, so a wrong, slow or hanging one does no
    harm. But a function may lean on something that only its author's helpers do; so next come
    those of their own that passed, and last all their own.
    """
    used = [name for name in earlier if name in described["calls"]]
    tries = [list(earlier)]
    if 0 < len(failed := [name for name in used if name not in passed]) < len(used):
        tries.append(failed)
    if set(used).difference(stopped):
        tries.append([name for name in earlier if name in stopped])

    best = None
    for correct in tries:
        this_way = partial(call, correct)
        # A wrong helper can make a long case run away, so it has to pass the first, small one.
        if (
            set(failed) - set(correct)
            and judge(replace(key, cases=key.cases[:1], mistakes=()), this_way).credit < 1
        ):
            continue
        verdict = judge(key, this_way)
        if best is None or verdict.credit > best.credit:
            best = verdict
        if verdict.status in ("passed", "stopped"):
            break
    assert best
    return blame_name_use(best, described)
