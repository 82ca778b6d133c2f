"""Write a CSV file in which a spreadsheet cannot run a student's text as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Value = str | float | None


def write_csv(rows: Iterable[Sequence[Value]]) -> str:
    """Text is quoted, and text that a spreadsheet would run as a formula gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{v}" if isinstance(v, str) and re.match(r"\s*[-=+@]", v) else v for v in row]
        for row in rows
    )
    return out.getvalue()
