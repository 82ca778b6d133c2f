"""Code that works in an ordinary kernel works in the sandbox. Each scenario ends in `True`."""

import itertools
import os

import pytest
from courses import (
    RIGHT,
    cell,
    filled,
    grade,
    released,
    submit,
    tiny_cells,
    tiny_course,
    write_master,
)
from sandboxes import HOSTS, launcher_on, need_namespaces, needs_sandbox, outcome

from autograder.course import Course

pytestmark = needs_sandbox

IMPORTS = """
import asyncio, joblib, mmap, os, pathlib, shutil, sqlite3, subprocess, sys, tempfile, time
import multiprocessing as mp, numpy as np
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from joblib import Parallel, delayed
from multiprocessing import shared_memory
import jobs
"""
JOBS = b"""
from multiprocessing import shared_memory
def count(lock, value, array, queue):
    for _ in range(200):
        with lock:
            value.value += 1
    array[0] = 7
    queue.put("done")
def note(table, key):
    table[key] = key * key
def fill(name):
    block = shared_memory.SharedMemory(name)
    block.buf[0] = 9
"""
DATA = """
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
X = np.random.rand(60, 2); y = X[:, 0] > 0.5
def forest(n=None): return RandomForestClassifier(4, random_state=0, n_jobs=n)
"""
SHARING = """
c = mp.get_context({!r})
shared = c.Lock(), c.Value("i"), c.Array("d", 2), c.Queue()
workers = [c.Process(target=jobs.count, args=shared) for _ in range(2)]
[w.start() for w in workers]; said = [shared[3].get() for w in workers]; [w.join() for w in workers]
(shared[1].value, shared[2][0], said) == (400, 7, ["done", "done"])"""
MANAGER = """
c = mp.get_context({!r})
with c.Manager() as manager, c.Pool(2) as pool:
    table = manager.dict()
    pool.starmap(jobs.note, [(table, n) for n in range(4)])
    found = dict(table)
found == {{0: 0, 1: 1, 2: 4, 3: 9}}"""
BLOCK = """
block = shared_memory.SharedMemory(create=True, size=9)
worker = mp.get_context({!r}).Process(target=jobs.fill, args=[block.name])
worker.start(); worker.join(); block.unlink()
block.buf[0] == 9"""
POOL = "with mp.get_context({!r}).Pool() as pool: found = pool.map(abs, [-1, -2])\nfound == [1, 2]"
JOBLIB = "Parallel(2, backend={!r})(delayed(abs)(-n) for n in range(3)) == [0, 1, 2]"
SCRIPT = """
open({0!r}, "w").write("#!/bin/sh\\necho hi"); os.chmod({0!r}, 0o755)
subprocess.check_output({0!r}) == b"hi\\n"
"""
ANYWHERE = {
    "random forest": DATA
    + "(forest(-1).fit(X, y).predict(X) == forest().fit(X, y).predict(X)).all().item()",
    "cross-validation": DATA
    + "[*cross_val_score(forest(), X, y, n_jobs=2)] == [*cross_val_score(forest(), X, y)]",
    "grid search of a model that counts its threads": DATA + "from sklearn.cluster import KMeans\n"
    "search = GridSearchCV(KMeans(), {'n_clusters': [1, 5]}, n_jobs=-1, error_score='raise')\n"
    "search.fit(X).best_params_ == {'n_clusters': 5}",
    **{f"joblib {b}": JOBLIB.format(b) for b in ("threading", "multiprocessing")},
    "joblib loky maps a large array": "big = np.ones(10**6)\n"
    "kinds = Parallel(2)(delayed(lambda a: (type(a), a.sum()))(big) for _ in range(2))\n"
    "kinds == [(np.memmap, 10**6)] * 2",
    "joblib goes on after a worker's error": "try: Parallel(2)(delayed(int)(t) for t in 'x1')\n"
    "except ValueError: found = Parallel(2)(delayed(int)(t) for t in '12')\nfound == [1, 2]",
    "joblib cache": "draw = joblib.Memory('c', verbose=0).cache(os.urandom)\ndraw(9) == draw(9)",
    **{f"pool by {m}": POOL.format(m) for m in ("fork", "spawn", "forkserver")},
    **{f"lock, value, array and queue by {m}": SHARING.format(m) for m in ("fork", "spawn")},
    **{f"manager by {m}": MANAGER.format(m) for m in ("fork", "spawn")},
    **{f"shared memory by {m}": BLOCK.format(m) for m in ("fork", "spawn")},
    "process executor": "[*ProcessPoolExecutor().map(abs, [-1])] == [1]",
    "many threads": "[*ThreadPoolExecutor(200).map(time.sleep, [0.2] * 200)] == [None] * 200",
    "asyncio": "p = await asyncio.create_subprocess_exec('true')\nawait p.wait() == 0",
    "terminate": "p = subprocess.Popen(['sleep', '60']); p.terminate()\np.wait() == -15",
    "timeout": "try: subprocess.run(['sleep', '60'], timeout=0.1)\n"
    "except subprocess.TimeoutExpired: late = True\nlate",
    "own script": SCRIPT.format("./s.sh"),
    "own script by the shell": "!printf '#!/bin/sh\\nexit 3' > s; chmod +x s\n"
    "subprocess.call('./s') == 3",
    "mode and times of an open file": "f = os.open('a', os.O_CREAT); os.fchmod(f, 0o640)\n"
    "os.utime(f, (5, 6))\n(os.stat('a').st_mode & 0o777, os.stat('a').st_mtime) == (0o640, 6)",
    "file times": "open('a', 'w'); os.utime('a', (5, 6)); shutil.copy2('a', 'b')\n"
    "os.stat('b').st_mtime == 6",
    "file times by the shell": "!touch -d @7 a; mkdir d; tar cf t a; tar xf t -C d\n"
    "os.stat('d/a').st_mtime == 7",
    "temp file moved into place": "os.replace(tempfile.mkstemp()[1], 'a')\nos.path.exists('a')",
    "one row of a large array": "a = np.zeros((20000, 20000)); a[0] = 1\nint(a[0].sum()) == 20000",
    "anonymous mmap": "m = mmap.mmap(-1, 9); worker = mp.get_context('fork').Process(\n"
    "target=m.write, args=[b'hi']); worker.start(); worker.join()\nm[:] == b'hi' + bytes(7)",
    "anonymous mmap with flags": "len(mmap.mmap(-1, 9, mmap.MAP_SHARED | mmap.MAP_ANON)) == "
    "len(mmap.mmap(-1, 9, access=mmap.ACCESS_WRITE)) == len(mmap.mmap(-1, 9, mmap.MAP_PRIVATE))",
    "own memory use": "import psutil\npsutil.Process().memory_info().rss > 0",
}
IN_TMP = {
    "python": "open('/tmp/x.csv', 'w').write('1')\n"
    "pathlib.Path(tempfile.gettempdir(), 'x.csv').read_text() == '1'",
    "C library": "sqlite3.connect('/tmp/x.db').execute('create table t (a)')\n"
    "os.path.getsize('/tmp/x.db') > 0",
    "shell": "!echo 1 > /tmp/x.txt\nopen('/tmp/x.txt').read() == '1\\n'",
    "copy under the same name": "shutil.copy2('jobs.py', '/tmp') == '/tmp/jobs.py'",
    "script": SCRIPT.format("/tmp/s.sh"),
    "/var/tmp": "open('/var/tmp/x', 'w').write('1') == 1",
    "/dev/shm": "open('/dev/shm/x', 'w').write('1') == 1",
}


@pytest.fixture(scope="module")
def launchers():
    modules = ["sklearn.ensemble", "sklearn.model_selection"]
    with launcher_on(HOSTS[0], modules) as allowed, launcher_on(HOSTS[1], modules) as denied:
        yield dict(zip(HOSTS, (allowed, denied), strict=True))


def result(launcher, source, **limits):
    return outcome(launcher, IMPORTS + source, {"jobs.py": JOBS}, **limits)


# Each worker of these two imports scikit-learn, which takes seconds. So CI gives each host one.
SECOND_HOST = {
    ("cross-validation", HOSTS[0]),
    ("grid search of a model that counts its threads", HOSTS[1]),
}


@pytest.mark.parametrize(
    ("name", "host"),
    [
        pytest.param(*pair, marks=[pytest.mark.long] * (pair in SECOND_HOST))
        for pair in itertools.product(ANYWHERE, HOSTS)
    ],
)
def test_ordinary_code_works(launchers, host, name):
    assert result(launchers[host], ANYWHERE[name]) == "True"


@pytest.fixture(scope="module", params=["Landlock 1", "root", "root in a container"])
def other_host(request):
    with launcher_on(request.param, ["sklearn.ensemble", "sklearn.model_selection"]) as launcher:
        yield launcher


@pytest.mark.long
@pytest.mark.parametrize("name", ANYWHERE | IN_TMP)
def test_ordinary_code_works_on_other_hosts(other_host, name):
    expected = "True"
    if other_host.view == "linked" and name in (*IN_TMP, "own memory use"):
        expected = ("PermissionError", "OperationalError", "NoSuchProcess", "FileNotFoundError")
    assert result(other_host, (ANYWHERE | IN_TMP)[name]).startswith(expected)


@pytest.mark.parametrize("name", IN_TMP)
def test_the_systems_temp_folder_can_be_written(launchers, name):
    need_namespaces()
    assert result(launchers["namespaces allowed"], IN_TMP[name]) == "True"


def test_without_namespaces_the_systems_temp_folder_is_a_permission_error(launchers):
    assert result(launchers["namespaces denied"], IN_TMP["python"]).startswith("PermissionError")


def test_pages_that_forked_workers_share_count_once(launchers):
    source = "held = b'x' * 150 * 2**20\nmp.Pool(4).map(time.sleep, [0.5] * 4) == [None] * 4"
    assert result(launchers[HOSTS[0]], source, memory_mb=200) == "True"


@pytest.mark.parametrize(("processes", "cores"), [(4, 1), (16, 4), (1000, 4)])
def test_a_machine_with_64_cores_reports_few(launchers, processes, cores):
    """A new Python, in which the system's own count is replaced before ours is installed."""
    program = (
        "import os, runpy; os.cpu_count = lambda: 64;"
        "os.sched_getaffinity = lambda pid: set(range(64));"
        "runpy.run_path(os.environ['PYTHONPATH'] + '/sitecustomize.py', run_name='sitecustomize');"
        "import multiprocessing as mp; print(mp.cpu_count(), len(os.sched_getaffinity(0)))"
    )
    source = f"subprocess.check_output([sys.executable, '-E', '-c', {program!r}], text=True)"
    assert result(launchers[HOSTS[0]], source, processes=processes) == repr(f"{cores} {cores}\n")


def test_the_notebook_itself_sees_few_cores(launchers):
    source = "os.cpu_count(), joblib.cpu_count()"
    assert result(launchers[HOSTS[0]], source, processes=4) == "(1, 1)"
    assert result(launchers[HOSTS[0]], "os.cpu_count()") == str(min(os.cpu_count(), 4))


def test_an_answer_with_a_pool_gets_full_marks_though_the_master_has_none(tmp_path):
    course = tiny_course(tmp_path)
    double = "from joblib import *\ndef double(x): return sum(Parallel(2)([delayed(abs)(x)] * 2))"
    square = "import multiprocessing as mp\ndef square(x):\n return mp.Pool(2).apply(pow, (x, 2))"
    answers = RIGHT | {"double": double, "square": square}
    submit(course, "s", {"sums.ipynb": filled(released(course)["sums"], **answers)})
    assert grade(course)["s"]["automatic"] == 8


def test_a_master_that_fits_a_forest_on_every_core_is_graded(tmp_path):
    forest = "from sklearn.ensemble import RandomForestClassifier as Forest\n"
    fits = "assert Forest(2, n_jobs=-1).fit([[0], [1]], [1, 1]).predict([[0]]) == [1]"
    write_master(tmp_path, [*tiny_cells(), cell("test", "forest", forest + fits, 1)])
    course = Course.open(tmp_path)
    submit(course, "s", {"sums.ipynb": filled(released(course)["sums"], **RIGHT)})
    assert grade(course)["s"]["automatic"] == 9
