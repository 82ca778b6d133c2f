"""An exporter that makes `nbgrader generate_assignment` withhold what `autograder build` does.

nbgrader builds it with the command as its parent, before the command has copied any file.
"""

import fnmatch
import glob
import os
from typing import Any, cast

from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException

from autograder.assignment.solution_links import drop_unused_attachments
from autograder.authoring.release_checks import read_for_release
from autograder.course import Course
from autograder.errors import UserError


class _WithheldPattern(str):
    """A pattern that an earlier run added. The formgrader keeps one CourseDirectory for all."""


class Release(NotebookExporter):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        command = cast(Any, self.parent)
        directory = command.coursedir
        directory.ignore = [
            each for each in directory.ignore if not isinstance(each, _WithheldPattern)
        ]
        patterns = []
        try:
            course = Course.of(directory)
            for name in fnmatch.filter(course.assignments(), directory.assignment_id):
                # Spelled as nbgrader spells it, since it compares paths as text.
                folder = directory.format_path(directory.source_directory, ".", name)
                for file, reason in read_for_release(course, name).withheld.items():
                    path = os.path.join(folder, *file.split("/"))
                    command.log.warning("Not released: %s %s.", path, reason)
                    patterns.append(_WithheldPattern(glob.escape(path)))
        except UserError as error:
            command.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        directory.ignore = [*directory.ignore, *patterns]

    def _preprocess(self, nb: Any, resources: Any) -> Any:
        """nbgrader registers its preprocessors after `__init__`, and this step must follow them."""
        nb, resources = super()._preprocess(nb, resources)
        drop_unused_attachments(nb)
        return nb, resources
