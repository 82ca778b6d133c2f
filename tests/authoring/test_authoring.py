"""Making a course one's own: the guide's worked example, the build, and an audit that can fail."""

import json
import shlex

import nbformat
import pytest
from courses import REPOSITORY, grade, items, kit_course, place_of, run, submit
from guide_example import BLOCKS, edit, follow_the_guide

from autograder.assignment.load import load_assignment
from autograder.authoring.audit import audit_exercise
from autograder.authoring.new_course import copy_course
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course
from autograder.errors import UserError


@pytest.fixture
def course(tmp_path):
    """With only the guide's new assignment."""
    return follow_the_guide(tmp_path)


@pytest.mark.long
def test_the_guides_example_works_from_the_edit_to_the_mark(tmp_path):
    kit_course(tmp_path)
    course, name = follow_the_guide(tmp_path), "4_loss_and_accuracy.ipynb"
    master = nbformat.read(tmp_path / "source/single-neuron" / name, 4)
    master.cells[0].source += "\n\nWelcome to our own course."
    master.cells[place_of(master, "check_accuracy")].metadata.nbgrader.points = 20
    nbformat.write(master, tmp_path / "source/single-neuron" / name)
    (tmp_path / "source/integrity.md").write_text("Our own rules.")
    for line in BLOCKS[-1][2].splitlines():
        run(course, *shlex.split(line)[1:])
    released = (tmp_path / "release/single-neuron" / name).read_text()
    assert "Welcome to our own course." in released and "Our own rules." in released

    for assignment, exercise, body, mistake, score in [
        ("recall", "recall", "(p & y).sum() / p.sum()", "precision", 4),
        ("single-neuron", "accuracy", "(p == y)[1:].mean()", "skips_the_first_row", 14),
    ]:
        answer = {exercise: f"def {exercise}(p, y): return {body}"}
        submit(
            course, "s", sample_submission(load_assignment(course, assignment), answer), assignment
        )
        grade(course, assignment=assignment)
        item = items(course, "s", assignment)[exercise]
        assert (item.mistake, item.score) == (mistake, score)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("/ sum(labels)", "/ len(labels)", "by_counting is right, but is judged wrong"),
        ("labels[predictions == 1]", "predictions[labels == 1]", "precision is judged passed"),
        ("if hidden else", "if False else", "is judged passed"),
        ("    hints=[", "    rule=lambda trial: None, hints=[", "a mutant keeps full marks"),
        ("    hints=[", "    rule=lambda trial: trial.got + 1, hints=[", "unjudged"),
    ],
)
def test_the_audit_finds_a_weak_suite(course, old, new, fault):
    if "hidden" in old:  # the same case twice, so that repeating the visible result passes
        edit(course.root / "suites/recall/recall.py", "rng.permutation(rows)", "np.array(rows)")
    edit(course.root / "suites/recall/recall.py", old, new)
    assert fault in "\n".join(audit_exercise(load_assignment(course, "recall"), "recall").faults)


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (
            "source/recall/1_recall.ipynb",
            "END SOLUTION",
            "",
            r"1_recall.ipynb, cell 2 \(`answer`\): no end solution",
        ),
        (
            "source/recall/1_recall.ipynb",
            "np.mean",
            "np.meen or np.mean",
            "solution of `recall`.*meen",
        ),
        ("source/recall/1_recall.ipynb", '"cells"', "", "1_recall.ipynb is not a notebook"),
        (
            "suites/recall/recall.py",
            "@recall.cases",
            "@recall.casse",
            r"recall.py, line \d+: .*casse",
        ),
    ],
)
def test_a_failed_build_leaves_the_old_release_whole(course, path, old, new, message):
    def release():
        return {p: p.read_bytes() for p in (course.root / "release").rglob("*") if p.is_file()}

    run(course, "build")
    before = release()
    edit(course.root / path, old, new)
    with pytest.raises(UserError, match=message):
        run(course, "build")
    assert release() == before and before


def test_the_drift_check_notices_a_changed_suite_and_an_edited_release(course):
    run(course, "build")
    run(course, "build", "--check")
    edit(course.root / "suites/recall/recall.py", "this is precision", "that is precision")
    edit(course.root / "release/recall/1_recall.ipynb", "YOUR CODE", "MY CODE")
    with pytest.raises(UserError, match=r"(?s)checker\.zip.*1_recall\.ipynb"):
        run(course, "build", "--check")


def test_an_assert_beside_a_check_counts(course):
    master = course.root / "source/recall/1_recall.ipynb"
    edit(master, '"from autograder.hidden', '"assert recall.__doc__\\n", "from autograder.hidden')
    assignment = load_assignment(course, "recall")
    submit(course, "with", sample_submission(assignment, {}), "recall")
    bare = "def recall(p, y): return p[y == 1].mean()"
    submit(course, "without", sample_submission(assignment, {"recall": bare}), "recall")
    rows = grade(course, assignment="recall")
    assert (rows["with"]["automatic"], rows["without"]["automatic"]) == (10, 0)
    assert "__doc__" not in json.dumps(vars(items(course, "without", "recall")["recall"]))


def test_init_keeps_out_of_a_folder_that_is_in_use_and_makes_a_secret_seed(tmp_path):
    for name in "ab":
        copy_course(tmp_path / name)
    seeds = {Course.open(tmp_path / name).settings.seed for name in "ab"}
    assert len(seeds | {Course.open(REPOSITORY).settings.seed}) == 3
    with pytest.raises(UserError, match="not empty"):
        run(Course.open(tmp_path), "init", "a")
