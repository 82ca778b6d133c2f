"""Every command, from a cold start, with small and large classes."""

import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.classes import make_class
from benchmarks.measure import compile_everything, header, row, run


def main(
    sizes: Annotated[list[int] | None, typer.Argument()] = None,
    assignment: str = "single-neuron",
    seed: int = 7,
) -> None:
    compile_everything()
    with tempfile.TemporaryDirectory() as name:
        header(
            "Students", "collect", "grade", "each", "peak memory", "grade again", "report", "export"
        )
        for size in sizes or [1, 60, 600]:
            measure_class(Path(name, str(size)), assignment, size, seed)
        header("Command", "Time")
        for arguments in (["--help"], ["demo"], ["init", "mine"]):
            row(f"`{arguments[0]}`", f"{run(Path(name), 'autograder', *arguments).seconds:.2f} s")
        for arguments in (["build"], ["audit"], ["gradescope", assignment]):
            cost = run(Path(name, "mine"), "autograder", *arguments)
            row(f"`{arguments[0]}`", f"{cost.seconds:.2f} s")


def measure_class(root: Path, name: str, size: int, seed: int) -> None:
    """From a Canvas download to the filled sheet."""
    course = make_class(root, name, size, seed)
    sheet = [f"Student,ID,Section,{name} (1)", "Points Possible,,,100"]
    with zipfile.ZipFile(root / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for student in course.students("submitted", name):
            sheet.append(f'"Sample, Number {student}",{student},A,')
            for number, path in enumerate(
                sorted(course.folder("submitted", name, student).iterdir())
            ):
                download.write(path, f"sample_{student}_{student}{number}_{path.name}")
    (root / "sheet.csv").write_text("\n".join(sheet) + "\n")
    shutil.rmtree(root / "submitted")

    collect = run(root, "autograder", "collect", name, "download.zip", "--roster", "sheet.csv")
    grade = run(root, "autograder", "grade", name, memory=True)
    later = [
        run(root, "autograder", "grade", name),
        run(root, "autograder", "report", name),
        run(root, "autograder", "export", name, "--into", "sheet.csv", "--output", "filled.csv"),
    ]
    first = f"{collect.seconds:.1f} s", f"{grade.seconds:.1f} s", f"{grade.seconds / size:.2f} s"
    row(size, *first, f"{grade.megabytes:.0f} MB", *(f"{cost.seconds:.1f} s" for cost in later))


if __name__ == "__main__":
    typer.run(main)
