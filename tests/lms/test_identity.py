"""Two people never become one, in `collect` or in `export`, and stored ids keep working."""

import json
import os

import pytest
from courses import run, submit, tiny_course
from downloads import as_csv, give_mark, rows_of, zipped
from exports import FILL, record
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.late_policy import entry
from autograder.gradebook.late_table import read_policy
from autograder.gradebook.student_ids import student_id
from autograder.lms.sheets.match_rows import Identity, match_rows
from autograder.lms.sheets.read_roster import read_roster

PAIRS = {
    "vowel signs": ("रीना", "रानी"),
    "apostrophe": ("O’Neil", "O_Neil"),
    "final dot": ("a.b", "a.b."),
    "long": ("x" * 80 + "a", "x" * 80 + "b"),
    "zeros": ("007", "7"),
    "case": ("Ann", "ann"),
    "word order": ("Li Wei", "Wei Li"),
}
each_pair = pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def collect(course, names, *options):
    """Each student's notebook holds their name."""
    (course.root / "class.zip").write_bytes(zipped({f"{n}/sums.ipynb": n for n in names}))
    return run(course, "collect", "tiny", "class.zip", *options)


def sheet(course, rows, header=("ID", "Tiny")):
    (course.root / "sheet.csv").write_bytes(as_csv([header, *rows]).encode())
    return "--roster", "sheet.csv"


def ids_by_work(course):
    return {
        (course.folder("submitted", "tiny", student) / "sums.ipynb").read_text(): student
        for student in course.students("submitted", "tiny")
    }


def export(course, marks):
    """Give each named student a total, and read the sheet's last column."""
    for name, total in marks.items():
        record(course, student := ids_by_work(course)[name])
        give_mark(course, student, "why", total - 8)
    run(course, *FILL, "--no-feedback")
    return [row[-1] for row in rows_of(course.root / "filled.csv")[1:]]


@each_pair
@pytest.mark.parametrize("runs", ["one run", "two runs"])
@pytest.mark.parametrize("roster", ["roster", "no roster"])
def test_each_gets_their_own_folder_and_mark(course, pair, runs, roster):
    options = sheet(course, [[name, ""] for name in pair])
    options = options if roster == "roster" else ()
    for names in [pair] if runs == "one run" else [pair[1:], pair[:1]]:
        collect(course, names, *options)
    ids = ids_by_work(course)
    assert len({ids[name].casefold() for name in pair}) == 2
    assert "2 unchanged" in collect(course, pair, *sheet(course, [[name, ""] for name in pair]))
    assert export(course, dict(zip(pair, [9, 10], strict=True))) == ["9", "10"]


@each_pair
@pytest.mark.parametrize("runs", ["one run", "two runs"])
def test_someone_who_is_not_in_the_roster_gets_nobodys_place(course, pair, runs):
    options = sheet(course, [[pair[1], pair[1], ""], ["bo", "Bo", ""]], ["ID", "Name", "Tiny"])
    if runs == "two runs":
        collect(course, pair[1:], *options)
    said = collect(course, [*(pair if runs == "one run" else pair[:1]), "bo"], *options)
    assert set(ids_by_work(course)) == {pair[1], "bo"}
    assert f"no single student for {pair[0]!r}" in said


@each_pair
def test_a_row_takes_no_mark_from_someone_with_a_similar_name(course, pair):
    collect(course, [*pair, "bo"])
    sheet(course, [[pair[1], pair[1], ""], ["bo", "Bo", ""]], ["ID", "Name", "Tiny"])
    assert export(course, {pair[0]: 9, "bo": 10}) == ["", "10"]


def test_full_names_in_another_order_are_two_students(course):
    options = sheet(course, [["1", "Li Wei"], ["2", "Wei Li"]], ["ID", "Name"])
    collect(course, ["Li Wei", "Wei Li"], *options)
    assert ids_by_work(course) == {"Li Wei": "1", "Wei Li": "2"}


def test_a_name_with_other_vowel_signs_is_not_the_rosters(course):
    collect(course, ["रानी", "bo"], *sheet(course, [["1", "रीना"], ["2", "Bo"]], ["ID", "Name"]))
    assert ids_by_work(course) == {"bo": "2"}


def test_part_of_an_address_does_not_join_a_folder_with_the_id(course):
    collect(course, ["1", "ann"], *sheet(course, [["1", "ann@example.edu"]], ["ID", "Email"]))
    assert [path.read_text() for path in course.root.glob("submitted/*/*/*.ipynb")] == ["1"]


def test_an_id_without_its_zeros_matches_where_nobody_else_could_have_it(course):
    collect(course, ["007"])
    sheet(course, [["7", ""]])
    assert export(course, {"007": 9}) == ["9"]


def test_two_ids_that_a_spreadsheet_made_equal_stop_the_export(course):
    collect(course, ["007", "7"])
    sheet(course, [["7", ""], ["7", ""]])
    with pytest.raises(UserError, match="several rows for 7, and none for 007"):
        export(course, {"007": 9, "7": 10})


@pytest.mark.parametrize(("name", "old_id"), [("O’Neil", "O_Neil"), ("रीना", "र_न_"), ("a.", "a")])
@pytest.mark.parametrize("roster", ["roster", "no roster"])
def test_an_id_from_the_first_release_stays_with_its_student(course, name, old_id, roster):
    receipt = {"lms": "plain", "key": name, "prefix": "", "time": None, "late": None}
    receipt |= {"extended": False, "serial": 0, "digest": "0"}
    submit(course, old_id, {"sums.ipynb": "earlier", ".receipt.json": json.dumps(receipt)})
    save_students(course, {old_id: {}})
    options = sheet(course, [[name, ""], [old_id, ""]])
    collect(course, [name, old_id], *(options if roster == "roster" else ()))
    assert ids_by_work(course)[name] == old_id
    assert export(course, {name: 9, old_id: 10}) == ["9", "10"]


@pytest.mark.parametrize("roster", ["roster", "no roster"])
def test_a_stored_key_that_lost_an_invisible_character_stays_with_its_student(course, roster):
    name, receipt = "a\u200cb", {"lms": "plain", "key": "a_b", "time": None, "digest": "0"}
    submit(course, "a_b", {"sums.ipynb": "earlier", ".receipt.json": json.dumps(receipt)})
    options = sheet(course, [[name, ""]])
    for _ in range(2):
        collect(course, [name], *(options if roster == "roster" else ()))
        assert ids_by_work(course) == {name: "a_b"}
    assert export(course, {name: 9}) == ["9"]


def test_an_id_that_only_the_gradebook_holds_stays_with_its_row(course):
    save_students(course, {"O_Neil": {"last_name": "Sample"}})
    collect(course, ["O’Neil"], *sheet(course, [["O’Neil", "Sample"]], ["ID", "Name"]))
    assert list(read_marks(course, "tiny")) == ["O_Neil"] == list(ids_by_work(course).values())


def test_an_extension_is_not_shared_by_ids_that_differ_in_case(course):
    save_students(course, {"Ann": {}, "ann": {}})
    submit(course, "ann", {"sums.ipynb": ""})
    (course.root / "course.toml").write_text("[late.tiny]\npercent_per_day = 0\nextensions.Ann = 2")
    extensions = read_policy(tiny_course(course.root), "tiny").extensions
    found = {name: entry(extensions, marks) for name, marks in read_marks(course, "tiny").items()}
    assert found == {"Ann": 2, "ann": None}


@pytest.mark.parametrize("names", [[".ann"], ["a\u200cb", "a\u200db"]], ids=["dot", "invisible"])
def test_a_name_that_cannot_be_seen_is_listed(course, names):
    assert "rename" in collect(course, [*names, "bo"])
    assert list(ids_by_work(course)) == ["bo"]


@pytest.mark.parametrize("pair", [("a\u200cb", "a\u200db"), ("a\u200cb", "a_b"), ("a_b", "a\xa0b")])
def test_names_that_differ_in_invisible_characters_stay_apart_across_runs(course, pair):
    for name in pair:
        assert "1 new" in collect(course, [name])
    assert "1 unchanged" in collect(course, pair[:1])
    assert set(ids_by_work(course)) == set(pair)


def test_folder_names_that_are_not_valid_text_stay_apart(course):
    for number, name in enumerate([b"zo\xeb", b"zo\xe9"]):
        own = course.root / f"class{number}" / os.fsdecode(name)
        try:
            own.mkdir(parents=True)
        except OSError:
            pytest.skip("This file system takes only valid names.")
        (own / "sums.ipynb").write_text(str(number))
        assert "1 new" in run(course, "collect", "tiny", f"class{number}")


NAMES = st.builds(
    str.__add__, st.sampled_from(["", "x" * 79]), st.text("aA07._’ रीा", min_size=1, max_size=3)
).filter(lambda name: name == name.strip() and not name.endswith(".0"))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(NAMES, min_size=2, max_size=8, unique=True), st.integers(1, 8))
def test_names_keep_their_own_ids_and_rows(tmp_path_factory, names, listed):
    assert len(set(map(student_id, names))) == len(names)
    path = tmp_path_factory.getbasetemp() / "roster.csv"
    path.write_bytes(as_csv([["ID"], *([name] for name in names[:listed])]).encode())
    rows = match_rows(read_roster(path), map(Identity, names))
    assert [rows[Identity(name)].key for name in names[:listed]] == names[:listed]
    assert len({person.key for person in rows.values()}) == len(rows)
