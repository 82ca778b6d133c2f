"""What must stay true of the repository as a whole."""

import ast
import json
import re
import tomllib
import zipfile
from collections import defaultdict

import pytest
import yaml
from courses import REPOSITORY
from packaging.requirements import Requirement

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course

DEPENDENCIES = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]


def test_environment_yml_has_the_dependencies_of_pyproject_toml():
    *conda, pip = yaml.safe_load((REPOSITORY / "environment.yml").read_text())["dependencies"]
    portable = [line for line in DEPENDENCIES if ";" not in line]
    assert [line.replace("-base", "") for line in conda] == ["python>=3.11", *portable, "pip"]
    assert pip == {"pip": ["."]}


def test_the_lock_satisfies_pyproject_toml():
    locked = re.findall(r"(?m)^(\S+)==(\S+)", (REPOSITORY / "requirements.lock").read_text())
    for wanted in map(Requirement, DEPENDENCIES):
        versions = [version for name, version in locked if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def type_names(module):
    """Its classes, and its type aliases: top-level variables with a name like a class's."""
    for node in ast.walk(module):
        if isinstance(node, ast.ClassDef):
            yield node.name
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                if re.match(r"_?[A-Z].*[a-z]", name):
                    yield name


def test_no_two_types_share_a_name():
    """Nor does one of ours share its name with a library's type that we import."""
    homes, imported = defaultdict(list), {}
    for path in (REPOSITORY / "autograder").rglob("*.py"):
        module = ast.parse(path.read_bytes())
        for name in type_names(module):
            homes[name.lstrip("_")].append(str(path.relative_to(REPOSITORY)))
        for node in ast.walk(module):
            is_absolute = isinstance(node, ast.ImportFrom) and not node.level
            if is_absolute and not node.module.startswith("autograder"):
                imported |= {alias.asname or alias.name: node.module for alias in node.names}
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
    assert {name: imported[name] for name in homes if name in imported} == {}


def test_links_in_the_docs_lead_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
                assert anchor in [h.lower().replace(" ", "-") for h in headings], (page, anchor)


@pytest.mark.parametrize("name", ["single-neuron", "deep-network", "primers", "better-training"])
def test_a_release_holds_no_solution_and_no_hidden_case(name):
    course, folder = Course.open(REPOSITORY), REPOSITORY / "release" / name
    assignment = load_assignment(course, name)
    with zipfile.ZipFile(folder / "checker.zip") as archive:
        packed = {member: archive.read(member).decode() for member in archive.namelist()}
    cells = [c for path in folder.glob("*.ipynb") for c in json.loads(path.read_text())["cells"]]
    text = "\n".join([*packed.values(), *("".join(cell["source"]) for cell in cells)])
    assert "HIDDEN" not in text and "SOLUTION" not in text
    assert not re.search(r"(?m)^ *(from|import) (autograder|nbgrader)", text)
    squeezed = re.sub(r"\s", "", text).replace('"', "'")
    for exercise in assignment.exercises:
        key = json.loads(packed[f"keys/{exercise}.json"])
        assert not key["solution"] and not any(case["hidden"] for case in key["cases"])
        function = ast.parse(suite_of(assignment).sources[exercise]).body[-1]
        if not isinstance(function, ast.FunctionDef | ast.ClassDef):
            continue  # a question's variable
        body = function.body[bool(ast.get_docstring(function)) :]
        assert re.sub(r"\s", "", ast.unparse(ast.Module(body, []))) not in squeezed, exercise
