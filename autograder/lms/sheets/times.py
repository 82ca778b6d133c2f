"""Read a sheet that says when each student handed in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from autograder.errors import UserError
from autograder.lms.sheets.dates import read_time
from autograder.lms.sheets.layout import column_titled, has_words, squash
from autograder.lms.sheets.read_roster import read_roster
from autograder.lms.sheets.roster import Person, Roster

TITLES = """
    submitted submittedat submittedon submitteddate datesubmitted submissiondate submissiontime
    timesubmitted handedin lastmodifiedsubmission timestamp completiontime
"""
ZONE = re.compile(
    r"(?P<time>[^:]*:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?) ?"
    r"(?P<name>(?![AP]M)[A-Z]{1,5})? ?(?:(?P<sign>[-+])(?P<hours>[01]?\d):?(?P<minutes>\d\d)?)?"
)
YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)[/-](\d\d?)[/-](\d{4})")


@dataclass(frozen=True)
class TimeSheet:
    roster: Roster
    times: dict[str, datetime]  # by the student's key in this sheet


def read_time_sheet(path: Path, assignment: str, zone: tzinfo | None) -> TimeSheet:
    """`zone` is that of the sheet's clock, if known. Of a student's rows, the latest counts."""
    roster = read_roster(path, names_suffice=True)
    titled = column_titled(roster.header, *TITLES.split())
    columns = [titled]
    if titled is None or "date" in squash(roster.header[titled]):
        date = column_titled(roster.header, "date") if titled is None else titled
        columns = [date, column_titled(roster.header, "submissiontime", "submittedtime", "time")]
    if columns == [None, None]:
        raise UserError(f"{path} has no column for times. Head one with Submitted.")
    rows = [
        (person, " ".join(" ".join(person.row[column] for column in columns).split()))
        for person in _rows_for(roster, assignment)
    ]
    order = _date_order([text for _, text in rows])
    times: dict[str, datetime] = {}
    for person, text in rows:
        if re.search(r"\d", text):
            where = f"{path}, line {person.row.line}: {text!r}"
            time = _time(YEAR_LAST.sub(order, text), zone, where)
            times[person.key] = max(time, times.get(person.key, time), key=datetime.timestamp)
    return TimeSheet(roster, times)


def _rows_for(roster: Roster, assignment: str) -> Sequence[Person]:
    """A report may cover the whole course."""
    column = column_titled(roster.header, "assignmentname", "assignment")
    if column is None:
        return roster.people
    titles = sorted({person.row[column] for person in roster.people})
    found = [title for title in titles if squash(title) == squash(assignment)]
    found = found or [title for title in titles if has_words(title, assignment)]
    if len({squash(title) for title in found}) != 1:
        raise UserError(
            f"{roster.table.path} has times for {', '.join(map(repr, titles))}. It is not clear "
            f"which of them is {assignment}: replace that title with {assignment}."
        )
    return [person for person in roster.people if person.row[column] in found]


def _date_order(texts: list[str]) -> str:
    """What replaces a date such as 05/10/2026. Another date may show which number is the day."""
    dates = [match for text in texts if (match := YEAR_LAST.search(text))]
    day_first, month_first = (any(int(date[place]) > 12 for date in dates) for place in (1, 2))
    if day_first == month_first:
        return r"\g<0>"
    return r"\3-\2-\1" if day_first else r"\3-\1-\2"


def _time(text: str, zone: tzinfo | None, where: str) -> datetime:
    match = ZONE.fullmatch(text)
    time = read_time(match["time"] if match else text)
    if not time:
        raise UserError(
            f"{where} is not a date and time that can be read in only one way. "
            "Write it, or format the column, like 2026-10-06 08:30."
        )
    if not match or not (match["name"] or match["sign"]):
        return time
    if match["name"] in (None, "Z", "UTC", "GMT"):
        offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
        own = timezone(-offset if match["sign"] == "-" else offset)
        return time.replace(tzinfo=own).astimezone(zone or UTC)
    for fold in (0, 1):  # an hour is repeated when the clocks go back
        if (local := time.replace(tzinfo=zone, fold=fold)).tzname() == match["name"]:
            return local
    raise UserError(
        f"{where} is in the zone {match['name']}. Name that zone with --timezone, as in "
        "--timezone America/New_York."
    )
