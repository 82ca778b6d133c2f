"""`autograder init`: a course folder of one's own, with everything in it open to change."""

import secrets
import shutil
from pathlib import Path

from autograder.course import PACKAGE, SETTINGS_FILE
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
        raise UserError(f"{folder} is there already, and not empty. Choose another folder.")
    # A wheel carries the course inside the package; in a checkout it lies beside it.
    template = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    for source in (template / "source", template / "data", PACKAGE / "suites"):
        shutil.copytree(source, folder / source.name, ignore=clutter, copy_function=shutil.copyfile)
    shutil.copyfile(template / "nbgrader_config.py", folder / "nbgrader_config.py")
    settings = Path(__file__).with_name(SETTINGS_FILE).read_text("utf-8")
    secret = settings.replace("SECRET", secrets.token_hex(16))
    (folder / SETTINGS_FILE).write_text(secret, "utf-8")
    (folder / ".gitignore").write_text(IGNORED_BY_GIT, "utf-8")
