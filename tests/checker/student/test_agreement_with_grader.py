"""`check`, `progress`, `use_earlier_work`, the start page, `hand_in` and the grader agree."""

import copy
import random
import re
import shutil
import zipfile

import pytest
from courses import cell as master_cell
from courses import grade, items, submit
from learner import (
    ARRAYS,
    SLOPES,
    add_after,
    autograder,
    cell,
    editing,
    primers_course,
    solve,
    sources,
    type_in,
    written_question,
)
from nbformat.v4 import new_code_cell, new_markdown_cell
from student_kernel import IMPORTS, code_of, run_cells

from autograder.checker.student.course_progress import steps
from autograder.course import Course

ZIP, NAMES = "primers-hand-in.zip", ["slope_between", "error_slope", "descend"]
SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 6))]
HEAD = "def slope_between(x1, y1, x2, y2):\n    "
WRONG = {
    "slope_between": HEAD + "return (x2 - x1) / (y2 - y1)",
    "descend": "def descend(dial, gain, target, rate, steps):\n    return dial + 1",
}


def built(root, *extra_cells):
    """A course of the second primer alone, which is quick to run."""
    primers_course(root)
    (root / "source/primers" / ARRAYS).unlink()
    for extra in reversed(extra_cells):
        add_after(root / "source/primers" / SLOPES, "recap", extra)
    autograder(root, "build")
    return Course.open(root)


def own_copy(course, tmp_path):
    folder = shutil.copytree(course.root / "release/primers", tmp_path / "home/primers")
    solve(folder / SLOPES)
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return built(tmp_path_factory.mktemp("course"))


@pytest.fixture
def folder(course, tmp_path):
    return own_copy(course, tmp_path)


def graders_passes(course, submissions):
    """For each student, the tests that pass. The class is graded once."""
    for student, files in submissions.items():
        submit(course, student, files, "primers")
    rows, passes = grade(course, assignment="primers"), {}
    for student in submissions:
        assert not rows[student]["problems"]
        marked = items(course, student, "primers")
        passes[student] = {name for name, item in marked.items() if item.status == "passed"}
    return passes


def opinions(course, open_files):
    """For each student, the exercises that pass according to each tool and to the grader."""
    found, submissions = {}, {}
    for student, path in open_files.items():
        found[student] = students_opinions(path.parent, path.name)
        files = {p.name: p.read_bytes() for p in path.parent.iterdir() if p.is_file()}
        submissions[f"{student}-zip"] = {ZIP: files.pop(ZIP)}
        submissions[student] = files
    graded = graders_passes(course, submissions)
    for student in found:
        found[student]["grader, zip"] = graded[f"{student}-zip"]
        found[student]["grader, folder"] = graded[student]
    return found


def students_opinions(folder, open_file):
    """`open_file` is the version that counts."""
    cells = [each for each in code_of(folder / open_file) if "progress(" not in each[1]]
    after = [IMPORTS, "progress()", "hand_in()", f"use_earlier_work(*{NAMES})"]
    *run_all, _, progress, handed, earlier = run_cells(folder, *cells, *after, notebook=open_file)
    handed = handed.rpartition("… Running")[2]
    (step,) = steps(folder.parent)
    return {
        "check": set(re.findall(r"✓ (\w+): passed", "\n".join(run_all))),
        "progress": set(re.findall(r"(\w+) +✓ passed", progress)),
        "use_earlier_work": {name for name in NAMES if f"`{name}` (notebook" not in earlier},
        "start page": {name for name, status in step.statuses.items() if status == "passed"},
        "hand_in": {name for name in NAMES if not re.search(f"[✗○…] {name}:", handed)},
    }


def test_a_table_an_own_package_and_own_data_count_everywhere(course, folder):
    (folder / "myhelp.py").write_text("from tools.maths import ratio")
    (folder / "tools").mkdir()
    (folder / "tools/maths.py").write_text(
        "def ratio(a, b): return a / b * int(open('k.txt').read())"
    )
    (folder / "k.txt").write_text("1")
    (folder / "diary.txt").write_text("Not for the instructor.")
    add_after(folder / SLOPES, "setup", new_code_cell("TABLE['ratio'] = myhelp.ratio"))
    add_after(folder / SLOPES, "setup", new_code_cell("import myhelp\nTABLE = {}"))
    type_in(folder / SLOPES, slope_between=HEAD + "return TABLE['ratio'](y2 - y1, x2 - x1)")

    said = run_cells(folder, IMPORTS, f"use_earlier_work(*{NAMES})", "hand_in()")

    assert said[1].startswith("✓") and "Everything passes" in said[2]
    assert set(steps(folder.parent)[0].statuses.values()) == {"passed"}
    with zipfile.ZipFile(folder / ZIP) as archive:
        assert set(archive.namelist()) == {SLOPES, "myhelp.py", "tools/maths.py", "k.txt"}
    submission = {ZIP: (folder / ZIP).read_bytes()}
    assert graders_passes(course, {"module": submission})["module"] == set(NAMES)


def test_hand_in_packs_a_file_above_the_folder_and_overwrites_none(course, folder):
    (folder.parent / "data").mkdir()
    (folder.parent / "data/k.txt").write_text("1")
    (folder.parent / "data/diary.txt").write_text("Mine.")
    reads = "return int(open('../data/k.txt').read()) * (y2 - y1) / (x2 - x1)"
    type_in(folder / SLOPES, slope_between=HEAD + reads)
    writes = f"open({str(folder.parent / 'data/diary.txt')!r}, 'w').close()"
    add_after(folder / SLOPES, "recap", new_code_cell(writes))

    said = run_cells(folder, IMPORTS, "hand_in()")[-1]

    assert "3 of 3 pass" in said and "changes no file outside" in said
    assert (folder.parent / "data/diary.txt").read_text() == "Mine."
    with zipfile.ZipFile(folder / ZIP) as archive:
        assert set(archive.namelist()) == {f"primers/{SLOPES}", "data/k.txt"}
    assert graders_passes(course, {"above": {ZIP: (folder / ZIP).read_bytes()}})["above"] == {
        *NAMES
    }


def accident(rng, notebook, broken, retyped):
    """One at random. The sets gain the exercises that must now fail, or that were retyped."""
    cells, name = notebook.cells, rng.choice(list(WRONG))
    kind = rng.choice(["wrong", "syntax", "markdown", "twice", "experiment", "move", "table"])
    if rng.random() < 0.3:
        cells.remove(rng.choice([c for c in cells if c.id.endswith(("_text", "_slider"))]))
    if rng.random() < 0.5:
        rng.choice([c for c in cells if c.id not in WRONG]).metadata = {}
    if name in broken | retyped or sum(f"def {name}" in c.source for c in cells) > 1:
        return
    answer = cell(notebook, name)
    if kind in ("wrong", "syntax"):
        answer.source = WRONG[name] if kind == "wrong" else answer.source.replace("):", ")", 1)
        broken.add(name)
    elif kind == "markdown":
        cells[cells.index(answer)] = new_markdown_cell(
            answer.source, id=name, metadata=answer.metadata
        )
        retyped.add(name)
    elif kind == "twice":
        twin = copy.deepcopy(answer)
        twin.update(id=f"{name}-twin", source=WRONG[name])
        place = rng.randrange(2)
        cells.insert(cells.index(answer) + place, twin)
        broken.update([name] if place else [])
    elif kind == "experiment":
        cells.append(new_code_cell(WRONG[name]))
    elif kind == "table":
        cell(notebook, "setup").source += f"\nOF_{name} = []\nOF_{name}.append(1)"
        answer.source = answer.source.replace("return ", f"return OF_{name}[0] * ")
    elif kind == "move":
        cells.insert(cells.index(answer) + 1, new_code_cell(answer.source))
        answer.source = f"def {name}():\n    raise NotImplementedError()"


def after_accidents(course, folder, seed):
    """The open file, the exercises that are still right, and those that are no longer code."""
    rng, broken, retyped = random.Random(seed), set(), set()
    with editing(folder / SLOPES) as notebook:
        for _ in range(4):
            accident(rng, notebook, broken, retyped)
    name = rng.choice([SLOPES, "Untitled.ipynb", SLOPES.replace(".", " (1).")])
    (folder / SLOPES).rename(folder / name)
    worse = folder / rng.choice([n for n in (SLOPES, "a copy.ipynb") if n != name])
    shutil.copy(course.root / "release/primers" / SLOPES, worse)
    if rng.random() < 0.7:
        type_in(worse, **WRONG, error_slope="def error_slope(dial, gain, target): return 1")
    return folder / name, set(NAMES) - broken, retyped


def test_a_fix_in_a_copy_counts_everywhere(course, folder):
    copied = shutil.copy(folder / SLOPES, folder / "2_slopes-Copy1.ipynb")
    type_in(folder / SLOPES, descend=WRONG["descend"])
    found = opinions(course, {"copy": copied})["copy"]
    assert found == dict.fromkeys(found, set(NAMES))
    with zipfile.ZipFile(folder / ZIP) as archive:
        assert archive.namelist() == [SLOPES]


@pytest.mark.long
def test_work_that_hand_in_takes_from_a_zip_is_graded(course, folder):
    with zipfile.ZipFile(folder / "backup.zip", "w") as archive:
        archive.write(folder / SLOPES, f"old/{SLOPES}")
    type_in(folder / SLOPES, descend=WRONG["descend"])
    assert "3 of 3 pass" in run_cells(folder, IMPORTS, "hand_in()")[-1]
    passes = graders_passes(course, {"zipped": {ZIP: (folder / ZIP).read_bytes()}})
    assert passes["zipped"] == set(NAMES)


@pytest.mark.parametrize("seed", SEEDS)
def test_all_agree_after_any_accidents(course, folder, seed):
    open_file, right, retyped = after_accidents(course, folder, seed)
    [found] = opinions(course, {f"seed{seed}": open_file}).values()
    # The check of a retyped cell names that cause instead, since its code cannot be run.
    assert found == dict.fromkeys(found, right) | {"check": right - retyped}


def test_a_notebook_in_progress_works_after_its_lesson_is_revised(tmp_path):
    ask = new_markdown_cell("Why?", id="ask", metadata=master_cell("locked", "ask", "").metadata)
    old = built(tmp_path / "course", ask, written_question("why", "Model."))
    master = old.root / "source/primers" / SLOPES
    folder = own_copy(old, tmp_path)
    with editing(master) as notebook:
        notebook.cells.remove(cell(notebook, "ask"))
        for each in notebook.cells:
            each.source += "\n\n# Revised." if each.id != "why" else ""
    autograder(old.root, "build")
    shutil.copy(old.root / "release/primers/checker.zip", folder)

    found = opinions(old, {"student": folder / SLOPES})["student"]
    assert found == dict.fromkeys(found, set(NAMES))
    assert steps(folder.parent)[0].written == [False]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """With an `assert` test, a written question, and a cell that waits for an exercise."""
    return built(
        tmp_path_factory.mktemp("mixed"),
        master_cell("answer", "total", "### BEGIN SOLUTION\ntotal = 3\n### END SOLUTION"),
        master_cell("test", "test_total", "assert total == 3", 1),
        master_cell("locked", "waits", 'if ready("descend"):\n    final = descend(3, 1, 1, 1, 1)'),
        written_question("why", "Model."),
    )


@pytest.mark.parametrize(
    ("typed", "passes"), [(None, False), ("total = 4", False), ("total = 3", True)]
)
def test_an_assert_test_counts_in_hand_in_and_on_the_start_page(mixed, tmp_path, typed, passes):
    folder = own_copy(mixed, tmp_path)
    type_in(folder / SLOPES, why="So.", total=typed or sources(folder / SLOPES)["total"])
    said = run_cells(folder, IMPORTS, "hand_in()")[-1]
    assert ("The visible tests pass. The grader may test more." in said) == passes
    assert "Everything passes" not in said
    assert (not steps(folder.parent)[0].next_task) == passes


def test_an_answer_typed_below_its_assert_test_passes_as_at_grading(mixed, tmp_path):
    folder = own_copy(mixed, tmp_path)
    type_in(folder / SLOPES, why="So.")
    add_after(folder / SLOPES, "test_total", new_code_cell("total = 3"))
    assert "4 of 4 pass" in run_cells(folder, IMPORTS, "hand_in()")[-1]
    submission = {SLOPES: (folder / SLOPES).read_bytes()}
    assert "test_total" in graders_passes(mixed, {"below": submission})["below"]


def test_a_written_answer_turned_into_code_is_named_and_counts(mixed, tmp_path):
    folder = own_copy(mixed, tmp_path)
    with editing(folder / SLOPES) as notebook:
        cell(notebook, "why").update(
            cell_type="code", source="It is so.", outputs=[], execution_count=None
        )
    said = run_cells(folder, IMPORTS, ("why", "It is so."), "hand_in()", notebook=SLOPES)
    assert all("The cell `why` has been turned into code" in text for text in said[1:])
    assert "Written question" not in said[2]
    assert steps(folder.parent)[0].written == [True]


def test_a_name_from_a_cell_that_waited_is_explained(mixed, tmp_path):
    folder = own_copy(mixed, tmp_path)
    cells = dict(code_of(folder / SLOPES))
    said = run_cells(folder, cells["setup"], cells["waits"], "print(final)", "print(typo)")
    assert '`final` comes from the cell that begins `if ready("descend"):`' in said[2]
    assert "comes from" not in said[3]


def test_a_typo_in_an_answer_is_not_blamed_on_a_cell_below_it(mixed, tmp_path):
    typo = HEAD + "return final"
    cells = [IMPORTS, typo, 'check("slope_between")', "slope_between(1, 2, 3, 4)"]
    for said in run_cells(own_copy(mixed, tmp_path), *cells)[2:]:
        assert "NameError" in said and "comes from" not in said


def test_the_released_checker_holds_no_answer(mixed):
    with zipfile.ZipFile(mixed.root / "release/primers/checker.zip") as archive:
        described = archive.read("assignment.json").decode()
    assert "assert total == 3" in described
    assert "total = 3" not in described and "Model." not in described


def test_a_written_answer_in_the_worse_copy_is_packed_too(mixed, tmp_path):
    folder = own_copy(mixed, tmp_path)
    shutil.copy(folder / SLOPES, folder / "essay.ipynb")
    type_in(folder / "essay.ipynb", why="My essay.", **WRONG)
    run_cells(folder, IMPORTS, "hand_in()")
    submit(mixed, "essay", {ZIP: (folder / ZIP).read_bytes()}, "primers")
    assert "different versions" in grade(mixed, assignment="primers")["essay"]["problems"][0]
    assert "My essay." in items(mixed, "essay", "primers")["why"].answer
