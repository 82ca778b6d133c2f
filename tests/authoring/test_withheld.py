"""Extra files in source/: copies of a master stop the build, and solutions are never released."""

import gzip
import io
import json
import shutil
import tarfile

import nbformat
import pytest
from courses import (
    RIGHT,
    answer,
    cell,
    filled,
    grade,
    items,
    nbgrader,
    released,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    write_master,
)
from downloads import zipped
from matplotlib.figure import Figure
from nbconvert import HTMLExporter, MarkdownExporter, PythonExporter

from autograder.assignment.load import load_assignment
from autograder.authoring.build import plan_build
from autograder.errors import UserError


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def put(course, name, content):
    path = course.folder("source", "tiny") / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def master(course):
    return (course.folder("source", "tiny") / "sums.ipynb").read_text()


def in_release(course):
    folder = course.folder("release", "tiny")
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def exported(exporter):
    return lambda text: exporter().from_notebook_node(nbformat.reads(text, 4))[0]


def without_delimiters(text):
    notebook = nbformat.reads(text, 4)
    for each in notebook.cells:
        each.source = "\n".join(line for line in each.source.splitlines() if "###" not in line)
    return nbformat.writes(notebook)


def tarred(text):
    data, info = io.BytesIO(), tarfile.TarInfo("inner.zip")
    info.size = len(inner := zipped({"a": text}))
    with tarfile.open(fileobj=data, mode="w:xz") as archive:
        archive.addfile(info, io.BytesIO(inner))
    return data.getvalue()


def printed(text):
    figure, data = Figure(), io.BytesIO()
    figure.text(0, 0.5, text)
    figure.savefig(data, format="pdf")
    return data.getvalue()


def older_version(_):
    cells = [cell("answer", "cube", "def cube(x):\n    return x**3")]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


LEAKS = {
    "sums.ipynb.bak": str,
    "sums.ipynb.orig": str,
    "sums.ipynb~": str,
    "SUMS.IPYNB": str,
    "old/notes.txt": str,
    "old/sums.ipynb": str,
    "last-year.json": older_version,
    "utf16.txt": lambda text: text.encode("utf-16"),
    "sums.py": exported(PythonExporter),
    "sums.md": exported(MarkdownExporter),
    "sums.html": exported(HTMLExporter),
    "clean.html": lambda text: exported(HTMLExporter)(without_delimiters(text)),
    "answers.py": lambda _: 'def square(x):\n    """Doc."""\n    return x*x  # so',
    "one-test.txt": lambda _: "assert square(1234) == 1522756",
    "answers.pdf": lambda _: printed(RIGHT["square"]),
    "backup.zip": lambda text: zipped({"a/b.ipynb": text}),
    "data.bin": lambda text: zipped({"a.zip": zipped({"b": text})}),
    "sums.gz": lambda text: gzip.compress(text.encode()),
    "all.tar.xz": tarred,
    "backup.7z": lambda _: b"7z\xbc\xaf\x27\x1c" + bytes(30),
    ".sums.ipynb.swp": lambda text: "b0VIM 9.0\0" + "\0".join(reversed(text.splitlines())),
}
HARMLESS = {
    "data.csv": "x,y\n4321,8642\nA model answer.,2\n",
    "helper.py": "def twice(x):\n    return 2 * x\n",
    "README.md": "Write `def square(x):` and check `assert square(2) == 4`.",
    "data.zip": zipped({"a.csv": "1,2"}),
    "slides.pdf": printed("Squares are never negative."),
}


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    """A built course with all those files beside its master, and its assignment."""
    course = tiny_course(tmp_path_factory.mktemp("leaky"))
    for name, convert in LEAKS.items():
        put(course, name, convert(master(course)))
    run(course, "build")
    return course, load_assignment(course, "tiny")


@pytest.mark.parametrize("name", LEAKS)
def test_a_file_with_a_solution_is_withheld(leaky, name):
    course, assignment = leaky
    assert name not in in_release(course)
    assert name not in assignment.files


def test_only_the_notebook_is_released_from_among_such_files(leaky):
    course, assignment = leaky
    assert in_release(course) == {"sums.ipynb"}
    assert not assignment.files


def test_other_files_are_released(course):
    files = HARMLESS | {"blank.json": json.dumps(released(course)["sums"])}
    for name, content in files.items():
        put(course, name, content)
    run(course, "build")
    assert in_release(course) == {"sums.ipynb", *files}


def test_a_leak_from_an_earlier_build_is_out_of_date_and_is_removed(course):
    run(course, "build")
    put(course, "sums.bak", master(course))
    leak = course.folder("release", "tiny") / "sums.bak"
    leak.write_text(master(course))
    plan = plan_build(course, "tiny")
    assert plan.outdated() == [leak]
    assert plan.notes() == ["Not released: sums.bak holds a solution or a hidden test."]
    plan.carry_out()
    assert not leak.exists()


def test_a_backup_reaches_neither_the_sandbox_nor_autograded(course):
    put(course, "sums.ipynb.bak", master(course))
    looks = "import os\nassert not os.path.exists('sums.ipynb.bak')\n" + RIGHT["double"]
    work = filled(released(course)["sums"], **RIGHT | {"double": looks})
    submit(course, "ann", {"sums.ipynb": work})
    grade(course)
    assert items(course, "ann")["test_double"].score == 3
    assert not list((course.root / "autograded").rglob("*.bak"))


def test_a_needed_file_with_a_solution_stops_the_build_unless_it_was_released(course):
    write_master(course.root, [cell("locked", "tools", "import tools"), *tiny_cells()])
    put(course, "tools.py", RIGHT["square"])
    with pytest.raises(UserError, match="tools.py holds a solution.*the notebooks need it"):
        run(course, "build")
    course.folder("release", "tiny").mkdir(parents=True)
    shutil.copy(course.folder("source", "tiny") / "tools.py", course.folder("release", "tiny"))
    assert "tools.py" in load_assignment(course, "tiny").files


def test_plain_nbgrader_withholds_the_same_files(course):
    (course.root / "nbgrader_config.py").write_text(
        "c = get_config()\n"
        'c.GenerateAssignment.exporter_class = "autograder.authoring.nbgrader_release.Release"\n'
    )
    for name in ("sums.ipynb.bak", "old/[1].txt", "SUMS.IPYNB"):
        put(course, name, master(course))
    put(course, "data/sums.ipynb.bak", "1,2")
    assert "Not released" in nbgrader(course, "generate_assignment", "tiny")
    assert in_release(course) == {"sums.ipynb", "data/sums.ipynb.bak"}
    assert "return x * x" not in (course.folder("release", "tiny") / "sums.ipynb").read_text()


def edited(**sources):
    cells = tiny_cells()
    for each in cells:
        each.source = sources.get(each.id, each.source)
    return cells


OTHER_ANSWERS = {name: answer(name, "return x + 1").source for name in ("double", "square")}
OTHER_TESTS = {"test_double": "assert double(0)", "test_square": "assert square(0)"}
COPIES = {
    "sums-Copy1": tiny_cells(),
    "Untitled": tiny_cells(),
    "a": edited(double=OTHER_ANSWERS["double"], setup="import cmath"),
    "draft": edited(**OTHER_TESTS),
    "start": tiny_cells()[:3],
    "sums (1)": edited(**OTHER_ANSWERS, **OTHER_TESTS),
}


@pytest.mark.parametrize("command", ["build", "grade"])
@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_a_master_is_named(course, name, command):
    run(course, "build")
    submit(course, "ann", {"sums.ipynb": released(course)["sums"]})
    write_master(course.root, COPIES[name], notebook=name)
    with pytest.raises(UserError) as error:
        run(course, command, "tiny")
    assert f"/{name}.ipynb is a copy of sums.ipynb" in str(error.value)


def test_a_released_notebook_beside_its_master_is_a_copy(course):
    put(course, "sums-student.ipynb", json.dumps(released(course)["sums"]))
    with pytest.raises(UserError, match="sums-student.ipynb is a copy of sums.ipynb"):
        run(course, "build")


@pytest.mark.parametrize(
    "cells",
    [
        edited(**OTHER_ANSWERS, **OTHER_TESTS, question="Why else?"),
        edited(**OTHER_ANSWERS),
        [*tiny_cells()[:2], answer("cube", "return x**3"), tested("cube", "1", "2", 1)],
    ],
    ids=["ids", "locked code", "one answer carried over"],
)
def test_masters_that_share_something_are_not_copies(course, cells):
    write_master(course.root, cells, notebook="sums-2")
    assert len(load_assignment(course, "tiny").masters) == 2
