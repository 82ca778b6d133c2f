import numpy as np
import pandas as pd
import pytest

from autograder.checker.compare import Wrong, expect
from autograder.checker.verdict import Verdict

COLUMN = np.array([[1.0], [2.0]])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([[1], [2]], COLUMN),
        (np.float32(0.5), 0.5),
        (np.array([[0.5]]), 0.5),
        ([True, False], np.array([1, 0])),
        ([COLUMN, 3], (COLUMN, 3)),
        ({"a": 1, "extra": 2}, {"a": 1}),
        (COLUMN * (1 + 1e-9), COLUMN),
        (np.array([np.nan]), np.array([np.nan])),
        ((), []),
        (np.array([3, 2]), (3, 2)),
    ],
)
def test_a_difference_that_does_not_matter(got, expected):
    assert expect(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "says"),
    [
        (COLUMN.ravel(), COLUMN, "has shape (2,), but it should have shape (2, 1)"),
        (-COLUMN, COLUMN, "opposite sign"),
        (COLUMN * 4, COLUMN, "4 times too large"),
        (COLUMN * np.nan, COLUMN, "NaN or infinity"),
        ("0.5", 0.5, "is text"),
        (0, None, "should be None"),
        ({"w": 1}, {"W": 1}, "no key 'W'"),
        ((1, 2), ("a",), "should hold 1 item."),
        ([1, 2], [1, 2, 3], "is [1, 2], but it should be [1, 2, 3]"),
        (np.array([3, 2, 1]), (3, 2), "should hold 2 items"),
        (["a"], [], "should be an empty list"),
        (COLUMN, pd.DataFrame(COLUMN), "should be a DataFrame"),
    ],
)
def test_a_difference_that_matters(got, expected, says):
    with pytest.raises(Wrong) as wrong:
        expect(got, expected)
    assert says in wrong.value.message


def test_flat_accepts_a_row_for_a_column():
    assert expect(COLUMN.T, COLUMN, flat=True) is None


@pytest.mark.parametrize(
    ("credit", "points", "score"),
    [(1, 1 / 3, 1 / 3), (0.5, 7, 3.5), (0.99, 0.016, 0.016), (0, 5, 0)],
)
def test_a_score_is_rounded_but_never_exceeds_the_points(credit, points, score):
    assert Verdict("f", "wrong", credit).score(points) == score


def test_a_verdict_with_no_cause_names_the_case():
    verdict = Verdict("f", "wrong", case="one row", detail="the result is 1.")
    assert verdict.lines == ["the result is 1.", "The case: one row."]
