"""Every command but those for marking, from a cold start, on small and large inputs."""

import shutil
import tempfile
import time
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.recorder import Recorder
from benchmarks.classes import make_class
from benchmarks.measure import compile_everything, header, row, run
from benchmarks.ordinary import COURSES, make_ordinary_class

app = typer.Typer(add_completion=False)


@app.command()
def term(
    name: Annotated[str, typer.Argument()] = "numpy-scipy",
    sizes: Annotated[list[int] | None, typer.Argument()] = None,
    seed: int = 7,
) -> None:
    """From a Canvas download to the next term, for each size of class."""
    compile_everything()
    sizes = sizes or [1, 60, 600]
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            make = make_ordinary_class if name in COURSES else make_class
            columns.append(measure_term(make(Path(folder, "class"), name, size, seed), name, size))
    header("Students", *map(str, sizes))
    for measure in columns[0]:
        row(measure, *(column[measure] for column in columns))


@app.command()
def authoring(large: str = "deep-network") -> None:
    """The commands that need no class, for a new assignment and for a large one."""
    compile_everything()
    header("Command", "Time")
    with tempfile.TemporaryDirectory() as folder:
        for command in ("--help", "demo", "init mine"):
            row(f"`{command}`", seconds(Path(folder), *command.split()))
        steps = ("build", "audit --quick", "gradescope")
        each = [f"{step} {name}" for name in ("small", large) for step in steps]
        for command in ("upgrade", "new small", *each):
            row(f"`{command}`", seconds(Path(folder, "mine"), *command.split()))


def measure_term(course: Course, name: str, size: int) -> dict[str, str]:
    root = course.root
    make_download(course, name)
    found = {"`collect`": seconds(root, "collect", name, "download.zip", "--roster", "sheet.csv")}
    grade = run(root, "autograder", "grade", name, memory=True)
    turns = max(grade.fork_server, recording_seconds(course, name))
    notebook = min(course.folder("submitted", name, "1000").glob("*.ipynb"))
    notebook.write_text(notebook.read_text().replace("# student", "# The student"))
    return found | {
        "`grade`": f"{grade.seconds:.1f} s",
        "For each student": f"{grade.seconds / size:.2f} s",
        "Its peak memory": f"{grade.megabytes:.0f} MB",
        "Its serial share": f"{(grade.main + turns) / grade.processor:.1%}",
        "`grade` again, with one student changed": seconds(root, "grade", name),
        "`similar`": seconds(root, "similar", name),
        "`report`": seconds(root, "report", name),
        "`export`": seconds(root, "export", name, "--into", "sheet.csv", "--output", "filled.csv"),
        "`new-term`": seconds(root, "new-term"),
    }


def seconds(folder: Path, *arguments: str) -> str:
    return f"{run(folder, 'autograder', *arguments).seconds:.1f} s"


def make_download(course: Course, name: str) -> None:
    """Canvas's zip and sheet take the place of `submitted/`."""
    points = sum(c.points for master in load_assignment(course, name).masters for c in master.cells)
    sheet = [f"Student,ID,Section,{name} (1)", f"Points Possible,,,{points:g}"]
    with zipfile.ZipFile(course.root / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for student in course.students("submitted", name):
            sheet.append(f'"Sample, Number {student}",{student},A,')
            paths = sorted(course.folder("submitted", name, student).iterdir())
            for number, path in enumerate(paths):
                download.write(path, f"sample_{student}_{student}{number}_{path.name}")
    (course.root / "sheet.csv").write_text("\n".join(sheet) + "\n")
    shutil.rmtree(course.root / "submitted")


def recording_seconds(course: Course, name: str) -> float:
    """Workers write to the gradebook one at a time. This repeats those writes in a new one."""
    results = [read_result(course, name, each) for each in course.students("autograded", name)]
    path = course.root / "gradebook.db"
    kept = path.rename(path.with_suffix(".kept"))
    with open_gradebook(course) as gradebook:
        recorder = Recorder(course, gradebook, load_assignment(course, name))
        began = time.process_time()
        for result in filter(None, results):
            recorder.record(result, None, None)
            recorder.marks_of([result.student])
        spent = time.process_time() - began
    kept.replace(path)
    return spent


if __name__ == "__main__":
    app()
