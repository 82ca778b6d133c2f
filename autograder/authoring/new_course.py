"""`autograder init`: copy the course into a new folder, where all of it can be edited."""

import secrets
import shutil
from pathlib import Path

from autograder.course import SETTINGS_FILE, TEMPLATE
from autograder.errors import UserError

IGNORED_BY_GIT = """\
/submitted/
/earlier-hand-ins/
/autograded/
/feedback/
/reports/
/gradebook.db*
/removed-manual-marks.jsonl
/*-autograder.zip
.autograder.lock
.ipynb_checkpoints/
__pycache__/
"""


def copy_course(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Choose another folder.")
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    for source in (TEMPLATE / "source", TEMPLATE / "suites", TEMPLATE / "data"):
        shutil.copytree(source, folder / source.name, ignore=clutter, copy_function=shutil.copyfile)
    shutil.copyfile(TEMPLATE / "nbgrader_config.py", folder / "nbgrader_config.py")
    settings = Path(__file__).with_name(SETTINGS_FILE).read_text("utf-8")
    secret = settings.replace("SECRET", secrets.token_hex(16))
    (folder / SETTINGS_FILE).write_text(secret, "utf-8")
    (folder / ".gitignore").write_text(IGNORED_BY_GIT, "utf-8")
