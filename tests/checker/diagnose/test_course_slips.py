"""Slips in the course's first exercises that none of its suites lists, alone and in pairs."""

import textwrap

import pytest
from courses import REPOSITORY

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course

PRIMERS = {"as_column", "daily_shares", "warm_days", "error_slope", "plot_ices"}


def judged(name, body):
    assignment = "primers" if name in PRIMERS else "single-neuron"
    suite = suite_of(load_assignment(Course.open(REPOSITORY), assignment))
    key = suite.key(name, "test")
    source = f"def {name}({', '.join(key.parameters)}):\n{textwrap.indent(body, '    ')}"
    return suite.judge(key, source)


@pytest.mark.parametrize(
    ("name", "body", "mistakes"),
    [
        ("as_column", "return values.reshape(3, 1)", "number_typed_in"),
        ("warm_days", "return diary[diary['temperature'] > 20]", "number_typed_in+every_column"),
        ("daily_shares", "return sales / sum(sales)", "wrong_axis"),
        ("forward", "return sigmoid(inputs[0] @ weights)", "always_the_same_item"),
        ("sigmoid", "return 1 / (1 + 10 ** (-0.005 * x))", "wrong_base"),
        ("sigmoid", "return 1 / (1 + np.exp(0.05 * x))", "wrong_constant+wrong_sign"),
        ("error_slope", "return gain * dial - target", "one_link+wrong_scale"),
        ("error_slope", "return (gain * dial - target) * dial", "wrong_variable+wrong_scale"),
        ("sigmoid", "return 0.005 / (1 + np.exp(-x))", "slope_left_out+wrong_scale"),
        ("sigmoid", "return 1 / 1 + np.exp(-x)", "constant_missing"),
        ("sigmoid_derivative", "return outputs * (1 + outputs)", "wrong_sign+wrong_scale"),
        ("forward", "return sigmoid(inputs @ weights + 1)", "extra_term"),
        ("forward", "return sigmoid(inputs * weights.T).sum(1)[:, None]", "steps_out_of_order"),
        (
            "accuracy",
            "return 1 - abs(np.sum(predictions - labels)) / len(labels)",
            "steps_out_of_order",
        ),
        (
            "read_data",
            "return pd.read_csv(csv_path, na_values='?').iloc[1:, :]",
            "indices_swapped",
        ),
    ],
)
def test_each_slip_is_named_and_the_work_keeps_a_share(name, body, mistakes):
    verdict = judged(name, body)
    assert verdict.mistake == mistakes
    assert 0 < verdict.credit < 0.7


def test_another_kind_of_picture_is_named():
    assert judged("plot_ices", "plt.pie(ices + abs(temperatures))").mistake == "wrong_kind_of_plot"


def test_arrays_for_tables_are_not_taken_for_two_slips_that_cancel_out():
    body = "rows = data.values\ncut = int(0.8 * len(rows))\nreturn rows[:cut], rows[cut:]"
    assert judged("split_data", body).mistake == "array_for_a_table"


def test_a_number_that_makes_up_for_swapped_results_is_not_blamed():
    verdict = judged("split_data", "cut = int(0.8 * len(data))\nreturn data[cut:], data[:cut]")
    assert verdict.mistake == "test_comes_first"
    assert "Line 2" not in verdict.says
