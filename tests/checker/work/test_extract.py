"""A function taken from an earlier notebook does what it did at its check."""

import pytest

from autograder.checker.work.extract import define_at_checks, without_unused_cells

CHECK = "CHECK"
LOOKUP = "def f():\n    return TABLE['a']"
NOTEBOOKS = {
    "an entry set later": ["TABLE = {}", "TABLE['a'] = 1", LOOKUP, CHECK],
    "append": ["L = []", "L.append(1)", "def f(): return L[0]", CHECK],
    "a loop": ["TABLE = {}\nfor k in 'ab':\n    TABLE[k] = 1", LOOKUP, CHECK],
    "a comprehension": ["L = []\n[L.append(n) for n in [1]]", "def f(): return L[0]", CHECK],
    "if": ["TABLE = {}", "if True:\n    TABLE.update(a=1)", LOOKUP, CHECK],
    "try": [
        "try:\n    from nowhere import K\nexcept ImportError:\n    K = 1",
        "f = lambda: K",
        CHECK,
    ],
    "a decorator that registers": [
        "TABLE = {}\ndef register(g):\n    TABLE[g.__name__] = g()\n    return g",
        "@register\ndef a(): return 1",
        LOOKUP,
        CHECK,
    ],
    "a class attribute": ["class C: k = 0", "C.k = 1", "def f(): return C().k", CHECK],
    "a method": [
        "class C:\n    def set(self, k): self.k = k\nc = C()",
        "c.set(1)",
        "def f(): return c.k",
        CHECK,
    ],
    "global": ["def setup():\n    global K\n    K = 1", "setup()", "def f(): return K", CHECK],
    "filled by a function": ["TABLE = {}\ndef fill(t): t['a'] = 1", "fill(TABLE)", LOOKUP, CHECK],
    "an alias": ["TABLE = {}", "t = TABLE\nt['a'] = 1", LOOKUP, CHECK],
    "an array filled in place": [
        "import numpy as np\nA = np.zeros((2, 2))\nnp.fill_diagonal(A, 1)",
        "def f(): return A[0, 0]",
        CHECK,
    ],
    "an own module": ["import own_helper", "own_helper.K = 1", "f = lambda: own_helper.K", CHECK],
    "%run": ["%run own_helper.py", "def f(): return K + 1", CHECK],
    "under ready": [
        "from checker import ready",
        "if ready('g'):\n    K = 1",
        "f = lambda: K",
        CHECK,
    ],
    "redefined after": ["def f(): return 1", CHECK, "def f(): return 2"],
    "helper redefined after": ["g = lambda: 1", "def f(): return g()", CHECK, "g = lambda: 2"],
    "entry changed after": ["TABLE = {'a': 1}", LOOKUP, CHECK, "TABLE['a'] = 2"],
    "builtin hidden after": ["def f(): return max(0, 1)", CHECK, "max = 5"],
    "helper only below": ["K = 1", "def f(): return g()", CHECK, "def g(): return K", "K = 2"],
    "name reused": ["def f(): return 1", "f = f()", CHECK],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_helper.py").write_text("K = 0")
    (tmp_path / "checker.py").write_text("def ready(*names): return False")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def taken(cells):
    code = [each for each in cells if each != CHECK]
    return define_at_checks(*without_unused_cells(code, {"f": cells.index(CHECK)}), {})["f"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_function_is_taken_as_its_check_saw_it(name):
    assert taken(NOTEBOOKS[name])() == 1


def test_experiments_that_only_use_the_function_are_not_run(tmp_path):
    slow = "def slow(t):\n    open('ran', 'w').close()\n    return f()"
    cells = ["TABLE = {'a': 1}", "def f(): return TABLE.get('a')", slow, "slow(TABLE)\nx = slow(1)"]
    assert taken([*cells, CHECK])() == 1
    assert not (tmp_path / "ran").exists()


def test_an_overwritten_library_function_does_not_follow():
    assert taken(["import math\nmath.floor = 3", "def f(): return math.floor(1.5)", CHECK])() == 1
