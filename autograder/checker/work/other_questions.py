"""Whether a notebook was released with other questions than its master has.

A master often starts as a copy of last week's, so its header, cell ids and grade_ids prove nothing.
Only what belongs to a question does: the names that it asks for, its text, and its tests.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .master import Cell, Master
from .read_notebook import SubmittedCell, trimmed

NAME = re.compile(r"(?<![\w.])\w+")
SAME_TEXT = 0.8  # the share of a question's words that a corrected version of it keeps


@dataclass
class _AskedQuestion:
    text: str = ""
    answers: list[Cell] = field(default_factory=list)
    tests: list[Cell] = field(default_factory=list)

    @property
    def names(self) -> set[str]:
        """Its functions, or else its variables, as far as the released code shows them."""
        names = {name for cell in self.answers for name in cell.functions or cell.asks_for}
        code = "\n".join(cell.released for cell in (*self.answers, *self.tests))
        return names.intersection(NAME.findall(code))


class _SubmittedCells:
    def __init__(self, master: Master, cells: Sequence[SubmittedCell]) -> None:
        self._cells, self._texts = cells, {trimmed(cell.source) for cell in cells}
        code = (cell.source for cell in cells if cell.code or cell.grade_id)
        self._names = set(NAME.findall("\n".join(code)))
        ours = {trimmed(cell.released) for cell in master.cells}
        # A cell that still matches its checksum was released so; the student did not change it.
        self.has_other_code = any(
            cell.untouched and cell.code and trimmed(cell.source) not in ours for cell in cells
        )
        self.has_other_text = any(
            not (above.code or above.grade_id) and trimmed(above.source) not in ours
            for above, cell in itertools.pairwise(cells)
            if cell.grade_id
        )

    def lacks_names(self, question: _AskedQuestion) -> bool:
        return bool(question.names) and question.names.isdisjoint(self._names)

    def has_other_tests(self, question: _AskedQuestion) -> bool:
        tests = (trimmed(cell.released) for cell in question.tests)
        return self.has_other_code and self._texts.isdisjoint(tests)

    def lacks_text(self, question: _AskedQuestion) -> bool:
        if not question.text or trimmed(question.text) in self._texts:
            return False
        words = set(NAME.findall(question.text))
        shared = (words.intersection(NAME.findall(c.source)) for c in self._cells if not c.code)
        return all(len(each) < SAME_TEXT * len(words) for each in shared)


def is_another_assignment(master: Master, cells: Sequence[SubmittedCell]) -> bool:
    """It has none of the names that the master asks for, and the student did not erase them."""
    notebook = _SubmittedCells(master, cells)
    questions = [question for question in _questions(master) if question.names]
    return all(map(notebook.lacks_names, questions)) and any(
        notebook.has_other_tests(question) or notebook.lacks_text(question)
        for question in questions
    )


def tests_of_other_questions(master: Master, cells: Sequence[SubmittedCell]) -> Iterator[str]:
    """The grade_ids of the tests in whose place the student was given another question."""
    notebook = _SubmittedCells(master, cells)
    for question in _questions(master):
        other_text = notebook.has_other_text and notebook.lacks_text(question)
        other_tests = notebook.has_other_tests(question)
        if notebook.lacks_names(question):
            is_other = other_text or other_tests
        elif any(cell.exercise for cell in question.tests):
            is_other = False  # its check is found by its name
        elif any(cell.functions for cell in question.answers):
            is_other = other_text and other_tests
        else:
            is_other = other_text  # any week may have a variable called `answer`
        if is_other:
            yield from (cell.id for cell in question.tests)


def _questions(master: Master) -> list[_AskedQuestion]:
    """Each run of answers, with the text just above it and the tests below it."""
    questions: list[_AskedQuestion] = []
    text = ""
    for cell in master.cells:
        if cell.is_test and questions:
            questions[-1].tests.append(cell)
        elif cell.is_answer and cell.is_code:
            if not questions or questions[-1].tests:
                questions.append(_AskedQuestion(text))
            questions[-1].answers.append(cell)
            text = ""
        elif not (cell.is_code or cell.is_answer):
            text = cell.released
    return questions
