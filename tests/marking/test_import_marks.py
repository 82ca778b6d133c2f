"""What an import writes, what it refuses, and how the instructor settles a conflict."""

import json
import re
import shutil
import sqlite3

import pytest
from courses import every_file, grade, mark_by_hand, run, submit
from exports import final_grades
from marked_classes import work
from marking_class import (
    GUIDE,
    NO_EXAMPLE,
    SIGNS,
    ZERO,
    Marker,
    comment_of,
    feedback_text,
    finals,
    import_files,
    two_markers,
    whys,
    write_guide,
)

from autograder.errors import UserError
from autograder.gradebook.marks import CellMark
from autograder.gradebook.unsettled_marks import WatchedMark, held_if_unsettled
from autograder.marking import refresh

ZOE, IBRAHIM, PHILIPPA = "zo3141", "ib2718", "ph1618"


def numbers(said, marker):
    return re.findall(rf"\[(\d+)\] {marker}:", said)


def schema(course):
    with sqlite3.connect(course.root / "gradebook.db") as database:
        return database.execute("select sql from sqlite_master").fetchall()


def test_an_import_shows_everywhere_and_neither_it_nor_an_older_one_changes_more(course):
    before = schema(course)
    ann, _ = two_markers(course)
    run(course, "report", "tiny")
    report = (course.root / "reports/tiny.html").read_text()
    older = ann.mark(ZOE, SIGNS, comment="First thought.").mark(IBRAHIM, ZERO).save()
    import_files(course, older)
    ann.mark(ZOE, SIGNS, ZERO, adjustment=5, comment="Good \ud83d.").mark(IBRAHIM, marked=False)
    newer = ann.mark(PHILIPPA, NO_EXAMPLE).save()
    assert "Limited 2 marks" in import_files(course, newer)
    assert whys(course) == {ZOE: 2, PHILIPPA: 0} and finals(course)[ZOE] == 10
    lines = "Rubric for why:\n[+1] the signs are equal.\n[+1] zero is not negative."
    assert (comment_of(course, ZOE), comment_of(course, IBRAHIM)) == (f"{lines}\n\nGood ?.", None)
    assert "+0.5 A mark cannot be below 0." in feedback_text(course, PHILIPPA)
    assert (course.root / "reports/tiny.html").read_text() != report and schema(course) == before

    files = every_file(course)
    assert "No mark has changed." in import_files(course, newer)
    assert "Skipped 2 changes by ann" in import_files(course, older)
    assert every_file(course) == files


def test_markers_who_disagree_wait_for_the_instructor(course):
    ann, bo = two_markers(course)
    ann.mark(ZOE, SIGNS).mark(IBRAHIM, SIGNS).mark(PHILIPPA, SIGNS)
    bo.mark(ZOE, SIGNS, ZERO).mark(IBRAHIM).mark(PHILIPPA, ZERO, comment="Nearly.")
    files = ann.save(), bo.save()
    said = import_files(course, *files)
    assert said.count("The markers disagree.") == 2 and whys(course) == {PHILIPPA: 1}
    assert comment_of(course, PHILIPPA).endswith("signs are equal.\n\nNearly.")
    with pytest.raises(UserError, match="Take only one"):
        import_files(course, "--take", "ann", "--take", "bo")
    with pytest.raises(UserError, match="Nothing waits under .* 99"):
        import_files(course, "--take", "99")

    mark_by_hand(course, IBRAHIM, 0.5)
    assert "disagree" not in import_files(course, "--take", numbers(said, "bo")[0])
    assert "disagree" not in import_files(course, *files)
    assert whys(course) == {ZOE: 2, IBRAHIM: 0.5, PHILIPPA: 1}

    # Ann has not seen that Bo's mark was taken, and Bo agreed with her other mark.
    said = import_files(course, ann.mark(ZOE).mark(PHILIPPA, SIGNS, ZERO).save())
    assert "In the gradebook: 2, from bo." in said and len(numbers(said, "bo")) == 1
    assert "disagree" not in import_files(course, "--drop", "ann", "--drop", "bo")
    assert whys(course) == {ZOE: 2, IBRAHIM: 0.5, PHILIPPA: 2}


@pytest.mark.parametrize("flagged", [False, True])
def test_a_disputed_mark_is_not_final_until_it_is_settled(course, flagged):
    ann, bo = two_markers(course)
    import_files(course, ann.mark(ZOE, SIGNS, comment="Half of it.").save())
    import_files(course, bo.mark(ZOE, SIGNS, ZERO, flagged=flagged).save())
    final = final_grades(course, "tiny")[ZOE]
    assert (final.score, final.state) == (None, "needs a person")
    assert final.open_reason.startswith("The markers disagree on why.")
    page = feedback_text(course, ZOE)
    assert "Not marked yet" in page and "Half of it." not in page
    if flagged:
        (course.root / "submitted" / ZOE).rename(course.root / "submitted/zq")
        rows = json.loads(run(course, "grade", "tiny", "--jobs", "1", "--json"))["students"]
        assert [row["final"] for row in rows if row["student"] == "zq"] == [None]
        mark_by_hand(course, "zq", 1.5)
        assert finals(course)["zq"] == 9.5
    else:
        import_files(course, "--drop", "bo")
        assert finals(course)[ZOE] == 9 and "Half of it." in feedback_text(course, ZOE)


@pytest.mark.parametrize(("auto", "score"), [(0, 1), (2, None)])
def test_a_marker_s_mark_waits_if_a_regrade_gives_more(auto, score):
    cell = CellMark("sums", "test", 2, auto, manual=1, flagged=True)
    assert held_if_unsettled(cell, [WatchedMark("", "test", 1, False)], "tiny").score == score


def test_edits_of_a_rubric_add_no_item_and_take_none_from_a_mark(course):
    ann, _ = two_markers(course)
    import_files(course, ann.mark(ZOE, SIGNS, ZERO).save())
    lowered = GUIDE.replace("1 point: zero", "0.5 points: zero")
    write_guide(course.root, lowered)
    assert "added" not in import_files(course) and whys(course) == {ZOE: 1.5}
    longer = lowered.replace("the signs are equal.", "minus by minus.") + "\n\n- 0.25 points: tidy."
    write_guide(course.root, longer)
    assert "removed" not in import_files(course) and whys(course) == {ZOE: 1.5}
    rubric = course.root / "marking/tiny/rubric.toml"
    rubric.write_text(rubric.read_text().replace(ZERO, "zero"))
    assert "removed" not in import_files(course) and whys(course) == {ZOE: 1.5}


def test_a_guide_that_comes_late_moves_no_mark(course):
    write_guide(course.root, "A product of equal signs is positive.")
    ann, _ = two_markers(course)
    import_files(course, ann.mark(ZOE, "correct").save())
    write_guide(course.root)
    assert "is added" in import_files(course) and whys(course) == {ZOE: 2}


def test_a_mark_or_comment_from_the_formgrader_is_replaced_only_by_someone_who_saw_it(course):
    mark_by_hand(course, IBRAHIM, 2)
    ann, _ = two_markers(course)
    mark_by_hand(course, ZOE, 0.5, comment="See me.")
    ann.mark(ZOE, SIGNS, comment="Fine.").mark(IBRAHIM, SIGNS)
    said = import_files(course, ann.mark(PHILIPPA, marked=False, flagged=True).save())
    assert "from the formgrader" in said and "asks you to look" in said
    assert whys(course) == {ZOE: 0.5, IBRAHIM: 1}
    import_files(course, "--take", numbers(said, "ann")[0])
    assert (
        comment_of(course, ZOE) == "See me.\n\nRubric for why:\n[+1] the signs are equal.\n\nFine."
    )


def test_a_new_page_loses_no_comment_and_lets_nobody_replace_a_mark_unseen(course):
    ann, bo = two_markers(course)
    import_files(course, ann.mark(ZOE, SIGNS).save())
    bo.mark(ZOE).mark(IBRAHIM, marked=False, comment="Which signs?")
    assert "a comment, but gave no mark" in import_files(course, bo.save())
    _, bo = two_markers(course)
    assert bo.answer(IBRAHIM)["given"]["comment"] == "Which signs?"
    assert "disagree" in import_files(course, bo.mark(ZOE, comment="No.").save())
    assert whys(course) == {ZOE: 1}
    assert "[" not in import_files(course, "--take", "bo")
    assert (whys(course), comment_of(course, IBRAHIM)) == ({ZOE: 0}, "Which signs?")


def test_marks_move_with_the_rubric_whoever_changes_it_but_not_those_changed_by_hand(course):
    ann, bo = two_markers(course)
    rubric = course.root / "marking/tiny/rubric.toml"
    rubric.write_text(rubric.read_text().replace("points = 1.0", "points = 0.75", 1))
    import_files(course, ann.mark(ZOE, SIGNS).mark(IBRAHIM, SIGNS).mark(PHILIPPA, ZERO).save())
    assert whys(course) == {ZOE: 0.75, IBRAHIM: 0.75, PHILIPPA: 1}

    mark_by_hand(course, IBRAHIM, 2)
    said = import_files(course, bo.price(ZERO, 0.5).price(SIGNS, 1.5).save())
    assert "Somebody else has changed" in said and whys(course)[ZOE] == 0.75
    assert "Did not move 1 mark" in import_files(course, "--take", "bo")
    assert whys(course) == {ZOE: 1.5, IBRAHIM: 2, PHILIPPA: 0.5}

    write_guide(course.root, GUIDE.replace("1 point: zero is not", "1.25 points: 0 is not"))
    run(course, "report", "tiny")
    assert whys(course) == {ZOE: 1.5, IBRAHIM: 2, PHILIPPA: 1.25}
    assert "+0.75 the signs are equal. +1.25 Adjusted" in feedback_text(course, IBRAHIM)
    assert "+1.25 0 is not negative." in feedback_text(course, PHILIPPA)
    rubric.write_text(rubric.read_text().replace("the signs are equal.", "equal signs."))
    import_files(course)
    assert "+0.75 equal signs. +1.25 Adjusted" in feedback_text(course, IBRAHIM)
    rubric.write_text(rubric.read_text().replace("points = 1.5", "points = 1,5"))
    with pytest.raises(UserError, match="rubric.toml cannot be read"):
        import_files(course)


@pytest.mark.parametrize("limit", [0, 300])
def test_the_report_of_any_class_gets_the_marks_and_the_conflicts(course, monkeypatch, limit):
    monkeypatch.setattr(refresh, "REPORT_STUDENTS", limit)
    ann, bo = two_markers(course)
    run(course, "report", "tiny")
    report = course.root / "reports/tiny.html"
    import_files(course, ann.mark(ZOE, SIGNS).save())
    assert re.search(rf"<td>{ZOE}</td>.*>9</td>", report.read_text())
    import_files(course, bo.mark(ZOE, SIGNS, ZERO).save())
    page = report.read_text()
    assert "The markers disagree." in page
    assert page.count('<section id="figures">') == page.count('alt="Figure by Philippa') == 1
    run(course, "report", "tiny")
    assert "The markers disagree." in report.read_text()
    import_files(course, "--drop", "bo")
    assert "The markers disagree." not in report.read_text()


def test_a_renamed_student_keeps_their_mark_and_a_changed_answer_gets_none(course):
    ann, _ = two_markers(course)
    import_files(course, ann.mark(PHILIPPA, SIGNS).save())
    file = ann.mark(ZOE, SIGNS).mark(IBRAHIM, ZERO).save()
    (course.root / "submitted" / ZOE).rename(course.root / "submitted/zq")
    for student in (IBRAHIM, PHILIPPA):
        submit(course, student, work(course, why="A new answer."))
    grade(course, "--jobs", "1")
    assert "has changed since it was marked" in import_files(course, file)
    assert finals(course) == {"zq": 9, IBRAHIM: None, PHILIPPA: None}

    run(course, "marking", "tiny")
    again = Marker(course, "ann")
    assert again.ids["zq"] == ann.ids[ZOE]
    for answer in map(again.answer, (IBRAHIM, PHILIPPA)):  # so the page asks for another look
        assert answer["given"]["version"] != answer["version"]
    assert "changed" not in import_files(course, again.mark(IBRAHIM).mark(PHILIPPA, SIGNS).save())
    assert finals(course) == {"zq": 9, IBRAHIM: 8, PHILIPPA: 9}


def test_the_feedback_of_a_large_class_is_written_by_several_processes(course, monkeypatch):
    monkeypatch.setattr(refresh, "BATCH", 1)
    ann, _ = two_markers(course)
    submit(course, IBRAHIM, work(course, why="Not graded yet."))
    said = import_files(course, ann.mark(ZOE, SIGNS).mark(IBRAHIM, ZERO).save())
    assert f"Handed in again since grading: {IBRAHIM}." in said
    assert "9 out of 10" in feedback_text(course, ZOE)


def test_marks_follow_a_renamed_assignment(course):
    file = two_markers(course)[0].mark(ZOE, SIGNS).save()
    for folder in [*course.root.glob("source/tiny"), *course.root.glob("submitted/*/tiny")]:
        folder.rename(folder.with_name("small"))
    grade(course, "--jobs", "1", assignment="small")
    run(course, "report", "small")  # which follows the rubric, so it must find the record
    assert (course.root / "marking/small/rubric.toml").exists()
    assert "Imported 1 mark" in run(course, "import-marks", "small", file)


def test_marks_come_back_after_a_backup_of_the_gradebook_or_of_the_record(course):
    ann, _ = two_markers(course)
    file = ann.mark(ZOE, SIGNS, comment="Fine.").save()
    record, gradebook = course.root / "marking/tiny/record.json", course.root / "gradebook.db"
    backups = record.read_bytes(), gradebook.read_bytes()
    import_files(course, file)
    comment = comment_of(course, ZOE)
    record.write_bytes(backups[0])  # as if the import had been killed between its two writes
    assert "[" not in import_files(course, file) and comment_of(course, ZOE) == comment
    gradebook.write_bytes(backups[1])
    assert "has lost the imported mark" in import_files(course, file)
    import_files(course, "--take", "ann")
    assert whys(course) == {ZOE: 1} and comment_of(course, ZOE) == comment


def test_a_foreign_or_damaged_file_is_named_and_nothing_is_imported(course):
    ann, _ = two_markers(course)
    good = ann.mark(ZOE, SIGNS).save()
    cut, change = course.root / "cut.json", json.loads(good.read_text())["changes"][0]
    cut.write_text(good.read_text()[:-9])
    bad = {
        ann.save(record="other", assignment="big"): "is for big, not tiny",
        ann.save(record="other"): "is for tiny in another course or term",
        ann.save(changes=[change | {"adjustment": float("nan")}]): "is damaged",
        ann.save(changes=[change | {"items": {SIGNS: 9}}]): "is damaged",
        ann.save(changes=[change | {"id": "nobody"}]): "has a mark for a student whom",
        cut: "is damaged",
        course.root / "marking/tiny/pages/ann.html": "is a page",
    }
    with pytest.raises(UserError) as refused:
        import_files(course, good, *bad)
    assert all(f"{path} {why}" in str(refused.value) for path, why in bad.items())
    assert whys(course) == {}


def test_a_new_term_archives_the_marking_and_refuses_the_old_files(course, marking_original):
    file = two_markers(course)[0].mark(ZOE, SIGNS).save()
    run(course, "new-term", "--name", "old")
    assert (course.root / "archive/old/marking/tiny/record.json").exists()
    assert "/marking/" in (course.root / ".gitignore").read_text().split()
    shutil.copytree(marking_original.root, course.root, dirs_exist_ok=True)
    run(course, "marking", "tiny")
    with pytest.raises(UserError, match="another course or term"):
        import_files(course, file)
