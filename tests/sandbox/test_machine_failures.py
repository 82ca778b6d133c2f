"""A failure of the machine is a `GraderFailure`. A student's own error never is."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from courses import RIGHT, filled, released, submit, tiny_course, with_cell
from sandboxes import (
    HOSTS,
    launcher_on,
    need_namespaces,
    needs_sandbox,
    outcome,
    run_in,
    sandbox,
)

from autograder.course import Limits
from autograder.errors import GraderFailure
from autograder.sandbox import enforce_limits, machine_failures, process
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.process import Stopped

pytestmark = needs_sandbox
IMPORTS = "import ctypes, os, signal, subprocess, threading, time\n"


@pytest.fixture(scope="module")
def launcher():
    with launcher_on(HOSTS[0]) as launcher:
        yield launcher


ON_A_SMALL_DISK = """
import sys
from sandboxes import *
from autograder.errors import GraderFailure
with launcher_on(HOSTS[0]) as launcher:
    outcome(launcher, "1")  # so that the fork server has started before the disk fills
    for source, supplied in ((sys.argv[1], int(sys.argv[2])), ("open('f', 'w').write('x')", 0)):
        try:
            print(outcome(launcher, source, {"data": bytes(supplied * 2**20)}))
        except GraderFailure as failure:
            print(failure)
"""
FILLING = {
    "a large file": ("open('f', 'wb').write(bytes(70 * 2**20))", 0),
    "a file that is deleted again": (
        "import tempfile\nwith tempfile.TemporaryFile() as f: f.write(bytes(70 * 2**20))",
        0,
    ),
    "the supplied files": ("1", 70),
}


def lines_on_a_small_disk(folder, program, *arguments):
    """What the program prints when its temp folder holds 60 MB."""
    need_namespaces()
    mount = 'mount -t tmpfs -o size=60m none "$TMPDIR" && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", sys.executable]
    done = subprocess.run(
        [*command, "-c", program, *map(str, arguments)],
        env=os.environ | {"TMPDIR": str(folder)},
        cwd=Path(__file__).parents[1] / "support",
        capture_output=True,
        text=True,
    )
    assert not done.returncode, done.stderr
    return done.stdout.splitlines()


def test_a_student_who_fills_the_temp_folder_costs_nobody_marks(tmp_path):
    course = tiny_course(tmp_path / "course")
    right = filled(released(course)["sums"], **RIGHT)
    writer = "import time\nfor n in range(20): open(str(n), 'wb').write(b'x'); time.sleep(0.02)"
    submit(course, "a", {"sums.ipynb": with_cell(right, FILLING["a large file"][0])})
    for student in "bc":
        submit(course, student, {"sums.ipynb": with_cell(right, writer)})
    (tmp_path / "small").mkdir()
    program = (
        "import sys; from courses import *\n"
        "for row in grade(Course.open(Path(sys.argv[1])), '--jobs', 3).values():\n"
        " print(row['automatic'], 'TMPDIR' in str(row['problems']))"
    )
    lines = lines_on_a_small_disk(tmp_path / "small", program, course.root)
    assert lines == ["None True", "8.0 False", "8.0 False"]


@pytest.mark.parametrize("name", FILLING)
def test_a_full_temp_folder_is_the_machines_failure_and_spares_the_next_student(tmp_path, name):
    first, second = lines_on_a_small_disk(tmp_path, ON_A_SMALL_DISK, *FILLING[name])
    assert first.startswith(f"The temp folder {tmp_path}") and "TMPDIR" in first
    assert second == "1"


@pytest.mark.parametrize("moment", ["busy", "idle", "after a checkpoint took over"])
def test_a_child_killed_from_outside(launcher, moment):
    with sandbox(launcher) as child:
        run_in(child, IMPORTS + "p = subprocess.Popen(['sleep', '9']); p.kill(); p.wait()")
        if moment == "after a checkpoint took over":
            assert child.checkpoint(9)
            with pytest.raises(Stopped):
                run_in(child, "time.sleep(60)", seconds=0.3)
            assert child.roll_back(9)
        pid = int(run_in(child, "os.getpid()"))
        threading.Timer(0.2 if moment == "busy" else 0, os.kill, [pid, signal.SIGKILL]).start()
        with pytest.raises(GraderFailure, match="killed from outside.*--jobs"):
            run_in(child, "time.sleep(60)")


def test_a_worker_that_the_kernel_kills_for_lack_of_memory(launcher, monkeypatch):
    with sandbox(launcher) as child:
        worker = run_in(
            child, IMPORTS + "p = subprocess.Popen(['sleep', '60']); time.sleep(0.2); p.pid"
        )
        kills = machine_failures.out_of_memory_kills()
        monkeypatch.setattr(machine_failures, "out_of_memory_kills", lambda: kills + 1)
        os.kill(int(worker), signal.SIGKILL)
        with pytest.raises(GraderFailure, match="ran out of memory"):
            run_in(child, "p.wait(); time.sleep(0.5)")


POOLS = {
    "multiprocessing": "import multiprocessing\npool = multiprocessing.Pool(1)\n"
    "run = lambda f, *args: pool.apply(f, args)",
    "executor": "import concurrent.futures as c\npool = c.ProcessPoolExecutor(1)\n"
    "run = lambda f, *args: pool.submit(f, *args).result()",
}


@pytest.mark.parametrize("pool", POOLS)
def test_a_pools_worker_killed_from_outside(launcher, pool):
    with sandbox(launcher) as child:
        worker = int(run_in(child, f"{IMPORTS}{POOLS[pool]}\nrun(os.getpid)"))
        threading.Timer(0.2, os.kill, [worker, signal.SIGKILL]).start()
        with pytest.raises(GraderFailure, match="killed from outside"):
            run_in(child, "run(time.sleep, 60)", seconds=20)


def test_a_worker_that_kills_itself_is_the_students_error(launcher):
    source = f"{IMPORTS}{POOLS['executor']}\ntime.sleep(0.1); run(signal.raise_signal, 9)"
    with sandbox(launcher) as child:
        assert run_in(child, source).startswith("BrokenProcessPool")
        assert run_in(child, "time.sleep(0.2); 1") == "1"


def test_a_fork_server_killed_with_its_child_fails_once_and_then_recovers():
    with launcher_on(HOSTS[0]) as launcher:
        with sandbox(launcher) as child:
            main = psutil.Process(int(run_in(child, IMPORTS + "os.getpid()")))
            server = main.parent()
            server.kill()
            launcher.server._process.wait()
            main.kill()
            with pytest.raises(GraderFailure, match="killed from outside"):
                run_in(child, "time.sleep(60)")
        assert outcome(launcher, "1") == "1"


def test_a_fork_that_fails(tmp_path, monkeypatch):
    library = tmp_path / "site-packages"
    library.mkdir()
    (library / "no_fork.py").write_text(
        f"import os\nfork = os.fork\ndef failing():\n if os.path.exists('{tmp_path}/full'):\n"
        f"  raise OSError({errno.EAGAIN}, 'no more processes')\n return fork()\nos.fork = failing"
    )
    monkeypatch.syspath_prepend(library)
    with launcher_on(HOSTS[0], ["no_fork"]) as launcher, sandbox(launcher) as earlier:
        (tmp_path / "full").touch()
        with pytest.raises(GraderFailure, match="could not start.*no more processes.*--jobs"):
            sandbox(launcher)
        (tmp_path / "full").unlink()
        assert run_in(earlier, "1") == outcome(launcher, "1") == "1"


def test_a_fork_that_fails_in_the_students_code(launcher, monkeypatch):
    monkeypatch.setattr(machine_failures, "_can_start_threads", lambda count: False)
    with pytest.raises(GraderFailure, match="limit on processes"):
        outcome(launcher, f"raise OSError({errno.EAGAIN}, 'Resource temporarily unavailable')")


def test_a_sandbox_that_cannot_start(launcher, tmp_path):
    with pytest.raises(GraderFailure, match="could not start.*gone"):
        sandbox(Launcher(launcher.server, [str(tmp_path / "gone")]))


def test_a_failure_to_measure_the_sandbox(launcher, monkeypatch):
    with sandbox(launcher) as child, pytest.raises(GraderFailure, match="could not measure"):
        monkeypatch.setattr(enforce_limits.LimitMonitor, "check", lambda self: os.stat(""))
        run_in(child, "while True: pass")


OWN_STOPS = {
    "exit": "os._exit(9)",
    "crash": "ctypes.string_at(0)",
    "SIGKILL to itself": "os.kill(os.getpid(), 9)",
    "SIGKILL to its thread": "signal.raise_signal(9)",
    "SIGKILL to its group": "os.kill(0, 9)",
    "SIGKILL by the shell": "os.system(f'kill -9 {os.getpid()}')",
    "closed connection": "os.closerange(3, 99); time.sleep(9)",
    "memory": "held = b'x' * 2**28",
    "anonymous mmap": "import mmap\nkept = [mmap.mmap(-1, 2**23) for _ in range(9)]; time.sleep(9)",
    "disk": "for n in range(9): open(str(n), 'wb').write(bytes(2**23))",
}


@pytest.mark.parametrize("name", OWN_STOPS)
def test_a_students_own_stop_is_theirs(launcher, name):
    with pytest.raises(Stopped):
        outcome(launcher, IMPORTS + OWN_STOPS[name], memory_mb=100, disk_mb=20)


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EAGAIN])
def test_an_error_that_only_sounds_like_the_machines_is_the_students(launcher, number):
    assert shutil.disk_usage(launcher.server.folder).free > 2**22
    source = f"raise OSError({number}, {os.strerror(number)!r})"
    assert os.strerror(number) in outcome(launcher, source, disk_mb=1)


STUCK = {
    # The new process waits for a writer to the pipe, before it can start its program.
    "vfork": "os.mkfifo('p')\n"
    "os.posix_spawn('/bin/true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 9, 'p', 0, 0)])",
    "stopped": "os.kill(os.getpid(), signal.SIGSTOP)",
    "waiting for short processes": "while True: os.system('true')",
}


@pytest.mark.parametrize("name", STUCK)
def test_the_time_limit_expires_in_any_state(launcher, name):
    with sandbox(launcher) as child, pytest.raises(Stopped, match="still running after 0.3"):
        run_in(child, IMPORTS + STUCK[name], seconds=0.3)


def test_the_time_limit_expires_for_a_process_that_never_gets_a_core(launcher, monkeypatch):
    charge = enforce_limits.LimitMonitor._charge
    monkeypatch.setattr(
        enforce_limits.LimitMonitor,
        "_charge",
        lambda self, cpu, busy: charge(self, dict.fromkeys(cpu, 0), True),
    )
    monkeypatch.setattr(enforce_limits, "LONGEST_WAIT", 2)
    with sandbox(launcher) as child, pytest.raises(Stopped, match="still running"):
        run_in(child, "while True: pass", seconds=0.2)


def test_a_checkpoint_that_never_wakes_does_not_hold_up_the_grader(launcher, monkeypatch):
    monkeypatch.setattr(process, "WAKING_SECONDS", 0.2)
    with sandbox(launcher) as child:
        run_in(child, IMPORTS + "signal.sigwait = lambda signals: time.sleep(999)")
        assert child.checkpoint(Limits().seconds)
        with pytest.raises(Stopped, match="still running"):
            run_in(child, "time.sleep(999)", seconds=0.2)
        assert not child.roll_back(9)
