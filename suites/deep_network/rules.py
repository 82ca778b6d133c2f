"""How results are judged. Students receive this file, so it computes no answer itself."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, agrees, describe, expect, numbers, parts
from autograder.checker.key import Trial

# Room for the small number that people add to keep a logarithm or a division safe.
ROOMY: dict[str, Any] = {"rtol": 1e-3, "atol": 1e-5}
ANYTHING = 1e99  # a tolerance under which only shapes and finiteness count
SIGMAS = 6  # chance alone goes this far less than once in ten million draws
ENOUGH_WEIGHTS = 2000  # to tell a bell from a flat distribution
LINEAR_CACHE = ("the cache's first item", "the cache's second item", "the cache's third item")


def activation_and_scores(trial: Trial) -> None:
    _expect_items(trial.got, trial.expected, ("A", "Z"))


def sigmoid_and_scores(trial: Trial) -> None:
    if agrees(trial.got, trial.expected, atol=1e-8):
        return
    if agrees(trial.got, trial.expected, atol=3e-3):
        raise Wrong(mistake="typed_e")
    A, Z = parts(trial.got, 2)
    expect(A, trial.expected[0], "A", atol=1e-8)
    if not trial.facts.get("may_clip"):  # huge scores may come back clipped
        expect(Z, trial.expected[1], "Z")


def scores_and_cache(trial: Trial) -> None:
    _expect_items(trial.got, trial.expected, ("Z", ("the cache", LINEAR_CACHE)))


def activation_and_cache(trial: Trial) -> None:
    if not agrees(trial.got, trial.expected) and isinstance(parts(trial.got, 2)[0], tuple):
        raise Wrong(
            "the first result is a tuple, and should be the array `A`.\n"
            "`relu` and `sigmoid` each return two things. Does every branch catch both?"
        )
    cache = ("the cache", ("linear_cache", "the cache's Z"))
    _expect_items(trial.got, trial.expected, ("A", cache))


def output_and_caches(trial: Trial) -> None:
    _expect_items(trial.got, trial.expected, ("AL", "caches"))


def cost(trial: Trial) -> None:
    expect(trial.got, trial.expected, "the cost", **ROOMY)


def one_gradient(trial: Trial) -> None:
    if isinstance(trial.got, tuple) and not agrees(trial.got, trial.expected, atol=1e-8):
        raise Wrong("it returns a tuple. The way back keeps no cache, so return `dZ` alone.")
    expect(trial.got, trial.expected, "dZ", atol=1e-8)


def three_gradients(trial: Trial) -> None:
    _expect_items(trial.got, trial.expected, ("dA_prev", "dW", "db"), atol=1e-7)


def all_gradients(trial: Trial) -> None:
    _expect_layers(trial.got, trial.expected, **ROOMY)


def one_step(trial: Trial) -> None:
    """The second call differs only in its learning rate."""
    before = trial.args[0]
    if agrees(trial.got, before) and not agrees(trial.got, trial.expected):
        raise Wrong(  # not a listed mistake, because a stub would share its credit
            "the parameters are returned unchanged.\n"
            "Is each new value stored under its key, in the dictionary that you return?"
        )
    if agrees(trial.got, before, atol=ANYTHING) and not agrees(trial.got, before):
        after = {key: numbers(trial.got[key]) for key in before}
        if agrees(trial.also[0].got, after):
            raise Wrong(mistake="rate_not_used")
    _expect_layers(trial.got, trial.expected)


def both_sets(trial: Trial) -> None:
    """A spread may be measured with m or with m - 1."""
    samples, names = trial.args[0].shape[1], ("the training set", "the test set")
    shrunk = [np.sqrt(1 - 1 / samples) * part for part in trial.expected]
    if agrees(trial.got, shrunk, **ROOMY) or agrees(trial.got, trial.expected, **ROOMY):
        return
    train = numbers(parts(trial.got, 2)[0], names[0])
    is_table = train.shape == trial.args[0].shape
    if is_table and np.allclose(train.mean(axis=0), 0) and np.allclose(train.std(axis=0), 1):
        raise Wrong(mistake="statistics_of_each_sample")
    _expect_items(trial.got, trial.expected, names, **ROOMY)


def fresh_parameters(trial: Trial) -> None:
    """Properties only, so that the draws may come in any order."""
    if _as_solution(trial):
        return
    layer_dims = trial.args[0]
    weights, biases = _layers(trial.got, layer_dims)
    if any(W.size > 1 and not np.ptp(W) for W in weights):
        raise Wrong(mistake="equal_weights")
    if sum(W.size for W in weights) >= ENOUGH_WEIGHTS:
        _expect_bell(weights)
    if any(b.any() for b in biases):
        raise Wrong(mistake="biases_not_zero")
    if trial.also:
        again, other = (_layers(call.got, layer_dims)[0] for call in trial.also)
        if not agrees(again, weights) or agrees(other, weights):
            raise Wrong(mistake="own_random_numbers")


def follows_gradient(trial: Trial) -> None:
    """Retrace the run with scikit-learn, from wherever the student's own weights began.

    The second call has a learning rate of next to nothing, so it returns that beginning. A third
    does the same with another generator.
    """
    if _as_solution(trial):
        return
    X, Y, _, rate, iterations, _ = trial.args
    (weights, biases), costs = _sound_run(trial)
    start, *other = (_run(call)[0] for call in trial.also)
    if other and agrees(other[0], start):
        raise Wrong(mistake="own_generator")
    twin, losses = _twin(start, rate), []
    for _ in range(iterations):
        losses.append(twin.partial_fit(X.T, Y.ravel()).loss_)
    ours = [W.T for W in weights] + [b.ravel() for b in biases]
    if not agrees(ours, twin.coefs_ + twin.intercepts_, rtol=1e-4, atol=1e-4):
        raise Wrong(
            f"the parameters are not where {iterations} steps of gradient descent lead.\n"
            "Each iteration takes one step, on all of X and Y as given, at the given rate."
        )
    losses.append(twin.partial_fit(X.T, Y.ravel()).loss_)
    if not any(agrees(costs, each, **ROOMY) for each in (losses[:-1], losses[1:])):
        raise Wrong(mistake="records_another_number")


def clears_baseline(trial: Trial) -> None:
    if _as_solution(trial):  # no draw is so unlucky that the solution's own result fails
        return
    twin = _twin(_sound_run(trial)[0])
    accuracy = np.mean(twin.predict(trial.facts["X_test"].T) == trial.facts["Y_test"])
    if accuracy < trial.facts["baseline"]:
        raise Wrong(
            f"its network is right about {accuracy:.1%} of the test biopsies, and a right "
            f"answer reaches at least {trial.facts['baseline']:.0%}."
        )


def _as_solution(trial: Trial) -> bool:
    return all(agrees(call.got, call.expected) for call in (trial, *trial.also))


def _expect_items(got: Any, expected: Any, names: Sequence[Any], **room: Any) -> None:
    """Compare a tuple, calling its items by name. An inner tuple's name is (name, names)."""
    if agrees(got, expected, **room):  # a mistake's result need not be such a tuple
        return
    for name, ours, theirs in zip(names, parts(got, len(names)), expected, strict=True):
        if isinstance(name, str):
            expect(ours, theirs, name, **room)
        else:
            _expect_items(parts(ours, len(name[1]), name[0]), theirs, name[1], **room)


def _expect_layers(got: Any, expected: dict[str, Any], **room: Any) -> None:
    expect(got, expected, **room)
    for key in got:
        if key not in expected and re.fullmatch(r"d?[Wb]\d+", str(key)):
            raise Wrong(f"the result has the key {key!r}, which does not belong there.")


def _layers(parameters: Any, layer_dims: Sequence[int]) -> tuple[list[Any], list[Any]]:
    """The weights and the biases, which must be finite and fit these layers."""
    if not isinstance(parameters, dict):
        raise Wrong(f"the parameters are {describe(parameters)}, but should be a dictionary.")
    shapes: dict[str, tuple[int, int]] = {}
    for number, (inputs, units) in enumerate(pairwise(layer_dims), 1):
        shapes |= {f"W{number}": (units, inputs), f"b{number}": (units, 1)}
    if not parameters:
        raise Wrong("the dictionary is empty.\nStore each array under its key, inside the loop.")
    for key, shape in shapes.items():
        actual = numbers(parameters.get(key, 0), key).shape
        if key[0] == "W" and shape != actual == shape[::-1]:
            raise Wrong(f"{key} should have shape {shape}.", mistake="weights_transposed")
        if key[0] == "b" and shape != actual and actual in (shape[:1], shape[::-1]):
            raise Wrong(f"{key} should have shape {shape}.", mistake="bias_not_a_column")
        if key[0] == "b" and shape != actual == (shapes[f"W{key[1:]}"][1], 1):
            raise Wrong(f"{key} should have shape {shape}.", mistake="bias_for_each_input")
    _expect_layers(
        parameters, {key: np.zeros(shape) for key, shape in shapes.items()}, atol=ANYTHING
    )
    values = [numbers(parameters[key]) for key in shapes]
    return values[::2], values[1::2]


def _expect_bell(weights: list[Any]) -> None:
    def spread_is(wanted: Any) -> bool:
        return all(abs(W.std() / wanted(*W.shape) - 1) < SIGMAS / (2 * W.size) ** 0.5 for W in wide)

    wide = [W for W in weights if W.size > 50]
    largest = max(weights, key=np.size)
    standard = (largest - largest.mean()) / largest.std()
    if abs(np.mean(standard**4) - 1.8) < 0.4:  # the kurtosis: 1.8 if uniform, and 3 if normal
        raise Wrong(mistake="uniform_weights")
    if abs(np.mean(standard**4) - 3) > 1:
        raise Wrong("the weights do not follow a normal distribution.")
    if any(abs(W.mean()) > SIGMAS * W.std() / W.size**0.5 for W in wide):
        raise Wrong("the weights should be centred on 0.")
    if spread_is(lambda units, inputs: (2 / inputs) ** 0.5):
        return
    slips = {
        "spread_of_a_hundredth": lambda units, inputs: 0.01,
        "spread_of_one": lambda units, inputs: 1,
        "no_square_root": lambda units, inputs: 2 / inputs,
        "spread_from_units": lambda units, inputs: (2 / units) ** 0.5,
        "spread_from_features": lambda units, inputs: (2 / weights[0].shape[1]) ** 0.5,
        "one_in_place_of_two": lambda units, inputs: (1 / inputs) ** 0.5,
    }
    found = "; ".join(f"{W.std():.3g} with {W.shape[1]} inputs" for W in wide)
    raise Wrong(
        f"the spread of the weights does not follow the formula. It is {found}.",
        mistake=next((name for name, wanted in slips.items() if spread_is(wanted)), None),
    )


def _run(call: Trial) -> tuple[Any, Any]:
    """The layers and the costs of one call of `NN_model`."""
    if isinstance(call.got, dict) and "W1" in call.got:
        raise Wrong(mistake="no_costs")
    parameters, costs = parts(call.got, 2)
    if isinstance(costs, dict) and not isinstance(parameters, dict):
        raise Wrong(mistake="costs_returned_first")
    layers = _layers(parameters, call.args[2])
    costs, iterations = numbers(costs, "costs").ravel(), call.args[4]
    if len(costs) > 2 * iterations + 2:
        raise Wrong(mistake="typed_iterations")
    if len(costs) < iterations - 1:
        raise Wrong(mistake="too_few_costs")
    if abs(len(costs) - iterations) == 1:
        raise Wrong(mistake="iterations_off_by_one")
    if len(costs) != iterations:
        raise Wrong(f"there are {len(costs)} costs after {iterations} iterations.")
    return layers, costs


def _sound_run(trial: Trial) -> tuple[Any, Any]:
    """The run, unless it shows a known mistake beside the run that should stand still."""
    (layers, costs), (start, still) = _run(trial), _run(trial.also[0])
    # The baseline stands still on a smaller problem, and leaves the finer diagnoses to other cases.
    alike = len(costs) == len(still)
    rate_matters = alike and not agrees(layers, start)
    if np.isfinite(still).all() and not np.allclose(still, still[0]):
        if not rate_matters:
            raise Wrong(mistake="typed_rate")
        if np.allclose(costs, still):
            raise Wrong(mistake="starts_afresh_each_time")
    if np.isfinite(costs).all() and (costs == costs[0]).all():
        raise Wrong(mistake="forward_outside_loop" if rate_matters else "update_thrown_away")
    return layers, costs


def _twin(layers: Any, rate: float = 1.0) -> Any:
    """The same network in scikit-learn, set for plain gradient descent on up to 200 samples."""
    from sklearn.neural_network import MLPClassifier

    weights, biases = layers
    widths = [len(W) for W in weights[:-1]]
    twin = MLPClassifier(
        widths, solver="sgd", momentum=0, alpha=0, learning_rate_init=rate, random_state=0
    )
    twin.partial_fit(np.zeros((1, weights[0].shape[1])), [0], classes=[0, 1])  # makes its layers
    twin.coefs_, twin.intercepts_ = [W.T.copy() for W in weights], [b.flatten() for b in biases]
    return twin
