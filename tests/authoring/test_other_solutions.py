"""A file with another assignment's solution is released only if the lesson names it."""

import nbformat
import pytest
from courses import cell, nbgrader, run, tiny_cells, tiny_course, write_master
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

BODY = "    return sum(x for x in xs if x is not None)\n"
SOLUTION = f"def add_up(xs):\n{BODY}"
HIDDEN = "assert add_up([7001, 7002]) == 14003\n"
WITHHELD = {"answers.py": SOLUTION, "old.txt": HIDDEN, "renamed.py": SOLUTION.replace("xs", "v")}
RELEASED = {"imported.py": "import inner", "inner.py": SOLUTION, "named.py": SOLUTION, "a.py": ""}


@pytest.fixture(scope="module", params=["autograder", "nbgrader"])
def release(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("others")
    course = tiny_course(root, configured=True)
    lesson = [new_code_cell("import imported"), new_markdown_cell("Compare with `named.py`.")]
    folder = write_master(root, [*tiny_cells(), *lesson]).parent
    for name, text in (WITHHELD | RELEASED).items():
        (folder / name).write_text(text)
    answer = f"def add_up(xs):\n    ### BEGIN SOLUTION\n{BODY}    ### END SOLUTION"
    test = f"### BEGIN HIDDEN TESTS\n{HIDDEN}### END HIDDEN TESTS"
    earlier = new_notebook(cells=[cell("answer", "add_up", answer), cell("test", "t", test, 1)])
    (root / "source/earlier").mkdir()
    nbformat.write(earlier, root / "source/earlier/work.ipynb")
    (root / "source/earlier/damaged.ipynb").write_text("{")
    if request.param == "nbgrader":
        said = nbgrader(course, "generate_assignment", "tiny")
    else:
        said = run(course, "build", "tiny")
    return course.folder("release", "tiny"), getattr(said, "output", said)


def test_only_what_the_lesson_names_is_released(release):
    assert {path.name for path in release[0].iterdir()} & {*WITHHELD, *RELEASED} == {*RELEASED}


def test_the_message_says_how_to_release_it(release):
    said = " ".join(release[1].split())
    assert "of the assignment `earlier`" in said and "write `answers.py` in the lesson" in said
