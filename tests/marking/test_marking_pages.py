"""What a marker's page holds, and who gets which answers."""

import base64
import io
import json

import pytest
from courses import cell, filled, grade, released, run, submit, with_cell, write_master
from marked_classes import work
from marking_class import (
    SIGNS,
    STUDENTS,
    Marker,
    change_item,
    feedback_text,
    finals,
    import_files,
    page_data,
    page_of,
)
from PIL import Image, PngImagePlugin

from autograder.course import Course
from autograder.gradebook.receipt import RECEIPT_FILE, Receipt
from autograder.marking.answers import ShownAnswer, _needs_a_person
from autograder.marking.division import divide
from autograder.marking.figures import FigureStore
from autograder.marking.names import ClassNames, NameHider
from autograder.marking.record import MarkingRecord
from autograder.result import Item


def test_no_name_is_in_the_source_unless_it_is_asked_for(course):
    run(course, "marking", "tiny", "--names", "--marker", "old")
    assert "Philippa Oyelaran" in page_of(course, "old").read_text()
    run(course, "marking", "tiny", "--marker", "ann")
    source = page_of(course, "ann").read_text().lower()
    names = [*STUDENTS, "zoe", "zozo", *(part for name in STUDENTS.values() for part in name)]
    assert [name for name in names if name.lower() in source] == []
    assert "minus times minus is plus" in source and "their file [file 1].pdf" in source
    assert not page_of(course, "old").exists()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Adam beats max(x). Adam Müller", "Adam beats max(x). [name]"),
        ("it will, Will; jd@uni.ac.uk", "it will, [name]; [name]"),
        ("muller_1, AdamMuller, amuller", "[name]_1, [name], [name]"),
        ("I asked max  power, s7654321", "I asked [name], [name]"),
        ("s1234567 1234567 0.1234567", "[name] [name] 0.1234567"),
        (r'File "C:\Users\The Boss\hw\a.py"', 'File "…/a.py"'),
        ("/home/boss/a.py:3: a/b, in /Users/boss", "…/a.py:3: a/b, in …/"),
        ("/tmp/a.py gives 1 / 2, so x/y", "…/a.py gives 1 / 2, so x/y"),
        ("boss@example.org W@x.T W@self.dz", "[name] W@x.T W@self.dz"),
        ("see Boss notes.PNG\nName: The Boss", "see [file 1].png\n[name]"),
        ("name: str = 'a'", "name: str = 'a'"),
        ("我是王小明。", "我是[name]。"),
    ],
)
def test_names_are_hidden_and_the_rest_is_kept(text, shown):
    everyone = ClassNames(["Adam Müller", "Max Power"], ["s1234567", "s7654321"], "Use Adam.")
    own = ["Adam Will Müller", "s1234567", "王小明"]
    assert NameHider(everyone, own, "", ["boss notes.png"]).text(text) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("WeiLi, weili, LiWei_hw1", "[name], [name], [name]_hw1"),
        ("PriyaRaman, ramanpriya2, AnaDeSouza", "[name], [name]2, [name]"),
        ("Doing it, DoIng kept doing it", "Doing it, [name] kept doing it"),
        ("MaxPool and YHat", "MaxPool and YHat"),
    ],
)
def test_a_full_name_written_as_one_word_is_hidden(text, shown):
    names = ["Wei Li", "Priya Raman", "Ana de Souza", "Do Ing", "Max Power", "Tom Y. Hat"]
    assert NameHider(ClassNames(names, [], ""), ["Wei Li"], "", []).text(text) == shown


def test_a_picture_loses_its_metadata_and_is_stored_once():
    figures, info, exif = FigureStore(), PngImagePlugin.PngInfo(), Image.Exif()
    info.add_text("Author", "Quillfeather")
    exif[315] = "Quillfeather"
    for kind, options in [("PNG", {"pnginfo": info}), ("PNG", {}), ("JPEG", {"exif": exif})]:
        Image.new("RGB", (9, 9), "red").save(file := io.BytesIO(), kind, **options)
        figures.add(base64.b64encode(file.getvalue()).decode())
    assert figures.add(base64.b64encode(b"<svg onload='x'/>").decode()) is None
    assert [b"Quillfeather" in picture.data for picture in figures.pictures] == [False, False]
    assert Image.open(io.BytesIO(figures.pictures[0].data)).getpixel((4, 4)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("body", "comes"), [("return x + 3", True), ("return x +", True), ("return 4", False)]
)
def test_an_attempt_that_fails_an_ordinary_test_needs_a_person(body, comes):
    item = Item("sums", "t", "t", "test", 3, 0.0, "wrong", answer=f"def double(x):\n    {body}")
    assert _needs_a_person(item) == comes


def test_a_group_is_marked_once(course):
    for student in ("ib2718", "ph1618"):
        receipt = Receipt("plain", student, group="Team Red", digest="same")
        submit(course, student, work(course) | {RECEIPT_FILE: receipt.to_json()})
    grade(course, "--jobs", "1")
    run(course, "marking", "tiny")
    marker = Marker(course, "marker")
    assert len(marker.question["answers"]) == 2
    import_files(course, marker.mark("ib2718", SIGNS).save())
    assert finals(course) == {"ib2718": 9, "ph1618": 9, "zo3141": None}
    assert "+1 the signs are equal." in feedback_text(course, "ph1618")


def test_blank_answers_and_serious_zeros_are_grouped_by_behaviour(course):
    for student, behaviour in zip(STUDENTS, ["TypeError", "TypeError", "KeyError"], strict=True):
        change_item(course, student, "test_double", score=0, is_attempt=True, behaviour=behaviour)
        change_item(course, student, "why", answer="")
    run(course, "marking", "tiny")
    questions = page_data(course, "marker")["questions"]
    groups = {each["name"]: sorted(a["group"] for a in each["answers"]) for each in questions}
    assert groups["why"] == ["", "No answer", "No answer"]  # the first may be in a PDF
    assert groups["test_double"] == ["0 points: KeyError", *["0 points: TypeError"] * 2]


def test_a_marker_who_looks_again_sees_that_the_test_now_passes(course):
    change_item(course, "ph1618", "test_double", score=0, status="wrong", is_attempt=True)
    run(course, "marking", "tiny")
    marker = Marker(course, "marker")
    marker.question = next(q for q in marker.page["questions"] if q["name"] == "test_double")
    import_files(course, marker.mark("ph1618", question="test_double", adjustment=1).save())
    grade(course, "--jobs", "1", "--student", "ph1618", "--force")
    run(course, "marking", "tiny")
    bodies = "".join(page_data(course, "marker")["bodies"])
    assert bodies.count("The test now passes, and the grader gave 3.") == 1


def test_a_marker_sees_why_a_notebook_could_not_be_read(course):
    (course.folder("submitted", "tiny", "ph1618") / "sums.ipynb").unlink()
    submit(course, "ph1618", {"pippa.ipynb": '{"cells": [{"source": "Both signs are eq'})
    grade(course, "--jobs", "1", "--student", "ph1618")
    run(course, "marking", "tiny")
    marker = Marker(course, "marker")
    shown = marker.page["bodies"][marker.answer("ph1618")["body"]]
    assert "[file 1].ipynb" in shown and "flag it" in shown and "Both signs are eq" in shown
    assert "pippa" not in page_of(course, "marker").read_text()


def test_an_ordinary_course_s_code_answers_and_tasks_show_the_work(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\nGive 2 points for a list.\n=== END MARK SCHEME ==="
    task = cell("written", "task", f"List some primes.\n\n{scheme}", 2)
    task.metadata.nbgrader |= {"grade": False, "solution": False, "locked": True, "task": True}
    code = cell("answer", "code", "### BEGIN SOLUTION\nprint(6 * 7)\n### END SOLUTION", 3)
    write_master(tmp_path, [code, task])
    course = Course.open(tmp_path)
    notebook = filled(released(course)["sums"], code="print(40 + 2)")
    notebook = with_cell(notebook, "print(2, 3, 5)", after="task")
    notebook = with_cell(notebook, "Quillfeather says *seven*.", after="task", kind="markdown")
    submit(course, "quillfeather", {"sums.ipynb": notebook})
    grade(course, "--jobs", "1")
    run(course, "marking", "tiny")
    page = page_data(course, "marker")
    rubrics = [[each["item"]["points"] for each in q["rubric"]] for q in page["questions"]]
    assert rubrics == [[3, 1.5], [2]] and "List some primes." in page["questions"][1]["reference"]
    assert "print(40 + 2)" in page["bodies"][0] and "42" in page["bodies"][0]
    assert "[name] says <em>seven</em>" in page["bodies"][1] and "2 3 5" in page["bodies"][1]
    assert "quillfeather" not in json.dumps(page).lower()


def divided(record, students):
    answers = {
        q: [ShownAnswer(q, str(n), "", "", "", "", "", None) for n in range(students)]
        for q in "xyz"
    }
    return {m: {(a.question, a.id) for a in own} for m, own in divide(record, answers).items()}


@pytest.mark.parametrize(
    ("markers", "by", "questions", "students"),
    [
        (dict.fromkeys("abc", []), "question", ["x", "y", "z"], [12] * 3),
        (dict.fromkeys("abcdef", []), "question", list("xyzxyz"), [6] * 6),
        (dict.fromkeys("abc", []), "student", ["xyz"] * 3, [4] * 3),
        ({"a": ["z"], "b": ["z"], "c": []}, "question", ["z", "z", "xy"], [6, 6, 12]),
    ],
)
def test_the_work_is_divided_and_late_submissions_move_none_of_it(markers, by, questions, students):
    record = MarkingRecord(markers=markers, divide_by=by)
    first, later = divided(record, 12), divided(record, 17)
    assert ["".join(sorted({q for q, _ in own})) for own in first.values()] == questions
    assert [len({student for _, student in own}) for own in first.values()] == students
    assert all(first[marker] <= later[marker] for marker in markers)
    assert sum(map(len, later.values())) == len(set().union(*later.values())) == 3 * 17
