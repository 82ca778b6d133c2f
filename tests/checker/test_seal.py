"""A seal confirms a value within its tolerance, and is used only where guessing is hard."""

import numpy as np
import pandas as pd
import pytest

from autograder.checker.compare import Wrong
from autograder.checker.key import Trial
from autograder.checker.seal import is_guessable, opens, same_variable, seal

TABLE = pd.DataFrame({"name": ["a", None], "dose": [0.25, np.nan]})


def test_the_tolerance_holds_wherever_the_value_lies():
    for value in np.random.default_rng(0).normal(size=200):
        sealed = seal(value, 0.001)
        assert opens(sealed, value + 0.00098) and opens(sealed, value - 0.00098)
        assert not opens(sealed, value + 0.00102) and not opens(sealed, value - 0.00102)


@pytest.mark.parametrize(
    ("right", "other", "passes"),
    [
        (TABLE, TABLE[["dose", "name"]].set_axis([5, 9]), True),
        (TABLE, TABLE[::-1], False),
        (TABLE, TABLE.fillna({"dose": 0}), False),
        ([0.0, 1.5], np.float32([-0.0, 1.5]), True),
        (10**9, 10**9 + 1, False),
        (pd.Series({"a": 1, "b": 2}), {"b": 2, "a": 1}, True),
        (pd.Series({"a": 1, "b": 2}), pd.Series({"b": 1, "a": 2}), False),
    ],
)
def test_what_counts_as_the_same_value(right, other, passes):
    assert opens(seal(right, None), other) == passes


@pytest.mark.parametrize("value", [True, 16, 0.07, "age", (699, 9), ["age", "dose"]])
def test_a_round_number_or_a_word_could_be_guessed(value):
    assert is_guessable(value, None)


def test_a_measured_number_could_be_guessed_only_with_a_wide_tolerance():
    assert not is_guessable(241 / 699, None) and is_guessable(241 / 699, 0.01)


def test_an_entry_within_the_tolerance_is_not_called_wrong():
    trial = Trial([], [1.01, 5.0], [1.0, 2.0], [], [], {"tolerance": 0.05})
    with pytest.raises(Wrong, match=r"1 of its 2 entries are off.\nEntry \[1\]"):
        same_variable(trial)
