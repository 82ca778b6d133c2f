"""Which exercises an edit can affect. A whole audit takes minutes, so only these are audited."""

import re

from autograder.authoring.upgrade.kit_files import CourseFiles, within
from autograder.authoring.upgrade.merge_files import read_notebooks
from autograder.errors import UserError

DECLARED = re.compile(rb"""\b[A-Z]\w*\(\s*["'](\w+)["']""")  # as in Exercise("sigmoid", ...)


def is_affected(exercise: str, files: CourseFiles, known: CourseFiles) -> bool:
    """Whether its answer cell, or its part of the suite, differs from those in `known`."""
    try:
        answers = _answers(files) - _answers(known)
    except UserError:  # a damaged master that is being replaced
        return True
    if any(re.search(rf"\b{re.escape(exercise)}\b", answer) for answer in answers):
        return True
    suite = within(files, "suites")
    for path in (path for path in suite if suite[path] != known.get(path)):
        texts = (suite[each] for each in _with_importers(path, suite))
        declared = {name.decode() for text in texts for name in DECLARED.findall(text)}
        if exercise in declared or not declared:
            return True
    return False


def _answers(files: CourseFiles) -> set[str]:
    cells = (cell for notebook in read_notebooks(files).values() for cell in notebook["cells"])
    return {c["source"] for c in cells if c["metadata"].get("nbgrader", {}).get("solution")}


def _with_importers(path: str, suite: CourseFiles) -> list[str]:
    found = [path]
    for each in found:  # the list grows
        module = re.escape(each.rpartition("/")[2].removesuffix(".py"))
        imports = re.compile(rf"from \.{module}\b|from \. import .*\b{module}\b".encode())
        found += [other for other in suite if other not in found and imports.search(suite[other])]
    return found
