"""Read a sheet that says which group each student is in."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.lms.sheets.layout import column_titled, is_group_name
from autograder.lms.sheets.read_roster import read_roster
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.table import without_decimals

TITLES = ("groupname", "teamname", "group", "team", "groupcode", "groupnumber", "teamnumber")


@dataclass(frozen=True)
class GroupSheet:
    roster: Roster
    groups: dict[str, set[str]]  # by the student's key in this sheet

    @property
    def names(self) -> set[str]:
        return set().union(*self.groups.values())


def read_group_sheet(path: Path) -> GroupSheet:
    roster = read_roster(path, names_suffice=True)
    column = column_titled(roster.header, *TITLES)
    if column is None:
        raise UserError(f"{path} has no column for groups. Head one with Group or Team.")
    groups, spellings = defaultdict(set), dict[str, str]()
    for person in roster.people:
        name = " ".join(person.row[column].replace("_gc_", " ").split())  # Blackboard's space
        name = without_decimals(name)
        if is_group_name(name):
            groups[person.key].add(spellings.setdefault(name.casefold(), name))
    if not groups:
        raise UserError(f"{path} puts nobody in a group. Fill in {roster.header[column]!r}.")
    return GroupSheet(roster, dict(groups))
