"""What the LMS said of a submission. It lies beside the files, under a name that no upload gets."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from autograder.errors import UserError

RECEIPT_FILE = ".receipt.json"


@dataclass(frozen=True)
class Receipt:
    lms: str
    key: str  # the student, in the download and the sheet
    prefix: str = ""  # the start of a file's name, by which the LMS takes feedback back
    time: datetime | None = None  # on the LMS's clock; with a zone only if `collect` was given one
    late: bool | None = None  # None where the LMS does not say
    extended: bool = False  # the LMS holds an extension of its own
    serial: int = 0  # higher for a later upload, where there is no time
    digest: str = ""  # of the upload
    group: str = ""  # the Moodle group whose submission it is
    modified: datetime | None = None  # the files' own date: it orders uploads, and is never "late"

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), default=datetime.isoformat, indent=1).encode()


def read_receipt(folder: Path) -> Receipt | None:
    path = folder / RECEIPT_FILE
    try:
        data = json.loads(path.read_bytes())
        times = {name: data[name] for name in ("time", "modified") if name in data}
        return Receipt(**data | {n: t and datetime.fromisoformat(t) for n, t in times.items()})
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}. Delete it and collect again.") from None
