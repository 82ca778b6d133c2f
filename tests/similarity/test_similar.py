"""Leads on copying, from the features of one statement to the command and the report."""

import io
import json
import random
import re
import subprocess
import zipfile
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from courses import REPOSITORY, filled, released, run, submit, tiny_course
from nbformat.v4 import new_code_cell

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.receipt import RECEIPT_FILE, Receipt
from autograder.result import Item, Result
from autograder.similarity.feature_reader import FeatureReader
from autograder.similarity.features import CodeReader
from autograder.similarity.leads import Work, find_leads
from autograder.similarity.passages import OwnPassage, PassageReader
from autograder.submissions.submission_files import submitted_work
from benchmarks.similar import NAME, SCENARIOS, leads_in, planted_class

ODD = """def square(x):
    total, steps = 0, abs(int(x))
    while steps > 0 and total < 10 ** 12:
        total += abs(x) if steps % 2 else max(x, -x)
        steps -= 1
    rest = (abs(x) - abs(int(x))) * abs(x)
    pieces = sorted([total, rest], reverse=True)
    if len(pieces) != 2 or min(pieces) < -0.5:
        raise ArithmeticError("went below zero")
    return round(sum(p for p in pieces if p is not None), 9)"""
DISGUISED = """def square(x):
    acc, n = 0, abs( int(x) )  # start
    print(n)
    while (n > 0 and
           acc < 10**12):
        n -= 1; acc += abs(x) if n%2 else max(x,-x)
    frac = (abs(x)-abs(int(x)))*abs(x)
    both = sorted([acc, frac,], reverse = True)
    if len(both) != 2 or min(both) < -.5: raise ArithmeticError('went below zero')
    return round(sum(b for b in both if b is not None), 9)"""
STORY = (
    "Picture walking backwards along a railway while the film of your journey plays in reverse: "
    "the audience watches you advance towards the station. Two reversals cancel, exactly like "
    "cancelling a debt leaves your wallet heavier, and standing still gives zero <script>x</script>"
)
RETOLD = STORY.replace("Picture", "Imagine").replace("exactly", "just").replace("gives", "yields")


def code_features(source, hints=()):
    pieces = CodeReader((), hints).pieces(source)
    return {feature[0] for kind, _, features in pieces if kind == "code" for feature in features}


def test_names_layout_order_and_comments_do_not_change_the_features():
    assert code_features(DISGUISED) == code_features(ODD) | code_features("print(n)")
    assert code_features("y = x.sum(axis=1)") != code_features("y = x.mean(axis=1)")


def test_code_that_fills_in_a_hint_has_no_features():
    hint = 'new[name] = old[name] - ____ * grads["d" + ____]'
    answer = "out[k] = p[k] - (rate / 2) * g['d' + k]"
    assert code_features(answer) and not code_features(answer, [hint])
    assert code_features("out[k] = p[k] + 1", [hint])


def work(course, square="def square(x):\n    return x ** 2", why="Two minuses make a plus."):
    double = "def double(x):\n    return x + x"
    return filled(released(course)["sums"], double=double, square=square, why=why)


@pytest.fixture
def course(tmp_path):
    """Eight honest students, whose short answers are the same."""
    course = tiny_course(tmp_path)
    honest = work(course)
    for number in range(8):
        submit(course, f"honest{number}", {"sums.ipynb": honest})
    return course


def leads(course):
    return [lead["students"] for lead in json.loads(run(course, "similar", "tiny", "--json"))]


def test_alike_short_answers_give_no_lead_and_a_later_copy_gives_one(course):
    assert "Compared 8 submissions: no leads." in run(course, "similar", "tiny")
    submit(course, "ann", {"sums.ipynb": work(course, ODD)})
    submit(course, "bo", {"sums.ipynb": work(course, DISGUISED.replace("(x):", "(x)"))})
    assert leads(course) == leads(course) == [["ann", "bo"]]


def test_copies_are_found_in_a_zip_an_added_cell_and_a_module(course):
    helper, packed = ODD.replace("square", "helper"), io.BytesIO()
    notebook = work(course)
    notebook["cells"].append(new_code_cell(helper))
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mine/final version.ipynb", json.dumps(notebook))
    submit(course, "ann", {"work.zip": packed.getvalue()})
    importing = work(course, "from tools import other as square")
    submit(
        course, "bo", {"sums.ipynb": importing, "tools.py": DISGUISED.replace("square", "other")}
    )
    submit(course, "cy", {"sums.ipynb": work(course), "unused.py": helper})
    submit(course, "di", {"sums.ipynb": "{ damaged"})
    assert leads(course) == [["ann", "bo"]]
    assert "No work could be read from: di." in run(course, "similar", "tiny")


def test_a_group_counts_once_and_is_never_its_own_lead(course):
    def hand_in(student, group, digest):
        receipt = Receipt("plain", student, group=group, digest=digest).to_json()
        submit(course, student, {"sums.ipynb": work(course, ODD), RECEIPT_FILE: receipt})

    hand_in("ann", "Red", "1")
    hand_in("bo", "Red", "1")
    assert leads(course) == []
    hand_in("bo", "Red", "2")
    assert leads(course) == []
    hand_in("bo", "Red", "1")
    hand_in("cy", "Blue", "1")
    assert leads(course) == [["ann", "cy"]]


def test_reworded_prose_is_marked_and_inert_in_the_page_and_the_report(course):
    submit(course, "ann", {"sums.ipynb": work(course, why=STORY)})
    submit(course, "bo", {"sums.ipynb": work(course, why=RETOLD)})
    assert "ann, bo: score" in run(course, "similar", "tiny")
    run(course, "report", "tiny")
    for name in ("similar/tiny.html", "tiny.html"):
        page = BeautifulSoup((course.root / "reports" / name).read_text(), "html.parser")
        assert [each.text for each in page.select(".evidence pre")] == [STORY, RETOLD]
        marked = " ".join(each.text for each in page.select(".evidence mark"))
        assert "backwards along a railway" in marked and "Imagine" not in marked
        assert not page.script


def test_a_mistake_counts_only_if_it_is_of_this_submission(course):
    submission = submitted_work(course, "tiny", "honest0")
    item = Item(
        "sums", "t", "square", "exercise", 5, 0, "wrong", "", "cubed", answer_ids=["square"]
    )
    result = Result("tiny", "honest0", [item], submission_digest=submission.digest)
    reader = PassageReader(load_assignment(course, "tiny"))
    assert [each.mistake for each in reader.read(submission, result)] == ["", "square: cubed", ""]
    outdated = replace(result, submission_digest="earlier")
    assert not any(each.mistake for each in reader.read(submission, outdated))


def test_a_shared_mistake_strengthens_a_lead_only_if_it_is_rare(course):
    submit(course, "ann", {"sums.ipynb": work(course, ODD)})
    submit(course, "bo", {"sums.ipynb": work(course, DISGUISED)})
    assignment = load_assignment(course, "tiny")
    reader, features = PassageReader(assignment), FeatureReader(assignment)
    passages = {
        student: reader.read(submitted_work(course, "tiny", student), None)
        for student in course.students("submitted", "tiny")
    }
    passages |= {f"more{number}": passages["honest0"] for number in range(40)}

    def lead_if_made_by(*students):
        works = [
            Work(student, [replace(first, mistake="tripled" * (student in students)), *rest])
            for student, (first, *rest) in passages.items()
        ]
        (lead,) = find_leads(works, features)
        assert lead.students == ["ann", "bo"]
        return lead

    plain, rare, common = (lead_if_made_by(*who) for who in ([], ["ann", "bo"], passages))
    assert rare.score > plain.score == common.score
    assert "mistake" in rare.kinds and "mistake" not in common.kinds


@pytest.mark.parametrize("command", ["similar", "report"])
def test_git_ignores_the_leads_in_a_course_with_no_gitignore(course, command):
    (course.root / ".gitignore").unlink(missing_ok=True)
    (course.root / "reports").mkdir()
    (course.root / "reports/.gitignore").write_text("*.tmp")
    for name in ("mine.tmp", "mine.md"):
        (course.root / "reports" / name).touch()
    run(course, command, "tiny")
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    status = ["git", "status", "--porcelain", "-uall", "reports"]
    assert subprocess.check_output(status, cwd=course.root, text=True) == "?? reports/mine.md\n"


def test_no_submissions_is_an_error(tmp_path):
    with pytest.raises(UserError, match="autograder collect"):
        run(tiny_course(tmp_path), "similar", "tiny")


@pytest.fixture(scope="module")
def deep_network():
    return load_assignment(Course.open(REPOSITORY), NAME)


@pytest.mark.parametrize(
    "scenario", ["Five copies", "Rings of five and ten", "No copying", "One copy in a class of 5"]
)
def test_planted_copies_are_the_first_leads(deep_network, scenario):
    answers, planted = planted_class(deep_network, *SCENARIOS[scenario], seed=50)
    found = leads_in(deep_network, answers)
    assert sorted(found[: len(planted)]) == sorted(planted)
    assert len(found) <= len(planted) + 2


def test_most_copies_of_one_notebook_are_leads(deep_network):
    scenario = SCENARIOS["Five copies of one notebook in three"]
    answers, planted = planted_class(deep_network, *scenario, seed=41)
    found = leads_in(deep_network, answers)
    assert len(found) >= 4 and all(lead in planted for lead in found)


@pytest.mark.parametrize("seed", [302, 307, 320])
def test_chance_matches_in_a_small_class_are_no_lead(deep_network, seed):
    answers, _ = planted_class(deep_network, *SCENARIOS["No copying in a class of 15"], seed=seed)
    assert leads_in(deep_network, answers) == []


@pytest.fixture(scope="module")
def reader(deep_network):
    return FeatureReader(deep_network)


def leads_among(reader, answers):
    """Each student has a list of answers, to the first questions."""
    works = [
        Work(
            str(n), [OwnPassage(q, q, a, True) for q, a in zip(reader.questions, own, strict=False)]
        )
        for n, own in enumerate(answers)
    ]
    return find_leads(works, reader)


@pytest.fixture
def short_answers():
    """A hundred students choose among six ways to write each of ten answers."""
    rng = random.Random(0)
    return [[f"y = x.way{rng.randrange(6)}\nreturn y" for _ in range(10)] for _ in range(100)]


@pytest.mark.parametrize(("copied", "leads"), [(10, [["0", "1"]]), (6, [])])
def test_ordinary_choices_are_a_lead_only_if_they_are_the_same_throughout(
    reader, short_answers, copied, leads
):
    source = short_answers[0]
    short_answers[1] = [each.replace("x.", "mine.") for each in source[:copied]]
    short_answers[1] += ["return x.another"] * (10 - copied)
    short_answers[1][0] = "print(x)\n" + short_answers[1][0]
    found = leads_among(reader, short_answers)
    assert [lead.students for lead in found] == leads
    for lead in found:
        evidence = lead.comparisons[0].evidence
        assert len(evidence) == 10 and all("structure" in each.kinds for each in evidence)
        assert all(".way" in each.excerpts[1].parts()[1] for each in evidence)


@pytest.mark.parametrize("followers", [2, 10, 40])
def test_students_who_all_reach_the_model_answers_are_no_lead(
    deep_network, reader, short_answers, followers
):
    cells = [cell for master in deep_network.masters for cell in master.cells if cell.is_answer]
    model = [re.sub("#.*", "", cell.worked) if cell.is_code else "" for cell in cells[:10]]
    assert leads_among(reader, [model] * followers + short_answers[followers:]) == []
