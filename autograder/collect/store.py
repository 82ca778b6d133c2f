"""Put a hand-in into `submitted/`, and keep whatever it replaces."""

import itertools
import shutil
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Literal

from autograder.course import Course
from autograder.files import write_file, write_folder
from autograder.record.receipt import RECEIPT_FILE, Receipt, read_receipt

EARLIER = "earlier-hand-ins"
TIMESTAMP_FILE = "timestamp.txt"
Outcome = Literal["new", "replaced", "unchanged", "older"]


@dataclass(frozen=True)
class Shelf:
    """One student's hand-ins for one assignment."""

    current: Path
    earlier: Path
    zone: tzinfo | None  # of the LMS's clock

    @classmethod
    def of(cls, course: Course, assignment: str, student: str, zone: tzinfo | None) -> "Shelf":
        current = course.folder("submitted", assignment, student)
        return cls(current, course.root / EARLIER / assignment / student, zone)

    def put(self, receipt: Receipt, files: dict[str, bytes]) -> Outcome:
        now, before = read_receipt(self.current), self._earlier_receipts()
        if receipt.lms == "Moodle" and any(
            _same_minute(receipt, other) for other in [now, *before]
        ):
            receipt = replace(receipt, time=None, late=receipt.late or None)
        if now and now.digest == receipt.digest:
            self._update(now, receipt)
            return "unchanged"
        seen = any(other.digest == receipt.digest for other in before)
        if now and (is_later(now, receipt) or (seen and not is_later(receipt, now))):
            self.keep(receipt, files)
            return "older"
        if existed := self.current.exists():
            self.earlier.mkdir(parents=True, exist_ok=True)
            shutil.move(self.current, self._next_free())
        write_folder(self.current, files | self._stamps(receipt))
        return "replaced" if existed else "new"

    def keep(self, receipt: Receipt, files: dict[str, bytes]) -> None:
        """Store an attempt that does not count, once."""
        known = [read_receipt(self.current), *self._earlier_receipts()]
        if not any(other and other.digest == receipt.digest for other in known):
            write_folder(self._next_free(), files | self._stamps(receipt))

    def _update(self, now: Receipt, receipt: Receipt) -> None:
        """The files stay, as the instructor may have mended them; the LMS may say something new."""
        if is_later(now, receipt) or (receipt.lms == "plain" != now.lms):
            return
        if receipt.lms == "Moodle" and is_later(receipt, now):
            return  # the zip may be older than the worksheet, and these very files were in before
        if now.time and receipt.time in (None, now.time.replace(tzinfo=None)):
            receipt = replace(receipt, time=now.time)  # a time or zone that was known stays known
        for name, data in self._stamps(receipt).items():
            path = self.current / name
            if not path.exists() or path.read_bytes() != data:
                write_file(path, data)

    def _stamps(self, receipt: Receipt) -> dict[str, bytes]:
        stamps = {RECEIPT_FILE: receipt.to_json()}
        if receipt.time and (zone := receipt.time.tzinfo or self.zone):
            time = receipt.time.replace(tzinfo=zone).astimezone(UTC)
            stamps[TIMESTAMP_FILE] = f"{time:%Y-%m-%d %H:%M:%S} UTC".encode()
        return stamps

    def _earlier_receipts(self) -> list[Receipt]:
        return list(filter(None, map(read_receipt, self.earlier.glob("[0-9]*/"))))

    def _next_free(self) -> Path:
        folders = (self.earlier / str(number) for number in itertools.count(1))
        return next(folder for folder in folders if not folder.exists())


def is_later(one: Receipt, other: Receipt) -> bool:
    if one.time and other.time:
        return one.time.replace(tzinfo=None) > other.time.replace(tzinfo=None)
    return one.serial > other.serial > 0


def _same_minute(receipt: Receipt, other: Receipt | None) -> bool:
    """Other files at the same time: the worksheet is older than the zip."""
    if not other or not other.time or not receipt.time or other.digest == receipt.digest:
        return False
    return not is_later(receipt, other) and not is_later(other, receipt)
