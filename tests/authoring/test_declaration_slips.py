"""A slip in a declaration or a check cell stops the release, with its place and its fix."""

import pytest
from courses import answer, run, tested, write_master
from guide_example import loaded_suite, solution

from autograder.authoring.audit import audit_exercise
from autograder.authoring.exercise_checks import declaration_fault
from autograder.authoring.release_checks import read_for_release
from autograder.course import Course
from autograder.errors import UserError

PLAIN = "e = Exercise('f', examples=[2, 3, 4])\n"
RULED = "\nExercise('f', rule=rule, examples=[2, 3, 4])"


def function(body):
    return {"f": solution("def f(x):", f"    {body}")}


HALF = function("return x / 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "e.edit('m', {'/': '*'}, 'no', credit=50)", "4: the credit is 50.*from 0 to 1"),
        (PLAIN + "e.mistake('no', credit=-0.5)", "4: the credit is -0.5"),
        (PLAIN + "e.mistake('no', sign='(')", "4: `sign` is not a regular expression"),
        (PLAIN + "e.edit('m', ['/', '*'], 'no')", "4: the edit is .*dictionary"),
        ("ShortAnswer('q', {0.5: 'no'}, credits={0.5: 25})", "3: the credit is 25"),
        ("MultipleChoice('q', {'a': 0.5})", "3: the reply to 'a' is 0.5"),
        ("Exercise('f', tolerance='1%')", "3: `tolerance` is '1%'.*as a number"),
        ("Exercise('f', examples=[Case('a', 1, tolerance='1%')])", "3: `tolerance` is '1%'"),
        ("Exercise('f', random='no')", "3: `random` is 'no'"),
        ("Exercise('f', rule='mine')", "3: `rule` is 'mine'"),
        ("Exercise('f', harmless=['x'])", "3: `harmless` is"),
        ("Case('a', 1, also=[2])", "3: `also` is"),
    ],
)
def test_a_wrong_argument_names_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=f"^suites/small/suite.py, line {message}"):
        loaded_suite(tmp_path, HALF, text).key("f", None)


@pytest.mark.parametrize(
    ("answers", "text", "line", "fix"),
    [
        (function("return np.random.random(x)"), PLAIN, 3, "Add `random=True`"),
        (function("return np.random.default_rng().random(x)"), PLAIN, 3, "Add `random=True`"),
        (function("import random; return random.random() < 0.2"), PLAIN, 3, "Add `random=True`"),
        (
            {"f": solution("", "f = np.random.default_rng().random(9)")},
            "Variable('f')",
            3,
            "rng(0)",
        ),
        (HALF, "def rule(t):\n    return t.got == t.expected" + RULED, 3, "raise Wrong("),
        (HALF, "def rule(t):\n    if t.got < 0:\n        return False" + RULED, 3, "raise Wrong("),
        (HALF, "def rule(t):\n    yield 'slip'" + RULED, 3, "@gathering"),
        (HALF, PLAIN + "@e.steps\ndef use(f, x):\n    f(x)", 4, "Write `yield`"),
    ],
)
def test_a_slip_that_shows_when_it_is_run(tmp_path, answers, text, line, fix):
    fault = declaration_fault(loaded_suite(tmp_path, answers, text), "f")
    assert fault.startswith(f"suites/small/suite.py, line {line}: ") and fix in fault


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("np.random.seed(x); return np.random.random(x)", PLAIN),
        ("return sorted(np.random.permutation(x))", PLAIN),
        ("return np.random.random(x)", "Exercise('f', examples=[2], random=200)"),
        ("return np.random.random(x)", "def rule(t):\n    numbers = len(t.got)" + RULED),
    ],
)
def test_chance_that_fails_no_right_answer_is_allowed(tmp_path, body, text):
    assert declaration_fault(loaded_suite(tmp_path, function(body), text), "f") == ""


def test_build_stops_for_a_forgotten_random(tmp_path):
    loaded_suite(tmp_path, function("return np.random.random(x)"), PLAIN)
    with pytest.raises(UserError, match="line 3: .*`random=True`"):
        run(Course.open(tmp_path), "build")
    assert not (tmp_path / "release").exists()


def test_build_notes_a_lost_def_line_and_unmarked_printing(tmp_path):
    loaded_suite(tmp_path, {"f": "def f(x):\n    print(x)\n    return x / 2"}, PLAIN)
    output = run(Course.open(tmp_path), "build")
    assert "is released without the line that defines `f`" in output
    assert "line 3: the solution of `f` also prints" in output


def test_each_fault_of_the_audit_has_a_place(tmp_path):
    suite = loaded_suite(tmp_path, HALF, PLAIN + "e.edit('same', {'/ 2': '* 0.5'}, 'no')")
    faults = audit_exercise(suite.assignment, "f").placed_faults()
    assert faults and all(each.startswith("suites/small/suite.py, line 3: ") for each in faults)


@pytest.mark.parametrize(
    ("checked", "marked", "message"),
    [
        ("f", '"a", "g"', "`check` names `f`, but `marks` names `g`"),
        ("g", '"b", "g"', "`marks` names the assignment `b`"),
        ("f", '"a", "f"', "an earlier cell already marks `f`"),
    ],
)
def test_a_copied_check_cell_with_an_old_name(tmp_path, checked, marked, message):
    marks = "from autograder.hidden import marks\nmarks({})"
    cells = [
        answer("f", "return x / 2"),
        tested("f", 'check("f")', marks.format('"a", "f"'), 1),
        answer("g", "return x * 3"),
        tested("g", f'check("{checked}")', marks.format(marked), 1),
    ]
    write_master(tmp_path, cells, assignment="a")
    with pytest.raises(UserError, match=rf"cell 4 \(`test_g`\): {message}"):
        read_for_release(Course.open(tmp_path), "a")


def test_wrong_answers_that_are_only_signs_get_different_names(tmp_path):
    text = PLAIN + "MultipleChoice('q', {'<': 'Too strict.', '>': 'The wrong way round.'})"
    answers = HALF | {"q": "### BEGIN SOLUTION\nq = '<='\n### END SOLUTION"}
    mistakes = loaded_suite(tmp_path, answers, text).exercises["q"].mistakes
    assert [each.name for each in mistakes] == ["answers_", "answers__2"]


def test_arguments_in_a_list_are_told_to_be_a_tuple(tmp_path):
    answers = {"f": solution("def f(a, b):", "    return a * b")}
    with pytest.raises(UserError, match="several arguments is a tuple"):
        loaded_suite(tmp_path, answers, "Exercise('f', examples=[[1, 2], [3, 4]])").key("f", None)
