"""Find an option that a question's text offers, and that its check would refuse."""

import re
from collections.abc import Iterator
from itertools import takewhile
from string import ascii_lowercase

from autograder.assignment.master_forms import Master
from autograder.assignment.suite import VISIBLE_SEED, Suite
from autograder.checker.questions import as_option
from autograder.checker.typed_answers import normalized
from autograder.declare import MultipleChoice

SEQUENCES = (ascii_lowercase, "123456789", ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii"))
# As in `a)`, `(ii)`, `**a:**`, `1.` and `"a"`.
LABEL = re.compile(r"""(?<![\w(.'])\(?(\w{1,4})[*`]*[).:][*`]*\s|["']([a-z])["']""")
QUOTED = r"""`?"([^"\n]+)"`?|`?(?<!\w)'([^'\n]+)'`?|`([^`\n]+)`|\*\*([^*\n]+?):?\*\*"""
ITEM = re.compile(rf"{QUOTED}|(?<![\w.])(-?\d+(?:\.\d+)?)(?!\w)")
# As in `"mean", "median" or "mode"` and `1, 2 or 4`.
RUN = re.compile(rf"(?:(?:{ITEM.pattern}),\s+)*(?:{ITEM.pattern}),?\s+or\s+(?:{ITEM.pattern})")
BULLET = re.compile(rf"(?m)^[#\s]*[-*+] +(?:{QUOTED})")


def offered_lists(master: Master, number: int) -> list[list[str]]:
    """Whatever looks like a list of options, in this answer cell and a text cell just above it."""
    above = [cell for cell in master.cells[:number][-1:] if not cell.is_code]
    text = "".join(f"{cell.released}\n" for cell in [*above, master.cells[number]]).casefold()
    labels = {"".join(found) for found in LABEL.findall(text)}
    lists = [[*takewhile(labels.__contains__, each)] for each in SEQUENCES]
    runs = [*(ITEM.findall(run[0]) for run in RUN.finditer(text)), BULLET.findall(text)]
    lists += [["".join(found) for found in run] for run in runs]
    return [each for each in lists if each[1:]]


def missing_options(suite: Suite, master: Master) -> Iterator[tuple[int, str]]:
    """The number of each such answer cell, from 0, and its fault."""
    for name in master.exercises:
        exercise = suite.exercises.get(name)
        if not isinstance(exercise, MultipleChoice) or exercise.options:
            continue
        number = master.cells.index(suite.assignment.answer_cell(name))
        question = suite.key(name, VISIBLE_SEED).question
        known = question.options if question else []
        for offered in offered_lists(master, number):
            missing = [each for each in offered if as_option(normalized(each), known) not in known]
            if missing and len(missing) < len(offered):
                fault = (
                    f"the question offers {missing[0]!r}, which is neither the master's answer nor "
                    f"has a reply in {exercise.place}. The check would refuse it, and so show that "
                    f"it is wrong. Correct the answer, add the reply, or give `options={offered}`."
                )
                yield number, fault
                break
