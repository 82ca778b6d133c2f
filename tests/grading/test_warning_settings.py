"""A student's setting for warnings does not make the instructor's own code fail a test."""

from courses import (
    answer,
    filled,
    grade,
    items,
    released,
    submit,
    tested,
    with_cell,
    write_master,
)

from autograder.course import Course


def test_a_failed_test_is_tried_again_with_the_usual_settings(tmp_path):
    unclosed = "open('out.txt', 'w').write('text')\nassert double(1) == 2"
    test = tested("double", unclosed, "assert double(4) == 8", 3)
    write_master(tmp_path, [answer("double", "return 2 * x"), test])
    course = Course.open(tmp_path)
    students = {"always": "2 * x", "error": "2 * x", "default": "x + 1"}
    for action, body in students.items():
        notebook = filled(released(course)["sums"], double=f"def double(x):\n    return {body}")
        setting = f"import warnings\nwarnings.simplefilter({action!r})"
        submit(course, action, {"sums.ipynb": with_cell(notebook, setting)})
    grade(course, "--jobs", "1")
    assert [items(course, student)["test_double"].score for student in students] == [3, 3, 0]
