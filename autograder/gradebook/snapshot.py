"""Undo what `nbgrader autograde` writes to the gradebook before it asks us to grade a student.

It stores the new timestamp. And where no file has a master's name, it gives each cell 0 and clears
its flag, which is what keeps a manual mark for earlier work from counting.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api


@dataclass
class Snapshot:
    """Of one submission."""

    timestamp: datetime | None = None
    # Each grade's automatic mark and flag, by the id of its row.
    grades: dict[str, tuple[float | None, bool]] = field(default_factory=dict)


def take_snapshots(gradebook: Any, assignment: str) -> dict[str, Snapshot]:
    """By student."""
    grade, submission = api.Grade, api.SubmittedAssignment
    rows = (
        gradebook.db.query(submission.student_id, submission.timestamp)
        .add_columns(grade.id, grade.auto_score, grade.needs_manual_grade)
        .join(api.SubmittedNotebook, api.SubmittedNotebook.assignment_id == submission.id)
        .join(grade, grade.notebook_id == api.SubmittedNotebook.id)
        .filter(submission.assignment_id == gradebook.find_assignment(assignment).id)
    )
    snapshots: dict[str, Snapshot] = defaultdict(Snapshot)
    for student, timestamp, row_id, score, flagged in rows:
        snapshots[student].timestamp = timestamp
        snapshots[student].grades[row_id] = score, flagged
    return dict(snapshots)


def restore(gradebook: Any, assignment: str, student: str, snapshot: Snapshot) -> None:
    gradebook.find_submission(assignment, student).timestamp = snapshot.timestamp
    zeroed = gradebook.db.query(api.Grade).filter_by(auto_score=0, needs_manual_grade=False)
    for grade in zeroed.filter(api.Grade.id.in_(snapshot.grades)):
        grade.auto_score, grade.needs_manual_grade = snapshot.grades[grade.id]
    gradebook.db.commit()
