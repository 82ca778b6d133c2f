"""Work that the grader saves itself must not change what it finds."""

import dis
import json
from dataclasses import replace

import pytest
from small_kit import SUITE, change, course_and_kit

from autograder.assignment.load import load_assignment
from autograder.assignment.released_keys import key_for_grading
from autograder.assignment.suite import Suite
from autograder.authoring.bundle import bundle
from autograder.checker.compare import expect
from autograder.checker.diagnose.results import objection
from autograder.checker.key import KeyCase
from autograder.checker.probe import Outcome
from autograder.checker.source import names_in
from autograder.grading.scoring.runner import _may_write_to_a_library

SQUARED = "def double(x):\n    return x * x"


def test_a_rule_sees_each_result_of_a_case_once():
    seen = []

    def rule(trial):
        seen.append(trial.got)
        expect(trial.got, trial.expected)

    def got(value):
        return [Outcome.deserialized(json.loads(json.dumps({"value": value})))]

    one, two = (KeyCase("", [[]], [{"value": right}], rule, {}, False) for right in (1, 2))
    passes = [objection(one, got(value)) is None for value in (1, 2, 1, 2, True)]
    assert passes == [True, False, True, False, True]
    assert repr(seen) == "[1, 2, True]"
    assert objection(two, got(1))
    assert not objection(one, got(2), expected=got(2))
    made_up = [objection(one, [replace(got(1)[0], value=value)]) is None for value in (1, 3)]
    assert made_up == [True, False]


@pytest.fixture
def built(tmp_path, monkeypatch):
    course, _ = course_and_kit(tmp_path, monkeypatch, suite=True)
    archive = bundle(load_assignment(course, "twice"), None)["checker.zip"]
    (course.folder("source", "twice") / "checker.zip").write_bytes(archive)
    return course


def test_listed_mistakes_are_run_only_on_hidden_cases(built, monkeypatch):
    suite = Suite(load_assignment(built, "twice"))
    key, answer, made = key_for_grading(suite, "double", "seed"), suite.function, []
    monkeypatch.setattr(suite, "function", lambda *args: made.append(args) or answer(*args))
    for number, case in enumerate(key.cases):
        assert key.mistakes[0].behaviour(number)[0].value == case.args[0][0] ** 2
        assert bool(made) == case.hidden
    assert suite.judge(key, SQUARED).mistake == "squared"


def test_an_outdated_release_is_not_believed(built):
    change(built.root, SUITE, '"x * x"', '"x * x * x"')
    suite = Suite(load_assignment(built, "twice"))
    assert suite.judge(key_for_grading(suite, "double", "seed"), SQUARED).mistake != "squared"


def test_names_are_read_from_code_as_dis_reads_them():
    lines = [f"a{number} = b{number}()" for number in range(300)]
    cell = compile("\n".join([*lines, f"def f():\n    global a9; {'; '.join(lines)}"]), "", "exec")
    for code in (cell, *(each for each in cell.co_consts if hasattr(each, "co_code"))):
        steps = [*dis.get_instructions(code)]
        for kind in ("LOAD_NAME", "STORE_NAME", "LOAD_GLOBAL", "STORE_GLOBAL"):
            assert [*names_in(code, kind)] == [s.argval for s in steps if s.opname == kind]


@pytest.mark.parametrize(
    ("body", "by_accident"),
    [
        ("node.grad = 0", False),
        ("tape = [node]; tape[-1].grad += 1", False),
        ("plt.title = 'a'", True),
        ("import numpy as node; node.pi = 3", True),
        ("global np; np = np; np.pi = 3", True),
        ("type(node).shape = 0", True),
        ("setattr(node, 'grad', 0)", True),
    ],
)
def test_libraries_are_watched_where_code_may_change_them(body, by_accident):
    source = f"def f(node):\n    {body}"
    assert _may_write_to_a_library(source, False) == by_accident
    assert _may_write_to_a_library(source, True)
