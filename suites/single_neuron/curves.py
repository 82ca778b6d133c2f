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


@history.mistake(
    "the loss is there, but no curve shows `accuracies`.\n"
    "(If you want percent: `100 *` repeats a list, so make it an array first.)",
    0.45,
)
def no_accuracy(losses: Any, accuracies: Any) -> Any:
    plt.plot(losses)


says = "the accuracy is there, but no curve shows `losses`."
history.edit("no_loss", {"(losses)": "([])"}, says, 0.45)

says = "`plot(a, b)` draws one list against the other. Draw each against the iteration."
history.edit("one_against_the_other", {"(losses)": "(losses, accuracies)"}, says, 0.3)


@history.mistake("the iterations run up the y axis. `plot` takes the x values first.", 0.6)
def axes_swapped(losses: Any, accuracies: Any) -> Any:
    plt.plot(losses, range(len(losses)))
    plt.plot(accuracies, range(len(losses)))


says = "the x values are not the iterations. They should count up in ones."
history.edit(
    "not_against_iteration", {"(losses)": "(2 * np.arange(len(losses)), losses)"}, says, 0.65
)


@history.mistake("a curve carries the other one's name. Check which label goes where.", 0.7)
def names_swapped(losses: Any, accuracies: Any) -> Any:
    plt.plot(losses, label="accuracy")
    plt.plot(accuracies, label="loss")
    plt.legend()


@history.mistake(
    "both curves share one pair of axes, and nothing says which is which.\n"
    "Give each `plot` a `label=` and call `legend()`, or give each curve its own axes.",
    0.7,
)
def no_legend(losses: Any, accuracies: Any) -> Any:
    plt.plot(losses, label="loss")
    plt.plot(accuracies, label="accuracy")


@history.mistake("the curves are right, but a reader cannot tell what each shows. Name them.", 0.7)
def curves_unnamed(losses: Any, accuracies: Any) -> Any:
    left, right = plt.subplots(1, 2)[1]
    left.plot(losses)
    right.plot(accuracies)


@history.mistake("the curves are right, but the x axis has no label. What does it count?", 0.8)
def iteration_unnamed(losses: Any, accuracies: Any) -> Any:
    plt.plot(losses, label="loss")
    plt.plot(accuracies, label="accuracy")
    plt.legend()


says = (
    "there are not as many x values as entries. Is a number of iterations typed in?\n"
    "The history may have any length, and `len` tells you which."
)
history.edit(
    "iterations_typed_in", {"(losses)": "(range(2500), losses)"}, says, 0.6, sign="x and y must"
)


@history.mistake(
    "on a pair of axes, the methods are called `set_xlabel`, `set_ylabel` and `set_title`.",
    0.65,
    sign=r"'Axes' object has no attribute '[xy]label'|'Text' object is not callable",
)
def pyplot_name_on_axes(losses: Any, accuracies: Any) -> Any:
    ax: Any = plt.subplots()[1]
    ax.plot(losses)
    ax.xlabel("iteration")


@history.mistake(
    "`plt.subplots(1, 2)` gives an array of two pairs of axes. Draw on one of them at a time.",
    0.55,
    sign=r"'numpy.ndarray' object has no attribute '(plot|set_\w+)'",
)
def draws_on_the_array(losses: Any, accuracies: Any) -> Any:
    axes = plt.subplots(1, 2)[1]
    axes.plot(losses)
