"""Notebook 4: `plot_history`."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from autograder.declare import Case, Exercise, Rng

from . import rules

history = Exercise(
    "plot_history",
    rule=rules.shows_history,
    hints=[
        "Each list makes one line, as in the picture of the rain and the sun above. "
        "Then say what each axis shows.",
        "Given a single list, `plot` puts the places 0, 1, 2, ... on the x axis, and those are the "
        "iterations. `set_xlabel` and `set_ylabel` name the axes.",
        "`figure, (left, right) = plt.subplots(1, 2)`, then `left.plot(____)`, "
        "`left.set_xlabel(____)`, `left.set_ylabel(____)`, and the same for `right`.",
    ],
    explanation="Loss and accuracy have different scales, so each gets axes of its own. "
    "No x values are typed in, so a history of any length fits.",
    harmless={"figsize=": "the size of a figure does not change what it shows"},
)


@history.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    count = 31 if hidden else 33  # not 6, or the x values of the lesson's example would fit
    losses, accuracies = -rng.uniform(0.1, 0.3, count), np.sort(rng.uniform(0.4, 0.9, count))
    if not hidden:
        losses[:2], accuracies[[0, -1]] = (0.1, -0.35), (0.35, 0.95)
    yield Case("a short history", losses.round(3).tolist(), accuracies.round(3).tolist())


@history.right
def two_figures_in_percent(losses: Any, accuracies: Any) -> Any:
    for values, name in ((losses, "Loss"), ([100 * a for a in accuracies], "Accuracy (%)")):
        plt.plot(range(1, len(values) + 1), values)
        plt.xlabel("Epoch")
        plt.title(name)
        plt.show()


@history.right
def one_axes_with_a_legend(losses: Any, accuracies: Any) -> Any:
    plt.plot(accuracies)
    plt.plot(losses)
    plt.axhline(0)
    plt.legend(["test accuracy", "training loss"])
    plt.xlabel("iteration")
    return plt.gcf()


@history.right
def twin_axes(losses: Any, accuracies: Any) -> Any:
    ax = plt.subplots()[1]
    ax.scatter(range(len(losses)), losses)
    ax.set(xlabel="iteration", ylabel="error")
    twin: Any = ax.twinx()
    twin.plot(accuracies)
    twin.set_ylabel("share right")
    return ax


says = (
    "the loss is there, but no curve shows `accuracies`.\n"
    "(If you want percent: `100 *` repeats a list, so make it an array first.)"
)
history.edit("no_accuracy", {"right.plot(accuracies)": "right.plot(100 * accuracies)"}, says, 0.45)

says = "the accuracy is there, but no curve shows `losses`."
history.edit("no_loss", {"left.plot(losses)\n    ": ""}, says, 0.45)

says = "`plot(a, b)` draws one list against the other. Draw each against the iteration."
history.edit("one_against_the_other", {"(losses)": "(losses, accuracies)"}, says, 0.3)

says = "the iterations run up the y axis. `plot` takes the x values first."
history.edit("axes_swapped", {"(losses)": "(losses, range(len(losses)))"}, says, 0.6)

says = "the x values are not the iterations. They should count up in ones."
history.edit(
    "not_against_iteration", {"(losses)": "(np.linspace(0, 1, len(losses)), losses)"}, says, 0.65
)

says = "a curve carries the other one's name. Check which name or colour goes with which."
history.edit(
    "names_swapped", {"left.plot": "right.plot", "right.plot(acc": "left.plot(acc"}, says, 0.7
)

says = (
    "both curves share one pair of axes, and nothing says which is which.\n"
    "Give each `plot` a `label=` and call `legend()`, or give each curve its own axes."
)
history.edit("no_legend", {"right.plot": "left.plot"}, says, 0.7)

says = "a reader cannot tell what a curve shows. Name each with a y label, a title or a legend."
history.edit("curves_unnamed", {'left.set_ylabel("Mean training loss")\n    ': ""}, says, 0.7)

says = "the x axis has no label. What does it count?"
history.edit(
    "iteration_unnamed",
    {'left.set_xlabel("Iteration")\n    ': "", 'right.set_xlabel("Iteration")\n    ': ""},
    says,
    0.8,
)

says = (
    "there are not as many x values as entries. Is a number of iterations typed in?\n"
    "The history may have any length, and `len` tells you which."
)
history.edit(
    "iterations_typed_in", {"(losses)": "(range(2500), losses)"}, says, 0.6, sign="x and y must"
)

says = "on a pair of axes, the methods are called `set_xlabel`, `set_ylabel` and `set_title`."
history.edit(
    "pyplot_name_on_axes",
    {"set_xlabel": "xlabel"},
    says,
    0.65,
    sign=r"'Axes' object has no attribute '[xy]label'|'Text' object is not callable",
)

says = "`plt.subplots(1, 2)` gives an array of two pairs of axes. Draw on one of them at a time."
history.edit(
    "draws_on_the_array",
    {"(left, right)": "axes", "left.": "axes.", "right.": "axes."},
    says,
    0.55,
    sign=r"'numpy.ndarray' object has no attribute '(plot|set_\w+)'",
)
