"""The keys in an assignment's `checker.zip`: whether they are current, and their use at grading.

To name a wrong answer, a grader needs the outputs of every listed mistake and pair. Running those
takes seconds, in each worker, and the build has done it already for the visible cases.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from autograder.assignment.checker_use import ARCHIVE
from autograder.assignment.model import digest
from autograder.assignment.suite import Suite
from autograder.checker.key import KEY_FORMAT, Key, KeyMistake, KeyPair

KEY_FILE = "keys/{}.json"
Outcomes = list[dict[str, Any]]


def secret_answers(suite: Suite) -> list[str]:
    return [n for n in suite.sources if suite.is_variable(n) and suite.key(n, None).is_secret]


def stamp_of(suite: Suite, worked_solutions: Mapping[str, str]) -> bytes:
    """A digest of the keys' sources, with which their archive ends.

    Guesses at a secret answer could be tried against the stamp, so it leaves those out.
    """
    assignment, secret = suite.assignment, secret_answers(suite)
    public = {name: source for name, source in suite.sources.items() if name not in secret}
    graded = [n for m in assignment.masters for n, points in m.exercises.items() if points]
    sources = json.dumps([KEY_FORMAT, public, worked_solutions, graded]).encode()
    return digest({**assignment.files_in_use(), **assignment.suite, "": sources}).encode()


@cache
def key_for_grading(suite: Suite, name: str, seed: str | None) -> Key:
    """As `suite.key`, with the mistakes' outputs from the release where it has them."""
    key, archive = suite.key(name, seed), _current_archive(suite)
    if key.kind == "variable" or not archive:
        return key
    with zipfile.ZipFile(io.BytesIO(archive)) as members:
        released = json.loads(members.read(KEY_FILE.format(name)))
    calls = json.dumps([case.calls for case in key.cases if not case.hidden])
    has_same_cases = json.dumps([case["calls"] for case in released["cases"]]) == calls
    outcomes = {mistake["name"]: mistake["outcomes"] for mistake in released["mistakes"]}
    if not has_same_cases or outcomes.keys() != {mistake.name for mistake in key.mistakes}:
        return key
    prints = {tuple(names): each for names, each in released["pairs"]}
    return replace(
        key,
        mistakes=[
            replace(each, outcomes=partial(_outcomes, each, outcomes[each.name]))
            for each in key.mistakes
        ],
        pairs=[
            replace(pair, fingerprint=partial(_fingerprint, pair, prints[tuple(pair.names)]))
            for pair in key.pairs
            if tuple(pair.names) in prints
        ],
    )


@cache
def _current_archive(suite: Suite) -> bytes:
    archive = suite.assignment.files.get(ARCHIVE, b"")
    return archive if archive.endswith(stamp_of(suite, {})) else b""


def _outcomes(mistake: KeyMistake, released: list[Outcomes], number: int) -> Outcomes:
    """A crash is made again, because its words depend on this machine's libraries."""
    if not any(released):  # the rule names this mistake
        return []
    if number >= len(released) or any("crash" in each for each in released[number]):
        return mistake.outcomes(number)
    return released[number]


def _fingerprint(pair: KeyPair, released: list[list[Any]], number: int) -> list[Any] | None:
    return released[number] if number < len(released) else pair.fingerprint(number)
