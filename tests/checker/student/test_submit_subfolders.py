"""The student's tools find work that is not at the top of the folder, as the grader does."""

import shutil
import zipfile

import pytest
from learner import ARRAYS, SLOPES, solve, sources, type_in
from student_kernel import last_output, run_cells

from autograder.checker.student.course_progress import steps
from autograder.checker.student.edition import Edition
from autograder.checker.student.saved_notebooks import SavedFolder

IMPORTING = "from mine import as_column"


@pytest.fixture(scope="module")
def folder(built_primers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("subfolders") / "primers"
    shutil.copytree(built_primers / "release/primers", folder)
    shutil.make_archive(folder / "as-released", "zip", built_primers / "release/primers")
    for name in ("final", "earlier-submissions", ".Trash"):
        (folder / name).mkdir()
        type_in(shutil.copyfile(folder / ARRAYS, folder / name / ARRAYS), as_column=IMPORTING)
    type_in(folder / "final" / ARRAYS, count_gaps="quit()")
    (folder / "final/mine.py").write_text("def as_column(values): return values[:, None]")
    (folder / "final/diary.txt").write_text("Private.")
    solve(solved := shutil.copyfile(folder / SLOPES, folder.parent / SLOPES))
    type_in(solved, error_slope="import extra\n" + sources(solved)["error_slope"])
    with zipfile.ZipFile(folder / "backup.zip", "w") as archive:
        archive.write(solved, f"old/{SLOPES}")
        archive.writestr("old/extra.py", "")
        archive.writestr("old/diary.txt", "Private.")
    return folder


@pytest.fixture(scope="module")
def packed(folder):
    unsaved = "def daily_shares(sales): return sales"
    said = last_output(folder, "from checker import hand_in", unsaved, "hand_in()")["text/plain"]
    with zipfile.ZipFile(folder / "primers-hand-in.zip") as archive:
        return said, set(archive.namelist())


def test_a_notebook_in_a_subfolder_is_run_with_its_own_module(packed):
    assert f"`final/{ARRAYS}`, saved just now: 1 of 6 pass." in packed[0]


def test_an_unsaved_answer_is_named_when_the_best_version_is_in_a_subfolder(packed):
    assert "daily_shares: the version that you last ran is not the one in the saved" in packed[0]


def test_a_notebook_in_a_zip_is_run_with_its_own_module(packed):
    assert f"`backup.zip/old/{SLOPES}`, saved just now: 3 of 3 pass." in packed[0]
    assert "as-released" not in packed[0]


def test_a_call_of_quit_is_explained(packed):
    assert "`exit()` and `quit()` stop Python." in packed[0]


def test_each_is_packed_beside_its_module_and_nothing_else(packed):
    zipped = {f"backup.zip/old/{SLOPES}", "backup.zip/old/extra.py"}
    assert packed[1] == {f"final/{ARRAYS}", "final/mine.py", *zipped}


def test_use_earlier_work_and_progress_find_the_same(folder):
    calls = "use_earlier_work('as_column', 'error_slope')", f"progress({ARRAYS[:-6]!r})"
    _, used, table = run_cells(folder, "from checker import progress, use_earlier_work", *calls)
    assert "Your own work is here" in used and f"`final/{ARRAYS}`" in table


@pytest.mark.long
def test_the_start_page_finds_the_same(folder):
    arrays, slopes = steps(folder.parent)
    assert (arrays.path, arrays.statuses["as_column"]) == (f"primers/final/{ARRAYS}", "passed")
    assert (set(slopes.statuses.values()), slopes.link) == ({"passed"}, f"primers/{SLOPES}")


def test_a_checkpoint_is_a_version_only_if_its_notebook_has_lost_an_answer(built_primers, tmp_path):
    folder = shutil.copytree(built_primers / "release/primers", tmp_path / "primers")
    (folder / ".ipynb_checkpoints").mkdir()
    for name in (ARRAYS, SLOPES):
        solve(solved := shutil.copyfile(folder / name, tmp_path / name))
        solved.rename(folder / ".ipynb_checkpoints" / name.replace(".", "-checkpoint."))
    solve(folder / SLOPES)
    saved = SavedFolder(folder, Edition.read(folder / "checker.zip"), everywhere=True)
    files = [[each.file for each in saved.versions(master)] for master in saved.edition.masters]
    assert files == [[ARRAYS.replace(".", "-checkpoint.")], [SLOPES]]
