"""Code that needs the student's fonts or default encoding is held, unless they saw it fail."""

import pytest
from courses import RIGHT, filled, grade, items, released, submit, tiny_course

FONT = "from PIL import ImageFont\nImageFont.truetype('only-theirs.ttf', 12)"
TEXT = "open('k.txt').read()"
CASES = {  # the code, the error that the student saved, and the score
    "font": (FONT, "", None),
    "text file": (TEXT, "", None),
    "font that they saw fail": (FONT, "OSError", 0),
    "text file that they saw fail": (TEXT, "UnicodeDecodeError", 0),
    "their own error": ("raise OSError('no')", "", 0),
    "bytes": ("bytes([233]).decode()", "", 0),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("machine"))
    blank = released(course)["sums"]
    for student, (code, saw, _) in CASES.items():
        body = code.replace("\n", "\n    ")
        double = f"def double(x):\n    {body}\n    return 2 * x"
        notebook = filled(blank, **RIGHT | {"double": double})
        for each in notebook["cells"]:
            if saw and each["metadata"].get("nbgrader", {}).get("grade_id") == "test_double":
                each["outputs"] = [{"output_type": "error", "ename": saw}]
        submit(course, student, {"sums.ipynb": notebook})
        text_file = course.folder("submitted", "tiny", student) / "k.txt"
        text_file.write_text("café au lait", "cp1252")
    grade(course)
    return course


@pytest.mark.parametrize("student", CASES)
def test_only_an_error_that_the_machine_may_explain_is_held(course, student):
    assert items(course, student)["test_double"].score == CASES[student][2]
