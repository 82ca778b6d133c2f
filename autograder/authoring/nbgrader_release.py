"""An exporter that makes `nbgrader generate_assignment` withhold what `autograder build` does.

nbgrader builds it with the command as its parent, before the command has copied any file.
"""

import fnmatch
import glob
import os
from pathlib import Path
from typing import Any, cast

from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException

from autograder.assignment.load import read_notebooks
from autograder.assignment.point_text import follow_points
from autograder.assignment.question_blanks import blank_questions
from autograder.assignment.solution_files import hidden_uses
from autograder.assignment.solution_links import drop_unused_attachments
from autograder.assignment.solution_outputs import drop_solution_outputs
from autograder.authoring.release_checks import for_grader_only, read_for_release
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
                source = read_for_release(course, name)
                uses = hidden_uses(source.masters, source.files, source.suite(course).values())
                hidden = for_grader_only(course, name, uses)
                for file, reason in (source.withheld | hidden).items():
                    path = os.path.join(folder, *file.split("/"))
                    command.log.warning("Not released: %s %s.", path, reason)
                    patterns.append(_WithheldPattern(glob.escape(path)))
        except UserError as error:
            command.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        directory.ignore = [*directory.ignore, *patterns]

    def _preprocess(self, nb: Any, resources: Any) -> Any:
        """nbgrader registers its preprocessors after `__init__`, and this step must follow them."""
        notebooks = read_notebooks(Path(resources["metadata"]["path"]))
        follow_points(notebooks)
        master = notebooks[resources["nbgrader"]["notebook"]]
        for cell, followed in zip(nb.cells, master.cells, strict=True):
            cell.source = followed.source
        released, resources = super()._preprocess(nb, resources)
        blank_questions(released, written=nb)
        drop_unused_attachments(released)
        drop_solution_outputs(released, written=nb)
        return released, resources
