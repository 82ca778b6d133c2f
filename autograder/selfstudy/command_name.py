"""The command that messages tell a learner to type."""

import shutil
import sysconfig
from pathlib import Path


def own_command() -> str:
    """How to run this program from the user's terminal, where .venv may not be activated."""
    installed = shutil.which("autograder", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("autograder")
    if not installed or (on_path and Path(on_path).samefile(installed)):
        return "autograder"
    path = Path(installed)
    text = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return f'"{text}"' if " " in text else text
