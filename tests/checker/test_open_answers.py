"""Exercises that have many right answers, or many spellings of one."""

from dataclasses import replace

import pytest
from guide_example import loaded_suite, solution

from autograder.authoring import given_away
from autograder.authoring.exercise_checks import unmarked_effects
from autograder.authoring.listed_options import missing_options
from autograder.authoring.unearned import single_case_fault
from autograder.checker.typed_answers import normalized, same_answer

FACTOR = "a = next(d for d in range(2, n) if n % d == 0)"
ANSWERS = {
    "factors": solution("def factors(n):", f"    {FACTOR}\n    return a, n // a"),
    "city": solution("", "city = 'S\\u00e3o Paulo'"),
    "choice": solution("# Set it to 'a' or 'b', e.g. by f(c) here.", "choice = 'b'"),
    "no_reply": solution("# (a) one (b) two (c) three", "no_reply = 'b'"),
    "mistyped": solution("# **a:** one, **b:** two", "mistyped = 'bb'"),
    "digit": solution("# 1) one 2) two 3) three", "digit = 2"),
    "word": solution('# Choose "mean", "median" or "mode".', "word = 'median'"),
    "bullet": solution("# - `sgd`: one\n# - `adam`: two\n# - `newton`: three", "bullet = 'adam'"),
    "whole": solution("# Is it 2, 4 or 8? Use `len` or `size`.", "whole = 4"),
    "mixed": solution("", "mixed = 2"),
    "halves": solution("def halves(x):", "    return x[:2], x[2:]"),
    "once": solution("def once(x):", "    return 2 * x + 1"),
    "twice": solution("def twice(x):", "    return 2 * x + 1"),
    "constant": solution("def constant():", "    return 7"),
    "mean": solution("def mean(x):", "    x.sort()\n    return sum(x) / 3"),
    "graded": solution("", "graded = mean([1, 2, 4])"),
}
SUITE = """
from autograder.checker.compare import Wrong

def pair(trial):
    a, b = trial.got
    if a * b != trial.args[0] or min(a, b) < 2:
        raise Wrong("they should multiply to n.")

Exercise("factors", rule=pair, examples=[12, 35, 100, 18, 77, 64])
ShortAnswer("city")
for name in ("choice", "no_reply", "mistyped"):
    MultipleChoice(name, {"a": "No."})
for name, wrong in {"digit": [1], "word": ["mean"], "bullet": ["sgd"], "whole": [2, 8]}.items():
    MultipleChoice(name, dict.fromkeys(wrong, "No."))
MultipleChoice("mixed", {"1": "No.", "3": "No."})

def each_item_once(trial):
    if sorted(np.concatenate(trial.got)) != sorted(trial.args[0]):
        raise Wrong("each item should be in one half.")

def of_text(halves, text):
    yield halves(np.array([*text]))

examples = [np.arange(4), Case("text", "abc", steps=of_text, rule=lambda trial: None), np.arange(5)]
Exercise("halves", rule=each_item_once, examples=examples)
Exercise("once", examples=[1])
Exercise("twice", examples=[1, 1])
Exercise("constant", examples=[()])
Exercise("mean", examples=[[4, 2, 1], [5, 5, 7]])
Variable("graded")
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return loaded_suite(tmp_path_factory.mktemp("open"), ANSWERS, SUITE)


def factors(suite, line):
    return suite.judge(suite.key("factors", "seed"), f"def factors(n):\n    {FACTOR}\n    {line}")


@pytest.mark.parametrize("line", ["return n // a, n // a", "return a + 1, n // a"])
def test_no_part_is_right_for_being_like_the_solution(suite, line):
    verdict = factors(suite, line)
    assert verdict.status == "wrong" and "Line 3" in verdict.says
    assert "Already right" not in verdict.says and "too high" not in verdict.says


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("print(a, n // a)", "wrong"),
        ("return a", "wrong"),
        ("return f'{a} x {n // a}'", "unjudged"),
    ],
)
def test_a_result_that_the_rule_cannot_unpack(suite, line, status):
    assert factors(suite, line).status == status


@pytest.mark.parametrize(
    ("name", "value", "credit"),
    [("city", "Sa\u0303o Paulo", 1), ("choice", ["B"], 1), ("choice", ["a", "b"], 0)],
)
def test_another_spelling(suite, name, value, credit):
    assert suite.judge(suite.key(name, "seed"), f"{name} = {value!r}").credit == credit


def test_an_offered_option_that_the_check_would_refuse(suite):
    faults = [fault for _, fault in missing_options(suite, suite.assignment.masters[0])]
    assert [fault.split(",")[0] for fault in faults] == [
        "the question offers 'c'",
        "the question offers 'b'",
        "the question offers '3'",
        "the question offers 'mode'",
        "the question offers 'newton'",
    ]


def test_the_right_option_is_not_the_only_number(suite):
    assert suite.key("mixed", None).question.options == ["1", "2", "3"]
    assert suite.judge(suite.key("mixed", "seed"), "mixed = 2").credit == 1


def test_no_array_is_right_for_being_like_the_solution(suite):
    key = suite.key("halves", None)
    verdict = suite.judge(
        replace(key, cases=key.cases[:1]), "def halves(x):\n  return x[:2], x[:2]"
    )
    assert verdict.status == "wrong" and "Already right" not in verdict.says


def test_each_case_names_its_own_arguments(suite):
    key = suite.key("halves", None)
    assert [case.parameters for case in key.cases] == [["x"], ["text"]] and not key.parameters


def test_an_exercise_needs_more_than_one_input(suite):
    names = ["once", "twice", "constant", "mean", "graded"]
    assert [name for name in names if single_case_fault(suite, name)] == ["once", "twice"]


def test_a_change_of_an_argument_that_is_not_marked_gets_a_note(suite):
    assert "also changes an argument" in next(unmarked_effects(suite, "mean"))
    assert not [*unmarked_effects(suite, "halves")]


def test_a_graded_value_as_the_result_of_a_visible_case(suite):
    assert "the answer to `graded`" in next(given_away.in_cases(suite))


@pytest.mark.parametrize(
    ("typed", "right", "is_same"),
    [
        ("CO₂", "CO2", True),
        ("h2o", "H₂O", True),
        ("O(n²)", "O(n^2)", True),
        ("s^-1", "s⁻¹", True),
        ("CO₃", "CO2", False),
        ("10²", 102, False),
    ],
)
def test_subscripts_and_superscripts_may_be_typed_plainly(typed, right, is_same):
    assert same_answer(normalized(typed), normalized(right), None) == is_same
