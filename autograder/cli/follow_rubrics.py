"""Move imported marks with their rubric, before a command shows them."""

import sys

from autograder.course import Course


def follow_rubrics(course: Course, assignment: str) -> None:
    from autograder.gradebook.unsettled_marks import MARKING
    from autograder.marking.record import RECORD_FILE

    recorded = {path.parent.name for path in (course.root / MARKING).glob(f"*/{RECORD_FILE}")}
    # The folder of a renamed assignment still has its old name.
    if recorded and (assignment.rstrip("/\\") in recorded or recorded - {*course.assignments()}):
        from autograder.marking.import_marks import move_with_rubrics

        for line in move_with_rubrics(course, assignment):
            print(line, file=sys.stderr)
