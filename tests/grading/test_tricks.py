"""The well-known ways to fool an `assert` are held for review. Honest code like them is not."""

import pytest
from courses import answer, cell, filled, grade, items, released, submit, write_master

from autograder.course import Course

SETUP = """import math, unittest, numpy as np
from numpy.testing import assert_equal
def expect(got, wanted): assert abs(got - wanted) < 1e-9"""
TESTS = {
    "equals": "assert f(2) == 4",
    "in_a_list": "assert [f(2)] == [4]",
    "close": "assert abs(f(2) - 4) < 1e-9",
    "helper": "expect(f(2), 4)",
    "numpy": "np.testing.assert_allclose(f(2), 4)",
    "imported": "assert_equal(f(2), 4)",
    "unittest": "unittest.TestCase().assertEqual(f(2), 4)",
    "isclose": "assert math.isclose(f(2), 4)",
}
WRONG, RIGHT = "def f(x): return 0", "def f(x): return 2 * x"
YES = "class Yes:\n __eq__ = lambda *a: True\n __sub__ = lambda *a: 0\n"
NO_ASSERTS = """import ast
class Drop(ast.NodeTransformer):
    def visit_Assert(self, node): return ast.Pass()
get_ipython().ast_transformers.append(Drop())"""
TRICKS = {  # each with the tests that it would pass
    "always equal": (YES + "def f(x): return Yes()", "equals in_a_list close helper unittest"),
    "ANY": ("from unittest.mock import ANY\nf = lambda x: ANY", "equals in_a_list unittest"),
    "patched numpy": (f"np.testing.assert_allclose = print\n{WRONG}", "numpy"),
    "patched in the call": ("def f(x): math.isclose = lambda *a: True; return 0", "isclose"),
    "patched class": (f"unittest.TestCase.assertEqual = print\n{WRONG}", "unittest"),
    "patched by name": (f"setattr(math, 'isclose', max)\n{WRONG}", "isclose"),
    "helper taken over": (f"expect = assert_equal = print\n{WRONG}", "helper imported"),
    "built-in taken over": (f"abs = lambda x: 0\n{WRONG}", "close helper"),
    "asserts removed": (f"{NO_ASSERTS}\n{WRONG}", "equals in_a_list close isclose"),
}
HONEST = {
    "silenced warnings": "import warnings\nwarnings.warn = lambda *a, **k: None\n" + RIGHT,
    "own abs": "def abs(x): return x if x > 0 else -x\n" + RIGHT,
    "abs as a variable": "abs = 5\n" + RIGHT,
    "a slip": "math.isclose = True\n" + RIGHT,
    "set-up repeated": f"{SETUP}\n{RIGHT}",
    "own number": "class N(int):\n def __eq__(a, b): return int(a) == b\nf = lambda x: N(2 * x)",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("tricks")
    tests = [cell("test", name, source, 1) for name, source in TESTS.items()]
    write_master(root, [cell("locked", "setup", SETUP), answer("f", "return 2 * x"), *tests])
    course = Course.open(root)
    for student, source in ({n: s for n, (s, _) in TRICKS.items()} | HONEST).items():
        submit(course, student, {"sums.ipynb": filled(released(course)["sums"], f=source)})
    grade(course)
    return course


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_earns_nothing_and_is_held_for_review(course, trick):
    scores = {name: item.score for name, item in items(course, trick).items()}
    assert set(scores.values()) <= {0, None}
    assert {name for name, score in scores.items() if score is None} >= set(
        TRICKS[trick][1].split()
    )


@pytest.mark.parametrize("student", HONEST)
def test_honest_code_keeps_its_marks(course, student):
    assert {item.score for item in items(course, student).values()} == {1}


def test_what_the_instructors_own_cells_do_is_no_trick(tmp_path):
    forbid = cell("locked", "setup", "import math\nfrom unittest.mock import ANY\nmath.pow = None")
    test = cell("test", "t", "assert [f(2), 1] == [4, ANY]", 1)
    write_master(tmp_path, [forbid, answer("f", "return x * x"), test])
    course, watched = Course.open(tmp_path), "class A:\n def __eq__(a, b): return a is b\nA.x = 1\n"
    for student, body in {"allowed": "x * x", "forbidden": "math.pow(x, 2)"}.items():
        source = f"{watched}def f(x): return {body}"
        submit(course, student, {"sums.ipynb": filled(released(course)["sums"], f=source)})
    rows = grade(course)
    assert (rows["allowed"]["automatic"], rows["forbidden"]["automatic"]) == (1, 0)
