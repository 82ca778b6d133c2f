"""Run cells as a student's kernel would: in a new process, with no `autograder` to import."""

import json
import os
import subprocess
import sys

import nbformat

PROGRAM = """
import json, sys
sys.modules["autograder"] = sys.modules["nbgrader"] = sys.modules["nbformat"] = None
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
shell, said = InteractiveShell.instance(), []
shell.set_next_input = lambda text, replace: print(f"NEXT INPUT, replace={replace}:\\n{text}")
for cell_id, source in json.load(sys.stdin):
    with capture_output() as seen:
        result = shell.run_cell(source, cell_id=cell_id)
    error = result.error_before_exec or result.error_in_exec
    shown = [output.data.get("text/plain", "") for output in seen.outputs]
    said.append("\\n".join([repr(error) if error else seen.stdout, *shown]).strip())
print(json.dumps(said))
"""
IMPORTS = "import numpy as np\nfrom checker import *"


def run_cells(folder, *cells, notebook=""):
    """What each cell shows. A cell is its text, or its id and its text."""
    pairs = [(None, each) if isinstance(each, str) else each for each in cells]
    settings = {"JPY_SESSION_NAME": notebook, "MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        input=json.dumps(pairs),
        cwd=folder,
        env=os.environ | settings | {"IPYTHONDIR": str(folder / ".ipython")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def code_of(path):
    """The cells that Run All would run, without the slow ones that only explore."""
    cells = nbformat.read(path, as_version=4).cells
    code = (each for each in cells if each.cell_type == "code")
    return [(c.id, c.source) for c in code if "explore" not in c.metadata.get("tags", [])]
