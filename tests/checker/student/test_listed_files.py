"""`hand_in` packs the files that code finds by a pattern or a listing."""

import json

import pytest
from small_masters import small_master

from autograder.checker.student import saved_notebooks
from autograder.checker.student.edition import Edition

FILES = ["a.csv", "tax.pdf", "d/b.csv", ".env", "checker.zip", "tiny-hand-in.zip", "given.csv"]
FILES += ["earlier-submissions/tiny-hand-in-1.zip", "d/copy.ipynb", "__pycache__/c.csv"]


def own_files(path, code):
    master = small_master()
    sources = [*(cell.solution for cell in master.cells if cell.is_code), code]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    (path / "sums.ipynb").write_text(json.dumps({"cells": cells}))
    for name in FILES:
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text("1")
    folder = saved_notebooks.SavedFolder(path, Edition("tiny", (master,), ("given.csv",), ()))
    return folder.own_files(folder.versions(master))


@pytest.mark.parametrize(
    ("code", "packed"),
    [
        ('x = glob.glob("*.csv")', "a.csv"),
        ('pattern = "./*.csv"\nx = glob(pattern)', "a.csv"),
        ('x = glob.glob("**/*.csv", recursive=True)', "a.csv d/b.csv"),
        ('x = Path().rglob("*.csv")', "a.csv d/b.csv"),
        ('x = [p for p in os.listdir() if p.endswith(".csv")]', "a.csv"),
        ("x = Path.cwd().iterdir()", "a.csv tax.pdf"),
        ('x = os.walk(".")', "a.csv tax.pdf d/b.csv"),
        ('folder = "d"\nx = os.listdir(folder)', "d/b.csv"),
        ('x = glob.glob(os.path.join("d", "*.csv"))', "d/b.csv"),
        ('x = glob.glob("../*.csv") + glob.glob("/etc/*") + glob.glob("*/../../*")', ""),
        ("print(os.listdir())", ""),
    ],
)
def test_what_the_code_finds_is_packed_and_nothing_else(tmp_path, code, packed):
    assert set(own_files(tmp_path, code)[0]) == set(packed.split())


def test_what_is_over_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_notebooks, "MAX_FILES", 1)
    assert own_files(tmp_path, "x = os.listdir()") == (["a.csv"], ["tax.pdf"])
