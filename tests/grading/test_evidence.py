"""A zero needs evidence: what else a notebook does, or the machine, cannot cost a right answer."""

import json

import pytest
from courses import (
    RIGHT,
    cell,
    filled,
    grade,
    items,
    kit_course,
    released,
    settings,
    submit,
    tiny_cells,
    tiny_course,
    with_cell,
    write_master,
)

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.checker import judge as judging
from autograder.errors import GraderFailure
from autograder.sandbox import session

NAME = "single-neuron"
FIRST = "1_read_and_impute.ipynb"
THIRD, FOURTH = "3_forward_and_backward.ipynb", "4_loss_and_accuracy.ipynb"
DAMAGE = [
    "np.random.seed = 42",
    "import random\nrandom.seed = 42",
    "plt.xlabel = 'epoch'",
    "plt.show = 1; plt.close = 2; plt.subplots = 3",
    "np.asarray = np.mean = None",
    "np.random = 4",
    "import json, warnings\njson.dumps = warnings.catch_warnings = print",
    "import builtins\nbuiltins.isinstance = 0",
    "plt.Axes.set_xlabel = 'epoch'",
    "np.seterr(all='raise')",
]
AFTER_THE_CHECK = [
    "limit = 0.9",
    "for limit in [0.3, 0.9]: print(limit)",
    "SETTINGS['limit'] = 0.9",
    "del SETTINGS",
    "np = plt = None",
    "def predict(inputs, weights):\n    while True: pass",
    "import os; os.chdir('/usr')\nopen = None",
]
PREDICT = """
limit, SETTINGS = 0.5, {"limit": 0.5}
open("mine.txt", "w").close()
def predict(inputs, weights):
    open("mine.txt").close()
    return np.where(forward(inputs, weights) > max(limit, SETTINGS["limit"]), 1, 0)"""
PLOT = """def plot_history(losses, accuracies):
    for series, name in (losses, "Loss"), (accuracies, "Accuracy"):
        plt.subplots()[1].set_xlabel("Iteration")
        plt.plot(series); plt.xlabel("Iteration"); plt.ylabel(name); plt.show()"""
GLOBAL = """def train_model(x, y, test_x, test_y, weights, iterations):
    global accuracy
    losses, accuracies = [], []
    for _ in range(iterations):
        outputs = forward(x, weights)
        weights = backward(x, y, outputs, weights)
        accuracy = np.mean(predict(test_x, weights) == test_y)
        losses.append(np.mean(y - outputs)); accuracies.append(accuracy)
    return weights, losses, accuracies"""
WRONG_SIGMOID = "def sigmoid(x): return 1 / (1 + np.exp(-x))"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = settings(kit_course(tmp_path_factory.mktemp("kit")), "[limits]\nseconds = 2")
    assignment = load_assignment(course, NAME)

    def send(student, answers, sources=("",), after="progress", others=()):
        files = sample_submission(assignment, {"plot_history": PLOT} | answers)
        fourth = json.loads(files[FOURTH])
        for source in reversed(sources):
            fourth = with_cell(fourth, source, after)
        submit(course, student, {name: files[name] for name in others} | {FOURTH: fourth}, NAME)

    send("last", {}, DAMAGE)
    send("first", {}, DAMAGE, after="setup")
    for number, source in enumerate(AFTER_THE_CHECK):
        send(
            f"later {number}",
            {"sigmoid": WRONG_SIGMOID, "predict": PREDICT},
            [source],
            others=[THIRD],
        )
    inside = "def accuracy(p, y):\n np.random.seed = 42\n return np.mean(p == y)"
    send("inside", {"accuracy": inside})
    send("global", {"train_model": GLOBAL})
    send("library", {"accuracy": "def accuracy(p, y):\n import rare.tools\n return 1"})
    send("undrawn", {"train_model": "def train_model(*arguments): return 1 / 0"}, others=[FIRST])
    grade(course, assignment=NAME)
    return course


def lost(course, student):
    found = items(course, student, NAME).values()
    return {i.title: i for i in found if i.score != i.points and i.status != "not handed in"}


@pytest.mark.parametrize("place", ["first", "last"])
def test_an_overwritten_library_costs_nothing(course, place):
    assert lost(course, place) == {}


def test_a_function_that_overwrites_a_library_is_still_judged(course):
    assert lost(course, "inside") == {}


@pytest.mark.parametrize("number", range(len(AFTER_THE_CHECK)), ids=AFTER_THE_CHECK)
def test_code_after_its_check_cannot_cost_an_answer_marks(course, number):
    assert list(lost(course, f"later {number}")) == ["sigmoid"]


def test_a_function_that_overwrites_another_is_named_and_marked_down(course):
    [item] = lost(course, "global").values()
    assert (item.title, item.mistake) == ("train_model", "overwrites_a_function")
    assert 0 < item.score < item.points and "`global accuracy`" in item.message


def test_a_missing_library_is_named(course):
    item = lost(course, "library")["accuracy"]
    assert item.score is None and "`rare`" in item.message


def test_a_figure_that_an_earlier_mistake_prevents_is_explained(course):
    item = items(course, "undrawn", NAME)["plot_history"]
    assert item.score == item.points and "ZeroDivisionError" in item.figure_note


def test_a_string_argument_is_the_literal_that_the_student_wrote(tmp_path):
    course, name = kit_course(tmp_path), "deep-network"
    assignment = load_assignment(course, name)
    source = assignment.answer_cell("forward").worked
    assert '== "relu"' in source or '== "sigmoid"' in source
    files = sample_submission(assignment, {"forward": source.replace('== "', 'is "')})
    submit(course, "s", dict([min(files.items())]), name)
    grade(course, assignment=name)
    assert items(course, "s", name)["forward"].status == "passed"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import rare", "`rare`"),
        ("import socket; socket.socket()", "does not allow"),
        ("raise OSError(28, 'No space left on device')", "disk is full"),
    ],
)
def test_an_answer_that_the_machine_stops_is_held_and_never_cached(tmp_path, line, reason):
    course = tiny_course(tmp_path)
    answer = f"def double(x):\n {line}\n return 2 * x"
    submit(
        course, "s", {"sums.ipynb": filled(released(course)["sums"], **RIGHT | {"double": answer})}
    )
    row = grade(course)["s"]
    assert row["state"] == "needs a person" and reason in row["problems"][0]
    assert items(course, "s")["test_double"].score is None
    assert grade(course)["s"]["regraded"]


def test_a_failure_of_the_machine_is_retried_within_the_run(tmp_path, monkeypatch):
    course, start, failures = tiny_course(tmp_path), session.Process, [GraderFailure("No room.")]
    submit(course, "s", {"sums.ipynb": filled(released(course)["sums"], **RIGHT)})

    def fails_once(*arguments):
        if failures:
            raise failures.pop()
        return start(*arguments)

    monkeypatch.setattr(session, "Process", fails_once)
    assert grade(course)["s"]["automatic"] == 8 and not failures


@pytest.mark.long
def test_a_failure_of_pythons_parser_in_a_thread_is_retried(tmp_path, monkeypatch):
    course, name = kit_course(tmp_path), "primers"
    submit(course, "s", sample_submission(load_assignment(course, name), {}), name)
    judge, failures = judging._judge, [SystemError("AST constructor recursion depth mismatch")]

    def fails_once(*arguments):
        if failures:
            raise failures.pop()
        return judge(*arguments)

    monkeypatch.setattr(judging, "_judge", fails_once)
    assert grade(course, assignment=name)["s"]["problems"] == [] and not failures


def test_a_written_answer_in_a_distant_cell_is_shown(tmp_path):
    course = tiny_course(tmp_path)
    notebook = with_cell(released(course)["sums"], "Minus times minus.", "setup", "markdown")
    submit(course, "s", {"sums.ipynb": notebook})
    grade(course)
    assert "Minus times minus." in items(course, "s")["why"].answer


def test_a_figure_that_matplotlib_cannot_render_is_explained(tmp_path):
    course, cells = tiny_course(tmp_path), tiny_cells()
    cells[0].source = "import matplotlib.pyplot as plt\ntitle = 'Twice'"
    cells.insert(3, cell("locked", "draw", "plt.title(title)"))
    write_master(tmp_path, cells)
    notebook = filled(released(course)["sums"], **RIGHT)
    submit(course, "s", {"sums.ipynb": with_cell(notebook, "title = '$x^$'", "setup")})
    grade(course)
    item = items(course, "s")["test_double"]
    assert item.score == 3 and "could not draw it" in item.figure_note
