"""Put a submission into `submitted/`, and keep whatever it replaces."""

import itertools
import shutil
from dataclasses import dataclass, replace
from datetime import UTC, timedelta, tzinfo
from pathlib import Path
from typing import Literal, Self

from autograder.course import Course
from autograder.files import write_file, write_folder
from autograder.gradebook.receipt import RECEIPT_FILE, Receipt, read_receipt

EARLIER = "earlier-hand-ins"
TIMESTAMP_FILE = "timestamp.txt"
SAME_DATE = timedelta(seconds=30)  # files this close in date may have been copied in one go
# "undated" replaced a submission although nothing shows which is newer.
Outcome = Literal["new", "replaced", "undated", "unchanged", "older", "set aside"]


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

    def put(self, receipt: Receipt, files: dict[str, bytes]) -> Outcome:
        now, before = read_receipt(self.current), self._earlier_receipts()
        if receipt.lms == "Moodle" and any(
            _same_minute(receipt, other) for other in [now, *before.values()]
        ):
            receipt = replace(receipt, time=None, late=receipt.late or None)
        if now and now.digest == receipt.digest:
            self._update(now, receipt)
            return "unchanged"
        copies = [folder for folder, other in before.items() if other.digest == receipt.digest]
        seen = before[copies[-1]] if copies else None
        outcome: Outcome = "replaced" if self.current.exists() else "new"
        if now:
            outcome = _compare(receipt, now, seen)
        if outcome in ("older", "set aside"):
            self.keep(receipt, files)
        elif now and seen:  # it returns with any fixes that the instructor made to it
            self.withdraw()
            shutil.move(copies[-1], self.current)
            self._stamp(receipt)
        else:
            write_folder(self.current, files | self._stamps(receipt), backup=self._next_free())
        return outcome

    def withdraw(self) -> None:
        """Keep the current submission among those that do not count."""
        self.earlier.mkdir(parents=True, exist_ok=True)
        shutil.move(self.current, self._next_free())

    def keep(self, receipt: Receipt, files: dict[str, bytes]) -> None:
        """Store an attempt that does not count, once."""
        known = [read_receipt(self.current), *self._earlier_receipts().values()]
        if not any(other and other.digest == receipt.digest for other in known):
            write_folder(self._next_free(), files | self._stamps(receipt))

    def _update(self, now: Receipt, receipt: Receipt) -> None:
        """The files stay, as the instructor may have fixed them; the LMS may say something new."""
        if is_later(now, receipt) or (receipt.lms == "plain" != now.lms):
            return
        if receipt.lms == "Moodle" and is_later(receipt, now):
            return  # the zip may be older than the worksheet, and these very files were in before
        if now.time and receipt.time in (None, now.time.replace(tzinfo=None)):
            receipt = replace(receipt, time=now.time)  # a time or zone that was known stays known
        modified = max(filter(None, [now.modified, receipt.modified]), default=None)
        self._stamp(replace(receipt, modified=modified if receipt.lms == "plain" else now.modified))

    def _stamp(self, receipt: Receipt) -> None:
        for name, data in self._stamps(receipt).items():
            path = self.current / name
            if path.is_symlink():  # never write where a submission points
                path.unlink()
            if not path.exists() or path.read_bytes() != data:
                write_file(path, data)

    def _stamps(self, receipt: Receipt) -> dict[str, bytes]:
        stamps = {RECEIPT_FILE: receipt.to_json()}
        if receipt.time and (zone := receipt.time.tzinfo or self.zone):
            time = receipt.time.replace(tzinfo=zone).astimezone(UTC)
            stamps[TIMESTAMP_FILE] = f"{time:%Y-%m-%d %H:%M:%S} UTC".encode()
        return stamps

    def _earlier_receipts(self) -> dict[Path, Receipt]:
        folders = sorted(self.earlier.glob("[0-9]*/"), key=lambda path: (len(path.name), path.name))
        return {folder: receipt for folder in folders if (receipt := read_receipt(folder))}

    def _next_free(self) -> Path:
        folders = (self.earlier / str(number) for number in itertools.count(1))
        return next(folder for folder in folders if not folder.exists())


def _compare(new: Receipt, now: Receipt, seen: Receipt | None) -> Outcome:
    """By the best evidence of age. The order in which uploads were collected is none.

    `seen` is the receipt that the new files had, if they were collected before.
    """
    if new.group and now.group and new.prefix.split("_")[1] != now.prefix.split("_")[1]:
        return "replaced"  # the student has moved to a group with another id
    for own in filter(None, [new, seen]):
        if is_later(own, now) or is_later(now, own):
            return "replaced" if is_later(own, now) else "older"
    if seen and new.lms != "plain" == now.lms:
        return "set aside"  # the instructor put other files in the place of these very ones
    modified = new.modified or (seen.modified if seen else None)
    # An LMS may date files by their download, so only like is compared with like.
    dated = new.lms == now.lms and modified and now.modified and modified - now.modified
    if dated and abs(dated) > SAME_DATE:
        return "replaced" if dated > SAME_DATE else "older"
    return "undated"


def is_later(one: Receipt, other: Receipt) -> bool:
    if one.time and other.time:
        return one.time.replace(tzinfo=None) > other.time.replace(tzinfo=None)
    return one.serial > other.serial > 0


def _same_minute(receipt: Receipt, other: Receipt | None) -> bool:
    """Other files at the same time: the worksheet is older than the zip."""
    if not other or not other.time or not receipt.time or other.digest == receipt.digest:
        return False
    return not is_later(receipt, other) and not is_later(other, receipt)
