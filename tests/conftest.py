"""Shared fixtures: a built course, a real browser and a real JupyterLab."""

import gc
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path

import psutil
import pytest
import warm_python
from warm_commands import module_command

from autograder.checker import libraries

# The arrays here are small, and a second thread would only spin while another test has its core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
sys.modules.setdefault("rfc3987_syntax", None)  # as in `autograder.cli.main`
gc.set_threshold(50_000)
subprocess.run = warm_python.run
# A check looks through every imported library after each call, and no student's kernel has these.
libraries.UNWATCHED += (
    *("_pytest", "alembic", "autograder", "bs4", "hypothesis", "jinja2", "jsonschema"),
    *("jupyter_client", "jupyter_server", "markdown_it", "nbconvert", "nbformat", "nbgrader"),
    *("playwright", "pypdf", "rapidfuzz", "requests", "rich", "sqlalchemy", "typer", "urllib3"),
)

# Chromium otherwise calls home at every start.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # an emulated one is slow
PATIENCE = 120  # seconds; only a failing test waits this long
SLOW = {  # files that take a quarter of a minute or more; those with a browser count too
    "test_agreement_with_grader",
    "test_checks",
    "test_deep_network",
    "test_elsewhere",
    "test_evidence",
    "test_fair_marks",
    "test_first_release",
    "test_identity",
    "test_install",
    "test_kinds",
    "test_ordinary_code",
    "test_other_environments",
    "test_rules",
    "test_sandboxed_grading",
    "test_single_neuron",
    "test_submission_accidents",
    "test_time_limits",
}
LAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # The theme follows the page's `color_scheme`, and every cell is in the page, seen or not.
    "@jupyterlab/apputils-extension/themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
    # A blinking cursor makes the browser draw all the time.
    "@jupyterlab/codemirror-extension/plugin": {"defaultConfig": {"cursorBlinkRate": 0}},
}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a time limit or a browser."""
    from autograder.course import CORES

    return CORES + 1


def pytest_collection_modifyitems(items):
    """A slow file that started last would leave the other workers idle."""
    slow = SLOW | {item.path.stem for item in items if "browser" in item.fixturenames}
    items.sort(key=lambda item: item.path.stem not in slow)


@pytest.fixture(scope="session", autouse=True)
def _quick_gradebooks():
    import quick_gradebooks

    quick_gradebooks.install()


@pytest.fixture(scope="module", autouse=True)
def _fork_servers(request):
    """Commands that run in this process share them, except in the tests of the sandbox itself."""
    from shared_servers import shared_servers

    with nullcontext() if request.path.parent.name == "sandbox" else shared_servers():
        yield


@pytest.fixture(scope="session")
def built_primers(tmp_path_factory):
    """A built course of the primers alone. Copy it before you change it."""
    from learner import blank_edition

    return blank_edition(tmp_path_factory.mktemp("primers")).parent


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, through Playwright."""
    named = os.environ.get("CHROMIUM")
    names = [named] if named else ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        why = f"No browser ({', '.join(names)}). Install Chromium, or set CHROMIUM to its path."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=[*QUIET, *NO_GPU])
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def jupyterlab(tmp_path_factory):
    """A function that starts JupyterLab in a folder and gives its URL, which ends in a slash.

    Add `lab/tree/NAME.ipynb` to open a notebook, or `formgrader`. Ask for `browser` before this
    fixture, so that nothing starts for a test that is skipped. The server runs until the last
    test of the file has ended.
    """
    with ExitStack() as stack:
        yield lambda folder: _start_lab(folder, tmp_path_factory.mktemp("jupyter"), stack)


def _start_lab(folder, home, stack):
    for name, settings in LAB_SETTINGS.items():
        path = home / "config/lab/user-settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "IPYTHONDIR": str(home / "ipython"),
        **{f"JUPYTER_{n.upper()}_DIR": str(home / n) for n in ("config", "data", "runtime")},
    }
    environment.pop("MPLBACKEND", None)
    command = [*module_command("jupyterlab"), "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--IdentityProvider.token="]
    command += ["--LabApp.extension_manager=readonly", "--LanguageServerManager.autodetect=False"]
    log = stack.enter_context((home / "log").open("wb"))
    server = psutil.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
    )
    stack.callback(_stop, server)
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in home.glob("runtime/jpserver-*.json"):
            with suppress(ValueError):  # it may be half written
                return json.loads(path.read_text())["url"]
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


def _stop(server):
    """End the server and its kernels."""
    with suppress(psutil.NoSuchProcess):
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    server.wait()
