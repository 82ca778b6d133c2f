"""Grade on a Dask cluster. Workers receive and return bytes, so they need no shared disk."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from autograder.assignment.model import Assignment, grader_digest
from autograder.errors import UserError
from autograder.grading.prepare import modules_of, prepare
from autograder.grading.scoring.grade_submission import Graded, grade_submission
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import Submission

WAIT_SECONDS = 30
_servers: dict[tuple[str, ...], ForkServer] = {}  # each worker's own; they end with it
_lock = threading.Lock()


@contextmanager
def cluster_grader(
    address: str, assignment: Assignment, private: list[Path]
) -> Iterator[tuple[Callable[[Submission], Graded], int]]:
    """A function that grades there, and how many calls of it keep the cluster busy.

    `private` has the course's paths, which a worker on the same disk must protect too.
    """
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask. Install the kit as `.[cluster]`.") from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No scheduler answers at {address}: {error}. Run `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise UserError(f"{address} has no workers. Run `dask worker {address}`.") from None
        pool, ours = client.get_executor(pure=False), _version()
        # Twice the threads, and room for workers that join later.
        width = 2 * sum(client.nthreads().values()) + 16
        yield (
            (lambda one: pool.submit(grade_on_worker, assignment, one, private, ours).result()),
            width,
        )


def _version() -> str:
    return f"{version('backprop-course')} (code {grader_digest()[:8]})"


def grade_on_worker(
    assignment: Assignment, submission: Submission, private: list[Path], wanted: str
) -> Graded:
    if (ours := _version()) != wanted:
        raise UserError(f"A worker has backprop-course {ours}. Install {wanted} there.")
    modules = tuple(modules_of(assignment))
    with _lock:
        if modules not in _servers:
            _servers[modules] = ForkServer(modules)
        prepare(assignment)
    launcher = Launcher.of(_servers[modules], assignment.settings, private)
    return grade_submission(launcher, assignment, submission)
