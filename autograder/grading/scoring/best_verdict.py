"""Judge one exercise so that a mistake in an earlier one does not cost marks again."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from autograder.checker.judge import judge
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.subject import Description, Edited, Subject
from autograder.checker.verdict import Verdict

# From the helpers to replace with solutions, the arguments, and perhaps an edited copy.
CallWith = Callable[[Sequence[str], list[Any], Edited | None], Outcome]


def best_verdict(
    key: Key, call: CallWith, description: Description, verdicts: Mapping[str, Verdict]
) -> Verdict:
    """`verdicts` are those of the exercises that have been judged.

    First every earlier exercise is a correct version, so a wrong, slow or hanging one does no
    harm. But a function may rely on something that only its author's helpers do; so next come
    those of their own that passed, and last all their own.
    """
    earlier = {name: verdicts[name] for name in key.earlier if name in verdicts}
    used = [name for name in key.earlier if name in description.calls]
    failed = [name for name in used if name not in earlier or earlier[name].status != "passed"]
    stopped = [name for name, verdict in earlier.items() if verdict.status == "stopped"]
    tries = [list(key.earlier)]
    if 0 < len(failed) < len(used):
        tries.append(failed)
    if set(used).difference(stopped):
        tries.append(stopped)
    ways = [Subject(partial(call, correct), description) for correct in tries]
    conventions = [rule for verdict in earlier.values() for rule in verdict.conventions]
    return judge(key, *ways, conventions=conventions)
