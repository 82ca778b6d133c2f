"""The cells with points, as a marker needs them. A test or an exercise is a question here too."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.assignment.master_forms import Cell, Master
from autograder.assignment.model import Assignment
from autograder.marking.guide import MarkingGuide, plain_rubric, read_guide
from autograder.reports.wording import last_section


@dataclass(frozen=True)
class MarkedQuestion:
    name: str  # its grade_id, after its notebook's name if two notebooks have that id
    notebook: str
    cell: Cell
    comment_cell: str  # the cell on which nbgrader keeps its comment; a test has none of its own
    prompt: str
    guide: MarkingGuide
    model_is_code: bool

    @property
    def key(self) -> tuple[str, str]:
        return self.notebook, self.cell.id

    @property
    def title(self) -> str:
        return self.cell.exercise or self.name


def questions_of(assignment: Assignment) -> dict[str, MarkedQuestion]:
    """By name, with those that are always marked by hand first."""
    found = [each for master in assignment.masters for each in _questions(master)]
    uses = Counter(each.name for each in found)
    named = [q if uses[q.name] == 1 else replace(q, name="/".join(q.key)) for q in found]
    return {each.name: each for each in sorted(named, key=lambda each: each.cell.is_test)}


def _questions(master: Master) -> Iterator[MarkedQuestion]:
    answer = next((cell for cell in master.cells if cell.is_answer), None)
    prose = ""
    for cell in master.cells:
        if cell.is_answer:
            answer = cell
        elif not (cell.is_code or cell.has_points):
            prose = last_section(cell.released)
        if not cell.has_points:
            continue
        if cell.is_test:
            guide = MarkingGuide(answer.worked if answer else "", "", plain_rubric(cell.points))
            comment_cell, is_code = (answer.id, answer.is_code) if answer else ("", True)
            yield MarkedQuestion(cell.id, master.name, cell, comment_cell, prose, guide, is_code)
            continue
        guide, prompt = read_guide(cell.solution, cell.points, cell.is_code), prose
        if not (cell.is_answer or cell.is_code):  # a task's own text is its question
            is_question = guide.model == cell.released.strip()
            guide, prompt = replace(guide, model="" if is_question else guide.model), cell.released
        yield MarkedQuestion(cell.id, master.name, cell, cell.id, prompt, guide, cell.is_code)
