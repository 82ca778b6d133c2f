"""Values, questions and classes at grading: which value counts, and what is charged only once."""

import json
import shutil

import pytest
from courses import grade, items, nbgrader, submit, with_cell, write_master
from guide_example import solution, write_assignment
from nbformat import read
from nbgrader.api import Gradebook
from student_kernel import run_cells

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.build import plan_build
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course

FIRST, SECOND = "1_values.ipynb", "2_values.ipynb"
SETUP = "import pandas as pd\nfrom checker import *\ntable = pd.read_csv('ages.csv')"
RESULTS = shutil.ignore_patterns("gradebook.db", "autograded", "feedback")
BASE = "class Base:\n    def double(self, x):"
ANSWERS = {
    "old": solution("", "old = table[table.age > 40]"),
    "share": solution("share = None", "share = len(old) / len(table)"),
    "count": solution("", "count = len(table)"),
    "pick": solution("", "pick = 'b'"),
    "several": solution("", "several = ['a', 'c']"),
    "guess": solution("", "guess = 3"),
    "Base": solution(BASE, "        return 2 * x"),
    "Child": solution(
        "class Child(Base):\n    def more(self, x):", "        return self.double(x) + 1"
    ),
    "oldest": solution("use_earlier_work('old')", "oldest = old.age.max() / 7"),
}
SUITE = """from autograder.declare import *
for name in ("old", "share", "count", "oldest"):
    Variable(name)
MultipleChoice("pick", {"a": "Not a.", "c": "Not c."}, credits={"c": 0.5})
MultipleChoice("several", options="abcd")
ShortAnswer("guess", {2: "One more."}, also=["three"], explanation="Well done.")
Exercise("Base", examples=[1, 5, 9]).steps(lambda Base, x: Base().double(x))
Exercise("Child", examples=[1, 5, 9]).steps(lambda Child, x: Child().more(x))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("values")
    course = write_assignment(root, "values", SETUP, ANSWERS, SUITE, points={"guess": 0})
    cells = read(root / "source/values" / FIRST, 4).cells
    write_master(root, cells[:-2], "values", "1_values")
    write_master(root, [cells[0], *cells[-2:]], "values", "2_values")
    rows = ["a,50", "b,40", "c,41", "d,70", "e,20", "f,45", "g,33"]
    (root / "source/values/ages.csv").write_text("\n".join(["name,age", *rows]))
    plan_build(course, "values").carry_out()
    return course


@pytest.fixture(scope="module")
def suite(course):
    return suite_of(load_assignment(course, "values"))


@pytest.fixture(scope="module")
def marks(course, suite):
    def files(later="", **answers):
        made = sample_submission(suite.assignment, answers)
        return made | {FIRST: with_cell(json.loads(made[FIRST]), later, "check_Child")}

    students = {
        "later": files("old.drop(old.index, inplace=True)\nshare = 0\npick = 'a'"),
        "hedged": files("pick = 'b'\ncount = 7", pick="pick = 'c'", count="count = 6"),
        "once": files(old="old = table[table.age >= 40]", Base=f"{BASE}\n        return 3 * x"),
        "copies": files(pick="pick = 'a'") | {"1_values copy.ipynb": files()[FIRST]},
    }
    for student, each in students.items():
        submit(course, student, each, "values")
    grade(course, assignment="values")
    return {student: items(course, student, "values") for student in students}


def test_a_value_counts_as_it_is_at_its_check(marks):
    assert all(item.score == item.points for item in marks["later"].values())


def test_a_second_answer_further_down_is_not_a_second_guess(marks):
    assert (marks["hedged"]["pick"].score, marks["hedged"]["pick"].mistake) == (5, "answers_c")
    assert marks["hedged"]["count"].score == 0


def test_a_copy_for_each_option_is_held(marks):
    assert marks["copies"]["pick"].score is None
    assert "different answers to `check_pick`" in marks["copies"]["pick"].message


def test_a_wrong_table_or_base_class_is_charged_once(marks):
    scores = {name: item.score for name, item in marks["once"].items()}
    assert 4 < scores["old"] < 9 and scores["Base"] < 9
    assert scores["share"] == scores["Child"] == scores["oldest"] == 10


def test_the_sandbox_is_never_given_the_answer_to_a_question(suite):
    for name in ANSWERS:
        assert not {"pick", "several", "guess"} & {*suite.key(name, "a seed").earlier}


@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        ("'ca'", 1),
        ("{'A', 'c'}", 1),
        ("'a'", 0.5),
        ("'a, b, c'", 0.5),
        ("list('abcd')", 0),
        ("[]", 0),
    ],
)
def test_choosing_several_options(suite, answer, credit):
    assert suite.judge(suite.key("several", "a seed"), f"several = {answer}").credit == credit


def test_what_the_check_says_of_values_and_of_a_prediction(course, suite, tmp_path):
    folder = shutil.copytree(course.root / "release/values", tmp_path / "values")
    cells = {
        "old = table[table.age > 40].reset_index(drop=True)[['age', 'name']]": "✓ old: passed.",
        "share = 0.5": "✗ share: it is 0.5, which is not right.",
        "share = 1 - 3 / 7": "✓ share: passed.",
        "count = 99": "✓ count: your answer is 99.",
        "guess = 2": "✗ guess: 2 is not right. One more.",
        "guess = 'Three'": "✓ guess: right. Well done.",
    }
    _, *shown = run_cells(folder, SETUP, *(f"{c}\ncheck('{c.split()[0]}')" for c in cells))
    assert [text.splitlines()[0] for text in shown] == list(cells.values())
    assert "0.57" not in "".join(shown)


def test_a_later_notebook_gets_a_table_and_a_class(course, suite, tmp_path):
    folder = shutil.copytree(course.root / "release/values", tmp_path / "values")
    (folder / FIRST).write_bytes(sample_submission(suite.assignment, {})[FIRST])
    cells = (
        "from checker import *\nuse_earlier_work('old', 'Child')",
        "print(len(old), Child().more(1))",
    )
    assert run_cells(folder, *cells, notebook=SECOND) == [
        "✓ Your own work is here: `old`, `Child`.",
        "4 3",
    ]


def test_plain_nbgrader_gives_the_same_marks(course, marks, tmp_path):
    stock = Course.open(shutil.copytree(course.root, tmp_path / "stock", ignore=RESULTS))
    nbgrader(stock, "generate_assignment", "values", "--force")
    nbgrader(stock, "autograde", "values", "--student", "once", "--notebook", "1_values")
    with Gradebook(f"sqlite:///{stock.root}/gradebook.db") as gradebook:
        grades = gradebook.find_submission_notebook("1_values", "values", "once").grades
        scores = {each.name.removeprefix("check_"): each.score for each in grades}
    assert scores == {name: marks["once"][name].score for name in list(ANSWERS)[:-1]}
