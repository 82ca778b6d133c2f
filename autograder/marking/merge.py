"""Bring markers' changes into the rubrics and the gradebook.

Each change says what its marker saw. It is applied if that is still so, and nobody else wants
something different. Otherwise it waits in the record, under a number, until it is settled.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from autograder.errors import UserError
from autograder.gradebook.marks import same_score
from autograder.marking.marked_class import MarkedClass
from autograder.marking.marker_file import MarkerFile
from autograder.marking.questions import MarkedQuestion
from autograder.marking.record import (
    Decision,
    ImportedMark,
    ItemChange,
    MarkerChange,
    Proposal,
    change_key,
)
from autograder.marking.rubric import applied_lines, describe_change, score_of, update_rubrics
from autograder.reports.rubric_comment import replace_lines, reworded, rubric_block

GONE = "The question or the submission is gone, or is not graded."
CHANGED = "The answer or its automatic result has changed since it was marked."
FLAGGED = "The marker asks you to look at it."
NO_MARK = "The marker wrote a comment, but gave no mark."
DISAGREE = "The markers disagree."
IN_FORMGRADER = "It has another mark, from the formgrader."
CLEARED = "The gradebook has lost the imported mark, or it was cleared in the formgrader."
ITEM_CHANGED = "Somebody else has changed this rubric item too."


@dataclass
class MergeOutcome:
    notes: list[str] = field(default_factory=list)
    imported: Counter[str] = field(default_factory=Counter)  # marks, by marker
    older: Counter[str] = field(default_factory=Counter)  # changes that a newer file had replaced
    moved: int = 0  # with the rubric
    left: int = 0  # changed in the formgrader, so they did not move
    limited: int = 0  # to 0 or to the question's points
    conflicts: list[tuple[Proposal, str]] = field(default_factory=list)  # each with its reason


class Merge:
    def __init__(
        self, work: MarkedClass, take: Collection[str] = (), drop: Collection[str] = ()
    ) -> None:
        """`take` and `drop` hold the numbers of proposals, or the names of their markers."""
        self._work, self._record, self._take, self._drop = work, work.record, take, drop
        self.outcome = MergeOutcome()

    def run(self, files: Sequence[MarkerFile] = ()) -> MergeOutcome:
        work, record = self._work, self._record
        before = {name: dict(rubric) for name, rubric in record.rubrics.items()}
        self.outcome.notes += update_rubrics(work.folder, record, work.questions)
        changes = [(file.marker, change) for file in files for change in file.changes]
        for marker, change in sorted(changes, key=lambda pair: pair[1].time):
            self._receive(marker, change)
        self._check_choices()
        for key in [key for key in record.waiting if key.startswith("item/")]:
            self._merge_item(key)
        for imported in record.imported.values():
            if (question := work.questions.get(imported.decision.question)) is not None:
                self._follow_rubric(question, imported, before != record.rubrics)
        for key in [key for key in record.waiting if key.startswith("mark/")]:
            self._merge_mark(key)
        record.waiting = {key: rest for key, rest in record.waiting.items() if rest}
        record.unsettled = {}
        for proposal, reason in self.outcome.conflicts:
            if reason == DISAGREE:
                work.disputed.add((proposal.change.question, proposal.change.id))
            if student := work.students.get(proposal.change.id):
                detail = f"`{proposal.change.question}`: {reason}"
                record.unsettled.setdefault(student, []).append(detail)
        return self.outcome

    def _receive(self, marker: str, change: MarkerChange) -> None:
        record, key = self._record, change_key(change)
        seen = record.seen.setdefault(marker, {})
        if change.time < seen.get(key, 0):
            self.outcome.older[marker] += 1
        elif change.time > seen.get(key, 0) or self._is_lost(marker, change):
            seen[key] = change.time
            record.proposals += 1
            others = [each for each in record.waiting.get(key, []) if each.marker != marker]
            record.waiting[key] = [*others, Proposal(record.proposals, marker, change)]

    def _is_lost(self, marker: str, change: MarkerChange) -> bool:
        """Whether it was imported before, and the gradebook has no mark now, as in a backup."""
        key, question = change_key(change), self._work.questions.get(change.question)
        imported = self._record.imported.get(key)
        if not (question and imported) or key in self._record.waiting:
            return False
        is_theirs = (imported.marker, imported.decision) == (marker, change)
        return is_theirs and self._work.score(question, change.id) is None

    def _check_choices(self) -> None:
        known: set[str] = set()
        for proposals in self._record.waiting.values():
            known.update(name for each in proposals for name in (str(each.number), each.marker))
            if len(taken := [each for each in proposals if self._is_taken(each)]) > 1:
                numbers = " and ".join(str(each.number) for each in taken)
                raise UserError(f"{numbers} are about the same thing. Take only one of them.")
        if unknown := {*self._take, *self._drop} - known:
            raise UserError(
                f"Nothing waits under the number or the marker {min(unknown)}. Run the command "
                "without --take and --drop to see what does."
            )

    def _is_taken(self, proposal: Proposal) -> bool:
        """A number overrules a marker's name."""
        number = str(proposal.number)
        return number in self._take or (proposal.marker in self._take and number not in self._drop)

    def _remaining(self, key: str) -> list[Proposal]:
        """Taking one proposal drops its rivals."""
        proposals = self._record.waiting[key]
        taken = [each for each in proposals if self._is_taken(each)]
        return taken or [p for p in proposals if not {str(p.number), p.marker} & {*self._drop}]

    def _merge_item(self, key: str) -> None:
        record, rest = self._record, []
        proposals = [
            (p, p.change) for p in self._remaining(key) if isinstance(p.change, ItemChange)
        ]
        for proposal, change in proposals:
            rubric = record.rubrics.get(change.question, {})
            now = rubric.get(change.id)
            if now == change.item:
                continue
            follows = now == change.base or record.item_authors.get(key) == (proposal.marker, now)
            is_alone = all(other.item in (change.item, now) for _, other in proposals)
            exists = change.question in self._work.questions
            if exists and (self._is_taken(proposal) or (follows and is_alone)):
                if change.item:
                    rubric[change.id] = change.item
                else:
                    del rubric[change.id]
                record.item_authors[key] = proposal.marker, change.item
                says = describe_change(now, change.item)
                self.outcome.notes.append(f"{change.question}, by {proposal.marker}: {says}")
            else:
                rest.append(proposal)
                self.outcome.conflicts.append((proposal, ITEM_CHANGED if exists else GONE))
        record.waiting[key] = rest

    def _follow_rubric(
        self, question: MarkedQuestion, imported: ImportedMark, edited: bool
    ) -> None:
        work, name = self._work, imported.decision.id
        score = self._score(question, imported.decision)
        block = self._block(question, imported.decision)
        if (score, block) == (imported.score, imported.block) or not work.cell(question, name):
            return
        if not (work.standing(question, name) or same_score(score, work.score(question, name))):
            self.outcome.left += edited and score != imported.score
            score, block = imported.score, reworded(imported.block, block)
        elif not same_score(score, work.score(question, name)):
            self.outcome.moved += 1
            work.set_score(question, name, score)
        comment = work.comment(question, name)
        if imported.block in comment:  # unless somebody has reworded it in the formgrader
            work.set_comment(question, name, replace_lines(comment, imported.block, block))
        imported.score, imported.block = score, block

    def _merge_mark(self, key: str) -> None:
        work, record = self._work, self._record
        first = record.waiting[key][0].change
        question, name = work.questions.get(first.question), first.id
        proposals = [(p, p.change) for p in self._remaining(key) if isinstance(p.change, Decision)]
        if not (question and work.version(question, name) and work.cell(question, name)):
            record.waiting[key] = [proposal for proposal, _ in proposals]
            self.outcome.conflicts += [(proposal, GONE) for proposal, _ in proposals]
            return
        state = work.state(question, name)
        if state.startswith("formgrader"):  # a mark given there after the report settles it
            proposals = [pair for pair in proposals if pair[0].met in (None, state)]
        elif state.startswith("cleared") and not proposals:
            del record.imported[key]
        for proposal, decision in proposals:
            standing = work.standing(question, name)
            if not decision.marked and standing and standing.marker == proposal.marker:
                self._withdraw(question, standing)
            if not decision.marked and self._is_taken(proposal):
                self._add_comment(question, decision)
        proposals = [
            (p, d)
            for p, d in proposals
            if d.marked or ((d.flagged or d.comment) and not self._is_taken(p))
        ]
        ready = [(p, d) for p, d in proposals if d.marked and self._may_write(question, p, d)]
        if len({self._score(question, decision) for _, decision in ready}) == 1:
            proposal, decision = ready[0]
            self._write(question, proposal.marker, decision)
            if not decision.flagged or self._is_taken(proposal):
                proposals.remove(ready[0])
        record.waiting[key] = [proposal for proposal, _ in proposals]
        for proposal, decision in proposals:
            if reason := self._conflict(question, decision):
                self.outcome.conflicts.append((proposal, reason))
            elif proposal.met is None:  # it agrees, and stays in case the other mark changes
                self._add_comment(question, decision)
            proposal.met = work.state(question, name)

    def _may_write(self, question: MarkedQuestion, proposal: Proposal, decision: Decision) -> bool:
        work, name = self._work, decision.id
        if self._is_taken(proposal):
            return True
        if decision.version != work.version(question, name):
            return False
        if standing := work.standing(question, name):
            cell = work.cell(question, name)
            is_outdated = standing.decision.version != decision.version and cell and cell.stale
            if is_outdated or standing.marker == proposal.marker:
                return standing.decision != decision
        elif same_score(self._score(question, decision), work.score(question, name)):
            return True
        return work.state(question, name) in ("", decision.base)

    def _conflict(self, question: MarkedQuestion, decision: Decision) -> str:
        work, name = self._work, decision.id
        if decision.version != work.version(question, name):
            return CHANGED
        if not decision.marked:
            return FLAGGED if decision.flagged else NO_MARK
        if same_score(self._score(question, decision), work.score(question, name)):
            return FLAGGED if decision.flagged else ""
        kind = work.state(question, name).partition(" ")[0]
        return {"formgrader": IN_FORMGRADER, "cleared": CLEARED}.get(kind, DISAGREE)

    def _write(self, question: MarkedQuestion, marker: str, decision: Decision) -> None:
        """Whatever else is in the comment, such as words from the formgrader, stays."""
        work, key, name = self._work, change_key(decision), decision.id
        score, block = self._score(question, decision), self._block(question, decision)
        old = self._record.imported.get(key)
        comment = replace_lines(work.comment(question, name), old.block if old else "", block)
        comment = replace_lines(comment, old.decision.comment if old else "", decision.comment)
        work.set_comment(question, name, comment)
        work.resolve(question, name, score)
        self._record.imported[key] = ImportedMark(marker, decision, score, block)
        self.outcome.imported[marker] += 1
        lines = applied_lines(decision, self._record.rubrics[question.name])
        total = sum(line.earned for line in lines) + decision.adjustment
        self.outcome.limited += not same_score(total, score)

    def _add_comment(self, question: MarkedQuestion, decision: Decision) -> None:
        comment = replace_lines(self._work.comment(question, decision.id), "", decision.comment)
        self._work.set_comment(question, decision.id, comment)

    def _withdraw(self, question: MarkedQuestion, imported: ImportedMark) -> None:
        work, decision = self._work, imported.decision
        comment = replace_lines(work.comment(question, decision.id), imported.block, "")
        work.set_comment(question, decision.id, replace_lines(comment, decision.comment, ""))
        work.resolve(question, decision.id, None)
        del self._record.imported[change_key(decision)]
        student = work.students[decision.id]
        self.outcome.notes.append(f"{imported.marker} took back {student}'s {question.title}.")

    def _score(self, question: MarkedQuestion, decision: Decision) -> float:
        return score_of(decision, self._record.rubrics[question.name], question.cell.points)

    def _block(self, question: MarkedQuestion, decision: Decision) -> str:
        lines = applied_lines(decision, self._record.rubrics[question.name])
        return rubric_block(question.cell.id, lines)
