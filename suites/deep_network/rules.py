"""How results are judged. Students receive this file, so it computes no answer itself."""

import pickle
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, agrees, describe, expect, numbers, parts
from autograder.checker.key import Trial
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.values import as_solution, expect_items, steps_along

# Room for the small number that people add to keep a logarithm or a division safe.
ROOMY: dict[str, Any] = {"rtol": 1e-3, "atol": 1e-5}
ANYTHING = 1e99  # a tolerance under which only shapes and finiteness count
SIGMAS = 6  # chance alone goes this far less than once in ten million draws
ENOUGH_WEIGHTS = 2000  # to tell a bell from a flat distribution
LINEAR_CACHE = ("the cache's first item", "the cache's second item", "the cache's third item")


def activation_and_scores(trial: Trial) -> None:
    expect_items(trial.got, trial.expected, ("A", "Z"))


@gathering
def sigmoid_and_scores(trial: Trial) -> Mistakes:
    if agrees(trial.got, trial.expected, atol=1e-8):
        return
    (A, Z), (right, given) = parts(trial.got, 2), trial.expected
    if agrees(A, right, atol=3e-3) and not agrees(A, right, atol=1e-8):
        is_clipped = agrees(A, np.clip(right, numbers(A).min(), numbers(A).max()), atol=1e-8)
        yield "clipped_too_narrowly" if is_clipped and numbers(A).size > 2 else "typed_e"
    else:
        expect(A, right, "A", atol=1e-8)
    if not agrees(Z, given):
        limits = numbers(Z, "Z").min(initial=0), numbers(Z).max(initial=0)
        if np.ptp(limits) <= 1 or not agrees(Z, np.clip(given, *limits)):
            expect(Z, given, "Z")
        yield "returns_clipped_scores"


def scores_and_cache(trial: Trial) -> None:
    expect_items(trial.got, trial.expected, ("Z", ("the cache", LINEAR_CACHE)))


def activation_and_cache(trial: Trial) -> None:
    cache = ("the cache", ("linear_cache", "the cache's Z"))
    expect_items(trial.got, trial.expected, ("A", cache))


def output_and_caches(trial: Trial) -> None:
    expect_items(trial.got, trial.expected, ("AL", "caches"))


def cost(trial: Trial) -> None:
    expect(trial.got, trial.expected, "the cost", **ROOMY)


def one_gradient(trial: Trial) -> None:
    expect(trial.got, trial.expected, "dZ", atol=1e-8)


def three_gradients(trial: Trial) -> None:
    expect_items(trial.got, trial.expected, ("dA_prev", "dW", "db"), atol=1e-7)


def all_gradients(trial: Trial) -> None:
    _expect_layers(trial.got, trial.expected, **ROOMY)


def one_step(trial: Trial) -> None:
    """The second call differs only in its learning rate."""
    before = trial.args[0]
    if agrees(trial.got, before) and not agrees(trial.got, trial.expected):
        raise Wrong(mistake="update_not_stored")
    if steps_along(trial.got, trial.expected, before):
        after = {key: numbers(trial.got[key]) for key in before}
        if agrees(trial.also[0].got, after):
            raise Wrong(mistake="rate_not_used")
    _expect_layers(trial.got, trial.expected)


def both_sets(trial: Trial) -> None:
    """A spread may be measured with m or with m - 1."""
    samples, names = trial.args[0].shape[1], ("the training set", "the test set")
    shrunk = [np.sqrt(1 - 1 / samples) * part for part in trial.expected]
    if not agrees(trial.got, shrunk, **ROOMY):
        expect_items(trial.got, trial.expected, names, **ROOMY)


@gathering
def fresh_parameters(trial: Trial) -> Mistakes:
    """Properties only, so that the draws may come in any order."""
    if as_solution(trial):
        return
    shapes = _shapes(trial.args[0])
    found = {key: numbers(value, str(key)) for key, value in _dictionary(trial.got).items()}
    if len(shapes) > len(found) and set(found) == {"W1", "b1", "W2", "b2"}:
        raise Wrong(mistake="always_two_layers")
    yield from _reshape(found, shapes)
    weights, biases = _layers(found, trial.args[0])
    if any(b.any() for b in biases):
        yield "biases_not_zero"
    if any(W.size > 1 and not np.ptp(W) for W in weights):
        raise Wrong(mistake="equal_weights")
    if sum(W.size for W in weights) >= ENOUGH_WEIGHTS:
        yield from _faults_of_the_bell(weights)
    if trial.also:
        again, other = (agrees(call.got, trial.got) for call in trial.also)
        if other or not again:
            yield "own_random_numbers"


@gathering
def follows_gradient(trial: Trial) -> Mistakes:
    """Retrace the run with scikit-learn, from wherever the student's own weights began.

    The second call has a learning rate of next to nothing, so it returns that beginning. A third
    does the same with another generator.
    """
    if as_solution(trial):
        return
    X, Y, _, rate, iterations, _ = trial.args
    ((weights, biases), costs), (start, _), *other = map(_run, (trial, *trial.also))
    ours = [W.T for W in weights] + [b.ravel() for b in biases]
    losses, reached = _retraced(pickle.dumps((start, rate, X, Y, iterations + 2)))
    ends = [reached[steps] for steps in (iterations, len(costs)) if steps in reached]
    arrives = any(agrees(ours, end, rtol=1e-4, atol=1e-4) for end in ends)
    if arrives or _ends_at_its_cost(trial.also[0]):  # or there is no sign of a training loop
        if other and agrees(other[0][0], start):
            yield "own_generator"
        yield from _faults_of_the_loop(trial)
        if len(costs) > iterations + 1:
            return
    if not arrives:
        raise Wrong(
            f"the parameters are not where {iterations} steps of gradient descent lead.\n"
            "Each iteration takes one step, on all of X and Y as given, at the given rate."
        )
    records = [losses[first : first + len(costs)] for first in (0, 1)]
    if len(costs) >= iterations - 1 and not any(agrees(costs, each, **ROOMY) for each in records):
        yield "records_another_number"


@gathering
def clears_baseline(trial: Trial) -> Mistakes:
    if as_solution(trial):  # no draw is so unlucky that the solution's own result fails
        return
    layers, costs = _run(trial)
    yield from _faults_of_the_loop(trial)
    accuracy = np.mean(_twin(layers).predict(trial.facts["X_test"].T) == trial.facts["Y_test"])
    if len(costs) == trial.args[4] and accuracy < trial.facts["baseline"]:
        raise Wrong(
            f"its network is right about {accuracy:.1%} of the test biopsies, and a right "
            f"answer reaches at least {trial.facts['baseline']:.0%}."
        )


def _expect_layers(got: Any, expected: dict[str, Any], **room: Any) -> None:
    expect(got, expected, **room)
    for key in got:
        if key not in expected and re.fullmatch(r"d?[Wb]\d+", str(key)):
            raise Wrong(f"the result has the key {key!r}, which does not belong there.")


def _shapes(layer_dims: Sequence[int]) -> dict[str, tuple[int, int]]:
    shapes: dict[str, tuple[int, int]] = {}
    for number, (inputs, units) in enumerate(pairwise(layer_dims), 1):
        shapes |= {f"W{number}": (units, inputs), f"b{number}": (units, 1)}
    return shapes


def _dictionary(parameters: Any) -> dict[str, Any]:
    if not isinstance(parameters, dict):
        raise Wrong(f"the parameters are {describe(parameters)}, but should be a dictionary.")
    if not parameters:
        raise Wrong("the dictionary is empty.\nStore each array under its key, inside the loop.")
    return parameters


def _reshape(found: dict[str, Any], shapes: dict[str, tuple[int, int]]) -> Mistakes:
    """Put each known wrong shape right, so that the values can still be judged."""
    is_transposed = False
    for key in [key for key in shapes if key in found and found[key].shape != shapes[key]]:
        actual, wanted = found[key].shape, shapes[key]
        if actual == wanted[::-1] and (key[0] == "W" or is_transposed):
            found[key], is_transposed = found[key].T, True
            yield "weights_transposed"
        elif key[0] == "b" and actual in (wanted[:1], wanted[::-1]):
            found[key] = found[key].reshape(wanted)
            yield "bias_not_a_column"
        elif key[0] == "b" and actual == (shapes[f"W{key[1:]}"][1], 1):
            found[key] = np.resize(found[key], wanted)
            yield "bias_for_each_input"


def _layers(parameters: Any, layer_dims: Sequence[int]) -> tuple[list[Any], list[Any]]:
    """The weights and the biases, which must be finite and fit these layers."""
    blank = {key: np.zeros(shape) for key, shape in _shapes(layer_dims).items()}
    _expect_layers(_dictionary(parameters), blank, atol=ANYTHING)
    values = [numbers(parameters[key]) for key in blank]
    return values[::2], values[1::2]


def _faults_of_the_bell(weights: list[Any]) -> Mistakes:
    wide = [W for W in weights if W.size > 50]
    largest = max(weights, key=np.size)
    kurtosis = np.mean(((largest - largest.mean()) / largest.std()) ** 4)
    is_uniform = abs(kurtosis - 1.8) < 0.4
    if is_uniform:
        yield "uniform_weights"
    elif abs(kurtosis - 3) > 1:
        raise Wrong("the weights do not follow a normal distribution.")
    elif any(abs(W.mean()) > SIGMAS * W.std() / W.size**0.5 for W in wide):
        raise Wrong("the weights should be centred on 0.")

    def spread_is(wanted: Any) -> bool:
        ratios = [(W.max() if is_uniform else W.std()) / wanted(*W.shape) for W in wide]
        return np.allclose(ratios, 1, rtol=0, atol=[SIGMAS / (2 * W.size) ** 0.5 for W in wide])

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
    if name := next((name for name, wanted in slips.items() if spread_is(wanted)), None):
        yield name
    elif not is_uniform:
        found = "; ".join(f"{W.std():.3g} with {W.shape[1]} inputs" for W in wide)
        raise Wrong(f"the spread of the weights does not follow the formula. It is {found}.")


def _run(call: Trial) -> tuple[Any, Any]:
    """The layers and the costs of one call of `NN_model`, in whichever order they came."""
    is_alone = isinstance(call.got, dict) and "W1" in call.got
    parameters, costs = (call.got, []) if is_alone else parts(call.got, 2)
    if isinstance(costs, dict) and not isinstance(parameters, dict):
        parameters, costs = costs, parameters
    return _layers(parameters, call.args[2]), numbers(costs, "costs").ravel()


def _count_of_costs(call: Trial) -> int:
    return max(np.size(each) for each in parts(call.got, 2))


def _ends_at_its_cost(call: Trial) -> bool:
    """Whether the last cost is that of the returned network, or about one step above it."""
    (layers, costs), (X, Y) = _run(call), call.args[:2]
    [final], _ = _retraced(pickle.dumps((layers, 1.0, X, Y, 1)))
    is_a_step_above = len(costs) > 1 and 0 < costs[-1] - final < 2 * (costs[-2] - costs[-1])
    return is_a_step_above or agrees(costs[-1:], [final], **ROOMY)


def _faults_of_the_loop(trial: Trial) -> Mistakes:
    """What the count of costs shows, and a comparison with the run that should stand still."""
    (layers, costs), (start, still), iterations = _run(trial), _run(trial.also[0]), trial.args[4]
    if isinstance(trial.got, dict):
        yield "no_costs"
        return
    if isinstance(parts(trial.got, 2)[1], dict):
        yield "costs_returned_first"
    if len(costs) > 2 * iterations + 2:
        yield "typed_iterations"
    elif len(costs) < iterations - 1:
        yield "too_few_costs"
    elif abs(len(costs) - iterations) == 1:
        yield "iterations_off_by_one"
    elif len(costs) != iterations:
        raise Wrong(f"there are {len(costs)} costs after {iterations} iterations.")
    elif any(_count_of_costs(call) < call.args[4] for call in trial.also):
        yield "stops_early"
    if len(still) < 2 or not np.isfinite([*costs, *still]).all():
        return
    # The baseline stands still on a smaller problem, and leaves the finer diagnoses to other cases.
    rate_matters = trial.args[2] == trial.also[0].args[2] and not agrees(layers, start)
    if not np.allclose(still, still[0]):
        if not rate_matters:
            raise Wrong(mistake="typed_rate")
        if agrees(costs, still):
            raise Wrong(mistake="starts_afresh_each_time")
    if len(costs) > 1 and not np.ptp(costs):
        raise Wrong(mistake="forward_outside_loop" if rate_matters else "update_thrown_away")


@lru_cache(maxsize=64)  # the edited copies of an answer nearly all start from the same weights
def _retraced(pickled: bytes) -> tuple[list[float], dict[int, list[Any]]]:
    """The cost before each step, and the weights and biases after each number of steps."""
    start, rate, X, Y, steps = pickle.loads(pickled)
    twin, losses, reached = _twin(start, rate), [], {}
    for step in range(1, steps + 1):
        losses.append(twin.partial_fit(X.T, Y.ravel()).loss_)
        reached[step] = [each.copy() for each in twin.coefs_ + twin.intercepts_]
    return losses, reached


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
