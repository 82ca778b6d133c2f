"""Of several versions of a notebook, the one that earns most counts."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autograder.checker.work.rebuilt import Rebuilt
from autograder.checker.work.versions import MAX_VERSIONS, Version, best, other_writing
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.submissions.sort_files import Matched

ScoreVersion = Callable[[Version], ScoredNotebook | None]  # None if it could not be scored


@dataclass(frozen=True)
class Choice:
    version: Version
    notes: list[str]  # for the marker, on the other versions
    problem: str  # why a person must confirm the choice, if they must
    disputed: set[str]  # the tests on which another version earns more


def choose_versions(matched: Matched, score: ScoreVersion) -> None:
    """Choose for each notebook in turn. `score` is called once `matched` has taken the version."""

    def take_and_score(version: Version) -> ScoredNotebook | None:
        matched.take(version)
        return score(version)

    notes = []
    for name, versions in matched.versions.items():
        if len(versions) > 1:
            choice = choose(versions, take_and_score)
            matched.take(choice.version)
            notes += [f"{name}: {note}" for note in choice.notes]
            if choice.problem:
                matched.problems[name] = choice.problem
                matched.disputed[name] = choice.disputed
    matched.repairs += notes


def hold_disputed_tests(matched: Matched, scored: ScoredNotebook) -> None:
    """They stay without a mark, so that marking a written answer does not end the hold."""
    name = scored.rebuilt.master.name
    for grade_id in matched.disputed.get(name, ()):
        if (verdict := scored.verdicts[grade_id]).status != "unjudged":
            scored.withhold(grade_id, matched.problems[name], verdict.says)


def choose(versions: Sequence[Version], score: ScoreVersion) -> Choice:
    """Score the versions, and keep the best. No written answer of the others is lost."""
    scored = {version: score(version) for version in versions[:MAX_VERSIONS]}
    marks = {version: _marks(each) if each else {} for version, each in scored.items()}
    earned = {version: sum(each.values()) for version, each in marks.items()}
    chosen = best(earned)
    rebuilt, notes, undecided = chosen.rebuilt, [], []
    disputed: set[str] = set()
    guessed: set[str] = set()
    blank = {cell.id for cell, text in rebuilt.answers if not text}
    for other in versions:
        if other is chosen:
            continue
        is_known = _is_complete(scored.get(other))
        is_worse = is_known and earned[other] < earned[chosen]
        may_earn_more = not is_known and earned[chosen] < sum(rebuilt.master.tests.values())
        writing = other_writing(chosen, other)
        better = {t for t, mark in marks.get(other, {}).items() if mark > marks[chosen].get(t, 0)}
        guesses = _other_guesses(scored[chosen], scored.get(other))
        disputed |= better | guesses
        guessed |= guesses
        if (
            better
            or guesses
            or may_earn_more
            or (writing and not is_worse)
            or not blank.isdisjoint(writing)
        ):
            undecided.append(other.file)
            rebuilt = _with_writing(rebuilt, other.file, writing)
        else:
            notes += [
                f"`{other.file}` earns less, and answers `{name}` differently: {text[:2000]}"
                for name, text in writing.items()
            ]
    problem = ""
    if undecided:
        problem = (
            f"`{'`, `'.join([chosen.file, *undecided])}` are different versions of "
            f"{chosen.master}.ipynb, and the tests cannot tell which should count. "
            f"The marks so far are those of `{chosen.file}`."
        )
    if untried := [other.file for other in versions[MAX_VERSIONS:] if other.file in undecided]:
        problem += f" Only {MAX_VERSIONS} versions are run. Not run: `{'`, `'.join(untried)}`."
    if better := disputed - guessed:
        problem += f" Another version earns more on `{'`, `'.join(sorted(better))}`."
    if guessed:
        problem += f" They give different answers to `{'`, `'.join(sorted(guessed))}`."
    return Choice(replace(chosen, rebuilt=rebuilt), notes, problem, disputed)


def _marks(scored: ScoredNotebook) -> dict[str, float]:
    tests = [cell for cell in scored.rebuilt.master.cells if cell.is_test]
    verdicts = ((cell, scored.verdicts[cell.id]) for cell in tests)
    # Any answer to a question counts alike, or a copy for each option would find the right one.
    return {
        c.id: c.points if verdict.is_guess else verdict.score(c.points) for c, verdict in verdicts
    }


def _other_guesses(chosen: ScoredNotebook | None, other: ScoredNotebook | None) -> set[str]:
    """The questions that both have answered, with different marks."""
    if not (chosen and other):
        return set()
    pairs = ((test, verdict, other.verdicts[test]) for test, verdict in chosen.verdicts.items())
    return {test for test, a, b in pairs if a.is_guess and b.is_guess and a.credit != b.credit}


def _is_complete(scored: ScoredNotebook | None) -> bool:
    return scored is not None and all(v.status != "unjudged" for v in scored.verdicts.values())


def _with_writing(rebuilt: Rebuilt, file: str, writing: dict[str, str]) -> Rebuilt:
    """Put another version's answers under this one's, where the marker will see both."""
    parts = []
    for part in rebuilt.parts:
        if part.cell and part.cell.id in writing:
            theirs = f"In `{file}`:\n\n{writing[part.cell.id]}"
            if part.kind == "code":  # to be read, not run
                theirs = textwrap.indent(theirs, "# ")
            source = f"{part.source}\n\n{theirs}" if part.own else theirs
            part = replace(part, source=source, own=True)
        parts.append(part)
    return replace(rebuilt, parts=parts)
