"""The lessons' drawings. Whatever they show of a network is computed by the student's functions."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure

from autograder.checker.toolkit.drawing import BLUE, GREEN, GREY, ORANGE, show, subplots
from autograder.checker.views import show_note

Array = np.ndarray[Any, Any]
Model = Callable[[Array], Any]  # from samples in columns to a probability for each

LINES = [(ORANGE, "--", "s"), (GREEN, "-.", "^"), (BLUE, "-", "o")]
SHADES = LinearSegmentedColormap.from_list("classes", ["#a9d3ee", "white", "#f7c59f"])
PLANE = np.stack(np.meshgrid(*[np.linspace(-2.2, 2.2, 90)] * 2))


def rings() -> tuple[Array, Array]:
    """200 made-up samples of two features: class 1 in a disc, and class 0 in a ring round it."""
    rng = np.random.default_rng(0)
    Y = (np.arange(200) % 2).reshape(1, -1)
    radius = np.where(Y, 0.8 * np.sqrt(rng.random(200)), rng.uniform(1.3, 2, 200))
    angle = rng.uniform(0, 2 * np.pi, 200)
    return radius * np.array([np.cos(angle), np.sin(angle)]), Y


def boundaries(models: Mapping[str, Model], alt: str) -> None:
    figure, panels = _panels(len(models), width=3.3, height=3.7)
    for axes, (title, model) in zip(panels, models.items(), strict=True):
        _boundary(axes, title, model)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    show(figure, alt)


def activations(functions: Mapping[str, Model], label: str, alt: str) -> None:
    """A curve for each function of a row of scores."""
    figure, panels = _panels(len(functions), height=2.8)
    Z = np.linspace(-6, 6, 400).reshape(1, -1)
    for axes, (title, function) in zip(panels, functions.items(), strict=True):
        axes.plot(Z[0], np.ravel(function(Z.copy())), color=BLUE, linewidth=2)
        axes.set(title=title, xlabel="score Z", ylabel=label)
        axes.grid(alpha=0.3)
    show(figure, alt)


def units(layer: Model) -> None:
    """What each unit of a layer puts out, all over the plane."""
    outputs = np.asarray(layer(PLANE.reshape(2, -1).copy()))
    figure, panels = _panels(len(outputs), width=2.4, height=2.4)
    for number, (axes, output) in enumerate(zip(panels, outputs, strict=True), 1):
        shading = axes.pcolormesh(*PLANE, output.reshape(PLANE[0].shape), cmap="Purples")
        axes.set(title=f"Unit {number}", xlabel="feature 1", ylabel="feature 2", aspect=1)
    figure.colorbar(shading, ax=panels, label="activation", shrink=0.8)
    show(figure, "Four units. Each is zero on one half of the plane and rises across the other.")


def tangent(cost_at: Callable[[float], Any], weight: float, slope: float) -> None:
    figure, (axes,) = _panels(1, width=6)
    weights, near = np.linspace(-9, 2, 60), np.array([-0.9, 0.9])
    axes.plot(weights, [np.mean(cost_at(each)) for each in weights], color=BLUE, label="cost")
    here = np.mean(cost_at(weight))
    axes.plot(weight + near, here + slope * near, "--", color=ORANGE, label=f"slope {slope:.2f}")
    axes.plot(weight, here, "o", color=ORANGE)
    axes.set(title="One weight moves, the rest stay still", xlabel="the weight", ylabel="cost")
    axes.legend()
    show(figure, "The cost against one weight: a valley, with a tangent on its right-hand side.")


def feature_sizes(X: Array, names: Sequence[str], title: str, alt: str) -> None:
    figure, (axes,) = _panels(1, width=9, height=4)
    places = np.arange(len(X))
    axes.vlines(places, np.min(X, axis=1), np.max(X, axis=1), color=BLUE, label="lowest to highest")
    axes.plot(places, np.mean(X, axis=1), "o", color=ORANGE, markersize=4, label="mean")
    axes.set_xticks(places, names, rotation=55, ha="right", rotation_mode="anchor", fontsize=8)
    axes.set(title=title, ylabel="value in the training set")
    axes.legend(loc="upper left", ncols=2)
    axes.margins(x=0.02, y=0.15)
    show(figure, alt)


def cost_curves(runs: Mapping[str, Any], Y: Array, alt: str) -> None:
    """Each run's costs, beside the least cost that is possible without looking at a feature."""
    figure, (axes,) = _panels(1, width=7.5)
    _costs(axes, runs, Y)
    show(figure, alt)


def watch(train: Callable[..., Any], start: Any, *args: Any) -> Any:
    """Call `train`, the student's `NN_model`, from the parameters `start`, and print its cost."""
    notebook, iterations = train.__globals__, itertools.count()
    own = {name: notebook[name] for name in ("initialize_parameters", "backward_propagation")}

    def backward(AL: Array, Y: Array, caches: Any) -> Any:  # every loop calls it once a round
        if (done := next(iterations)) % max(args[4] // 5, 1) == 0:
            print(f"  iteration {done:5,}   cost {np.mean(notebook['cost_function'](AL, Y)):.4f}")
        return own["backward_propagation"](AL, Y, caches)

    notebook.update(initialize_parameters=lambda *_, **__: start, backward_propagation=backward)
    try:
        return train(*args)
    finally:
        notebook.update(own)


def training(costs: Any, model: Model) -> Figure:
    """A run on the rings: its costs, and where its boundary ends up."""
    figure, (left, right) = _panels(2)
    _costs(left, {"your network": costs}, rings()[1])
    left.set(ylim=(0, 1.5), title="" if np.isfinite(costs).all() else "The cost became NaN")
    _boundary(right, "After training", model)
    return figure


def layer_sizes(passes: Mapping[str, tuple[Any, Any]]) -> None:
    """The typical size of what each layer takes in, and of its `dW`, from (caches, grads)."""
    figure, (left, right) = _panels(2, width=4.6, height=4)
    for (name, (caches, grads)), (colour, line, marker) in zip(passes.items(), LINES, strict=True):
        layers = range(1, len(caches) + 1)
        signal = {f"A{n}" if n else "X": cache[0][0] for n, cache in enumerate(caches)}
        signal[f"Z{len(caches)}"] = caches[-1][1]
        for axes, arrays in (left, signal), (right, {f"dW{n}": grads[f"dW{n}"] for n in layers}):
            sizes = [np.abs(values).mean() for values in arrays.values()]
            axes.semilogy(list(arrays), sizes, line, color=colour, marker=marker, label=name)
    left.set(title="Forwards: activations", xlabel="from the features to the output's score")
    right.set(title="Backwards: gradients", xlabel="from the first layer to the last")
    for axes in left, right:
        axes.set_ylabel("mean absolute value")
        axes.grid(alpha=0.3)
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    show(figure, "Activations fade and gradients are tiny in A, and worse in B. C keeps both up.")


def errors(probabilities: Any, Y: Array, threshold: float) -> Figure:
    """The confusion matrix at a threshold, and the probabilities that it comes from."""
    figure, (left, right) = _panels(2, width=4.4)
    p, truth = np.ravel(probabilities), np.ravel(Y)
    counts = np.bincount(2 * truth + (p > threshold), minlength=4).reshape(2, 2)
    names, classes = [["cleared", "false alarms"], ["missed", "caught"]], ["benign", "malignant"]
    left.imshow([[0, 1], [1, 0]], cmap=ListedColormap(["#eeeeee", "#f6ee9c"]))
    for (row, column), count in np.ndenumerate(counts):
        left.text(column, row, f"{names[row][column]}\n{count}", ha="center", va="center", size=12)
    left.set_xticks([0, 1], classes)
    left.set_yticks([0, 1], classes)
    left.set(xlabel="predicted", ylabel="truth", title=f"Accuracy {counts.trace() / len(p):.1%}")
    height = truth + np.random.default_rng(0).uniform(-0.3, 0.3, len(p))
    for label, colour, marker in (0, BLUE, "o"), (1, ORANGE, "^"):
        right.scatter(p[truth == label], height[truth == label], 22, colour, marker=marker)
    right.axvline(threshold, color="black", linestyle="--")
    right.set_yticks([0, 1], classes)
    right.set(xlabel="probability of malignancy", ylabel="truth", xlim=(-0.03, 1.03))
    right.set(title=f"Threshold {threshold:g}", ylim=(1.4, -0.4))  # the same order as the matrix
    return figure


def stress_test(function: Callable[..., Any], *args: Any) -> None:
    """Say whether a function stays finite when it is given outputs of exactly 0 and 1."""
    try:
        with np.errstate(all="ignore"):
            result = function(*args)
        arrays = result.values() if isinstance(result, dict) else [result]
        finite = all(np.isfinite(values).all() for values in arrays)
    except (ValueError, ZeroDivisionError):  # Python's own arithmetic raises where NumPy's warns
        finite = False
    trouble = "It gives NaN or infinity, which can spoil a long run. The text above has the fix."
    show_note("✓ It stays finite when the network is completely sure." if finite else trouble)


def _panels(count: int, width: float = 4, height: float = 3.4) -> tuple[Figure, Any]:
    figure, grid = subplots(1, count, (count * width, height), squeeze=False)
    return figure, grid[0]


def _boundary(axes: Any, title: str, model: Model) -> None:
    X, Y = rings()
    shade = np.reshape(model(PLANE.reshape(2, -1).copy()), PLANE[0].shape)
    axes.pcolormesh(*PLANE, shade, cmap=SHADES, vmin=0, vmax=1)
    if shade.min() < 0.5 < shade.max():
        axes.contour(*PLANE, shade, levels=[0.5], colors="black")
    for label, colour, marker in (0, BLUE, "o"), (1, ORANGE, "^"):
        axes.scatter(*X[:, Y[0] == label], 12, colour, marker=marker, label=f"class {label}")
    right = 100 * np.mean((np.ravel(model(X)) > 0.5) == Y)  # not rounded: 99.5 is not 100
    axes.set(title=f"{title}: {right:g}% right", xlabel="feature 1", ylabel="feature 2", aspect=1)


def _costs(axes: Any, runs: Mapping[str, Any], Y: Array) -> None:
    for (name, costs), (colour, line, _) in zip(runs.items(), LINES[-len(runs) :], strict=True):
        axes.plot(np.ravel(costs), line, color=colour, label=name)
    shares = np.bincount(np.ravel(Y)) / Y.size
    blind = -shares @ np.log(shares)
    axes.axhline(blind, color=GREY, linestyle=":", label=f"ignoring the features ({blind:.2f})")
    axes.set(xlabel="iteration", ylabel="cost", ylim=(0, None))
    axes.legend()
