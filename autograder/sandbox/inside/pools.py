"""Make `multiprocessing`, and so joblib and scikit-learn, work with the sandbox's own folder alone.

They expect `/dev/shm`, which all students would share, and Unix sockets, which could reach other
programs. Here semaphores and shared memory are files, and connections are named pipes. Nothing
in this file restricts the code. A copy of it is the `sitecustomize` of every Python that a
student's code starts, so it imports only the standard library.
"""

import _multiprocessing
import contextlib
import ctypes
import errno
import importlib.machinery
import mmap
import os
import signal
import sys
import tempfile
from multiprocessing import connection, context, heap
from typing import Any, Self

FOLDER_VARIABLE, CORES_VARIABLE = "AUTOGRADER_SHARED_FOLDER", "AUTOGRADER_CORES"
KILLED_PREFIX = ".killed-"  # and a process id: an empty file, for the grader to see
SEMAPHORE_BYTES, TOKEN_BYTES = 32, 16
# A worker cannot read `/proc`. These modules have another way, and are told to take it.
WITHOUT_PROC: dict[str, dict[str, Any]] = {
    "threadpoolctl": {"_HAS_PROCFS": False},
    "joblib.externals.loky.process_executor": {"_USE_PSUTIL": False},
    "joblib.externals.loky.backend.utils": {
        "psutil": None,
        "_posix_recursive_kill": lambda pid: os.kill(pid, signal.SIGKILL),
    },
}
_SystemSemLock: Any = _multiprocessing.SemLock
_SystemMap: Any = mmap.mmap
_system_waitpid = os.waitpid
_Connection: Any = getattr(connection, "Connection", object)  # Windows has another


def install() -> None:
    """Call this before joblib is imported."""
    cores = os.cpu_count() or 1
    os.cpu_count = lambda: min(cores, int(os.environ.get(CORES_VARIABLE, cores)))
    if sys.platform != "linux":
        return
    import _posixshmem

    affinity = os.sched_getaffinity
    os.sched_getaffinity = lambda pid: set(sorted(affinity(pid))[: os.cpu_count()])
    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=_unlink_semaphore)
    vars(_posixshmem).update(shm_open=_open, shm_unlink=lambda name: os.unlink(_path(name)))
    vars(connection).update(SocketListener=PipeListener, SocketClient=_connect)
    vars(mmap).update(mmap=FileBackedMap)
    vars(os).update(waitpid=_waitpid)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # multiprocessing's own fork server, the default from Python 3.14 on, needs a socket.
    contexts = vars(context)["_concrete_contexts"]
    if sys.version_info >= (3, 14):
        vars(context)["_default_context"]._default_context = contexts["spawn"]
    contexts["forkserver"] = contexts["spawn"]
    sys.meta_path.insert(0, _WithoutProc())


def _path(name: str) -> str:
    folder = os.environ.get(FOLDER_VARIABLE) or tempfile.gettempdir()
    return os.path.join(folder, name.lstrip("/"))


def _open(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_path(name), flags, mode)


def _unlink_semaphore(name: str) -> None:
    os.unlink(_path(name))


def _waitpid(pid: int, options: int, /) -> tuple[int, int]:
    """Once a child has been reaped, only its parent knows that it was killed."""
    pid, status = _system_waitpid(pid, options)
    if pid and status == signal.SIGKILL:
        with contextlib.suppress(OSError):
            os.close(_open(f"{KILLED_PREFIX}{pid}", os.O_CREAT))
    return pid, status


class FileBackedMap(_SystemMap):
    """`mmap.mmap`, with a file behind shared anonymous memory, so that the disk limit counts it."""

    def __new__(cls, fileno: int, length: int, *args: Any, **options: Any) -> Self:
        given = dict(zip(("flags", "prot", "access", "offset"), args, strict=False)) | options
        flags = given.get("flags", mmap.MAP_SHARED)
        if fileno == -1 and flags & mmap.MAP_SHARED and given.get("access") != mmap.ACCESS_COPY:
            # What does not fit in a file goes on to the system, where the sandbox refuses it.
            with contextlib.suppress(OSError), tempfile.TemporaryFile(dir=_path("")) as file:
                file.truncate(length)
                given |= {"flags": flags & ~mmap.MAP_ANONYMOUS, "offset": 0}
                given.pop("trackfd", None)  # the limit counts files that are open
                return super().__new__(cls, file.fileno(), length, **given)
        return super().__new__(cls, fileno, length, *args, **options)


class SemLock(_SystemSemLock):
    """Python's own lock, around a semaphore in a mapped file."""

    name: str | None = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Self:
        if value < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        lock = cls._mapped(kind, maxvalue, name, os.O_CREAT | os.O_EXCL)
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(lock.handle), 1, value)
        if unlink:
            _unlink_semaphore(name)
            lock.name = None
        return lock

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Self:
        return cls._mapped(kind, maxvalue, name, 0)

    @classmethod
    def _mapped(cls, kind: int, maxvalue: int, name: str, flags: int) -> Self:
        with open(_open(name, os.O_RDWR | flags), "r+b", buffering=0) as file:
            if flags:
                file.write(bytes(SEMAPHORE_BYTES))
            memory = mmap.mmap(file.fileno(), SEMAPHORE_BYTES)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        lock: Self = super()._rebuild(address, kind, maxvalue, None)
        lock.name, lock._memory = name, memory
        return lock


class PipeConnection(_Connection):
    """Both directions of a connection, over a pipe for each."""

    def __init__(self, reader: int, writer: int) -> None:
        super().__init__(reader)
        os.set_blocking(reader, True)
        os.set_blocking(writer, True)
        self._writer = _Connection(writer, readable=False)

    def _send(self, data: bytes) -> None:
        self._writer._send(data)

    def close(self) -> None:
        self._writer.close()
        super().close()


class PipeListener:
    """A client makes two pipes, and writes the token in their names to this one."""

    _last_accepted = None

    def __init__(self, address: Any, family: str, backlog: int = 1) -> None:
        self._address = _pipe_name(address)
        os.mkfifo(self._address)
        self._tokens = open(self._address, "r+b", buffering=0)  # noqa: SIM115

    def accept(self) -> PipeConnection:
        name = self._address + self._tokens.read(TOKEN_BYTES).decode()
        writer = os.open(f"{name}.down", os.O_WRONLY | os.O_NONBLOCK)
        accepted = PipeConnection(os.open(f"{name}.up", os.O_RDONLY | os.O_NONBLOCK), writer)
        accepted.send_bytes(b"")  # both pipes are open now
        return accepted

    def close(self) -> None:
        self._tokens.close()
        os.unlink(self._address)


def _connect(address: Any) -> PipeConnection:
    token = os.urandom(TOKEN_BYTES // 2).hex()
    down, up = (f"{_pipe_name(address)}{token}.{way}" for way in ("down", "up"))
    with contextlib.ExitStack() as stack:
        listener = os.open(address, os.O_WRONLY | os.O_NONBLOCK)
        stack.callback(os.close, listener)
        for name in (down, up):
            os.mkfifo(name)
            stack.callback(os.unlink, name)
        made = PipeConnection(os.open(down, os.O_RDONLY | os.O_NONBLOCK), os.open(up, os.O_RDWR))
        os.write(listener, token.encode())
        made.poll(None)  # a read would end at once, while the pipe has no writer
        made.recv_bytes()
        return made


def _pipe_name(address: Any) -> str:
    if not isinstance(address, str) or address.startswith("\0"):
        raise PermissionError(errno.EPERM, "Operation not permitted")  # as for any socket
    return address


class _WithoutProc:
    """An import hook that applies `WITHOUT_PROC`."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec = name in WITHOUT_PROC and importlib.machinery.PathFinder.find_spec(name, path)
        if not spec:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_change(module: Any) -> None:
            execute(module)
            vars(module).update(WITHOUT_PROC[name])

        loader.exec_module = execute_and_change
        return spec


if __name__ == "sitecustomize":
    install()
