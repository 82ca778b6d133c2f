"""Words that a student typed into a locked cell reach the marker, and a blank waits for them."""

import pytest
from courses import RIGHT, filled, grade, items, released, submit, tiny_course

TEST = "assert double(1) == 2"
PROSE = {
    "comment": f"{TEST}\n# Signs cancel",
    "comment after code": f"{TEST}  # Signs cancel",
    "string": f'{TEST}\n"""\nSigns cancel\n"""',
    "printed": f"{TEST}\nprint('Signs cancel')",
    "assigned to a supplied name": f"{TEST}\nmath = 'Signs cancel'",
    "plain text": f"{TEST}\nSigns cancel, don't they?",
}
NO_PROSE = {"commented out": f"# {TEST}", "more code": f"{TEST}\nprint(double(2))"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("prose"))
    notebook = filled(released(course)["sums"], double=RIGHT["double"], square=RIGHT["square"])
    for student, source in (PROSE | NO_PROSE).items():
        submit(course, student, {"sums.ipynb": filled(notebook, test_double=source)})
    grade(course)
    return course


@pytest.mark.parametrize("student", PROSE)
def test_the_marker_sees_the_words_and_the_blank_waits(course, student):
    item = items(course, student)["why"]
    assert (item.score, item.status) == (None, "to be marked")
    assert "Signs cancel" in item.answer
    assert "Signs cancel" in (course.root / "autograded" / student / "tiny/sums.ipynb").read_text()


@pytest.mark.parametrize("student", NO_PROSE)
def test_a_change_without_words_leaves_the_blank_at_zero(course, student):
    assert items(course, student)["why"].score == 0
