"""Downloads in each format are sorted into `submitted/`."""

import shutil
import unicodedata

import pytest
from collecting import LATER, ann, collect_files, files, folder
from courses import run, submit, tiny_cells, tiny_course, write_master
from downloads import (
    FORMATS,
    RULES,
    Blackboard,
    Canvas,
    Moodle,
    Sample,
    download,
    name_of,
    zipped,
)

from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.receipt import read_receipt

each_lms = pytest.mark.parametrize("lms", FORMATS, ids=name_of)


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def snapshot(root):
    paths = (path for path in root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.mark.parametrize("lms", [*FORMATS, Moodle("_/"), Moodle("_")], ids=name_of)
def test_a_messy_class_is_sorted_and_a_second_run_changes_nothing(course, lms):
    own_zip = {"work/sums.ipynb": "c", "work/helper.py": "h", "__MACOSX/work/._sums.ipynb": "x"}
    samples = [
        Sample(1, "Ann", "Sample", {"sums-1.ipynb": "a", "notes.txt": "n"}),
        Sample(2, "Zoë", "样本", {"Copy of sums (2).ipynb": "b"}),
        Sample(3, "Cy", "O'Sample", {"hand-in.zip": zipped(own_zip)}),
        Sample(4, "Di", "Absent"),
    ]
    arguments = download(course.root, lms, samples, {".DS_Store": "", "readme.txt": "?"})
    said = run(course, *arguments)

    first, second, third, absent = map(lms.id, samples)
    assert files(course, first) == {"sums.ipynb": b"a", "notes.txt": b"n"}
    assert files(course, second) == {"sums.ipynb": b"b"}
    assert files(course, third) == {"sums.ipynb": b"c", "helper.py": b"h"}
    assert read_marks(course, "tiny")[second].name == "Zoë 样本"
    assert f"({name_of(lms)}): 3 new." in said
    assert "Files not placed (1)" in said and "readme.txt" in said
    assert f"No submission (1):\n  Di Absent ({absent})" in said

    before = snapshot(course.root)
    assert "3 unchanged" in run(course, *arguments)
    assert snapshot(course.root) == before


@pytest.mark.parametrize("lms", [Canvas(), Blackboard()], ids=name_of)
def test_names_with_a_stable_id_need_no_roster(course, lms):
    samples = [ann(), Sample(2, "Bo", "Sample", {"sums.ipynb": "b"})]
    arguments = download(course.root, lms, samples)
    run(course, *arguments[:3])
    assert course.students("submitted", "tiny") == list(map(lms.id, samples))
    assert "2 unchanged" in run(course, *arguments)


@each_lms
@pytest.mark.parametrize("source", ["outer/inner", "outer", "again.zip"])
def test_a_download_that_was_unzipped_or_zipped_again_is_the_same(course, lms, source):
    arguments = download(course.root, lms, [ann()])
    run(course, *arguments)
    shutil.unpack_archive(course.root / "download.zip", course.root / "outer/inner")
    shutil.make_archive(course.root / "again", "zip", course.root / "outer")
    assert "1 unchanged" in run(course, "collect", "tiny", source, *arguments[3:])


@each_lms
def test_a_later_submission_replaces_and_an_older_download_does_not(course, lms):
    student = lms.id(ann())
    run(course, *download(course.root, lms, [ann()]))
    (folder(course, student) / "sums.ipynb").write_text("fixed by the instructor")
    run(course, *download(course.root, lms, [ann()]))
    assert "1 replaced" in run(course, *download(course.root, lms, [ann("second", time=LATER)]))
    assert "1 older" in run(course, *download(course.root, lms, [ann()]))
    assert files(course, student) == {"sums.ipynb": b"second"}
    kept = (course.root / "earlier-hand-ins").rglob("*.ipynb")
    assert [path.read_text() for path in kept] == ["fixed by the instructor"]


def test_work_that_was_put_there_by_hand_is_kept(course):
    submit(course, "1", {"sums.ipynb": "by hand"})
    run(course, *download(course.root, Canvas(), [ann()]))
    assert (course.root / "earlier-hand-ins/tiny/1/1/sums.ipynb").read_text() == "by hand"


def test_blackboards_latest_attempt_with_files_counts(course):
    lms = Blackboard()
    more = lms.files(ann("second", time=LATER))
    more["Tiny_sums_s_1_attempt_2026-10-09-10-00-00.txt"] = "Name: Ann Sample (s_1)\nOnly a word."
    (course.root / "course.toml").write_text(RULES)
    arguments = download(course.root, lms, [ann()], more)
    run(course, *arguments)
    run(course, *arguments)
    assert files(course, "s_1") == {"sums.ipynb": b"second"}
    assert (folder(course, "s_1") / "timestamp.txt").read_text() == "2026-10-07 13:00:00 UTC"
    assert [p.read_text() for p in course.root.glob("earlier*/tiny/s_1/*/*.ipynb")] == ["first"]


@pytest.mark.parametrize(
    ("lms", "options", "message"),
    [
        (Moodle(), [], "--roster with this assignment's worksheet"),
        (Moodle(), ["--roster", "sheet.csv"], "worksheet of the same assignment"),
        (Canvas(), ["--roster", "sheet.csv"], "is from Canvas, but sheet.csv is from Moodle"),
    ],
    ids=["no worksheet", "another assignment's", "another LMS's"],
)
def test_a_download_needs_the_sheet_that_goes_with_it(course, lms, options, message):
    download(course.root, Moodle(offset=7000), [ann()])
    with pytest.raises(UserError, match=message):
        collect_files(course, lms.files(ann()), *options)


def test_an_old_worksheet_does_not_date_new_files(course):
    run(course, *download(course.root, Moodle(), [ann()]))
    for _ in range(2):
        run(course, *download(course.root, Moodle(), [ann("second")]))
        assert read_receipt(folder(course, ann().email)).time is None
    run(course, *download(course.root, Moodle(), [ann("second", time=LATER)]))
    assert read_receipt(folder(course, ann().email)).time == LATER


def test_a_new_worksheet_does_not_make_old_files_late(course):
    run(course, *download(course.root, Moodle(), [ann()]))
    assert "Is the zip up to date?" in run(
        course, *download(course.root, Moodle(), [ann(time=LATER)])
    )
    assert read_receipt(folder(course, ann().email)).time == ann().time


def test_a_time_and_its_zone_outlast_a_worksheet_without_them(course):
    arguments, sheet = download(course.root, Moodle(), [ann()]), course.root / "sheet.csv"
    run(course, *arguments, "--timezone", "Asia/Tokyo")
    run(course, *arguments)
    sheet.write_text(sheet.read_text().replace("Monday, 5 October 2026", "05/10/2026"))
    run(course, *arguments)
    assert read_receipt(folder(course, ann().email)).time.isoformat() == "2026-10-05T18:30:00+09:00"
    assert (folder(course, ann().email) / "timestamp.txt").read_text() == "2026-10-05 09:30:00 UTC"


def test_a_zip_without_notebooks_stays_closed(course):
    checker = zipped({"__init__.py": ""})
    collect_files(
        course, {"ann.zip": zipped({"tiny/sums.ipynb": "a", "tiny/checker.zip": checker})}
    )
    assert files(course, "ann") == {"sums.ipynb": b"a", "checker.zip": checker}


def test_canvas_names_with_digits_and_other_kinds_of_submission(course):
    samples = [Sample(101, "Ann 2", "Sample"), Sample(2, "Bo", "Sample"), Sample(7, "Cy", "Sample")]
    contents = {
        "sample_ann_2_101_555_sums.ipynb": "a",
        "samplebo_LATE_2_556_1_2_sums.ipynb": "b",
        "samplecy_7_text.html": "c",
        "dropped_999_557_101_5_sums.ipynb": "d",
        "LATE_anon_aB3x9_558_sums.ipynb": "e",
    }
    said = run(course, *download(course.root, Canvas(), samples, contents))
    assert {
        student: files(course, student) for student in course.students("submitted", "tiny")
    } == {
        "101": {"sums.ipynb": b"a"},
        "2": {"1_2_sums.ipynb": b"b"},
        "7": {"text.html": b"c"},
        "999": {"101_5_sums.ipynb": b"d"},
        "anon-aB3x9": {"sums.ipynb": b"e"},
    }
    late = [s for s in ("101", "2", "anon-aB3x9") if read_receipt(folder(course, s)).late]
    assert late == ["2", "anon-aB3x9"] and "not in the roster" in said


def test_names_that_only_look_like_canvas_are_not_merged(course):
    with pytest.raises(UserError, match="different names share the Canvas id 2026"):
        collect_files(course, {"ann_2026_10_sums.ipynb": "a", "bo_2026_10_sums.ipynb": "b"})


def test_a_student_whom_the_gradebook_knows_keeps_their_id(course):
    save_students(course, {"s_1": {}, "bo": {"lms_user_id": "2"}})
    run(course, *download(course.root, Canvas(), [ann(), Sample(2, "Bo", "S", {"a.ipynb": "b"})]))
    assert course.students("submitted", "tiny") == list(read_marks(course, "tiny")) == ["bo", "s_1"]


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_plain_class(course, wrapper):
    contents = {
        "ann/sums.ipynb": "a",
        "bo.zip": zipped({"sums.ipynb": "b"}),
        "cy.ipynb": "c",
        "di_sums.ipynb": "d",
        unicodedata.normalize("NFD", "zoë/tiny/sums.ipynb"): "z",
        "Thumbs.db": "",
        "notes.pdf": "",
        "tiny-hand-in.zip": "",
    }
    said = collect_files(course, {wrapper + name: data for name, data in contents.items()})
    assert {
        student: files(course, student) for student in course.students("submitted", "tiny")
    } == {
        "ann": {"sums.ipynb": b"a"},
        "bo": {"sums.ipynb": b"b"},
        "cy": {"cy.ipynb": b"c"},
        "di": {"sums.ipynb": b"d"},
        "zoë": {"sums.ipynb": b"z"},
    }
    assert "Files not placed (2)" in said


def test_plain_names_are_looked_up_in_the_roster(course):
    samples = [ann(), Sample(2, "Bo", "Best"), Sample(3, "Cy", "Twin"), Sample(4, "Cy", "Twin")]
    download(course.root, Canvas(), samples)
    contents = {"S_1/sums.ipynb": "a", "best_bo/sums.ipynb": "b", "Cy Twin/sums.ipynb": "c"}
    said = collect_files(course, contents, "--roster", "sheet.csv")
    assert course.students("submitted", "tiny") == ["1", "2"]
    assert "no single student for 'Cy Twin'" in said


def test_utf8_names_from_a_zip_that_does_not_flag_them(course):
    data = zipped({"zo??/sums.ipynb": "z"}).replace(b"zo??", "zoë".encode())
    (course.root / "download.zip").write_bytes(data)
    run(course, "collect", "tiny", "download.zip")
    assert course.students("submitted", "tiny") == ["zoë"]


def test_only_an_unambiguous_copy_gets_its_masters_name(course):
    write_master(course.root, tiny_cells(), notebook="sums-2")
    names = {"ann": ["sums-2.ipynb"], "bo": ["sums-1.ipynb", "sums (1).ipynb"]}
    collect_files(course, {f"{who}/{name}": name for who in names for name in names[who]})
    assert {who: set(files(course, who)) for who in names} == {w: set(n) for w, n in names.items()}
