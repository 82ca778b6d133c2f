"""nbgrader's configuration, loaded by nbgrader's own code."""

import contextlib
import logging
import sys
import traceback
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from traitlets import TraitError

from autograder.errors import UserError


class _Loader(NbGrader):
    """An nbgrader command that reads its configuration files, and changes nothing."""

    def init_syspath(self) -> None:
        if (folder := str(Path.cwd())) not in sys.path:
            sys.path.append(folder)  # a configuration may name plugins in its own folder

    def migrate_config(self) -> None:
        pass

    def init_logging(self, *args: Any, **options: Any) -> None:
        pass

    def exit(self, exit_status: Any = 0) -> None:
        raise  # it is called while handling a bad value, which is the error to report


def load_directory(folder: Path) -> Any:
    """The `CourseDirectory` of an nbgrader command that is run in this folder."""
    with contextlib.chdir(folder):
        app = _Loader(log_level=logging.CRITICAL, raise_config_file_errors=True)
        app.log.disabled = True
        try:
            app.initialize([])
        except Exception as error:
            files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
            files.append(getattr(error, "filename", None) or "")  # that of a SyntaxError
            named = [file for file in files if str(file).endswith("nbgrader_config.py")]
            where = named[-1] if named else " or ".join(app.loaded_config_files)
            where = where or f"nbgrader's configuration for {folder}"
            raise UserError(f"{where} failed: {error!r}. Fix it.") from None
        return copy_directory(app.coursedir, app.config)


def copy_directory(directory: Any, config: Any) -> Any:
    """A copy of the `CourseDirectory` that has the command's `config`.

    nbgrader's own object keeps the configuration from before any file was read.
    """
    values = {name: getattr(directory, name) for name in directory.trait_names(config=True)}
    url = sql.make_url(directory.db_url)
    if url.get_backend_name() == "sqlite" and url.database and not Path(url.database).is_absolute():
        values["db_url"] = f"sqlite:///{Path(directory.root, url.database)}"  # as when autograding
    return CourseDirectory(config=config, **values)


def time_limit(config: Any) -> float | None:
    """A cell's time limit in seconds, if one is configured. "No limit" becomes an hour."""
    if not any("timeout" in config.get(name, {}) for name in ("ExecutePreprocessor", "Execute")):
        return None
    try:
        seconds = Execute(config=config).timeout or -1
    except (TraitError, ValueError) as error:
        raise UserError(f"nbgrader rejects a setting: {error} Fix its configuration.") from None
    return seconds if seconds > 0 else 3600
