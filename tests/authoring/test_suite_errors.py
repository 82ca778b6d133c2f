"""An author's error names the file, the line and the fix. Students get no solution from a suite."""

import io
import shutil
import zipfile

import pytest
from courses import REPOSITORY
from guide_example import loaded_suite, solution

from autograder.assignment.suite_files import suite_files
from autograder.authoring.bundle import bundle
from autograder.errors import UserError

HALF = {"f": solution("def f(x):", "    return x / 2")}
CLASS = {"f": solution("class f:", "    def __init__(self, x):\n        self.x = x")}
LETTER = {"f": solution("", "f = 'b'")}
MISTAKE = "e = Exercise('f', examples=[2])\n@e.mistake('no')\ndef twice(x):\n    return x * 2\n"


def members(suite):
    with zipfile.ZipFile(io.BytesIO(bundle(suite.assignment, None)["checker.zip"])) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize(
    ("answers", "text", "message"),
    [
        (HALF, "Exercise('f', examples=[1, 2)", "line 3: closing parenthesis"),
        (HALF, "Exercise('f', example=[1])", "line 3: TypeError.*'example'"),
        (HALF, "Exercise('f', [1, 2])", r"line 3: .*`examples=\[...\]`"),
        (HALF, "Exercise('f')", "line 3: `f` has no cases. Add `examples"),
        (HALF, "Exercise('f', examples=['a'])", "line 3: the solution of `f` fails.*TypeError"),
        (HALF, "Exercise('f', examples=[object()])", "line 3: an argument is a object.*made"),
        (HALF, "@Exercise('f').cases\ndef c(rng, hidden):\n    yield nil", "line 5: NameError"),
        (HALF, "Variable('f')", r"line 3: .*function or class. Write `Exercise\('f'"),
        (HALF, "Exercise('f', examples=[solved('f')])", "line 3: `f` is a solution"),
        (
            HALF,
            "s = solved('f')\ndef rule(t):\n    s(1)\nExercise('f', rule=rule, examples=[1])",
            "line 4: `f` is a solution.*trial.expected",
        ),
        (HALF, MISTAKE + "e.steps(lambda f, x: twice(x))", "line 7: `twice` is a solution"),
        (HALF, MISTAKE + "e.steps(lambda f, x: e.mistakes)", "line 7: `e`, which.*cannot be sent"),
        (CLASS, "Exercise('f', examples=[1])", r"line 3: .*not plain data. Declare .*`\.steps`"),
        (LETTER, "Exercise('f')", r"line 3: .*a value. Write `Variable\('f'\)`"),
        (LETTER, "MultipleChoice('f', {'b': 'No.'})", "line 3: 'b' has a reply, but is the master"),
        (LETTER, "MultipleChoice('f', options='xy')", "line 3: 'b' is not among the options"),
    ],
)
def test_an_error_names_its_line(tmp_path, answers, text, message):
    with pytest.raises(UserError, match=f"^suites/small/suite.py, {message}"):
        members(loaded_suite(tmp_path, answers, text))


def test_a_rule_beside_a_mistake_is_shipped_without_it(tmp_path):
    rule = "LIMIT = 7\ndef helper(x):\n    return x < LIMIT\ne.rule = lambda trial: helper(1)"
    text = "".join(members(loaded_suite(tmp_path, HALF, MISTAKE + rule)).values())
    assert "return x < LIMIT" in text
    assert "x * 2" not in text and "x / 2" not in text


def test_a_file_that_students_get_whole_may_not_declare_answers(tmp_path):
    (tmp_path / "suites/small").mkdir(parents=True)
    (tmp_path / "suites/small/rules.py").write_text("\nfrom .suite import twice")
    with pytest.raises(UserError, match="rules.py, line 2: students get all of this file"):
        members(loaded_suite(tmp_path, HALF, MISTAKE))


def test_a_deleted_suite_is_not_replaced_by_the_kits(tmp_path):
    shutil.copytree(REPOSITORY / "suites/single_neuron", tmp_path / "suites/single_neuron")
    with pytest.raises(UserError, match="has no suite in .*primers. Restore it, or copy the kit's"):
        suite_files(tmp_path, "primers")


def test_a_course_with_no_suites_is_told_that_it_uses_the_kits(tmp_path, capsys):
    assert "rules.py" in suite_files(tmp_path, "primers")
    assert "primers is marked by the kit's" in capsys.readouterr().err
