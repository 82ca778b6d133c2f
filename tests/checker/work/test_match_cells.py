"""Which cell of the master each submitted cell is."""

from dataclasses import replace

import pytest
from small_masters import code, right, small_master, solved, submitted, without_ids

from autograder.checker.work.match_cells import find_places

MASTER = small_master()
ALL = list(range(len(MASTER.cells)))


@pytest.mark.parametrize("lost", ["grade_id", "id"])
def test_either_id_is_enough_whatever_the_text_and_order(lost):
    cells = [replace(each, source="changed", **{lost: ""}) for each in submitted(MASTER)]
    expected = [None if lost == "id" and place == 5 else place for place in ALL]  # no grade_id
    assert find_places(MASTER, cells[::-1]) == expected[::-1]


def test_the_grade_id_wins_over_the_cell_id():
    assert find_places(MASTER, [replace(submitted(MASTER)[1], id="square")]) == [1]


def test_without_ids_unchanged_cells_match_by_text_in_any_order():
    assert find_places(MASTER, without_ids(submitted(MASTER))[::-1]) == ALL[::-1]


def test_white_space_that_an_editor_adds_is_ignored():
    assert find_places(MASTER, [code("\nimport math  \n")]) == [0]


def test_without_ids_answers_match_by_position():
    assert find_places(MASTER, without_ids(solved(MASTER))) == ALL


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (right("double"), "print(double(2))", [1, None]),
        ("helper = 2", right("double"), [None, 1]),
        ("def double(x): return 0", right("double"), [None, 1]),
        ("def double(x)\n    return x", "print(1)", [1, None]),
        (right("double"), right("double_all"), [1, None]),
    ],
    ids=["experiment below", "helper above", "two attempts", "syntax error", "a longer name"],
)
def test_of_two_cells_the_answer_is_the_last_that_defines_the_function(first, second, expected):
    cells = without_ids(solved(MASTER))
    cells[1:2] = [code(first), code(second)]
    assert find_places(MASTER, cells)[1:3] == expected


def test_a_code_cell_is_not_taken_for_a_written_answer():
    cells = [*without_ids(solved(MASTER))[:-1], code("print(1)")]
    assert find_places(MASTER, cells)[-1] is None


def test_duplicates_get_the_same_place():
    answer = solved(MASTER)[1]
    assert find_places(MASTER, [answer, answer]) == [1, 1]
