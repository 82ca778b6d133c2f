"""The features of a passage, and those that the lessons supply, which are no evidence."""

import re
from collections.abc import Iterator

from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.checker.work.own_files import code_in
from autograder.similarity.features import CodeReader, FeatureGroup, word_features
from autograder.similarity.passages import OwnPassage
from autograder.submissions.other_work import CHECKER_FILES

QUOTED_CODE = re.compile(r"```\w*\n(.*?)```|`([^`]+)`", re.DOTALL)


class FeatureReader:
    """Gives the features of a passage. `supplied` holds those to ignore."""

    def __init__(self, assignment: Assignment) -> None:
        cells = [cell for master in assignment.masters for cell in master.cells]
        self.questions = [
            f"{master.name}/{cell.id}"
            for master in assignment.masters
            for cell in master.cells
            if cell.is_answer
        ]
        prose = [cell.released for cell in cells if not cell.is_code]
        if assignment.suite:
            exercises = suite_of(assignment).exercises.values()
            prose += [hint for exercise in exercises for hint in exercise.hints]
        hints = [block or span for text in prose for block, span in QUOTED_CODE.findall(text)]
        given = [cell.released for cell in cells if cell.is_code]
        for name, data in assignment.for_students.items():
            given += code_in(name, data) if name not in CHECKER_FILES else []
        self._reader = CodeReader({name for cell in cells for name in cell.functions}, hints)

        pieces = [piece for code in given + hints for piece in self._reader.pieces(code)]
        # Honest work tends towards the model answer's code, but not towards its comments.
        solved = (piece for c in cells if c.is_code for piece in self._reader.pieces(c.worked))
        pieces += [piece for piece in solved if piece[0] != "comments"]
        pieces += [("text", 0, word_features(text)) for text in prose + given]
        # To write an answer in the model's way is still a choice, so its structure is kept.
        self.supplied = {
            feature for kind, _, found in pieces if kind != "structure" for feature, _, _ in found
        }

    def pieces(self, passage: OwnPassage) -> Iterator[FeatureGroup]:
        if passage.is_code:
            yield from self._reader.pieces(passage.text)
        else:
            yield "text", 0, word_features(passage.text)
        if passage.mistake:
            yield "mistake", 0, ((f"!{passage.mistake}", 0, 0),)
