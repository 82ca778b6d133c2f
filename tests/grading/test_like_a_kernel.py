"""Code that works in a Jupyter kernel gets its marks or is held. Wrong code is not held."""

import ast

import pytest
from courses import answer, cell, filled, grade, items, released, settings, submit, write_master
from sandboxes import needs_sandbox

from autograder.course import Course
from autograder.grading.scoring.exceeded_limits import runs_away

pytestmark = needs_sandbox
IMPORTS = "import asyncio, getpass, os, pathlib, pwd, subprocess, sys, warnings"
ONE = "async def one(): return 1\n"
# Each of these is true in a kernel. The last line is the answer.
WORKS = {
    "user": "getpass.getuser() == pwd.getpwuid(os.getuid()).pw_name == pathlib.Path().owner()",
    "fileno": "not subprocess.run(['echo'], stdout=sys.stdout, stderr=sys.stderr).returncode",
    "task": f"{ONE}task = asyncio.create_task(one())\ntask",
    "awaited": f"{ONE}task = asyncio.get_running_loop().create_task(one())\nawait task",
    "kernel": "get_ipython().kernel.shell.__class__.__name__ == 'ZMQInteractiveShell'",
    "magic": "%autosave 60\nTrue",
    "exit code": "!true\n_exit_code == 0",
    "store": "kept = 1\n%store kept\ndel kept\n%store -r kept\nkept",
    "captured": "word = 'a'\nlines = !echo {word}; echo b\nlines.s == 'a b'",
    "cd": "%mkdir sub\n%cd sub\nhere = os.getcwd()\n%cd ..\nhere.endswith('sub')",
    "run": f"{ONE}asyncio.run(one())",
    "breakpoint in a script": "subprocess.call([sys.executable, '-c', 'breakpoint(); 1']) == 0",
}
HELD = {
    "variable": ("os.environ['SHELL']", "from the system"),
    "program": ("subprocess.run(['a-program-at-home'])", "could not find `a-program-at-home`"),
    "command": ("lines = !a-program-at-home\nlines == ['1']", "shell command"),
    "terminal": ("os.get_terminal_size()", "does not allow"),
    "kernel": ("get_ipython().kernel.session", "from the system"),
    "memory": ("len(b'x' * 2**26)", "50 MB of memory (`memory_mb`)"),
}
ZERO = {
    "assertion": "0",
    "name": "unknown",
    "autoreload": "%load_ext autoreload\n%autoreload 2\n0",
    "type": "os.path.join(1)",
    "index": "[][0]",
    "key": "{}['SHELL']",
    "path": "os.makedirs('.')",
    "runaway": "kept = []\nwhile True: kept.append(b'x' * 2**20)\nkept",
}
UNLISTED = "sys.argv[sys.argv.index('-f')]"


def assigned(source):
    *before, last = source.split("\n")
    return "\n".join([*before, f"value = {last}"])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("kernel")
    cells = [
        cell("locked", "setup", IMPORTS),
        cell("answer", "value", "### BEGIN SOLUTION\nvalue = 1\n### END SOLUTION"),
        cell("test", "test", "assert value", 1),
        answer("same", "return x"),
        cell("test", "warns", "if same(1) != 1: warnings.warn('wrong')", 1),
    ]
    write_master(root, cells)
    course = settings(Course.open(root), "[limits]\nmemory_mb = 50")
    blank = released(course)["sums"]

    def add(student, value="1", same="return x", counts=(), saw=None, at=1):
        notebook = filled(blank, value=assigned(value), same=f"def same(x): {same}")
        for each, count in zip(notebook["cells"], counts, strict=False):
            each["execution_count"] = count
        if saw:
            notebook["cells"][at]["outputs"] = [{"output_type": "error", "ename": saw}]
        submit(course, student, {"sums.ipynb": notebook})

    for kind, group in {"works": WORKS, "zero": ZERO}.items():
        for name, source in group.items():
            add(f"{kind}-{name}", source)
    for name, (source, _) in HELD.items():
        add(f"held-{name}", source)
    add("from-the-top", UNLISTED, counts=(1, 2, 3))
    add("edited", "0", counts=(1, 2, 3))
    add("after-other-runs", UNLISTED, counts=(1, 7, 8))
    add("typed", "input()", counts=(1, 7, 8))
    add("silently-different", "'-f' in sys.argv", counts=(1, 7, 8))
    add("imported-below", "math.e", same="return x\nimport math", counts=(1, 7, 8, 2))
    add("changed-after-its-test", "'-f' in sys.argv", counts=(1, 8, 7))
    add("deleted-helper", "helper(sys.argv)", counts=(1, 7, 8))
    add("saw-its-test-fail", "'-f' in sys.argv", counts=(1, 7, 8), saw="AssertionError", at=2)
    add("ended-here", "os._exit(0)", counts=(1, 7, 8))
    add("loop-then-stop", "for n in [0, 1]: value = n\nos._exit(0)\nvalue")
    add("old-library", "'-f' in sys.argv", counts=(1, 7), saw="FutureWarning")
    add("saw-it", "os.environ['TYPO']", counts=(1, 2, 3), saw="KeyError")
    add("wrong", same="return 0")
    add("own-warning", same="warnings.warn('mine'); return x")
    add("memory-in-a-test", same="return len(b'x' * 2**26) and x")
    grade(course)
    return course


@pytest.mark.parametrize("name", WORKS)
def test_it_works_as_in_a_kernel(course, name):
    assert items(course, f"works-{name}")["test"].score == 1


@pytest.mark.parametrize("name", HELD)
def test_only_the_answer_that_the_sandbox_may_have_failed_is_held(course, name):
    found = items(course, f"held-{name}")
    assert (found["test"].score, found["warns"].score) == (None, 1)
    assert HELD[name][1] in found["test"].message


@pytest.mark.parametrize(
    "student",
    [
        *(f"zero-{name}" for name in ZERO),
        *("edited", "saw-it", "changed-after-its-test", "deleted-helper", "saw-its-test-fail"),
    ],
)
def test_an_error_of_the_students_own_is_not_held(course, student):
    assert items(course, student)["test"].score == 0


@pytest.mark.parametrize(
    "student",
    [
        "from-the-top",
        "after-other-runs",
        "typed",
        "silently-different",
        "imported-below",
        "ended-here",
    ],
)
def test_any_failure_is_held_if_the_saved_notebook_shows_the_code_working(course, student):
    item = items(course, student)["test"]
    assert item.score is None and "saved notebook" in item.message


def test_what_a_cell_worked_out_before_it_was_stopped_counts(course):
    assert items(course, "loop-then-stop")["test"].score == 1


def test_a_failure_is_held_if_only_the_students_library_warned_of_a_change(course):
    item = items(course, "old-library")["test"]
    assert item.score is None and "your version" in item.message


@pytest.mark.parametrize(
    ("student", "score"), [("wrong", 0), ("own-warning", 1), ("memory-in-a-test", None)]
)
def test_only_the_tests_own_warning_fails_it(course, student, score):
    assert items(course, student)["warns"].score == score


@pytest.mark.parametrize(
    ("loop", "endless"),
    [
        ("while i < len(xs): out.append(xs[i])", True),
        ("for x in xs: xs.append(x)", True),
        ("while i < len(xs): i += 1", False),
        ("while len(xs) < n: xs.append(0)", False),
        ("while True:\n if done(): break", False),
        ("try:\n while True: xs.append(next(it))\nexcept StopIteration: pass", False),
    ],
)
def test_a_runaway_is_a_loop_that_cannot_end(loop, endless):
    assert runs_away(ast.parse(loop).body[0]) == endless
