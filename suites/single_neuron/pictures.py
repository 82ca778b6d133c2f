"""The lessons' supplied pictures. Students receive this file, so it holds no solution."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from autograder.checker.toolkit.drawing import BLUE, GREEN, GREY, ORANGE, show, subplots

CLASSES = [(0, "benign", BLUE, "o"), (1, "malignant", ORANGE, "^")]
GRADES = np.arange(1, 11)


def grades_by_class(data: Any) -> None:
    figure, grid = subplots(3, 3, (9, 5.5), sharex=True, sharey=True)
    for ax, feature in zip(grid.flat, data.columns[data.columns != "Class"], strict=True):
        for label, name, colour, _ in CLASSES:
            grades = data.loc[data["Class"] == label, feature].dropna().to_numpy(int)
            shares = 100 * np.bincount(grades, minlength=11)[1:] / len(grades)
            ax.bar(GRADES + 0.4 * label - 0.2, shares, 0.4, color=colour, label=name)
        ax.set_title(feature, fontsize=10)
    grid[0, 0].set_xticks(GRADES)
    grid[0, 0].legend()
    figure.supxlabel("Grade")
    figure.supylabel("Share of the class (%)")
    show(figure, "Nine bar charts. Benign biopsies have mostly low grades, malignant ones higher.")


def filled_gaps(before: Any, after: Any) -> None:
    figure, ax = subplots(1, 1, (7, 2.8))
    bins, fills = np.arange(0.5, 11), after.to_numpy(float)[before.isna().to_numpy()]
    known = before.dropna().to_numpy(float)
    names = ["recorded", f"your {len(fills)} estimates"]
    ax.hist([known, fills], bins, stacked=True, rwidth=0.8, color=["#aaaaaa", GREEN], label=names)
    ax.set(xlabel="Bare_Nuclei", ylabel="Training rows", xticks=GRADES)
    ax.legend()
    show(figure, "Most recorded grades are 1 or 10. The few estimates are stacked on top.")


def correlations() -> None:
    rng = np.random.default_rng(4)
    x, noise = np.linspace(-2, 2, 80), rng.normal(size=80)
    clouds = {
        "rise together": x + 0.4 * noise,
        "one falls": -x + 1.1 * noise,
        "no pattern": rng.normal(size=80),
        "a curve": x**2 + 0.3 * noise,
    }
    figure, axes = subplots(1, 4, (9, 2.5))
    for ax, (name, y) in zip(axes, clouds.items(), strict=True):
        ax.scatter(x, y, 10, BLUE)
        r = np.corrcoef(x, y)[0, 1].round(1) + 0  # adding 0 turns -0.0 into 0.0
        ax.set(title=f"{name}: r = {r}", xlabel="x", ylabel="y", xticks=[], yticks=[])
    show(figure, "Four clouds of points: rising, falling, shapeless, and a U with no correlation.")


def feature_pairs(train: Any, *pairs: tuple[str, str]) -> None:
    figure, axes = subplots(1, len(pairs), (4.5 * len(pairs), 4), squeeze=False)
    for ax, (first, second) in zip(axes.flat, pairs, strict=True):
        points = train[[first, second]].to_numpy(float)
        _cloud(ax, points, train["Class"])
        ax.set(xlabel=first, ylabel=second, title=f"r = {np.corrcoef(points.T)[0, 1]:.2f}")
    _legend_below(figure, axes[0, 0], "Points are shaken a little, so that equal grades show")
    show(figure, "Pairs of features. Benign biopsies gather where both grades are low.")


def sigmoid_slope(sigmoid: Callable[..., Any], steepness: float) -> Figure:
    def curve(sums: Any) -> Any:
        return np.ravel(sigmoid(np.reshape(sums, (-1, 1)) * steepness / 0.005))

    figure, (wide, close) = subplots(1, 2, (9, 3.2), sharey=True)
    low, output, high = curve([19.99, 20, 20.01])
    for ax, reach in ((wide, 600), (close, 40)):
        sums = np.linspace(-reach, reach, 601)
        ax.plot(sums, curve(sums), color=BLUE)
        ax.plot(20, output, "o", color=ORANGE)
        ax.set(xlabel="Weighted sum", ylim=(-0.05, 1.05))
    slope, near = (high - low) / 0.02, np.array([5, 35])
    close.plot(near, output + slope * (near - 20), "--", color=ORANGE)
    wide.set(ylabel="Output", title=f"Your sigmoid, with steepness {steepness:g}")
    close.set_title(f"Close up: the slope at 20 is {slope:.5f}")
    return figure


def outputs_over_time(history: Sequence[Any], labels: Any) -> None:
    figure, ax = subplots(1, 1, (8, 3.2))
    for n, outputs in enumerate(np.hstack(list(history))):
        label, line = int(labels[n, 0]), "-" if n < 2 else "--"
        ax.plot(outputs, line, color=CLASSES[label][2], label=f"sample {n + 1}, label {label}")
    ax.axhline(0.5, color=GREY, linestyle=":", label="no idea")
    ax.set(xlabel="Step", ylabel="Output", ylim=(0, 1))
    figure.legend(loc="outside right center")
    show(figure, "Four outputs start near 0.5. Two rise towards 1, and two fall towards 0.")


def two_losses(outputs_at: Mapping[int, Any], labels: Any) -> None:
    figure, ax = subplots(1, 1, (7, 3))
    errors = labels - np.hstack(list(outputs_at.values()))
    ax.plot(list(outputs_at), np.abs(errors).mean(axis=0), color=GREEN, label="absolute: how wrong")
    ax.plot(list(outputs_at), errors.mean(axis=0), "--", color=GREY, label="signed: which way")
    ax.axhline(0, color="black", linewidth=0.5)
    ax.set(xlabel="Iteration", ylabel="Mean training loss")
    ax.legend()
    show(figure, "The absolute loss falls steadily. The signed loss dips, then rises towards 0.")


def training_step(names: Sequence[str], weights: Any, outputs: Any, labels: Any) -> Figure:
    # Fixed margins: laying the figure out afresh would take most of a slider's time.
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.4), width_ratios=[2, 3])
    figure.subplots_adjust(left=0.23, right=0.98, bottom=0.15, top=0.9, wspace=0.35)
    weights, outputs, labels = np.ravel(weights), np.ravel(outputs), np.ravel(labels)
    reach = 1.1 * np.abs(weights).max()
    left.barh(names, weights, color=GREY)
    left.axvline(0, color="black", linewidth=0.5)
    left.set(xlabel="Weight (watch the scale)", xlim=(-reach, reach), ylim=(len(names) - 0.4, -0.6))
    heights = labels + np.random.default_rng(0).uniform(-0.3, 0.3, len(labels))
    for label, _, colour, marker in CLASSES:
        chosen = labels == label
        right.scatter(outputs[chosen], heights[chosen], 16, colour, marker=marker, alpha=0.7)
    right.axvline(0.5, color="black", linestyle=":")
    right.set_yticks([0, 1], ["really\nbenign", "really\nmalignant"])
    right.set(xlabel="Output", xlim=(-0.02, 1.02))
    right.set_title("called benign  |  called malignant    ", fontsize=11, x=0.54)
    return figure


def accuracies(results: Mapping[str, Any]) -> None:
    """A bar for each model. Where it has several scores, the bar is their mean."""
    figure, ax = subplots(1, 1, (7.5, 2.4))
    said = []
    for place, (name, scores) in enumerate(results.items()):
        scores = 100 * np.atleast_1d(scores)
        ax.barh(name, scores.mean(), 0.6, color="#56b4e9" if name == "Your neuron" else "#cccccc")
        ax.text(2, place, f"{scores.mean():.1f}%", va="center", fontweight="bold")
        if len(scores) > 1:
            ax.plot(scores, np.full(len(scores), place), "|", color="black", markersize=10)
            ax.set_title("A stroke for each split; the bar is their mean", fontsize=10)
        said.append(f"{name} {scores.mean():.1f}%")
    ax.set(xlabel="Test accuracy (%)", xlim=(0, 101))
    ax.invert_yaxis()
    show(figure, f"Test accuracy: {', '.join(said)}.")


def confusion_matrices(predictions: Mapping[str, Any], labels: Any) -> None:
    kinds = [["true negative", "false positive"], ["false negative", "true positive"]]
    right, scare, missed = (230, 240, 248), (252, 236, 210), (244, 177, 131)
    figure, axes = subplots(1, len(predictions), (9.5, 3.3), sharey=True)
    said = []
    for ax, (name, guesses) in zip(axes, predictions.items(), strict=True):
        pairs = 2 * np.ravel(labels) + np.ravel(guesses)
        counts = np.bincount(pairs.astype(int), minlength=4).reshape(2, 2)
        ax.imshow([[right, scare], [missed, right]], aspect="auto")
        for (row, column), count in np.ndenumerate(counts):
            ax.text(column, row, count, ha="center", fontsize=18)
            ax.text(column, row + 0.22, kinds[row][column], ha="center", fontsize=9)
        ax.set_xticks([0, 1], ["benign", "malignant"])
        ax.set_yticks([0, 1], ["benign", "malignant"])
        ax.set(title=name, xlabel="Predicted")
        said.append(f"{name} misses {counts[1, 0]} of {counts[1].sum()} cancers")
    axes[0].set_ylabel("Really")
    show(figure, f"Confusion matrices. {'. '.join(said)}.")


def boundaries(inputs: Any, labels: Any, names: Sequence[str]) -> None:
    """Lines that a neuron of two features can draw, without a bias and with one."""
    shown = ["Clump_Thickness", "Uniformity_of_Cell_Size"]
    points, ends = inputs[:, [names.index(name) for name in shown]], np.array([0, 11])
    figure, (tied, free) = subplots(1, 2, (9, 4.2))
    for ax in (tied, free):
        _cloud(ax, points, labels)
        ax.set(xlabel=shown[0], ylabel=shown[1], xlim=(0, 11), ylim=(0, 11))
    for slope in (0.35, 0.75, 1.8):
        tied.plot(ends, slope * ends, "--", color="black", linewidth=1)
    tied.set_title("No bias: every line starts at zero")
    free.plot(ends, 6.5 - 0.65 * ends, color="black")
    free.set_title("With a bias: it can cut off the corner")
    _legend_below(figure, tied)
    show(figure, "No line through zero parts the classes. A line across the low corner does.")


def _cloud(ax: Any, points: Any, labels: Any) -> None:
    shaken = points + np.random.default_rng(0).uniform(-0.3, 0.3, points.shape)
    for label, name, colour, marker in CLASSES:
        x, y = shaken[np.ravel(labels) == label].T
        ax.scatter(x, y, 12, colour, marker=marker, alpha=0.6, linewidths=0, label=name)


def _legend_below(figure: Figure, ax: Any, title: str = "") -> None:
    options: dict[str, Any] = {"ncols": 2, "frameon": False, "markerscale": 2, "title": title}
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", **options)
