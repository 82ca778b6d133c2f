"""A test with a hidden part is stopped, although the student's notebook shows it finishing."""

import pytest
from courses import filled, grade, items, released, settings, submit, tiny_course

WAITING = "import time\ndef double(x):\n    time.sleep({})\n    return 2 * x"


@pytest.mark.long
def test_it_is_held_only_if_the_part_that_the_student_ran_is_stopped_too(tmp_path):
    course = settings(tiny_course(tmp_path), "[limits]\nseconds = 1")
    blank = released(course)["sums"]
    visible = next(c for c in blank["cells"] if c["id"] == "test_double")["source"]
    tried = "".join(visible).partition("(")[2].partition(")")[0]
    for student, seconds in {"slow": "99", "slow if hidden": f"99 * (x != {tried})"}.items():
        notebook = filled(blank, double=WAITING.format(seconds))
        for count, cell in enumerate(notebook["cells"], 1):
            if cell["cell_type"] == "code":
                cell["execution_count"] = count
        submit(course, student, {"sums.ipynb": notebook})
    grade(course)
    assert "same code finishing" in items(course, "slow")["test_double"].message
    assert items(course, "slow if hidden")["test_double"].score == 0
