"""An exercise that would fail a right answer, or give its answer away, stops the build."""

import pytest
from courses import cell
from guide_example import loaded_suite, solution

from autograder.assignment.master_forms import master_of
from autograder.authoring import given_away
from autograder.authoring.exercise_checks import declaration_fault
from autograder.authoring.hidden_names import hidden_names
from autograder.errors import UserError

SETUP = "import datetime, time, numpy as np, pandas as pd"
PLAIN = "e = Exercise('f', examples=[2, 3, 4])\n"
TABLE = "return pd.DataFrame({'n': [x, 1, x], 'name': list('abc')})"


def function(body):
    return {"f": solution("def f(x):", f"    {body}")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN * 2, "4: `f` is already declared, in .*line 3"),
        (PLAIN.replace("'f'", "'g'"), "3: no master marks `g`, and nothing declares `f`"),
        (PLAIN + "e.edit('m', {'/ 2': '/ ('}, 'no')", "4: after the edit m, .* not valid Python"),
        (PLAIN + "@e.steps\ndef s(f, x, *, g):\n    yield 1", "3: the steps `s` take `g`"),
    ],
)
def test_a_slip_in_the_suite(tmp_path, text, message):
    with pytest.raises(UserError, match=f"^suites/small/suite.py, line {message}"):
        loaded_suite(tmp_path, function("return x / 2"), text).key("f", None)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return time.time() - x", "depends on the clock"),
        ("return datetime.date.today().year - x", "today's date"),
        (TABLE + ".sort_values('n')", "sorts equal values"),
        (TABLE + ".sort_values('n', kind='stable')", ""),
        (TABLE + ".sort_values(['n', 'name'])", ""),
    ],
)
def test_a_result_that_right_answers_may_not_share(tmp_path, body, said):
    fault = declaration_fault(loaded_suite(tmp_path, function(body), PLAIN, SETUP), "f")
    assert said in fault and bool(fault) == bool(said)


@pytest.mark.parametrize(
    ("line", "is_shown"),
    [
        ("assert q == 'B'", True),
        ("def later():\n    return np.isclose(mean, 0.43)", True),
        ("assert q in ['a', 'b']", False),
        ("assert q.strip() in ('b', 'B')", True),
        ("if q == 'a' or q == 'b': pass", False),
        ("assert 0 < mean < 1", False),
    ],
)
def test_a_graded_answer_in_a_supplied_cell(graded, line, is_shown):
    notebook = {"cells": [cell("locked", "supplied", line)]}
    master = master_of("n", notebook, notebook, notebook)
    assert bool([*given_away.in_cells(graded, master)]) == is_shown


def test_a_graded_value_in_a_visible_case(graded):
    [fault] = given_away.in_cases(graded)
    assert "visible cases of `f`, and one holds the answer to `mean`" in fault


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    answers = {"q": solution("", "q = 'b'"), "mean": solution("", "mean = 3 / 7")}
    text = "MultipleChoice('q', options='ab')\nVariable('mean')\n"
    text += "Exercise('f', examples=[solved('mean')])"
    return loaded_suite(tmp_path_factory.mktemp("graded"), answers | function("return -x"), text)


@pytest.mark.parametrize(
    ("comment", "supplied", "hidden_test", "name"),
    [
        ("", "print(math.floor(y))", "", "math"),
        ("", "print(y)", "assert helper", "helper"),
        ("# Import math.", "print(math.floor(y))", "", ""),
        ("", "import math\nprint(math.floor(y))", "", ""),
    ],
)
def test_supplied_code_that_needs_a_hidden_name(comment, supplied, hidden_test, name):
    def notebook(body, test):
        answer = cell("answer", "y", f"{comment}\n{body}\n{supplied}")
        return {"cells": [answer, cell("test", "t", test, 1)]}

    written = notebook("import math\nhelper = 2\ny = math.pi", hidden_test)
    master = master_of("n", written, notebook("", hidden_test), notebook("", ""))
    assert [fault.split("`")[1] for _, fault in hidden_names(master)] == [name] * bool(name)
