"""Match students to the rows of a sheet, by the same rules for `collect` and `export`."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.student_ids import SUFFIX, simplified_id, suffixed_id
from autograder.lms.sheets.layout import words
from autograder.lms.sheets.roster import Person, Roster, fold

SpellingKind = Literal["id", "email", "name", "folded id", "words"]


@dataclass(frozen=True)
class Identity:
    """What a download or the gradebook knows about a student."""

    name: str  # an id, a login, an address or a full name
    is_key: bool = False  # the name is from the sheet's own LMS, so only its key column counts
    email: str = ""
    full_name: str = ""


def match_rows(
    roster: Roster, identities: Iterable[Identity], one_each: bool = False
) -> dict[Identity, Person]:
    """The row of each identity that has one.

    An exact spelling counts first. Another (letter case, leading zeros, word order) counts only if
    it fits one row, and no similar name fits that row too: `007` and `7` may be two people.
    With `one_each`, no other name at all may fit that row.
    """
    index = _RowIndex(roster)
    exact, inexact = {}, {}
    for identity in identities:
        if rows := index.exact(identity):
            if len(rows) == 1:
                exact[identity] = rows[0]
        elif len(rows := index.inexact(identity)) == 1:
            inexact[identity] = rows[0]
    claims = {
        identity: (person.key, "" if one_each else similarity_key(identity.name))
        for identity, person in (exact | inexact).items()
    }
    spellings = defaultdict(set)
    for identity, claim in claims.items():
        spellings[claim].add(identity.name)
    return exact | {each: row for each, row in inexact.items() if len(spellings[claims[each]]) == 1}


def similarity_key(name: str) -> str:
    """Equal for names that are easily confused."""
    return _in_any_order(simplified_id(fold(SUFFIX.sub("", name))))


class _RowIndex:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._rows: dict[tuple[SpellingKind, str], dict[str, Person]] = defaultdict(dict)
        for person in roster.people:
            columns = (person.row[column] for column in roster.layout.ids)
            ids = [person.given_id, person.email, *columns]
            spellings: dict[SpellingKind, list[str]] = {
                "id": [*ids, person.id, suffixed_id(person.given_id)],
                "email": [person.email],
                "name": [person.name, person.row[roster.layout.name]],
                "folded id": [
                    fold(spelling)
                    for each in filter(None, ids)
                    for spelling in (each, each.partition("@")[0], simplified_id(each))
                ],
                "words": [_in_any_order(person.name)],
            }
            for kind, texts in spellings.items():
                for text in filter(None, texts):
                    self._rows[kind, unicodedata.normalize("NFC", text)][person.key] = person

    def exact(self, identity: Identity) -> list[Person]:
        if identity.is_key:
            person = self._roster.with_key(identity.name)
            return [person] if person and person.key == identity.name else []
        by_id = self._find("id", identity.name) or self._find("email", identity.name.lower())
        by_email = self._find("email", identity.email.lower())
        if len(by_id) == 1 and not (by_email and by_id[0].email and by_id[0] not in by_email):
            return by_id
        return by_email or by_id or _consistent_with(identity, self._find("name", identity.name))

    def inexact(self, identity: Identity) -> list[Person]:
        if identity.is_key:
            person = self._roster.with_key(identity.name)
            return _consistent_with(identity, [person] if person else [])
        by_id = self._find("folded id", fold(identity.name))
        return _consistent_with(
            identity, by_id or self._find("words", _in_any_order(identity.name))
        )

    def _find(self, kind: SpellingKind, text: str) -> list[Person]:
        return list(self._rows.get((kind, unicodedata.normalize("NFC", text)), {}).values())


def _consistent_with(identity: Identity, people: list[Person]) -> list[Person]:
    """Leave out people whose email address or full name shows that they are someone else."""

    def differ(one: str, other: str) -> bool:
        return bool(one and other) and words(one) != words(other)

    return [
        person
        for person in people
        if not differ(identity.email, person.email) and not differ(identity.full_name, person.name)
    ]


def _in_any_order(name: str) -> str:
    return " ".join(sorted(words(name)))
