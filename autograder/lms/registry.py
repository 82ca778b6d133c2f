"""The list of supported LMSes, and which of them wrote a download or a sheet."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.lms import blackboard, canvas, moodle, plain
from autograder.lms.download import Download, unwrap
from autograder.lms.interface import Lms
from autograder.lms.sheets.layout import Layout
from autograder.lms.sheets.table import SheetRow

FALLBACK = plain.PlainFolders()
LMSES: list[Lms] = [canvas.Canvas(), moodle.Moodle(), blackboard.Blackboard(), FALLBACK]


def lms_named(name: str) -> Lms:
    return next((lms for lms in LMSES if lms.name == name), FALLBACK)


def recognise_download(download: Download) -> tuple[Lms, Download]:
    """Also removes the outer folders of a download that was unzipped, or zipped again."""
    entries = download.entries
    while entries:
        top_names = {entry.parts[0] for entry in entries}
        for lms in sorted(LMSES, key=lambda lms: lms.ambiguous_file_names):
            matching = {
                entry.parts[0]
                for entry in entries
                if any(pattern.fullmatch(entry.name) for pattern in lms.file_patterns)
            }
            needed = len(top_names) / 2 if lms.ambiguous_file_names else 1
            if len(matching) >= needed:
                return lms, replace(download, entries=entries)
        entries = unwrap(entries)
    return FALLBACK, download


def recognise_sheet(header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
    """The sheet's layout, if this row is its header."""
    for lms in LMSES:
        if layout := lms.layout_from_titles(header, body):
            return layout
    for lms in LMSES:
        if layout := lms.guess_layout(header, body):
            return layout
    return None
