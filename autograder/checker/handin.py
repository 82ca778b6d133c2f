"""`hand_in`: try the saved notebooks as the grader will, say what is amiss, and pack them."""

import ast
import inspect
import os
import sys
import time
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from . import edition, views
from .earlier import is_stub
from .fresh import GRADING, Run, run_fresh
from .saved import Saved, read_folder, versions
from .source import statements

LEFTOVER = (
    "It passed when you last checked it, but not from a fresh start. Either you have changed it "
    "since, or it needs something left over from a cell that is now changed, deleted or only for "
    "exploring. Choose Kernel > Restart Kernel and Run All Cells, and mend what fails."
)


def hand_in(seconds: float = 60) -> None:
    """Check your notebooks as you last saved them, and pack them into one zip to hand in.

    Each notebook is run from top to bottom in a new process, for at most this many seconds.
    """
    if GRADING in os.environ:
        return
    found = list(read_folder(edition.FOLDER))
    copies = {name: versions(name, own, found) for name, own in edition.contents().items()}
    chosen = {name: each[0] for name, each in copies.items() if each}
    panel, sections, passed, faults = views.Panel(), [], 0, 0
    for name, each in copies.items():
        if not each:
            sections.append((f"✗ `{name}.ipynb` {_absence(name)}", views.ORANGE))
            faults += 1
            continue
        panel.show_notes([*sections, (f"… Running `{each[0].path.name}`.", views.GREY)])
        run = run_fresh(edition.FOLDER, chosen, seconds, name)
        problems = [*_unsaved(name, chosen.values()), *_problems(name, each[0], run, seconds)]
        exercises = edition.contents()[name]
        passing = sum(run.statuses.get(exercise) == "passed" for exercise in exercises)
        heading = (
            f"{'✗' if problems else '✓'} `{each[0].path.name}`, saved {_age(each[0])}: "
            f"{passing} of {len(exercises)} pass."
        )
        lines = "\n".join([*_naming(name, each), *problems]).splitlines()
        sections.append(
            ("\n    ".join([heading, *lines]), views.ORANGE if problems else views.GREEN)
        )
        passed, faults = passed + passing, faults + len(problems)
    panel.show_notes([*sections, _pack(chosen, passed, faults)])


def _absence(name: str) -> str:
    if (edition.FOLDER / f"{name}.ipynb").exists():
        return "cannot be read as a notebook. Open it and save it again, or restore it from a copy."
    return "is not in this folder. Move it here, or its exercises will earn nothing."


def _age(saved: Saved) -> str:
    minutes = int(time.time() - saved.saved_at) // 60
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return time.strftime("on %d %b at %H:%M", time.localtime(saved.saved_at))


def _naming(name: str, copies: list[Saved]) -> Iterator[str]:
    if copies[0].path.stem != name:
        yield f"It goes into the zip as `{name}.ipynb`."
    for other in copies[1:]:
        yield (
            f"`{other.path.name}` is another copy, and is left out. "
            "If that is the one to hand in, move this one out of the folder."
        )


def _unsaved(name: str, notebooks: Collection[Saved]) -> Iterator[str]:
    """The answers that were run in this kernel, but are in none of the files."""
    namespace = vars(sys.modules["__main__"])
    for exercise in edition.contents()[name]:
        function = namespace.get(exercise)
        if not (inspect.isfunction(function) and function.__globals__ is namespace):
            continue
        on_disk = {ast.dump(node) for saved in notebooks for node in saved.definitions(exercise)}
        with suppress(OSError, IndexError):
            node = statements(inspect.getsource(function))[0].node
            if isinstance(node, ast.FunctionDef) and node.name != exercise:
                continue  # `sigmoid = my_sigmoid`
            if not is_stub(node) and ast.dump(node) not in on_disk:
                yield (
                    f"✗ {exercise}: the version that you last ran is not the one in the saved "
                    "file. Run its cell, then save the notebook (Ctrl+S, or Cmd+S on a Mac)."
                )


def _problems(name: str, saved: Saved, run: Run, seconds: float) -> Iterator[str]:
    for number, error in run.errors.items():
        yield f"✗ {_place(saved, number)} fails on a fresh start. {error}"
        if error.startswith("NameError"):
            yield "  If it works for you, that name is left over: define it in a cell above."
    if run.stuck_at is not None:
        why = (
            f"was still running after {seconds:g} seconds. Is there a loop that never ends?"
            if run.timed_out
            else "ended Python. Does it call `exit`, or use too much memory?"
        )
        yield f"✗ {_place(saved, run.stuck_at)} {why}"
    for exercise in edition.contents()[name]:
        status = run.statuses.get(exercise)
        if status is None:
            yield f"○ {exercise}: not checked, since the run did not get that far."
        elif status == "not started" and not saved.started(exercise):
            yield f"○ {exercise}: no answer in the saved file."
        elif status != "passed":
            yield run.texts[exercise]
            if any(cell.shown.startswith(f"✓ {exercise}: ") for cell in saved.cells):
                yield f"  {LEFTOVER}"
    for number, answered in enumerate(saved.written, 1):
        if not answered:
            yield f"○ Written question {number}: no answer in its cell in the saved file."


def _place(saved: Saved, where: int | str) -> str:
    if isinstance(where, str):
        return f"The check of `{where}`" if where else "Starting the notebook"
    first_line = saved.cells[where].source.strip().partition("\n")[0].replace("`", "'")
    return f"The cell that begins `{first_line[:60]}`"


def _pack(chosen: Mapping[str, Saved], passed: int, faults: int) -> tuple[str, str]:
    """Write the zip, and give the closing words and their colour."""
    if not chosen:
        return "✗ There is nothing to pack. Keep the notebooks beside `checker.py`.", views.ORANGE
    path = edition.FOLDER / f"{edition.assignment()}-hand-in.zip"
    try:
        _write_zip(path, chosen)
    except OSError as error:
        advice = "Close it if it is open, check that the disk is not full, and run this again."
        return f"✗ `{path.name}` could not be written ({error.strerror}). {advice}", views.ORANGE
    if not faults:
        return f"✓ Everything passes. Hand in `{path.name}`, from this folder.", views.GREEN
    return (
        f"{passed} of {len(edition.outline())} exercises pass. Mend what is listed above, save, "
        f"and run this again.\nIf you are out of time, `{path.name}` in this folder holds your "
        "work as it stands."
    ), views.GREY


def _write_zip(path: Path, chosen: Mapping[str, Saved]) -> None:
    draft = path.with_name(f".{path.name}.new")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, saved in chosen.items():
            archive.writestr(f"{name}.ipynb", saved.content)  # the very bytes that were checked
    draft.replace(path)
