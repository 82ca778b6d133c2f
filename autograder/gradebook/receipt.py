"""What the LMS said about a submission. It is stored beside the submitted files."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.errors import UserError

RECEIPT_FILE = ".receipt.json"  # no uploaded file can get this name
PLAIN = "plain"  # `Receipt.lms` for work that did not come from an LMS


@dataclass(frozen=True)
class Receipt:
    lms: str
    key: str  # identifies the student in the download and the sheet
    prefix: str = ""  # the start of the file name under which the LMS accepts feedback
    time: datetime | None = None  # on the LMS's clock; with a zone only if `collect` was given one
    late: bool | None = None  # None where the LMS does not say
    extended: bool = False  # the LMS holds an extension of its own
    serial: int = 0  # higher for a later upload, where there is no time
    digest: str = ""  # of the upload
    group: str = ""  # the group whose submission it is
    is_copy: bool = False  # the student has it as a member of that group, and did not upload it
    modified: datetime | None = None  # the files' own date; orders uploads, never decides lateness
    exact_key: bool = False  # older plain receipts have `_` for each unprintable character
    file_type: str = ""  # the suffix of the upload whose name the LMS will give to the feedback
    # Set if `time` and `late` are not what the LMS says of this upload.
    time_from: Literal["", "sheet", "earlier upload"] = ""
    lms_time: datetime | None = None  # in that case, the LMS's time, which orders the uploads

    @property
    def from_lms(self) -> bool:
        return self.lms != PLAIN

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), default=datetime.isoformat, indent=1).encode()


def read_receipt(folder: Path) -> Receipt | None:
    path = folder / RECEIPT_FILE
    try:
        data = json.loads(path.read_bytes())
        for name in ("time", "modified", "lms_time"):
            if name in data and data[name]:
                data[name] = datetime.fromisoformat(data[name])
        return Receipt(**data)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}. Delete it and collect again.") from None
