"""The cell with a notebook's imports was deleted, or was not run."""

import shutil
from pathlib import Path

import nbformat
import pytest
from learner import SLOPES, cell, editing, sources
from student_kernel import run_cells

ROOT = Path(__file__).parents[3]
MASTERS = sorted((ROOT / "source").glob("*/*.ipynb"))
ANSWER = "def slope_between(x1, y1, x2, y2):\n    return np.divide(y2 - y1, x2 - x1)"


@pytest.fixture
def folder(built_primers, tmp_path):
    return shutil.copytree(built_primers / "release/primers", tmp_path / "primers")


@pytest.mark.parametrize(
    ("deleted", "advice"), [(True, 'restore("setup")'), (False, "Run that cell first")]
)
@pytest.mark.parametrize("first", ["valley", "check_slope_between"])
def test_the_student_is_told_what_to_do(folder, first, deleted, advice):
    if deleted:
        with editing(folder / SLOPES) as notebook:
            notebook.cells.remove(cell(notebook, "setup"))
    said = run_cells(folder, ANSWER, (first, sources(folder / SLOPES)[first]), notebook=SLOPES)
    assert advice in said[-1]


@pytest.mark.parametrize(
    ("run", "advice"),
    [(["earlier"], "Run that cell first"), (["setup", "earlier", "use"], "run that cell again")],
    ids=["only that cell is run", "the earlier work is missing"],
)
def test_a_name_error_around_use_earlier_work_is_explained(tmp_path, run, advice):
    folder, name = tmp_path / "work", "2_correlation_heatmap.ipynb"
    shutil.copytree(ROOT / "release/single-neuron", folder, ignore=shutil.ignore_patterns("1_*"))
    cells = sources(ROOT / "source/single-neuron" / name) | {"use": "read_data(CSV_PATH)"}
    said = run_cells(folder, *((each, cells[each]) for each in run), notebook=name)
    assert "NameError" in said[-1] and advice in said[-1]


@pytest.mark.parametrize("path", MASTERS, ids=lambda path: path.stem)
def test_the_second_code_cell_and_every_check_import_the_checker(path):
    code = [each.source for each in nbformat.read(path, 4).cells if each.cell_type == "code"]
    checks = [source for source in code if "\ncheck(" in f"\n{source}"]
    assert checks and all(source.startswith("from checker import check\n") for source in checks)
    assert code[1].startswith("import checker")
