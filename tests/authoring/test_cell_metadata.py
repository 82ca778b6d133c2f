"""A master is refused whenever nbgrader's own check of its cells' metadata would refuse it."""

import pytest
from courses import tiny_cells, write_master

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"points": -1}, "less than the minimum"),
        ({"grade_id": "two words"}, "does not match"),
        ({"colour": "red"}, "Additional properties"),
        ({"schema_version": 2}, "Outdated schema version"),
        ({"grade_id": "double"}, "Duplicate grade id"),
    ],
)
def test_bad_metadata_gets_nbgraders_reason(tmp_path, change, says):
    cells = tiny_cells()
    cells[2].metadata.nbgrader.update(change)
    write_master(tmp_path, cells)
    with pytest.raises(UserError, match=f"nbgrader refuses .*sums.ipynb: .*{says}"):
        load_assignment(Course.open(tmp_path), "tiny")
