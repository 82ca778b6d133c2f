"""What git must not track in a course: whatever names a student, and the secret seed."""

from collections.abc import Iterable
from pathlib import Path

from autograder.errors import UserError

PRIVATE = (
    *("/submitted/", "/earlier-hand-ins/", "/autograded/", "/feedback/", "/reports/", "/archive/"),
    *("/gradebook.db*", "/*.db", "/*.db-*", "/removed-manual-marks.jsonl", "/extensions.toml*"),
    *("/*.csv", "/*.tsv", "/*.txt", "/*.xls", "/*.xlsx", "/*.ods", "/*.zip", "/*.log"),
    *("!/requirements*.txt", ".autograder-seed*", ".autograder-unfinished", ".*.new"),
)
HEADING = "# Students' work, names and marks; sheets and downloads; the secret seed."
NEW_COURSE = """\
# A folder here may be an unzipped download of students' work. List any other that git should keep.
/*/
!/source/
!/suites/
!/data/
!/release/
!/notebooks/
!/docs/
!/.github/

.autograder.lock
.ipynb_checkpoints/
__pycache__/

"""


def for_new_course() -> str:
    return NEW_COURSE + "\n".join([HEADING, *PRIVATE, ""])


def with_private_patterns(root: Path, others: Iterable[Path] = ()) -> bytes:
    """The course's .gitignore, with what it lacks added. `others` are more private paths."""
    path = root / ".gitignore"
    data = path.read_bytes() if path.exists() else b""
    if b"\0" in data:
        raise UserError(f"{path} is not in UTF-8, so git ignores nothing. Save it as UTF-8.")
    inside = (each for each in others if root in each.parents)
    names = [each.relative_to(root).as_posix() for each in inside]
    patterns = [*PRIVATE, *(f"/{n}" for n in names if not {f"/{n}/", f"/{n}*"} & {*PRIVATE})]
    present = {line.strip() for line in data.decode("utf-8-sig", "replace").split("\n")}
    missing = [pattern for pattern in patterns if pattern not in present]
    return data + "\n".join(["", HEADING, *missing, ""]).encode() if missing else data
