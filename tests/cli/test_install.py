"""The wheel, away from the checkout. It borrows this environment's libraries, to stay quick."""

import json
import re
import subprocess
import sys
import sysconfig
import venv

import pytest
from courses import REPOSITORY, filled, items, released, submit

from autograder.course import Course
from autograder.sandbox import isolation


@pytest.mark.skipif(bool(isolation.obstacle()), reason="this system cannot sandbox code")
@pytest.mark.long
def test_the_wheel_runs_the_demo_and_hides_its_suites_from_students(tmp_path):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    venv.create(tmp_path / "env", symlinks=True)
    python, [packages] = tmp_path / "env/bin/python", tmp_path.glob("env/lib/*/site-packages")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=REPOSITORY)
    run(sys.executable, "-m", "zipfile", "-e", next(tmp_path.glob("*.whl")), packages)
    run(sys.executable, "-m", "compileall", "-q", packages)  # as pip would
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    said = run(python, "-m", "autograder", "demo")
    marks = re.findall(r"sample-(right|another-style|blank|mistakes-1) +graded +([\d.]+)/100", said)
    assert sorted(m for m in marks if m[0] != "mistakes-1") == [
        *[("another-style", "100"), ("another-style", "90")],
        *[("blank", "0"), ("blank", "0"), ("right", "100"), ("right", "90")],
    ]
    assert [0 < float(mark) < 90 for name, mark in marks if name == "mistakes-1"] == [True, True]
    pages = re.findall(r"(?m)^ +(\S+\.html)$", said)
    assert len(pages) == 18 and all((tmp_path / page).is_file() for page in pages)
    assert said.strip().endswith("reports/deep-network.html")

    course = Course.open(tmp_path / "demo")
    master = "template/source/single-neuron/2_correlation_heatmap.ipynb"
    notebook = released(course, "single-neuron")["2_correlation_heatmap"]
    for student, secret in {"a": "template/suites/single_neuron/heatmap.py", "b": master}.items():
        assert (path := packages / "autograder" / secret).is_file()
        nosy = filled(notebook, plot_correlation=f"def plot_correlation(t): open('{path}')")
        submit(course, student, {"n.ipynb": nosy}, "single-neuron")
    command = [python, "-m", "autograder", "grade", "single-neuron", "--json"]
    assert json.loads(run(*command, cwd=course.root))["students"]
    for student in "ab":
        item = items(course, student, "single-neuron")["plot_correlation"]
        assert item.score is None and "does not allow" in item.message
