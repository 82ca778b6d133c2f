"""A new LMS needs only a subclass of `Lms` and an entry in the registry."""

import re
import zipfile

from collecting import collect_files
from courses import run, tiny_course
from downloads import give_mark, rows_of
from exports import FILL, record

from autograder.gradebook.receipt import Receipt
from autograder.lms import registry
from autograder.lms.download import claim_file
from autograder.lms.interface import Lms
from autograder.lms.sheets.layout import Layout

FILE = re.compile(r"(learner-(\d+))--(.+)")


class SampleLms(Lms):
    name = "Sample"
    file_patterns = (FILE,)
    feedback_suffix = "--feedback.html"

    def claim_files(self, download):
        for entry in download.entries:
            prefix, key, name = FILE.fullmatch(entry.name).groups()
            yield claim_file(Receipt(self.name, key, prefix), entry, name)

    def layout_from_titles(self, header, body):
        return Layout(self.name, key=0, ids=()) if header[0] == "Learner" else None


def test_a_new_lms_collects_and_exports(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "LMSES", [*registry.LMSES, SampleLms()])
    course = tiny_course(tmp_path)
    (tmp_path / "sheet.csv").write_text("Learner,Tiny\n7,\n")
    said = collect_files(course, {"learner-7--sums.ipynb": "work"}, "--roster", "sheet.csv")
    assert "(Sample): 1 new" in said
    record(course, "7")
    give_mark(course, "7", "why", 1)
    run(course, *FILL)
    assert rows_of(tmp_path / "filled.csv")[1] == ["7", "9"]
    with zipfile.ZipFile(tmp_path / "tiny-feedback.zip") as feedback:
        assert feedback.namelist() == ["learner-7--feedback.html"]
