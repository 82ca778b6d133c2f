"""The command for self-study."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file

# nbgrader's menus are useless without an instructor, and the pop-up about news is a distraction.
HIDDEN = ("@jupyter/nbgrader", "@jupyterlab/apputils-extension:announcements")
PAGE = {"disabledExtensions": dict.fromkeys(HIDDEN, True)}
NOT_A_CLONE = """\
Nothing was fetched, because this folder is not a git clone of the course. To get a newer course:
  1. Download or clone it into a new folder.
  2. Copy this folder's `notebooks` folder into the new one, replacing the files that are there.
  3. Run this same command in the new folder. It moves your answers into the new text."""
Update = Annotated[
    bool, typer.Option("--update", help="Fetch the newest course and move your answers into it.")
]
LabOptions = Annotated[
    list[str] | None,
    typer.Argument(help="Options for JupyterLab. Put them after `--`: -- --port=8900"),
]


def study(lab_options: LabOptions = None, update: Update = False) -> None:
    """Open the self-study edition in JupyterLab. Your work is never overwritten."""
    from autograder.selfstudy.git_pull import course_remote, pull

    fetched, failure = False, None
    try:
        fetched = update and pull(Path.cwd(), "notebooks")
    except UserError as error:  # what is here already can still be brought up to date
        failure = error
    if fetched:
        print("Fetched the newest course.", flush=True)
        # The code of this process may be outdated now.
        raise typer.Exit(subprocess.call([sys.executable, "-m", "autograder", "study", "--update"]))

    from autograder.authoring.build import plan_build
    from autograder.selfstudy.command_name import own_command
    from autograder.selfstudy.generate import FOLDER, START, study_editions
    from autograder.selfstudy.update import plan_refresh

    course = Course.open(Path.cwd())
    assignments = [plan_build(course, name).assignment for name in course.assignments() or [""]]
    if not (editions := study_editions(course, assignments)):
        raise UserError(
            f"No assignment in {course.folder('source', '')} has a suite, so there is no "
            "self-study edition. See docs/writing-exercises.md."
        )
    plans = [plan_refresh(edition, move_work=update) for edition in editions]
    for plan in plans:
        for line in plan.carry_out():
            print(line, flush=True)
    if failure:
        raise failure
    if not update:
        _open_lab(course.root / FOLDER, START, lab_options or [])
        return
    if not (remote := course_remote(Path.cwd(), FOLDER)):
        print(NOT_A_CLONE)
    elif not any(plan.left for plan in plans):
        print(f"Your notebooks are up to date with the course at the git remote `{remote}`.")
    print(f"Open your notebooks with `{own_command()} study`.")


def _open_lab(folder: Path, page: str, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    url = f"/lab/tree/{page}" if (folder / page).exists() else "/lab"
    # In a container, root is the only user. The server still asks for its token.
    defaults = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url={url}", "--allow-root"]
    with tempfile.TemporaryDirectory() as config:
        write_file(Path(config, "labconfig/page_config.json"), json.dumps(PAGE).encode())
        others = filter(None, [os.getenv("JUPYTER_CONFIG_PATH")])
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join([config, *others])
        # So that JupyterLab's terminals and `!` lines find this environment's commands.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        LabApp.launch_instance(argv=[*defaults, *options])
