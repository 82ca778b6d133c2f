"""Put a submission into `submitted/`, and keep whatever it replaces."""

import itertools
import math
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Literal, Self

from autograder.checker.work.clutter import FOLDER_MARKER
from autograder.course import Course
from autograder.files import write_file, write_folder
from autograder.gradebook.receipt import PLAIN, RECEIPT_FILE, Receipt, read_receipt
from autograder.lms.registry import lms_named
from autograder.lms.resubmissions import Masters, combined, same_work, with_added
from autograder.submissions.submission_files import HOLD_FILE, nbgraders_files, read_submission

EARLIER = "earlier-hand-ins"
TIMESTAMP_FILE = "timestamp.txt"
SAME_DATE = timedelta(seconds=30)  # files this close in date may have been copied in one go
# "undated": it replaced a submission, although nothing shows which is newer.
# "set aside": it was collected before, and the instructor has replaced it with other files.
StoreOutcome = Literal["new", "replaced", "undated", "unchanged", "older", "set aside", "added to"]


@dataclass(frozen=True)
class SubmissionStore:
    """One student's submissions for one assignment."""

    current: Path
    earlier: Path
    zone: tzinfo | None  # of the LMS's clock

    @classmethod
    def of(cls, course: Course, assignment: str, student: str, zone: tzinfo | None) -> Self:
        current = course.folder("submitted", assignment, student)
        return cls(current, course.root / EARLIER / assignment / student, zone)

    def put(self, receipt: Receipt, files: dict[str, bytes], masters: Masters) -> StoreOutcome:
        current, before = read_receipt(self.current), self._earlier_receipts()
        repeats_time = any(_same_minute(receipt, other) for other in [current, *before.values()])
        if repeats_time and lms_named(receipt.lms).times_are_in_sheet:
            receipt = replace(receipt, time=None, late=receipt.late or None)
        if current and current.digest == receipt.digest:
            self._update(current, receipt)
            return "unchanged"
        copies = [folder for folder, other in before.items() if other.digest == receipt.digest]
        seen = before[copies[-1]] if copies else None
        outcome: StoreOutcome = "replaced" if self.current.exists() else "new"
        if current:
            outcome = _compare(receipt, current, seen)
        if outcome in ("older", "set aside"):
            self.keep(receipt, files)
        elif current and seen and not _same_minute(receipt, current):
            self.withdraw()  # and the other returns, with any fixes that the instructor made to it
            shutil.move(copies[-1], self.current)
            self._write_metadata(_keeping_time(seen, receipt))
        else:
            if current and _is_next_attempt(receipt, current):
                files = combined(self.files(), files, masters)
            receipt = self._with_first_time(receipt, files)
            write_folder(self.current, files | self._metadata(receipt), backup=self._next_free())
        return outcome

    def files(self) -> dict[str, bytes]:
        return _files_in(self.current)

    def add(self, added: dict[str, bytes]) -> StoreOutcome:
        """The receipt stays, so that collecting the first upload again changes nothing."""
        before, receipt = self.files(), read_receipt(self.current)
        if (files := with_added(before, added)) == before:
            return "unchanged"
        files |= nbgraders_files(self.current) | (self._metadata(receipt) if receipt else {})
        write_folder(self.current, files, backup=self._next_free())
        return "added to"

    def include(self, name: str, data: bytes) -> None:
        """Add a file that is not part of the upload, unless it is there."""
        if not (self.current / name).exists() and not (self.current / name).is_symlink():
            write_file(self.current / name, data)

    def set_time(self, student: str, time: datetime) -> str:
        """Record a time from the instructor's sheet. Returns the reason if it is not used."""
        current = read_receipt(self.current) or Receipt(PLAIN, student)
        if current.time_from == "earlier upload" and (current.time or not current.late):
            return "The same work was handed in before."
        if current.late is False:
            return f"{current.lms} says that the work is on time."
        earlier = self._earlier_receipts().values() if current.from_lms else ()
        if any(other.time == time and other.digest != current.digest for other in earlier):
            return "It is that of an earlier upload. Download the sheet again."
        lms_time = _lms_time(current)
        self._write_metadata(replace(current, time=time, time_from="sheet", lms_time=lms_time))
        return ""

    def take_first_time(self, own: Receipt, others: Iterable[tuple[Self, Receipt]]) -> None:
        """Record the time of the first of the other uploads that has this work, if it is sooner."""
        for store, other in sorted(others, key=lambda each: self._moment(each[1])):
            is_sooner = own.late is not False and self._moment(other) < self._moment(own)
            is_other_upload = is_later(own, other) or is_later(other, own)
            if is_sooner and is_other_upload and same_work(self.files(), store.files()):
                (self.current / TIMESTAMP_FILE).unlink(missing_ok=True)
                own = replace(own, time_from="earlier upload", lms_time=_lms_time(own))
                self._write_metadata(replace(own, time=other.time, late=other.late))
                return

    def _moment(self, receipt: Receipt) -> float:
        """With no time, work that the LMS calls on time comes first, and other work last."""
        if receipt.time:
            return self._in_zone(receipt.time).timestamp()
        return -math.inf if receipt.late is False else math.inf

    def _in_zone(self, time: datetime) -> datetime:
        return time.replace(tzinfo=time.tzinfo or self.zone)

    def withdraw(self) -> None:
        """Move the current submission to the earlier ones, which do not count."""
        self.earlier.mkdir(parents=True, exist_ok=True)
        shutil.move(self.current, self._next_free())

    def keep(self, receipt: Receipt, files: dict[str, bytes]) -> None:
        """Store an attempt that does not count, once."""
        known = [read_receipt(self.current), *self._earlier_receipts().values()]
        if not any(other and other.digest == receipt.digest for other in known):
            write_folder(self._next_free(), files | self._metadata(receipt))

    def _update(self, current: Receipt, receipt: Receipt) -> None:
        """Update the receipt only. The files stay, because the instructor may have fixed them."""
        is_older = is_later(current, receipt) or (current.from_lms and not receipt.from_lms)
        # The zip may be older than the sheet: these files were submitted earlier.
        is_stale = lms_named(receipt.lms).times_are_in_sheet and is_later(receipt, current)
        is_copy = current.is_copy and receipt.is_copy
        current, receipt = replace(current, is_copy=is_copy), replace(receipt, is_copy=is_copy)
        if is_older or is_stale:
            self._write_metadata(replace(current, group=receipt.group or current.group))
            return
        receipt = _keeping_time(current, receipt)
        if current.time and receipt.time in (None, current.time.replace(tzinfo=None)):
            receipt = replace(receipt, time=current.time)  # keep a known time or zone
        dates = [current.modified] if receipt.from_lms else [current.modified, receipt.modified]
        self._write_metadata(replace(receipt, modified=max(filter(None, dates), default=None)))

    def _with_first_time(self, receipt: Receipt, files: dict[str, bytes]) -> Receipt:
        """Work is as late as the first upload that had it."""
        first = receipt
        for folder, other in [*self._earlier_receipts().items(), (self.current, None)]:
            if not (other := other or read_receipt(folder)) or other.lms != receipt.lms:
                continue
            if _came_after(first, other) and same_work(_files_in(folder), files):
                first = other
        return _keeping_time(first, receipt)

    def _write_metadata(self, receipt: Receipt) -> None:
        for name, data in self._metadata(receipt).items():
            path = self.current / name
            if path.is_symlink():  # never write where a submission points
                path.unlink()
            if not path.exists() or path.read_bytes() != data:
                write_file(path, data)

    def _metadata(self, receipt: Receipt) -> dict[str, bytes]:
        files = {RECEIPT_FILE: receipt.to_json()}
        if receipt.time and (time := self._in_zone(receipt.time)).tzinfo:
            files[TIMESTAMP_FILE] = f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC".encode()
        return files

    def _earlier_receipts(self) -> dict[Path, Receipt]:
        folders = sorted(self.earlier.glob("[0-9]*/"), key=lambda path: (len(path.name), path.name))
        return {folder: receipt for folder in folders if (receipt := read_receipt(folder))}

    def _next_free(self) -> Path:
        folders = (self.earlier / str(number) for number in itertools.count(1))
        return next(folder for folder in folders if not folder.exists())


def _files_in(folder: Path) -> dict[str, bytes]:
    submission = read_submission("", folder)
    filled = {str(parent) for name in submission.files for parent in Path(name).parents}
    files = {f"{name}/{FOLDER_MARKER}": b"" for name in submission.folders if name not in filled}
    return {**submission.files, **files} | ({HOLD_FILE: b""} if submission.held else {})


def _is_next_attempt(new: Receipt, current: Receipt) -> bool:
    """Whether the same people handed in both. The instructor's own uploads replace everything."""
    return new.from_lms and new.lms == current.lms and not _changed_group(new, current)


def _changed_group(new: Receipt, current: Receipt) -> bool:
    return lms_named(new.lms).changed_group(new, current)


def _keeping_time(known: Receipt, new: Receipt) -> Receipt:
    """The new receipt for work that is known already, with the time that counts for that work."""
    source = "earlier upload" if _came_after(new, known) else known.time_from
    if not source or new.late is False:
        return new
    time = known.time
    if time and new.time and not time.tzinfo:
        time = time.replace(tzinfo=new.time.tzinfo)
    return replace(new, time=time, late=known.late, time_from=source, lms_time=new.time)


def _came_after(one: Receipt, other: Receipt) -> bool:
    """Text that was typed into Canvas has no time or number, but may be late."""
    is_late_text = not one.serial and one.late and other.late is False
    return is_later(one, other) or bool(is_late_text and one.digest != other.digest)


def _lms_time(receipt: Receipt) -> datetime | None:
    return receipt.lms_time if receipt.time_from else receipt.time


def _compare(new: Receipt, current: Receipt, seen: Receipt | None) -> StoreOutcome:
    """Decide which upload is newer. The order in which they were collected is no evidence.

    `seen` is the receipt that the new files had, if they were collected before.
    """
    if _changed_group(new, current):
        return "replaced"
    for own in filter(None, [new, seen]):
        if is_later(own, current) or is_later(current, own):
            return "replaced" if is_later(own, current) else "older"
    if seen and new.from_lms and not current.from_lms:
        return "set aside"  # the instructor replaced these same files with others
    modified = new.modified or (seen.modified if seen else None)
    # An LMS may date files by their download, so dates from different formats are not compared.
    if new.lms == current.lms and modified and current.modified:
        if modified - current.modified > SAME_DATE:
            return "replaced"
        if current.modified - modified > SAME_DATE:
            return "older"
    return "undated"


def is_later(one: Receipt, other: Receipt) -> bool:
    if (ours := _lms_time(one)) and (theirs := _lms_time(other)):
        return ours.replace(tzinfo=None) > theirs.replace(tzinfo=None)
    return one.serial > other.serial > 0


def _same_minute(receipt: Receipt, other: Receipt | None) -> bool:
    """True for different files with the same time, which means that the sheet is out of date."""
    if not other or not _lms_time(other) or not receipt.time or other.digest == receipt.digest:
        return False
    return not is_later(receipt, other) and not is_later(other, receipt)
