"""Notebook 3: `Momentum` and `Adam`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

from . import rules

SHARED = (
    "two optimisers share a variable, so one disturbs the other.\n"
    "Store everything on `self`, and nothing on the class or in a global variable."
)
UPHILL = "the step is added to the weights, so they move uphill. Subtract it."
STEP_ALONE = "it returns the step alone. Return the new weights: the old ones, less that step."


def some_steps(Optimiser: Any, rate_and_betas: list[float], gradients: Array) -> Iterator[Any]:
    optimiser, weights = Optimiser(*rate_and_betas), np.full(gradients.shape[1:], 10.0)
    for gradient in gradients:
        weights = optimiser.step(weights, gradient.copy())
        yield weights


def steady_steps(Optimiser: Any, rate_and_betas: list[float], gradient: Array) -> Iterator[Any]:
    """The same array is passed each time, so an optimiser that writes into it goes wrong."""
    optimiser, weights = Optimiser(*rate_and_betas), np.full(gradient.shape, 10.0)
    for _ in range(30):
        weights = optimiser.step(weights, gradient)
    weights_after_30_steps_with_one_gradient = weights
    yield weights_after_30_steps_with_one_gradient


def beside_another(Optimiser: Any, rate_and_betas: list[float], gradients: Array) -> Iterator[Any]:
    def run(has_company: bool) -> Any:
        optimiser, weights = Optimiser(*rate_and_betas), np.zeros(gradients.shape[1:])
        for gradient in gradients:
            weights = optimiser.step(weights, gradient.copy())
            if has_company:
                Optimiser(*(each / 2 for each in rate_and_betas)).step(weights.copy(), gradient + 1)
        return weights

    alone = run(False)
    weights = alone if np.array_equal(alone, run(True), equal_nan=True) else "shared"
    yield weights


def uses(rng: Rng, hidden: bool, settings: list[float]) -> Iterator[Case]:
    """The first axis of `gradients` is the step."""
    gradients = rng.uniform(0.2, 1, (3, 2, 3)).round(2) * [1, -1, 1] * (1 if hidden else 9)
    flat = gradients[:, 0] * [[1], [-1], [1]]
    yield Case("other settings", settings, flat)
    yield Case("a matrix of weights", settings, gradients)
    yield Case("a beta of 0", [settings[0], 0.0], flat)
    yield Case("a long run", settings[:1], flat[0], steps=steady_steps)
    yield Case("two optimisers at once", settings, flat, steps=beside_another, rule=rules.apart)


momentum = Exercise(
    "Momentum",
    hints=[
        "Whatever `step` needs later must be stored on `self`: the rate, beta and the velocity.",
        "`__init__` sets the velocity to 0, once. `step` first replaces it, and then uses the new "
        "velocity where `Descent` uses the gradient.",
        "`self.velocity = self.beta * ____ + ____`, and then `return weights - self.rate * ____`",
    ],
    explanation="With a steady gradient, the velocity grows to 1 / (1 - beta) times that gradient: "
    "ten times, for 0.9. So momentum usually needs a smaller rate than plain descent.",
    examples=[Case("the lesson's example", [0.1], np.array([[2.0], [2.0], [-1.0]]))],
)
momentum.steps(some_steps)
momentum.cases(lambda rng, hidden: uses(rng, hidden, [0.3, 0.7] if hidden else [0.8, 0.5]))


@momentum.right
class InPlace:
    def __init__(self, rate: float, beta: float = 0.9) -> None:
        self.lr, self.mu, self.v = rate, beta, np.zeros(0)

    def step(self, weights: Array, gradient: Array) -> Array:
        self.v = self.mu * self.v - self.lr * gradient if self.v.size else -self.lr * gradient
        weights += self.v
        return weights


@momentum.right
class Summed:
    def __init__(self, rate: float, beta: float = 0.9) -> None:
        self.rate, self.beta, self.seen = rate, beta, np.zeros(0)

    def step(self, weights: Array, gradient: Array) -> Array:
        self.seen = np.append(self.beta * self.seen, gradient)
        return weights - self.rate * self.seen.reshape(-1, *weights.shape).sum(axis=0)


momentum.edit(
    "velocity_forgotten",
    {"self.beta * self.velocity + gradient": "gradient"},
    "no velocity is carried from one step to the next, so this is plain descent.\n"
    "Set it to 0 only in `__init__`, and store each new velocity on `self`.",
    credit=0.4,
)
momentum.edit(
    "averaged_gradient",
    {"+ gradient": "+ (1 - self.beta) * gradient"},
    "the gradient is multiplied by 1 - beta, as in some books. Here, add the whole gradient.",
    credit=0.8,
)
momentum.edit(
    "beta_typed_in",
    {"self.beta * self.velocity": "0.9 * self.velocity"},
    "beta is always 0.9. That is only the default: use the `beta` that you are given.",
    credit=0.75,
)
momentum.edit(
    "beta_on_the_gradient",
    {"self.beta * self.velocity + ": "self.velocity + self.beta * "},
    "beta shrinks the gradient, so the velocity never fades. It belongs to the old velocity.",
)
momentum.edit("uphill", {"weights - ": "weights + "}, UPHILL)
momentum.edit("step_alone", {"return weights - ": "return "}, STEP_ALONE, credit=0.55)
momentum.edit("shared", {"self.velocity": "type(self).velocity"}, SHARED, credit=0.7)

adam = Exercise(
    "Adam",
    hints=[
        "Store the four settings, and `m`, `s` and `t`, on `self`. Then follow the table in order.",
        "`m`, `s` and `t` must last, so they start with `self.`. The corrected values are ordinary "
        "variables. In Python, beta to the power t is `beta**t`.",
        "`self.m = self.beta1 * self.m + (1 - self.beta1) * ____`\n"
        "`m_hat = self.m / (1 - self.beta1**____)`, and the same for `s`.\n"
        "`return weights - self.rate * ____ / (np.sqrt(____) + self.epsilon)`",
    ],
    explanation="If every gradient is 100 times smaller, so are `m_hat` and the root of `s_hat`, "
    "and the step stays the same. The rate is roughly the furthest that a weight moves in a step.",
    examples=[
        Case("the lesson's example", [0.1], np.array([[2.0], [-1.0]])),
        Case("gradients that are tiny or zero", [0.5], np.array([[1e-8, 0]])),
    ],
)
adam.steps(some_steps)


@adam.cases
def averages(rng: Rng, hidden: bool) -> Iterator[Case]:
    settings = [0.3, 0.7, 0.85, 0.1] if hidden else [0.8, 0.5, 0.95, 0.01]
    return uses(rng, hidden, settings)


@adam.right
class FromHistory:
    def __init__(self, rate: float, b1: float = 0.9, b2: float = 0.999, eps: float = 1e-8) -> None:
        self.settings, self.seen = (rate, b1, b2, eps), np.zeros((0, 1))

    def step(self, weights: Array, gradient: Array) -> Array:
        rate, b1, b2, eps = self.settings
        self.seen = np.append(gradient, self.seen).reshape(-1, *weights.shape)
        ages = np.arange(len(self.seen))
        size = np.average(np.square(self.seen), 0, b2**ages) ** 0.5
        weights -= rate * np.average(self.seen, 0, b1**ages) / (size + eps)
        return weights


adam.edit(
    "not_corrected",
    {" / (1 - self.beta1**self.t)": "", " / (1 - self.beta2**self.t)": ""},
    "the averages are not corrected for starting at 0. See line 4 of the table.",
)
adam.edit(
    "corrections_remembered",
    {"m_hat = ": "m_hat = self.m = ", "s_hat = ": "s_hat = self.s = "},
    "the corrected averages are stored, so the next step corrects them again.\n"
    "Keep `m` and `s` uncorrected, and give the corrected values names of their own.",
    credit=0.7,
)
adam.edit(
    "count_stands_still",
    {"self.t += 1": "self.t = 1"},
    "every step is corrected as if it were the first.\n"
    "Keep the count on `self`, add 1 at each step, and raise each beta to that power.",
    credit=0.7,
)
adam.edit(
    "epsilon_under_the_root",
    {"(np.sqrt(s_hat) + self.epsilon)": "np.sqrt(s_hat + self.epsilon)"},
    "epsilon is under the square root. Add it after taking the root.",
    credit=0.85,
)
adam.edit(
    "epsilon_typed_in",
    {"+ self.epsilon": "+ 1e-8"},
    "epsilon is always 1e-8. That is only the default: use the `epsilon` that you are given.",
    credit=0.85,
)
adam.edit(
    "no_epsilon",
    {" + self.epsilon": ""},
    "epsilon is never added to the root, so a gradient of 0 makes it divide 0 by 0.",
    credit=0.75,
)
adam.edit("no_root", {"np.sqrt(": "("}, "it divides by the average square, and not by its root.")
adam.edit(
    "not_squared",
    {"gradient**2": "gradient"},
    "`s` averages the gradient itself. It needs the gradient's square.",
)
adam.edit(
    "beta_times_t",
    {"**self.t": " * self.t"},
    "the corrections multiply each beta by t. They need beta to the power t.",
    credit=0.65,
)
adam.edit(
    "whole_gradient",
    {"(1 - self.beta1) * ": ""},
    "`m` adds the whole gradient, as a velocity does. An average takes only a share, 1 - beta1.",
)
adam.edit(
    "whole_gradient_and_square",
    {"(1 - self.beta1) * ": "", "(1 - self.beta2) * ": ""},
    "`m` and `s` add the whole of each new value. An average takes only a share, 1 - beta.",
)
adam.edit(
    "averages_forgotten",
    {"self.beta1 * self.m + ": "", "self.beta2 * self.s + ": ""},
    "the averages start from 0 at every step.\n"
    "Set them to 0 only in `__init__`, and store each new value on `self`.",
    credit=0.5,
)
adam.edit("uphill", {"weights - ": "weights + "}, UPHILL)
adam.edit("step_alone", {"return weights - ": "return "}, STEP_ALONE, credit=0.55)
adam.edit("shared", {"self.t": "type(self).t"}, SHARED, credit=0.7)
