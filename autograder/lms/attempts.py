"""Store the attempts that a download has for one student."""

from collections import defaultdict
from dataclasses import replace

from autograder.assignment.model import digest
from autograder.gradebook.receipt import read_receipt
from autograder.lms.collected import Collected
from autograder.lms.download import Claim, Unplaced
from autograder.lms.resubmissions import Masters, combined, has_work
from autograder.lms.store import EARLIER, SubmissionStore, is_later
from autograder.submissions.archive import is_notebook
from autograder.submissions.submission_files import HOLD_FILE
from autograder.submissions.upload import Upload, read_upload


class AttemptStorer:
    def __init__(self, names: list[str], masters: Masters, add: bool, report: Collected) -> None:
        """`names` are the masters'. With `add`, files join a submission and do not replace it."""
        self._names, self._masters, self._add, self._report = names, masters, add, report

    def store(self, student: str, claims: list[Claim], store: SubmissionStore) -> None:
        """The latest attempt that has files counts, with what it lacks from the earlier ones."""
        report, attempts = self._report, _attempts(claims)
        earlier: dict[str, bytes] = {}
        for own in attempts:
            upload = self._read(own)
            files = combined(earlier, upload.files, self._masters)
            is_whole = not earlier or [*files.values()] == [*upload.files.values()]
            identity = upload.digest if is_whole else digest(files)
            receipt = replace(own[0].receipt, digest=identity, modified=upload.modified)
            if own is not attempts[-1]:
                store.keep(receipt, files)
                earlier = earlier if upload.held else files
        for name in upload.links:
            report.unplaced.append(Unplaced(f"{student}: {name}", "it is a link"))
        is_addition = self._add or not (upload.held or any(map(is_notebook, files)))
        if not receipt.from_lms and is_addition and self._add_files(student, upload, store):
            return
        outcome = report.outcomes[student] = store.put(receipt, files, self._masters)
        if upload.held and (store.current / HOLD_FILE).exists():
            report.held.append((student, upload.held))
        if outcome not in ("older", "set aside"):
            self._add_typed_text(student, claims, store)
        stored = read_receipt(store.current)
        if outcome == "unchanged" and stored and is_later(receipt, stored):
            note = "The worksheet gives the same files a later time. Is the zip up to date?"
            report.note(student, note)
        if len(attempts) > 1:
            report.note(student, f"The latest attempt counts; the rest are in {EARLIER}/.")
        if outcome in ("replaced", "undated") or (outcome == "new" and not is_whole):
            given = {*upload.files.values(), *(claim.typed.encode() for claim in claims)}
            if kept := sorted(name for name, data in store.files().items() if data not in given):
                report.note(student, f"Also has {', '.join(kept[:5])} from an earlier attempt.")

    def has_work(self, claims: list[Claim]) -> bool:
        return has_work(self._read(claims).files, self._masters)

    def _read(self, claims: list[Claim]) -> Upload:
        entries = [replace(c.entry, parts=c.entry.parts or ("receipt.txt",)) for c in claims]
        return read_upload(entries, self._names)

    def _add_files(self, student: str, upload: Upload, store: SubmissionStore) -> bool:
        """False if the student has no submission to add them to."""
        files = store.files()
        if not self._add and (HOLD_FILE in files or not any(map(is_notebook, files))):
            return False
        if files and (upload.held or HOLD_FILE in files):
            why = upload.held or "The submission is held: collect a whole one, without --add."
            self._report.outcomes[student] = "unchanged"
            self._report.note(student, f"Nothing was added. {why}")
        elif files:
            self._report.outcomes[student] = store.add(upload.files)
        return bool(files)

    def _add_typed_text(self, student: str, claims: list[Claim], store: SubmissionStore) -> None:
        for claim in claims:
            if claim.typed:
                name = f"typed-{claim.receipt.time:%Y-%m-%d-%H-%M-%S}.txt"
                store.include(name, claim.typed.encode())
                note = f"Typed text into {claim.receipt.lms}. Read typed-*.txt in their folder."
                self._report.note(student, note)


def _attempts(claims: list[Claim]) -> list[list[Claim]]:
    """Oldest first. An attempt with no files counts only if there is no other."""
    by_time = defaultdict(list)
    with_files = [claim for claim in claims if claim.entry.parts]
    for claim in sorted(with_files or claims, key=lambda claim: -claim.receipt.serial):
        by_time[claim.receipt.time].append(claim)
    return [by_time[time] for time in sorted(by_time, key=str)]
