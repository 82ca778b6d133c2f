"""Sheets as Blackboard and Excel save them are read, and written back as they came."""

import codecs
import stat

import pytest
from courses import run
from downloads import FORMATS, Blackboard, Sample, as_csv, name_of, zipped
from exports import FILL, WORK, marked_class

from autograder.errors import UserError
from autograder.lms.sheets.read_roster import read_roster
from autograder.lms.sheets.table import number

CLASS = [Sample(1, "Zoë", "O’Sample", WORK)]
SAVINGS = {
    "blackboard.xls": lambda rows: as_csv(rows, delimiter="\t", quoting=1).encode("utf-16"),
    "big-endian.txt": lambda rows: codecs.BOM_UTF16_BE + as_csv(rows).encode("utf-16-be"),
    "excel.csv": lambda rows: as_csv(rows).encode("cp1252"),
    "declared.csv": lambda rows: ("sep=;\r\n" + as_csv(rows, delimiter=";")).encode("cp1252"),
    "marked.csv": lambda rows: as_csv(rows).encode("utf-8-sig"),
}


@pytest.fixture(scope="module", params=FORMATS, ids=name_of)
def marked(request, tmp_path_factory):
    return request.param, marked_class(tmp_path_factory.mktemp("course"), request.param, CLASS)


@pytest.mark.parametrize("name", SAVINGS)
def test_a_sheet_is_collected_with_and_filled_in_place(marked, name):
    lms, course = marked
    rows, path = lms.sheet(CLASS), course.root / name
    path.write_bytes(SAVINGS[name](rows))
    assert "1 unchanged" in run(course, "collect", "tiny", "download.zip", "--roster", name)
    run(course, "export", "tiny", "--into", name, "--output", name, "--no-feedback")
    rows[-1][lms.column] = "9.5"
    assert path.read_bytes() == SAVINGS[name](rows)


def test_blackboards_ending_is_kept_by_default(tmp_path):
    course = marked_class(tmp_path, Blackboard(), CLASS)
    (tmp_path / "gc.xls").write_bytes(SAVINGS["blackboard.xls"](Blackboard().sheet(CLASS)))
    run(course, "export", "tiny", "--into", "gc.xls")
    assert '\t"9.5"' in (tmp_path / "reports/tiny-marks.xls").read_text("utf-16")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["Zoë", "José", "Éa", "Søren", "Weiß", "Šimon", "O’N", "à", "ÿ"])
def test_a_short_sheet_with_one_accent(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(data := f"ID,Name\n1,{name}".encode(encoding))
    roster = read_roster(tmp_path / "a.csv")
    assert roster.people[0].name == name and roster.table.with_column(0, {}) == data


@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "mac-roman", "shift-jis"])
def test_a_sheet_in_another_code_page_loses_no_byte(tmp_path, encoding):
    text = "ID,Name,Tiny\n1,ÅťŹЃяü山,"
    (tmp_path / "a.csv").write_bytes(data := text.encode(encoding, "ignore"))
    assert read_roster(tmp_path / "a.csv").table.with_column(2, {2: "9"}) == data + b"9"


@pytest.mark.parametrize(
    "data",
    [zipped({"xl/workbook.xml": ""}), bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)],
    ids=["xlsx", "xls"],
)
def test_a_workbook_is_refused_with_the_next_step(tmp_path, data):
    (tmp_path / "a.xls").write_bytes(data)
    with pytest.raises(UserError, match="a.xls is a workbook.*save it as 'CSV UTF-8'"):
        read_roster(tmp_path / "a.xls")


def test_a_nul_is_named_with_its_line(tmp_path):
    (tmp_path / "a.csv").write_text("ID\nann\nb\0o")
    with pytest.raises(UserError, match="a.csv, line 3 has a NUL"):
        read_roster(tmp_path / "a.csv")


def test_a_total_is_no_student(tmp_path):
    (tmp_path / "a.csv").write_text("ID,Name,Tiny\nsum,Su Sample,4\nTotal,,4")
    assert [person.id for person in read_roster(tmp_path / "a.csv").people] == ["sum"]


@pytest.mark.parametrize("text", ["1.000E+01", "1,00E+01", "１０．００"])
def test_other_spellings_of_a_number(text):
    assert number(text) == 10


def test_a_private_sheet_and_what_is_made_from_it_stay_private(tmp_path):
    course = marked_class(tmp_path, Blackboard(), CLASS)
    (tmp_path / "sheet.csv").chmod(0o600)
    run(course, *FILL)
    run(course, *FILL[:-1], "sheet.csv")
    for name in ("sheet.csv", "filled.csv", "tiny-feedback.zip"):
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
