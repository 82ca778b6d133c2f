"""Run cells as a student's kernel would: in a new process, with no `autograder` to import.

One server imports the libraries, and forks a process for each call. This file is its program too.
"""

import atexit
import json
import os
import subprocess
import sys
import traceback
from functools import cache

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
    request = json.dumps([str(folder), pairs, notebook])
    server = _shared_server() if sys.platform == "linux" else _start_server()
    print(request, file=server.stdin, flush=True)
    results = json.loads(server.stdout.readline())
    assert isinstance(results, list), results
    return results


def _start_server():
    server = subprocess.Popen(
        [sys.executable, "-P", __file__],
        env=os.environ | {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(server.communicate)
    return server


_shared_server = cache(_start_server)


def _serve():
    sys.modules["autograder"] = sys.modules["nbgrader"] = sys.modules["nbformat"] = None
    for name in ("IPython.core.interactiveshell", "matplotlib.pyplot", "pandas"):
        __import__(name)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for request in sys.stdin:
        if sys.platform == "linux" and os.fork():
            if status := os.wait()[1]:
                print(json.dumps(f"The kernel died: {status}"), file=replies, flush=True)
            continue
        try:
            reply = _as_kernel(*json.loads(request))
        except Exception:
            reply = traceback.format_exc()
        print(json.dumps(reply), file=replies, flush=True)
        os._exit(0)


def _as_kernel(folder, cells, notebook):
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    os.chdir(folder)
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
    _serve()
