"""When a notebook runs a second time for its feedback, and what the student and marker then see."""

import logging
import subprocess
import sys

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
from nbformat.v4 import new_code_cell

from autograder.course import Course

PNG = "iVBORw0KGgo"
SPY = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * max(seen)"
ANSWERS = {
    "a-first": "def double(x):\n    return 2 * x",
    "b-same": "def double(x):\n    return x + x",
    "c-hidden-slip": "def double(x):\n    return 2 * (x % 100)",
    "d-visible-slip": "def double(x):\n    return 3 * x",
    "e-spy": SPY,
    "f-prints": "def double(x):\n    return 2 * x",
}


def test_a_second_run_is_made_only_for_outputs_that_could_reveal_a_test(tmp_path, caplog):
    cells = [
        answer("double", "return 2 * x"),
        tested("double", "assert double(1) == 2", "assert double(4321) == 8642", 3),
        new_code_cell(f"display({{'image/png': '{PNG}' + str(double(5))}}, raw=True)", id="draw"),
        new_code_cell("print('twelve is', double(6))", id="print"),
    ]
    write_master(tmp_path, cells)
    course = Course.open(tmp_path)
    for student, source in ANSWERS.items():
        notebook = filled(released(course)["sums"], double=source)
        if student == "f-prints":
            notebook = with_cell(notebook, "print(double(7))", after="test_double")
        submit(course, student, {"sums.ipynb": notebook})
    with caplog.at_level(logging.DEBUG, "autograder"):
        grade(course, "--jobs", "1")

    again = {line.partition(":")[0] for line in caplog.messages if "for the feedback" in line}
    assert again == {"a-first", "d-visible-slip", "e-spy", "f-prints"}
    found = {student: items(course, student)["test_double"] for student in ANSWERS}
    figures = {student: item.figures for student, item in found.items()}
    assert figures == dict.fromkeys(ANSWERS, [f"{PNG}10"]) | {"d-visible-slip": [f"{PNG}15"]}
    assert "A hidden test fails" in found["c-hidden-slip"].message
    assert "assert double(1) == 2" in found["d-visible-slip"].message
    assert found["f-prints"].output == "14\n"
    for_the_marker = course.folder("autograded", "tiny", "b-same") / "sums.ipynb"
    assert "twelve is 12" in for_the_marker.read_text()


def test_the_grader_loads_no_scientific_library_for_assert_tests():
    program = "import sys, autograder.grading.grade_class; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "nbgrader" in loaded.split()
    assert {"numpy", "pandas", "matplotlib"}.isdisjoint(loaded.split())
