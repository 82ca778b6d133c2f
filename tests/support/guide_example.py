"""The worked example of docs/writing-exercises.md, as a course to test with."""

import re

from courses import REPOSITORY, cell, write_master

from autograder.course import Course

GUIDE = (REPOSITORY / "docs/writing-exercises.md").read_text()
BLOCKS = re.findall(r"(?ms)^```(?:python (\w+)=(\S+)|sh)\n(.*?)^```", GUIDE)


def follow_the_guide(root):
    cells = []
    for kind, name, text in BLOCKS:
        if kind == "cell":
            cells.append(cell(name, name, text.strip(), 10 if name == "test" else None))
        elif kind == "file":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("a") as file:
                file.write(f"\n\n{text}")
    write_master(root, cells, "recall", "1_recall")
    return Course.open(root)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
