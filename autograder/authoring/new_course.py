"""`autograder init`: copy the course into a new folder, where all of it can be edited."""

import secrets
import shutil
from pathlib import Path

from autograder.authoring.upgrade.kit_files import ORIGINAL_KIT, as_stored, installed_kit
from autograder.course import SETTINGS_FILE, TEMPLATE
from autograder.course.git_ignore import for_new_course
from autograder.course.seed import SEED_FILE
from autograder.errors import UserError


def copy_course(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Choose another folder.")
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    for source in (TEMPLATE / "source", TEMPLATE / "suites", TEMPLATE / "data"):
        shutil.copytree(source, folder / source.name, ignore=clutter, copy_function=shutil.copyfile)
    shutil.copyfile(TEMPLATE / "nbgrader_config.py", folder / "nbgrader_config.py")
    shutil.copyfile(Path(__file__).with_name(SETTINGS_FILE), folder / SETTINGS_FILE)
    (folder / ORIGINAL_KIT).write_bytes(as_stored(installed_kit()))
    (folder / ".gitignore").write_text(for_new_course(), "utf-8")
    (folder / SEED_FILE).write_text(f"{secrets.token_hex(16)}\n", "utf-8")
