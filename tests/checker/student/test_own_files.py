"""Which of a student's files `hand_in` packs."""

import json

import pytest
from small_masters import small_master

from autograder.checker.student.edition import Edition
from autograder.checker.student.saved_notebooks import SavedFolder
from autograder.checker.work.own_files import used_entries

CODE = """%run "my helpers.ipynb"
open(".threshold"), open(".env"), open(".git/HEAD"), open("old/k.csv")
plt.savefig("plots/a.png")"""


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})


@pytest.fixture
def saved(tmp_path):
    master = small_master()
    work = notebook(*(cell.solution for cell in master.cells if cell.is_code), CODE)
    files = {"sums.ipynb": work, "old/sums.ipynb": work, "old/k.csv": "1", "plots/a.png": ""}
    files |= {"my helpers.ipynb": notebook("import mine"), "mine.py": "", "other.ipynb": notebook()}
    files |= {".threshold": "0.5", ".env": "API_KEY=sample", ".git/HEAD": "", ".unused": "1"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    folder = SavedFolder(tmp_path, Edition("tiny", (master,), (), ()))
    return folder, folder.versions(master)


def test_helper_notebooks_and_hidden_files_that_the_code_names_are_packed(saved):
    packed, _ = saved[0].own_files(saved[1])
    assert set(packed) == {"my helpers.ipynb", "mine.py", ".threshold", "old/k.csv"}


def test_credentials_are_named_as_left_out(saved):
    assert saved[0].private_files(saved[1]) == [".env", ".git"]


def test_a_folder_that_the_code_writes_in_is_packed(saved):
    assert "plots" in saved[0].own_folders(saved[1])


@pytest.mark.parametrize(
    ("code", "used"),
    [
        ('importlib.import_module("lib.calc")', {"lib"}),
        ('__import__("lib.calc")', {"lib"}),
        ('runpy.run_module("lib.calc")', {"lib"}),
        ("%run -m lib.calc", {"lib"}),
        ("!python -m lib.calc", {"lib"}),
        ('open("lib.csv")', {"lib.csv"}),
    ],
)
def test_a_package_that_is_imported_by_its_name_in_a_string_is_used(code, used):
    assert used_entries([code], ["lib", "lib.csv", "other"], lambda _: []) == used
