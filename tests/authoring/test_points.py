"""Points are typed once, in nbgrader's metadata, and the text follows."""

import pytest
from courses import REPOSITORY, cell, tiny_cells, tiny_course, write_master
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_notebook

from autograder.assignment.load import read_notebooks
from autograder.assignment.point_text import follow_points
from autograder.authoring.build import plan_build
from autograder.errors import UserError


def prose(notebooks):
    cells = (each for notebook in notebooks.values() for each in notebook.cells)
    return "\n".join(each.source for each in cells if each.cell_type == "markdown")


@pytest.mark.parametrize("name", ["single-neuron", "deep-network", "primers", "better-training"])
def test_our_masters_agree_with_their_points(name):
    notebooks = read_notebooks(REPOSITORY / "source" / name)
    before = prose(notebooks)
    assert not follow_points(notebooks) and prose(notebooks) == before


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        (
            "single-neuron",
            {"check_split_data": 1, "check_plot_correlation": 12.5},
            [
                "**Points:** 16 of the assignment's 98.5: `read_data` 5, `split_data` 1, `imp",
                "Split the rows (1 point)",
                "**Points:** 12.5, all for",
                "Draw the heatmap (12.5 points)",
            ],
        ),
        (
            "deep-network",
            {"check_relu": 5, "answer_3": 6},
            [
                "It is worth **36 of the assignment's 106 points**",
                "It is worth **35 of the assignment's 106 points**, and needs your saved",
                "| 2, 3 | `sigmoid`, `relu` | 2 + 5 |",
                "| Questions 2, 3 | a few sentences each | 4 + 6 |",
                "choose a threshold (6 points)",
            ],
        ),
        (
            "primers",
            {"check_descend": 3},
            ["3 exercises, of 5 practice points in all", "6 exercises, of 1 practice point each"],
        ),
    ],
)
def test_our_lessons_follow_changed_points(name, changes, expected):
    notebooks = read_notebooks(REPOSITORY / "source" / name)
    for each in (each for notebook in notebooks.values() for each in notebook.cells):
        if (marks := each.metadata.get("nbgrader", {})).get("grade_id") in changes:
            marks["points"] = changes[marks["grade_id"]]
    follow_points(notebooks)
    assert [each for each in expected if each not in prose(notebooks)] == []


def followed(*parts):
    """Each number is a test cell with those points."""
    cells = [text(p) if isinstance(p, str) else cell("test", "t", "", p) for p in parts]
    notebooks = {"one": new_notebook()}
    notebooks["one"].cells = cells
    assert not follow_points(notebooks)
    return prose(notebooks)


def test_a_section_has_the_points_of_its_parts():
    said = followed("# A [1 mark]", "**(a) (9 pts)**", 2, "## B (0 points)\n```\n# code\n```", 3)
    assert said.splitlines()[:3] == ["# A [5 marks]", "**(a) (2 pts)**", "## B (3 points)"]


def test_a_table_has_its_total():
    table = "Part | Points\n--|--\n1 | {}\n**Total** | **{}**\n\n## Exercise 1"
    assert followed(table.format(9, 9), 2) == table.format(2, 2)


@pytest.mark.parametrize(
    "parts",
    [
        ["Each question is worth 5 points. Plot 20 points.", 2],
        ["## Fit a line (100 points)", "## Question", "## Bonus (3 points)"],
        ["**(a) (2 points)**\n\n**(b) (3 points)**", 5],
        ["## Question (5 points)", 2, "## More tests", 3],
        ["| Criterion | Points |\n|--|--|\n| Clear | 1 |\n| Total | 1 |", 4],
    ],
    ids=["prose", "nothing graded", "a shared cell", "another heading", "a rubric"],
)
def test_other_numbers_stay(parts):
    assert followed(*parts) == "\n".join(each for each in parts if isinstance(each, str))


def test_shares_that_do_not_add_up_stop_the_build(tmp_path):
    course = tiny_course(tmp_path)
    write_master(tmp_path, [text("## a (2 points)\n## b (3 points)"), *tiny_cells()])
    with pytest.raises(UserError, match="sums.ipynb, cell 1: .* worth 10 points. Change"):
        plan_build(course, "tiny")
