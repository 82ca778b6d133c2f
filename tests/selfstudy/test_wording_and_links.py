"""The self-study edition speaks to someone with no class, and leads from notebook to notebook."""

import re

import nbformat
import pytest
from learner import ARRAYS, ROOT, SLOPES, sources

from autograder.selfstudy.wording import for_own_checking, without_points

CLASS_WORDS = re.compile(
    r"(?i)\d (practice )?points?\b|\bno points|half a point|points:|\| points|\bmarks are|"
    r"full marks|not marked|\bmarker\b|marking guide|\bgrader\b|\bhand in\b|handout"
)
LESSONS = [
    path
    for name in ("primers", "single-neuron", "deep-network", "better-training")
    for path in sorted(ROOT.glob(f"source/{name}/*.ipynb"))
]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_no_class_wording_is_left_in_a_lesson(path):
    for cell in nbformat.read(path, as_version=4).cells:
        is_dropped = {"integrity", "course-only"}.intersection(cell.metadata.get("tags", []))
        if cell.cell_type == "markdown" and not is_dropped:
            is_answer = cell.metadata.get("nbgrader", {}).get("solution")
            reword = for_own_checking if is_answer else without_points
            assert not CLASS_WORDS.search(reword(cell.source)), cell.id


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_line_estimates_have_the_form_that_worked_solutions_leave_out(path):
    text = "\n".join(sources(path).values())
    estimates = re.findall(r"(?m)^ +# .*\d lines?\.$", text)
    assert estimates and all(re.match(r" +# About \d+ line", each) for each in estimates)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Exercise 1: Read (5 points)", "## Exercise 1: Read"),
        ("A line (2 points)", "A line (2 points)"),
        ("```\n# A line (2 points)\n```", "```\n# A line (2 points)\n```"),
        ("An hour. **Points:** 2.5: `f` 2.5. Go on.", "An hour. Go on."),
        ("It is worth **3 of the assignment's 9 points**, and needs 1.", "It needs 1."),
        ("| Exercise | Points |\n|---|---|\n| 1 | 2 + 2 |", "| Exercise |\n|---|\n| 1 |"),
        ("| Team | Points |\n|---|---|", "| Team | Points |\n|---|---|"),
    ],
)
def test_only_a_classes_points_are_taken_out(text, expected):
    assert without_points(text) == expected


def test_a_marking_guide_becomes_a_checklist():
    guide = "Yes.\n\n**Marking guide**\n\n- 1 point: why.\n\n**For the marker:** Be\nkind.\n\nEnd."
    assert for_own_checking(guide) == (
        "Yes.\n\n**Check your own answer.** A full one has these parts:\n\n- why.\n\nEnd."
    )


def test_a_built_lesson_has_no_points(built_primers):
    assert not CLASS_WORDS.search(
        "\n".join(sources(built_primers / "notebooks/primers" / SLOPES).values())
    )


@pytest.mark.parametrize(
    ("name", "links"),
    [(ARRAYS, [f"../primers/{SLOPES}", "../start.ipynb"]), (SLOPES, ["../start.ipynb"])],
)
def test_a_notebook_ends_with_links_to_what_the_course_has(built_primers, name, links):
    last = [*sources(built_primers / "notebooks/primers" / name).values()][-1]
    assert re.findall(r"\]\((.+?)\)", last) == links
