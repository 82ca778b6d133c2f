"""`hand_in`: try the saved notebooks as the grader will, say what is wrong, and pack them."""

import json
import os
import posixpath
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .. import views
from ..diagnose.finding import listing
from ..questions import MARKED_LATER
from ..work.unread_files import UnreadFile
from ..work.versions import Version, other_writing
from . import kernel_state
from .assert_progress import hidden_note, hidden_tests
from .dry_run import GRADING, SECONDS
from .restore_cells import beginning, cell_notes
from .saved_notebooks import MAX_FILES, MAX_MB, SavedFolder, SavedNotebook, top_name
from .submission_zip import pack
from .try_versions import BestVersion, try_versions

LEFTOVER = (
    "It passed when you last checked it, but not from a fresh start. Either you have changed it "
    "since then, or it uses a name from a cell that is now changed, deleted or only for "
    "exploring. Choose Kernel > Restart Kernel and Run All Cells, and fix what fails."
)
ColouredText = tuple[str, str]  # the text, and its colour


def hand_in(seconds: float = SECONDS) -> None:
    """Check your notebooks as you last saved them, and pack them into one zip to hand in.

    Each notebook is run from top to bottom in a new process, for at most this many seconds.
    """
    if GRADING in os.environ:
        return
    folder = kernel_state.all_saved_work()
    panel = views.UpdatingOutput()
    sections: list[ColouredText] = []
    packed: dict[str, Version] = {}
    tried: list[BestVersion] = []
    passed, complete = 0, True
    unread = folder.unread_work()

    def starting(file: str) -> None:
        panel.show_status(sections, f"… Running `{file}`.")

    for master, found in try_versions(folder, seconds, starting):
        if not found:
            missing = [f"✗ {folder.missing_message(master)}", *map(_unread, unread[master.name])]
            sections.append(("\n    ".join(missing), views.ORANGE))
            complete = False
            continue
        tried.append(found)
        version, saved = found.version, folder.notebooks[found.version.file]
        packed[_name_in_zip(version)] = version
        for number, alternative in enumerate(found.alternatives, 2):
            packed[_name_in_zip(alternative, f" (version {number})")] = alternative
        problems = [*unsaved_answers(version, folder), *problems_of(found, saved, seconds)]
        visible = master.tests.keys() - hidden_tests(master)
        passing = sum(found.run.statuses.get(name) == "passed" for name in visible)
        heading = (
            f"{'✗' if problems else '✓'} `{version.file}`, saved {_age(saved)}: "
            f"{passing} of {len(visible)} pass."
        )
        others = [
            *recorded_answers(found),
            *_copies(folder, found),
            *map(_unread, unread[master.name]),
        ]
        lines = "\n".join([*others, *problems, *cell_notes(version.rebuilt), *hidden_note(master)])
        text = "\n    ".join([heading, *lines.splitlines()])
        sections.append((text, views.ORANGE if problems else views.GREEN))
        passed, complete = passed + passing, complete and not problems
    unread_files = {file.name: file.data for files in unread.values() for file in files}
    success = all_pass(tried) if complete else ""
    panel.show_notes([*sections, *_pack(folder, packed, unread_files, passed, success)])


def recorded_answers(found: BestVersion) -> Iterator[str]:
    exercises = found.version.rebuilt.master.exercises
    texts = {name: found.run.texts.get(name, "") for name in exercises}
    if names := [f"`{name}`" for name, text in texts.items() if MARKED_LATER in text]:
        yield f"Answered, but only marked after you hand in: {listing(names)}."


def all_pass(tried: Iterable[BestVersion]) -> str:
    """What may be claimed when nothing failed. Only the grader has hidden tests and answer keys."""
    for found in tried:
        if found.version.rebuilt.master.has_plain_tests or any(recorded_answers(found)):
            return "✓ The visible tests pass. The grader may test more."
    return "✓ Everything passes."


def _name_in_zip(version: Version, suffix: str = "") -> str:
    """A notebook in a subfolder stays there, beside the files that it uses."""
    return version.file if "/" in version.file else f"{version.master}{suffix}.ipynb"


def _unread(file: UnreadFile) -> str:
    fix = "restore a copy that opens" if file.is_damaged_notebook else "copy it into the notebook"
    return (
        f"! {file.remark}, so it cannot be graded automatically. It goes into the zip for your "
        f"instructor. If it has your latest work, {fix}. If not, move it out of the folder."
    )


def _age(saved: SavedNotebook) -> str:
    minutes = int(time.time() - saved.saved_at) // 60
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return time.strftime("on %d %b at %H:%M", time.localtime(saved.saved_at))


def _copies(folder: SavedFolder, found: BestVersion) -> Iterator[str]:
    version, alternatives = (
        found.version,
        {alternative.file: alternative for alternative in found.alternatives},
    )
    if kept_in := folder.notebooks[version.file].kept_in:
        yield f"It comes from `{kept_in}`, which has better work than the notebooks in this folder."
    if version.file != _name_in_zip(version):
        yield f"It goes into the zip as `{version.master}.ipynb`."
    for file in folder.matcher.files_of(version.rebuilt.master):
        if file in alternatives:
            what = "written answers" if other_writing(version, alternatives[file]) else "answers"
            yield (
                f"`{file}` is a copy with different {what}, so it goes into the zip too. The "
                "version with the most points is graded. To hand in only one, move the other out "
                "of the folder."
            )
        elif file != version.file:
            yield f"`{file}` is another copy, and is left out: it would not get more points."


def unsaved_answers(version: Version, folder: SavedFolder) -> Iterator[str]:
    """The answers that were run in this kernel, but are not in its notebook's file."""
    master = version.rebuilt.master
    here = kernel_state.own_version(master)
    for name in master.exercises:
        is_saved_here = here and not kernel_state.is_unsaved(name, here)
        is_unsaved = not is_saved_here and kernel_state.is_unsaved(name, version, folder)
        if is_unsaved and not kernel_state.ran_a_stub(name):
            yield (
                f"✗ {name}: the version that you last ran is not the one in the saved "
                "file. Run its cell, then save the notebook (Ctrl+S, or Cmd+S on a Mac)."
            )


def problems_of(found: BestVersion, saved: SavedNotebook, seconds: float) -> Iterator[str]:
    rebuilt, run = found.version.rebuilt, found.run

    def place(where: int | str) -> str:
        if isinstance(where, str):
            return f"The check of `{where}`" if where else "Starting the notebook"
        return f"The cell that begins {beginning(rebuilt.parts[where].source)}"

    for number, error in run.errors.items():
        yield f"✗ {place(number)} fails on a fresh start. {error}"
        if error.startswith("NameError"):
            yield "  That name may be left over from an earlier run. Define it in a cell above."
    if run.stuck_at is not None:
        why = (
            f"was still running after {seconds:g} seconds. Is there a loop that never ends?"
            if run.timed_out
            else "ended Python. Does it call `exit`, or use too much memory?"
        )
        yield f"✗ {place(run.stuck_at)} {why}"
    blanks = rebuilt.blanks
    unanswered = {name for cell in blanks for name in cell.asks_for}
    failing = [rebuilt.parts[number].cell for number in run.errors]
    broken = {name for cell in failing if cell for name in cell.asks_for}
    for name in rebuilt.master.tests:
        status = run.statuses.get(name)
        if status is None:
            yield f"○ {name}: not checked, because the notebook stopped before it."
        elif status != "passed" and name in unanswered:
            yield f"○ {name}: no answer in the saved file."
        elif status == "not started" and name in broken:
            yield f"✗ {name}: its cell fails, with the error above."
        elif status != "passed":
            yield run.texts[name]
            if _showed_a_pass(saved, name):
                yield f"  {LEFTOVER}"
    for cell in blanks:
        if cell.is_code and cell.asks_for.isdisjoint(rebuilt.master.exercises):
            yield f"○ {cell.id}: no answer in the saved file."
    for number, cell in enumerate(rebuilt.master.written, 1):
        if cell in blanks:
            yield f"○ Written question {number}: no answer in its cell in the saved file."


def _showed_a_pass(saved: SavedNotebook, name: str) -> bool:
    with suppress(KeyError, TypeError, AttributeError):
        outputs = (
            o for cell in json.loads(saved.content)["cells"] for o in cell.get("outputs", [])
        )
        texts = ("".join(output.get("data", {}).get("text/plain", "")) for output in outputs)
        return any(text.startswith(f"✓ {name}: ") for text in texts)
    return False


def _from_the_top(place: str, name: str) -> str:
    return posixpath.normpath(place + name) + ("/" if name.endswith("/") else "")


def _pack(
    folder: SavedFolder,
    packed: dict[str, Version],
    unread: dict[str, bytes],
    passed: int,
    success: str,
) -> Iterator[ColouredText]:
    """Write the zip, and yield the final messages. `success` is empty if anything failed."""
    if not (packed or unread):
        yield "✗ There is nothing to pack. Keep the notebooks beside `checker.py`.", views.ORANGE
        return
    path = folder.path / f"{folder.edition.name}-hand-in.zip"
    own: dict[str, Path] = {}  # by its name in the zip
    left_out, private, folders = list[str](), list[str](), list[str]()
    for prefix, home, versions in folder.homes(packed.values()):
        taken, too_large = home.own_files(versions)
        own |= {_from_the_top(prefix, name): home.path / name for name in taken}
        left_out += (prefix + name for name in too_large)
        private += (prefix + name for name in home.private_files(versions))
        folders += (prefix + name for name in home.own_folders(versions))
    if own:
        listed = "`, `".join(dict.fromkeys(top_name(name) for name in own))
        yield (
            f"Your code uses these files of yours, so they are in the zip: `{listed}`.",
            views.GREY,
        )
    for entry in left_out:
        limit = f"the limit is {MAX_FILES} files and {MAX_MB} MB"
        yield f"✗ `{entry}` is left out: {limit}. Make your answers work without it.", views.ORANGE
    for entry in private:
        why = "it may hold a password or a key. Make your answers work without it"
        yield f"! `{entry}` is left out: {why}.", views.ORANGE
    files = {name: folder.notebooks[version.file].content for name, version in packed.items()}
    for name, data in unread.items():
        while name in files:  # a readable copy goes in under this name
            name = f"unreadable {name}"
        files[name] = data
    try:
        files |= {name: source.read_bytes() for name, source in own.items()}
        files |= {f"{n}/": b"" for n in folders if not any(f.startswith(f"{n}/") for f in own)}
        if place := folder.place(own):
            files = {_from_the_top(place, name): data for name, data in files.items()}
        if kept := pack(path, files, folder.edition.masters):
            yield kept, views.GREY
    except OSError as error:
        advice = "Close it if it is open, check that the disk is not full, and run this again."
        yield f"✗ `{path.name}` could not be written ({error.strerror}). {advice}", views.ORANGE
        return
    if success and not left_out:
        yield f"{success} Hand in `{path.name}`, from this folder.", views.GREEN
        return
    total = sum(len(each.tests) - len(hidden_tests(each)) for each in folder.edition.masters)
    closing = (
        f"{passed} of {total} exercises pass. Fix what is listed above, save, and run this again."
        f"\nIf you have no time left, hand in `{path.name}`. It contains your work so far."
    )
    yield closing, views.GREY
