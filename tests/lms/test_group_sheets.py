"""With a sheet of groups, every member gets the work, the mark and the feedback."""

import json

import pytest
from collecting import collect_files, files
from courses import RIGHT, filled, grade, mark_by_hand, released, run, tiny_course
from downloads import RULES, Blackboard, Canvas, Sample, as_csv
from exports import FILL, feedback_files, final_grades, imported, record

from autograder.errors import UserError
from autograder.gradebook.groups import Group, read_groups
from autograder.gradebook.receipt import read_receipt

CLASS = [Sample(n, name, "Sample") for n, name in enumerate(["Ann", "Bo", "Cy", "Di"], 101)]
GROUPS = ["Team_1", "Team_1", "Team_1", ""]
SHEETS = {
    "Canvas": lambda s, group: {"name": s.first, "canvas_user_id": s.number, "group_name": group},
    "Blackboard": lambda s, group: {"Group Code": group, "User Name": s.login, "Student Id": ""},
    "ids": lambda s, group: {"Username": s.login, "Team": group},
    "names": lambda s, group: {"Name": f"{s.first} {s.last}", "Group": group},
}
BOTH = "--roster", "sheet.csv", "--groups", "groups.csv"
ATTEMPT = "Tiny_{}_attempt_2026-10-07-09-00-00_sums.ipynb"


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def write_sheets(course, lms=None, kind="ids", groups=GROUPS):
    rows = [SHEETS[kind](*pair) for pair in zip(CLASS * 2, groups, strict=False)]
    (course.root / "groups.csv").write_text(as_csv([rows[0], *(row.values() for row in rows)]))
    (course.root / "sheet.csv").write_text(as_csv((lms or Canvas()).sheet(CLASS)))


def work(course):
    students = course.students("submitted", "tiny")
    return {student: files(course, student)["sums.ipynb"].decode() for student in students}


@pytest.mark.parametrize(
    ("lms", "kind", "name", "pages"),
    [
        (Canvas(), "Canvas", "team_1_102_555_sums.ipynb", ["team_1_102_555_feedback.ipynb"]),
        (Blackboard(), "Blackboard", ATTEMPT.format("Team_1"), None),
        (Blackboard(), "names", ATTEMPT.format("s_102"), None),
        (Canvas(), "ids", "team 1/sums.ipynb", None),
        (Canvas(), "names", "Cy Sample_sums.ipynb", None),
    ],
)
def test_one_upload_and_one_mark_count_for_all(course, lms, kind, name, pages):
    write_sheets(course, lms, kind)
    assert "1 group went to 3 members" in collect_files(course, {name: "ours"}, *BOTH)
    members = [lms.id(sample) for sample in CLASS[:3]]
    assert work(course) == dict.fromkeys(members, "ours")
    assert read_groups(course, "tiny")[members[0]] == Group("Team_1", tuple(members))
    for student in members:
        record(course, student)
    mark_by_hand(course, members[2], 1, comment="Well argued.")
    run(course, *FILL)
    assert [row[lms.column] for row in imported(course)[-4:]] == ["9", "9", "9", ""]
    found = feedback_files(course)
    assert list(found) == (pages or [f"{student}.html" for student in members])
    assert all(b"Well argued." in page for page in found.values())


def test_the_sheet_can_be_the_roster_and_need_not_be_given_again(course):
    write_sheets(course, kind="Canvas")
    collect_files(course, {"team_1_102_555_sums.ipynb": "first"}, *BOTH[2:])
    collect_files(course, {"team_1_102_556_sums.ipynb": "second"})
    collect_files(course, {"101/util.py": "u"}, "--add")
    assert work(course) == dict.fromkeys(["101", "102", "103"], "second")
    assert files(course, "103")["util.py"] == b"u"


@pytest.mark.parametrize("name", ["0", "Default group", "-", "N/A", " "])
def test_students_in_no_group_share_nothing(course, name):
    write_sheets(course, groups=[name, name, name, "Blue"])
    collect_files(course, {"101/sums.ipynb": "a"}, *BOTH)
    assert work(course) == {"101": "a"} and not read_groups(course, "tiny")


def test_nobody_loses_their_own_upload_to_another_members(course):
    write_sheets(course)
    said = collect_files(course, {"101/sums.ipynb": "a", "102/sums.ipynb": "b"}, *BOTH)
    assert work(course) == {"101": "a", "102": "b"} and "different files" in said


@pytest.mark.parametrize("uploader", ["103", "Team_1"])
def test_a_member_who_uploads_no_answers_gets_the_groups_work(course, uploader):
    write_sheets(course)
    blank = released(course)["sums"]
    ours = json.dumps(filled(blank, **RIGHT))
    uploads = {"101/review.pdf": "%PDF", "102/sums.ipynb": json.dumps(blank)}
    said = collect_files(course, uploads | {f"{uploader}/sums.ipynb": ours}, *BOTH)
    assert work(course) == dict.fromkeys(["101", "102", "103"], ours)
    assert "Files not placed (2)" in said and "101/review.pdf" in said


def test_forgotten_files_reach_every_member_and_make_no_new_student(course):
    write_sheets(course)
    collect_files(course, {"101/sums.ipynb": "ours"}, *BOTH)
    mail = {"101/a.py": "a", "102/b.py": "b", "Team_1/c.py": "c", "110/d.py": "d"}
    assert "110 has no submission" in collect_files(course, mail, "--add")
    assert read_groups(course, "tiny")["101"].members == tuple(work(course))
    for student in ("101", "102", "103"):
        assert files(course, student).keys() == {"sums.ipynb", "a.py", "b.py", "c.py"}


def test_a_name_that_is_a_group_and_another_student_is_not_placed(course):
    write_sheets(course, groups=["104", "104", "", ""])
    said = collect_files(course, {"104/sums.ipynb": "?", "103/sums.ipynb": "c"}, *BOTH)
    assert work(course) == {"103": "c"} and "who is not in that group" in said


def test_a_corrected_sheet_takes_the_work_back(course):
    for groups in (GROUPS, ["Team_1", "Team_1", "", "Team_1"]):
        write_sheets(course, groups=groups)
        said = collect_files(course, {"team_1_102_555_sums.ipynb": "ours"}, *BOTH)
    assert list(work(course)) == ["101", "102", "104"] and "Is not in Team_1" in said


def test_of_a_students_groups_the_one_in_the_download_counts(course):
    write_sheets(course, groups=[*GROUPS, "Lab", "", "", "Lab"])
    with pytest.raises(UserError, match="puts 101 in Lab and Team_1"):
        collect_files(course, {"102/sums.ipynb": "ours"}, *BOTH)
    collect_files(course, {"Team_1/sums.ipynb": "ours"}, *BOTH)
    assert list(work(course)) == ["101", "102", "103"]


def test_canvas_shows_groups_that_nobody_declared(course):
    write_sheets(course)
    names = ["sampleann_101_555_sums.ipynb", "samplebo_102_555_sums.ipynb", "red_103_7_sums.ipynb"]
    assert "--groups.\n    Cy Sample" in collect_files(course, dict.fromkeys(names, "x"), *BOTH[:2])
    for student, mark in [("101", 1), ("102", 2)]:
        record(course, student)
        mark_by_hand(course, student, mark)
    run(course, *FILL)
    assert list(feedback_files(course)) == ["101.html", "102.html"]


@pytest.fixture
def graded(course):
    write_sheets(course)
    collect_files(course, {"team_1_LATE_102_555_sums.ipynb": "ours"}, *BOTH)
    (course.root / "course.toml").write_text(RULES + "extensions.101 = 3")
    (course.root / "times.csv").write_text("ID,Submitted\n102,2026-10-07 09:00")
    run(course, "collect", "tiny", "--times", "times.csv")
    for student in ("101", "102", "103"):
        record(course, student)
    return tiny_course(course.root)


def scores(course):
    return [grade.score for grade in final_grades(course, "tiny").values()][:3]


def test_an_extension_is_one_members_and_stays_private(graded):
    mark_by_hand(graded, "102", 2)
    run(graded, *FILL)
    (page,) = feedback_files(graded).values()
    assert scores(graded) == [10, 8, 8]
    assert b"before any late penalty" in page and b"reduced" not in page


def test_a_member_waits_if_the_others_have_different_marks(graded):
    mark_by_hand(graded, "101", 2)
    mark_by_hand(graded, "101", 0, "test_square")
    assert scores(graded) == [5, 4, 4]
    mark_by_hand(graded, "102", 5, "test_square")
    assert scores(graded) == [5, 8, None]


def test_a_mark_for_other_files_is_not_shared(graded):
    mark_by_hand(graded, "101", 2)
    (graded.folder("submitted", "tiny", "102") / "sums.ipynb").write_text("Bo's own")
    record(graded, "102")
    assert scores(graded) == [10, None, 8]


@pytest.mark.long
def test_a_shared_mark_waits_after_a_resubmission(course):
    def hand_in(serial, why):
        notebook = filled(released(course)["sums"], **RIGHT | {"why": why})
        collect_files(course, {f"team_1_102_{serial}_sums.ipynb": notebook}, *BOTH)
        return [row["final"] for row in grade(course, "--jobs", "1").values() if row["points"]]

    write_sheets(course)
    hand_in(555, "Because.")
    mark_by_hand(course, "103", 1)
    assert hand_in(555, "Because.") == [9, 9, 9]
    assert hand_in(556, "Two signs cancel.") == [None, None, None]
    mark_by_hand(course, "101", 2)
    assert scores(course) == [10, 10, 10]


def receipt(course, student):
    return read_receipt(course.folder("submitted", "tiny", student))


@pytest.mark.parametrize(
    ("lms", "first", "second"),
    [
        (Canvas(), "bo_102_555_sums.ipynb", "ann_LATE_101_556_sums-1.ipynb"),
        (Blackboard(), ATTEMPT.format("s_102"), ATTEMPT.format("s_101").replace("-07-", "-09-")),
    ],
)
def test_a_member_who_uploads_the_same_work_later_is_no_later(course, lms, first, second):
    write_sheets(course, lms)
    ann, bo, cy = (lms.id(sample) for sample in CLASS[:3])
    for _ in range(2):
        collect_files(course, {first: "ours", second: "ours"}, *BOTH)
        times = {(each.time, each.late) for each in (receipt(course, s) for s in (ann, bo, cy))}
        assert len(times) == 1 and not receipt(course, bo).time_from
        assert read_groups(course, "tiny")[ann].members == (ann, bo, cy)
    collect_files(course, {first: "ours", second.replace("556", "557"): "hers"}, *BOTH)
    assert work(course)[ann] == "hers" and not receipt(course, ann).time_from


def test_the_same_notebook_under_each_members_name_is_one_upload(course):
    write_sheets(course)
    (course.root / "times.csv").write_text("ID,Submitted\n101,2026-10-05 09:00\n")
    collect_files(course, {"101.ipynb": "ours", "102.ipynb": "ours"}, *BOTH, "--times", "times.csv")
    assert read_groups(course, "tiny")["101"].members == ("101", "102", "103")
    assert receipt(course, "102").time.day == 5


@pytest.mark.parametrize(
    ("uploads", "day"),
    [(["101"], 5), (["102"], 7), (["101", "102"], 5), (["103"], 7), (["Team_1"], 7)],
)
def test_a_sheet_gives_all_members_the_time_of_the_upload(course, uploads, day):
    write_sheets(course)
    for name in uploads:
        collect_files(course, {f"{name}/sums.ipynb": "ours"}, *BOTH)
    (course.root / "times.csv").write_text("ID,Submitted\n101,2026-10-05 9:00\n102,2026-10-07 9:00")
    assert "That of their group counts" in run(course, "collect", "tiny", "--times", "times.csv")
    assert [receipt(course, student).time.day for student in ("101", "102", "103")] == [day] * 3


def test_a_members_other_name_makes_no_new_student(course):
    write_sheets(course)
    collect_files(course, {"101/sums.ipynb": "ours"}, *BOTH)
    said = collect_files(course, {"Bo Sample/sums.ipynb": "new", "104/sums.ipynb": "d"})
    assert "may be from 102" in said and list(work(course)) == ["101", "102", "103", "104"]
