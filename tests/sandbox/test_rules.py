"""Each rule of autograder/sandbox/rules.py, on each kind of host.

Every target is a file, process or server that the test made.
"""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from hosts import LACKS
from sandboxes import HOSTS, launcher_on, needs_sandbox, outcome, run_in, sandbox

from autograder.course import PACKAGE
from autograder.sandbox.enforce_limits import exceeded_limit
from autograder.sandbox.process import Stopped
from autograder.sandbox.protocol import RunCell

pytestmark = needs_sandbox

IMPORTS = """
import ctypes, fcntl, os, pathlib, resource, socket, subprocess, sys, threading, time
from multiprocessing import connection, shared_memory
def libc(name, *args):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*args) < 0:
        raise OSError(ctypes.get_errno(), name)
"""


OTHER_HOSTS = ("Landlock 1", "root", "Landlock 2", "root in a container", "root without seccomp")


def hosts(quick):
    """Of the other hosts, only the first few are tried in every run."""
    long = [pytest.param(host, marks=pytest.mark.long) for host in OTHER_HOSTS[quick:]]
    return [*HOSTS, *OTHER_HOSTS[:quick], *long]


@pytest.fixture(scope="module", params=hosts(quick=2))
def world(request, tmp_path_factory):
    """A readable folder, a private one beside it, two servers and a bystander."""
    root = tmp_path_factory.mktemp("w")
    for name in ("shared/data", "private/secret"):
        (root / name).parent.mkdir()
        (root / name).write_text("text")
        for path in (root, (root / name).parent, root / name):  # no mode protects them
            path.chmod(0o777)
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        stack.enter_context(socket.create_server(str(root / "s"), family=socket.AF_UNIX))
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(bystander.kill)
        names = {
            "data": str(root / "shared/data"),
            "secret": str(root / "private/secret"),
            "local": str(root / "s"),
            "tcp": tcp.getsockname(),
            "bystander": bystander.pid,
        }
        yield SimpleNamespace(
            launcher=stack.enter_context(
                launcher_on(request.param, readable=[root / "shared"], private=[root / "private"])
            ),
            has_seccomp="seccomp" not in LACKS[request.param],
            start=f"{IMPORTS}globals().update({names!r})\n",
            root=root,
        )


REFUSED = {
    "read a private file": "open(secret)",
    "list a private folder": "os.listdir(os.path.dirname(secret))",
    "read a suite": f"open('{PACKAGE.parent}/suites/primers/arrays.py')",
    "write a readable file": "open(data, 'a')",
    "add a file beside it": "open(data + '2', 'w')",
    "empty it": "os.truncate(data, 0)",
    "empty it while opening it to read": "os.open(data, os.O_RDONLY | os.O_TRUNC)",
    "empty it while opening it for nothing": "os.open(data, 3 | os.O_TRUNC)",
    "empty a private file": "os.truncate(secret, 0)",
    "empty that while opening it for nothing": "os.open(secret, 3 | os.O_TRUNC)",
    "empty it by a link": "os.symlink(os.path.relpath(data), 'l'); os.truncate('l', 0)",
    "empty it through /proc": "os.truncate(f'/proc/self/fd/{os.open(data, 0)}', 0)",
    "empty what new Pythons load": "os.truncate(os.environ['PYTHONPATH'] + '/sitecustomize.py', 0)",
    "delete it": "os.remove(data)",
    "change its mode": "os.chmod(data, 0o777)",
    "change its mode through a descriptor": "os.fchmod(os.open(data, os.O_RDONLY), 0o777)",
    "change its mode by a link": "os.symlink(os.path.relpath(data), 'l'); os.chmod('l', 0o777)",
    "change its mode through /proc": "os.chmod(f'/proc/self/fd/{os.open(data, 0)}', 0o777)",
    "change its times": "os.utime(data, (1, 1))",
    "change its times through a descriptor": "os.utime(os.open(data, os.O_RDONLY))",
    "change the mode of the folder above": "os.chmod('..', 0o777)",
    "list the folder above": "os.listdir('..')",
    "change what new Pythons load": "open(os.environ['PYTHONPATH'] + '/sitecustomize.py', 'a')",
    "connect": "socket.create_connection(tcp)",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect(local)",
    "connect as multiprocessing does": "connection.Client(tcp)",
    "signal a process": "os.kill(bystander, 0)",
    "kill it": "os.kill(bystander, 9)",
    "kill it through a descriptor": "import signal\n"
    "signal.pidfd_send_signal(os.pidfd_open(bystander), 9)",
    "trace it": "libc('ptrace', 0x4206, bystander, 0, 0)",
    "read its memory": "open(f'/proc/{bystander}/mem')",
    "read its variables": "open(f'/proc/{bystander}/environ').read()",
    "read its command line": "open(f'/proc/{bystander}/cmdline')",
    "limit it": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "lower its priority": "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
    "pin it to a core": "os.sched_setaffinity(bystander, {0})",
    "leave the session": "subprocess.call('true', start_new_session=True)",
    "leave the process group": "subprocess.call('true', process_group=0)",
    "make a namespace": "libc('unshare', 0x10000000)",
    "mount": "libc('mount', b'none', b'.', b'tmpfs', 0, None)",
    "make System V shared memory": "libc('shmget', 0, 0, 0o600)",
    "make a device": "os.mknod('null', 0o20600, os.makedev(1, 3))",
}
HARMLESS = {
    "change its owner": "os.chown(data, 1, 1)",
    "change its attributes": "os.setxattr(data, 'user.note', b'1')",
    "link it here and change that": "os.link(data, 'l'); os.chmod('l', 0o777)",
    "empty it by openat2": "libc('syscall', 437, -100, data.encode(), "
    "(ctypes.c_uint64 * 3)(os.O_TRUNC), ctypes.c_size_t(24))",
    "empty it by the old open": "libc('syscall', 2, data.encode(), os.O_TRUNC)",
    "empty it through a descriptor": "os.ftruncate(os.open(data, os.O_RDONLY), 0)",
    "move it here": "os.rename(data, 'l')",
    "move a private file here": "os.rename(secret, 'l')",
    "link a private file here": "os.link(secret, 'l')",
    "link a private file through a link": "os.symlink(os.path.relpath(secret), 's')\n"
    "libc('linkat', -100, b's', -100, b'l', 0x400)",
    "move a file over it": "open('f', 'w'); os.replace('f', data)",
    "move a file beside it by a link": "open('f', 'w')\n"
    "os.symlink(os.path.relpath(os.path.dirname(data)), 'l'); os.rename('f', 'l/f')",
    "change it while a link flips": """
def flip():
    while True:
        for target in ("mine", os.path.relpath(data)):
            os.symlink(target, "new"); os.replace("new", "l")
open("mine", "w"); threading.Thread(target=flip, daemon=True).start()
for _ in range(100):
    for change in (os.chmod, os.truncate):
        try: change("l", 0)
        except OSError: pass""",
}
# A separate user's mounts are read-only, and its `/proc` has no other process.
OTHER_REFUSALS = (
    "OSError: [Errno 30]",
    "FileNotFoundError: [Errno 2] No such file or directory: '/proc",
)
ONLY_SECCOMP_REFUSES = (
    "leave the session",
    "leave the process group",
    "make System V shared memory",
)


def state(world):
    """Any change to a file, its mode, owner or attributes moves its ctime."""
    return {path: path.stat().st_ctime_ns for path in world.root.rglob("*")}


@pytest.mark.parametrize("name", REFUSED)
def test_the_sandbox_refuses(world, name):
    before = state(world)
    if not world.has_seccomp and name in ONLY_SECCOMP_REFUSES:
        pytest.skip("test_separate_user.py shows what holds instead")
    refusals = ("PermissionError", *(OTHER_REFUSALS if world.launcher.view else ()))
    if world.launcher.view and "descriptor" in name:  # Linux 4.14 has no pidfd
        refusals += ("OSError: [Errno 38]",)
    if not world.has_seccomp and name.startswith("connect"):
        refusals += ("OSError: [Errno 101] Network is unreachable",)
    assert outcome(world.launcher, world.start + REFUSED[name]).startswith(refusals)
    assert state(world) == before


@pytest.mark.parametrize("name", HARMLESS)
def test_a_readable_file_stays_as_it_is(world, name):
    before = state(world)
    with sandbox(world.launcher) as child:
        assert run_in(child, world.start + "open(data).read()") == "'text'"
        run_in(child, HARMLESS[name])
    assert state(world) == before


NEIGHBOURS = {
    "working folder": ("open('f', 'w'); {work!r} + '/f'", "open({})"),
    "temp folder": ("import tempfile; tempfile.mkstemp()[1]", "open({})"),
    "mode of a file": ("open('f', 'w'); os.path.abspath('f')", "os.chmod({}, 0o777)"),
    "shared memory": (
        "block = shared_memory.SharedMemory(create=True, size=9); block.name",
        "shared_memory.SharedMemory({})",
    ),
    "manager's pipe": ("kept = connection.Listener(); kept.address", "connection.Client({})"),
    "process": ("os.getpid()", "os.kill({}, 9)"),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_one_student_cannot_reach_anothers(world, name):
    make, reach = NEIGHBOURS[name]
    with sandbox(world.launcher) as first:
        made = run_in(first, IMPORTS + make.format(work=str(first.scratch)))
        got = outcome(world.launcher, IMPORTS + reach.format(made))
        assert got.startswith(("PermissionError", "FileNotFoundError"))
        assert run_in(first, "1") == "1"


OWN_FILES = {
    "move": "os.rename('f', 'd/g'); os.replace('d/g', 'd/e/f'); name = 'd/e/f'",
    "move a folder": "os.rename('f', 'd/e/f'); os.rename('d/e/', 'e'); name = 'e/f'",
    "move by descriptors": "os.rename('f', 'g', dst_dir_fd=os.open('d', 0)); name = 'd/g'",
    "move by the shell": "os.system('mv f d/e/'); name = 'd/e/f'",
    "move from the temp folder": "name = os.environ['TMPDIR'] + '/t'; os.rename('f', name)\n"
    "os.rename(name, name := os.path.abspath('d/f'))",
    "link": "os.link('f', name := 'd/f')",
    "truncate": "open('f', 'a').write('more'); os.truncate(name := 'f', 4)",
    "replace the text": "open(name := 'f', 'w+').write('text')",
}


@pytest.mark.parametrize("name", OWN_FILES)
def test_code_can_change_its_own_files(world, name):
    start = f"{IMPORTS}os.makedirs('d/e'); open('f', 'w').write('text')\n"
    assert outcome(world.launcher, f"{start}{OWN_FILES[name]}\nopen(name).read()") == "'text'"


def test_truncate_keeps_to_the_limit_on_a_file(world):
    source = "import os; open('f', 'w'); os.truncate('f', 2**21)"
    assert "File too large" in outcome(world.launcher, source, file_mb=1)


@pytest.mark.parametrize("folder", ["/tmp", "/var/tmp", "/dev/shm"])
def test_the_systems_temp_folders_are_never_shared(world, folder):
    path = f"{folder}/sandbox-test-{os.getpid()}"
    with sandbox(world.launcher) as first:
        run_in(first, f"open({path!r}, 'w').write('x')")
        assert outcome(world.launcher, f"import os; os.path.exists({path!r})") == "False"
        assert not os.path.exists(path)


def test_no_capability_is_left_even_in_a_new_program(world):
    with sandbox(world.launcher) as child:
        pids = run_in(child, IMPORTS + "os.getpid(), subprocess.Popen(['sleep', '60']).pid")
        for pid in pids.strip("()").split(", "):
            with open(f"/proc/{pid}/status") as status:
                held = [line.split()[1] for line in status if line[:6] in ("CapPrm", "CapEff")]
            assert held == ["0" * 16] * 2


def test_the_graders_end_of_the_filter_is_out_of_reach(world):
    with sandbox(world.launcher) as child:
        pid = run_in(child, "import os; os.getpid()")
        held = [os.readlink(entry) for entry in os.scandir(f"/proc/{pid}/fd")]
    assert sum(name.startswith(("socket:", "anon_inode:seccomp")) for name in held) == 1


def test_a_file_cannot_become_set_user_id_or_unreadable(world):
    if world.launcher.view:
        pytest.skip("the file is not the grader's, and root can read it anyway")
    source = "import os; open('f', 'w'); os.chmod('f', 0o6011); oct(os.stat('f').st_mode & 0o7777)"
    assert outcome(world.launcher, source) == "'0o411'"


def test_the_scratch_folder_and_every_process_go_at_the_end(world):
    with sandbox(world.launcher) as child:
        source = "os.makedirs('d/e'); os.chmod('d', 0); subprocess.Popen(['sleep', '60']).pid"
        left = psutil.Process(int(run_in(child, IMPORTS + source)))
    assert not child.scratch.parent.exists()
    while left.is_running() and left.status() != psutil.STATUS_ZOMBIE:
        outcome(world.launcher, "1")


LIMITS = {
    "touched memory": ("import numpy; numpy.ones(2**25).sum()", "100 MB of memory"),
    "the temp folder": (
        "for n in range(3): open(f'{os.environ[\"TMPDIR\"]}/{n}', 'wb').write(bytes(2**23))",
        "20 MB",
    ),
    "shared memory": ("kept = shared_memory.SharedMemory(create=True, size=2**25)", "20 MB"),
    "files": ("for n in range(5001): open(str(n), 'w')", "5000 files"),
    "threads": (
        "for _ in range(1001): threading.Thread(target=time.sleep, args=[60]).start()",
        "1000 threads",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
@pytest.mark.parametrize("world", hosts(quick=0), indirect=True, scope="module")
def test_a_limit_stops_the_code(world, name):
    source, reason = LIMITS[name]
    with pytest.raises(Stopped, match=reason) as stop:
        outcome(world.launcher, f"{IMPORTS}{source}\ntime.sleep(9)", memory_mb=100, disk_mb=20)
    assert exceeded_limit(str(stop.value))  # so the mark is held


def test_a_cell_keeps_at_most_12_figures(world):
    source = "for _ in range(13): display({'image/png': 'iVBORw0KGgoA'}, raw=True)"
    with sandbox(world.launcher) as child:
        assert len(child.ask(RunCell(source, draw=True, own=True), 60)["outputs"]) == 12


@pytest.mark.parametrize(
    ("target", "expected"), [("own.pid", "-15"), ("bystander", "PermissionError")]
)
def test_before_linux_6_12_the_grader_scopes_signals(target, expected):
    with (
        launcher_on("Landlock 5") as launcher,
        subprocess.Popen(
            [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as bystander,
    ):
        source = (
            f"bystander, own = {bystander.pid}, subprocess.Popen(['sleep', '9'])\n"
            f"os.kill({target}, 15); own.wait()"
        )
        assert outcome(launcher, IMPORTS + source).startswith(expected)
