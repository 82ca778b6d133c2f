"""What `hand_in` says in the one-file edition, where the notebook itself is handed in."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import views
from ..work.joined_text import as_parts
from .assert_progress import hidden_note, hidden_tests
from .restore_cells import cell_notes
from .saved_notebooks import SavedFolder
from .submit import ColouredText, all_pass, problems_of, recorded_answers, unsaved_answers
from .try_versions import BestVersion, try_versions

FROM_KERNEL = (
    "The notebook's file cannot be read from here, so this tries the cells that you have run, "
    "even any that you have since changed or deleted. To be sure, restart Python and run all cells."
)
DOWNLOAD = "In Colab, choose File ▸ Download ▸ Download .ipynb."


def report(folder: SavedFolder, path: Path | None, own: Sequence[str], seconds: float) -> None:
    """`path` is the notebook's file, if it has one, and `own` the other files that it uses."""
    masters, panel = folder.edition.masters, views.UpdatingOutput()
    source = f"This tries `{path.name}`, as you last saved it." if path else FROM_KERNEL
    sections: list[ColouredText] = [(source, views.GREY)]
    tried: list[BestVersion] = []
    complete = True

    def starting(file: str) -> None:
        panel.show_status(sections, f"… Running `{Path(file).stem}`.")

    for number, (master, found) in enumerate(try_versions(folder, seconds, starting), 1):
        title = f"Part {number}, `{master.name}`" if len(masters) > 1 else f"`{master.name}`"
        if found:
            tried.append(found)
            saved = folder.notebooks[found.version.file]
            unsaved = unsaved_answers(found.version, folder)
            problems = [*unsaved, *problems_of(found, saved, seconds)]
            visible = master.tests.keys() - hidden_tests(master)
            passing = sum(found.run.statuses.get(name) == "passed" for name in visible)
            notes = [*recorded_answers(found), *problems, *cell_notes(found.version.rebuilt)]
            lines = [f"{title}: {passing} of {len(visible)} pass.", *notes, *hidden_note(master)]
        else:
            lines = problems = [f"{title} is missing. Copy its cells from a new download."]
        text = "\n    ".join(as_parts("\n".join(lines)).splitlines())
        if not path:
            text = text.replace("no answer in the saved file", "no answer has been run")
        sign, colour = views.sign("wrong" if problems else "passed")
        sections.append((f"{sign} {text}", colour))
        complete = complete and not problems
    written = sum(len(master.written) for master in masters)
    success = all_pass(tried) if complete else ""
    panel.show_notes([*sections, *_closing(path, own, written, success)])


def _closing(
    path: Path | None, own: Sequence[str], written: int, success: str
) -> Iterator[ColouredText]:
    if written and not path:
        unseen = f"! Text cells cannot be seen from here. Check your written answers ({written})."
        yield unseen, views.GREY
    if own:
        names = "`, `".join(dict.fromkeys(name.partition("/")[0] for name in own))
        yield f"! Your code uses `{names}`. Hand in a zip of the notebook and those.", views.ORANGE
    step = f"hand in `{path.name}`." if path else f"hand in this notebook's file. {DOWNLOAD}"
    if success:
        yield f"{success} Save, and {step}", views.GREEN
    else:
        again = "Fix what is listed above, save, and run this again."
        yield f"{again}\nIf you have no time left, {step}", views.GREY
