"""Run cells as a student's kernel would: in a new process, with no `autograder` to import.

This file is the program of that process too.
"""

import json
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

IMPORTS = "import numpy as np\nfrom checker import *"


def run_cells(folder, *cells, notebook=""):
    """What each cell shows. A cell is its text, or its id and its text."""
    return [result["text"] for result in _run(folder, cells, notebook)]


def last_output(folder, *cells):
    """The data of the last output. None of the cells may fail."""
    results = _run(folder, cells, notebook="")
    assert not [result["text"] for result in results if result["failed"]]
    return results[-1]["outputs"][-1]


def code_of(path):
    """The cells that Run All would run, without the slow ones that only explore."""
    cells = json.loads(path.read_bytes())["cells"]
    return [
        (cell["id"], "".join(cell["source"]))
        for cell in cells
        if cell["cell_type"] == "code" and "explore" not in cell["metadata"].get("tags", [])
    ]


def _run(folder, cells, notebook):
    pairs = [(None, each) if isinstance(each, str) else each for each in cells]
    with tempfile.TemporaryDirectory() as scratch:
        request, reply = Path(scratch, "request"), Path(scratch, "reply")
        request.write_text(json.dumps([str(folder), pairs, notebook]))
        reply.write_text(json.dumps("The kernel died."))
        command = [sys.executable, "-P", __file__, request, reply]
        subprocess.run(command, cwd=folder, env=os.environ | {"MPLBACKEND": "agg"})
        results = json.loads(reply.read_text())
    assert isinstance(results, list), results
    return results


def _main(request, reply):
    sys.modules["autograder"] = sys.modules["nbgrader"] = sys.modules["nbformat"] = None
    try:
        results = _as_kernel(*json.loads(Path(request).read_text()))
    except Exception:
        results = traceback.format_exc()
    Path(reply).write_text(json.dumps(results))
    os._exit(0)


def _as_kernel(folder, cells, notebook):
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    sys.path.insert(0, "")
    ipython_folder = os.path.join(os.path.dirname(folder), ".ipython")
    os.environ.update(JPY_SESSION_NAME=notebook, IPYTHONDIR=ipython_folder)
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.set_next_input = lambda text, replace: print(f"NEXT INPUT, replace={replace}:\n{text}")
    results = []
    for cell_id, source in cells:
        with capture_output() as seen:
            done = shell.run_cell(source, cell_id=cell_id)
        error = done.error_before_exec or done.error_in_exec
        outputs = [output.data for output in seen.outputs]
        texts = [repr(error) if error else seen.stdout, *(o.get("text/plain", "") for o in outputs)]
        results.append(
            {"text": "\n".join(texts).strip(), "failed": bool(error), "outputs": outputs}
        )
    return results


if __name__ == "__main__":
    _main(*sys.argv[1:])
