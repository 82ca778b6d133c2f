"""Notebook 3: faster training. Its optimisers are in optimisers.py."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, MultipleChoice, Rng, ShortAnswer, solved

from . import rules

minibatches = solved("minibatches")

ShortAnswer(
    "first_cost",
    {
        0.693: "That is the cost of guessing between two classes. What is p with ten?",
        0.1: "That is the probability p. The cost is minus its natural logarithm.",
        0.9: "That is how often a guess is wrong. The cost is -ln p, with p for the right class.",
        1: "That is the logarithm to base 10. Use the natural one, `np.log`.",
        -2.303: "That is ln p. The cost has a minus sign in front, so it is never negative.",
    },
    explanation="Each class gets p = 0.1, and -ln 0.1 is 2.30. A new network should start near it.",
)
MultipleChoice(
    "batch_race",
    {
        "a": "It is exact only for the place where you stand. How many steps does each run take?",
        "c": "They do read the same data. But the weights change only at a step. Count the steps.",
        "d": "Fewer samples give a rougher gradient, as asking fewer people gives a rougher poll.",
    },
    explanation="They take 380 rough steps, where the one batch takes 10 exact ones.",
)


def scores(rng: Rng, hidden: bool) -> Iterator[tuple[str, Array]]:
    Z = rng.uniform(-3, 3, (4, 6) if hidden else (5, 10)).round(1)
    yield "several samples", Z
    yield "more samples than classes", Z.T
    far = 1500 if hidden else 3000
    yield "scores in the thousands", Z + np.linspace(-far, far, len(Z))[:, None]
    yield "scores that are far apart", Z + np.linspace(-far, far, Z.shape[1])


softmax = Exercise(
    "softmax",
    hints=[
        "Three steps, each for every row separately: subtract the largest, take powers, divide.",
        "`Z.max(axis=1, keepdims=True)` is a column with each row's largest score. The sum "
        "needs the same two options.",
        "`powers = np.exp(Z - ____)`, and then `return powers / powers.sum(____)`",
    ],
    explanation="After the shift, each row's largest power is exactly 1. So nothing overflows, and "
    "no sum is 0.",
    examples=[Case("the lesson's example", np.array([[1.0, 2.0, 3.0]]))],
)
softmax.cases(lambda rng, hidden: (Case(title, Z) for title, Z in scores(rng, hidden)))


@softmax.right
def row_by_row(Z: Array) -> Any:
    return [np.exp(row - max(row)) / sum(np.exp(row - max(row))) for row in Z]


@softmax.right
def in_place(Z: Array) -> Any:
    Z -= np.logaddexp.reduce(Z, axis=1)[:, None]
    return np.exp(Z)


NO_SHIFT = {"Z - Z.max(axis=1, keepdims=True)": "Z"}
ONE_SHIFT = {"Z.max(axis=1, keepdims=True)": "Z.max()"}
OVERFLOWS = "the formula is right, but large scores overflow.\nSubtract each row's largest first."
VANISHES = (
    "it subtracts the largest score of the whole array. In a much lower row, every power "
    "then rounds to 0.\nSubtract each row's own largest score."
)
softmax.edit("overflows", NO_SHIFT, OVERFLOWS)
softmax.edit("one_shift_for_all", ONE_SHIFT, VANISHES, credit=0.7)
softmax.edit(
    "sum_not_shifted",
    {"powers.sum": "np.exp(Z).sum"},
    "the scores are shifted above the line, but not in the sum. Use the same ones for both.",
)
softmax.edit(
    "only_sum_shifted",
    {"powers / powers.sum": "np.exp(Z) / np.exp(shifted).sum"},
    "the scores are shifted in the sum, but not above the line. Use the same ones for both.",
)
softmax.edit(
    "one_sum_for_all",
    {"powers.sum(axis=1, keepdims=True)": "powers.sum()"},
    "the whole array adds up to 1. Each row is one sample, and should add up to 1 by itself.",
)

cost = Exercise(
    "softmax_cost",
    hints=[
        "Work on the shifted scores, `Z` minus each row's largest. You do not need `softmax`.",
        "Make two flat arrays with an entry for each sample: the logarithm of its sum of powers, "
        "and its shifted score for the right class.",
        "`log_sums = np.log(np.exp(shifted).sum(axis=1))` and "
        "`right = shifted[np.arange(len(y)), ____]`.\nReturn the mean of their difference.",
    ],
    explanation="The right class's score never goes through `exp`, so it cannot round to 0. This "
    "is why the libraries' cost functions ask for scores, and not for probabilities.",
    examples=[Case("the lesson's example", np.array([[1.0, 2.0, 3.0]] * 2), np.array([2, 0]))],
)


@cost.cases
def labelled(rng: Rng, hidden: bool) -> Iterator[Case]:
    for title, Z in scores(rng, hidden):
        yield Case(title, Z, rng.permutation(np.linspace(0, Z.shape[1] - 1, len(Z)).astype(int)))
    Z = rng.uniform(-2, 2, (3, 5)).round(1)
    yield Case("a batch in which some classes are missing", Z, np.array([1, 2, 1]))
    yield Case("a single sample", Z[:1], np.array([0]))


@cost.right
def sample_by_sample(Z: Array, y: Array) -> Any:
    return sum(np.logaddexp.reduce(Z[row]) - Z[row, y[row]] for row in range(len(y))) / len(y)


@cost.right
def one_hot(Z: Array, y: Array) -> Any:
    Z -= Z.max(axis=1)[:, None]
    log_p = Z - np.log(np.exp(Z).sum(axis=1))[:, None]
    return -np.sum(np.eye(Z.shape[1])[y] * log_p) / len(Z)


cost.edit("overflows", NO_SHIFT, OVERFLOWS)
cost.edit("one_shift_for_all", ONE_SHIFT, VANISHES, credit=0.7)
cost.edit(
    "whole_columns",
    {"[np.arange(len(y)), y]": "[:, y]"},
    "it picks whole columns of scores, as `Z[:, y]` does, so each sample meets every label.\n"
    "Pick one entry from each row: give the row numbers, `np.arange(len(y))`, in place of `:`.",
)
cost.edit(
    "log_of_softmax",
    {"log_sums - right_scores": "-np.log(softmax(Z)[np.arange(len(y)), y])"},
    "it takes the logarithm of a probability that has been rounded to 0.\n"
    "Use the lesson's formula, which works on the scores.",
)

batches = Exercise(
    "minibatches",
    rule=rules.shuffled_batches,
    hints=[
        "Shuffle the row numbers, not the data. The same numbers then pick from both `X` and `y`.",
        "With `order = rng.permutation(len(y))`, a batch is a slice of `order`. A slice that runs "
        "past the end simply stops there.",
        "`for start in range(0, len(y), size):` take `rows = order[start : ____]`, and append "
        "`(X[rows], ____)`.",
    ],
    explanation="One shuffled list of row numbers keeps each row with its label, and leaves the "
    "data as it was. `rng` moves on at every call, so each epoch gets a new order.",
)


@batches.steps
def three_calls(minibatches: Any, X: Array, y: Array, size: int) -> Iterator[Any]:
    rng = np.random.default_rng(0)
    batches_of_the_first_call = list(minibatches(X.copy(), y.copy(), size, rng))
    yield batches_of_the_first_call
    first = repr(batches_of_the_first_call)
    batches_of_the_second_call = list(minibatches(X.copy(), y.copy(), size, rng))
    yield batches_of_the_second_call
    X_after, y_after = X.copy(), y.copy()
    again = list(minibatches(X_after, y_after, size, np.random.default_rng(0)))
    the_same_seed_gives_the_same_batches = repr(again) == first
    yield the_same_seed_gives_the_same_batches
    X_and_y_still_match = np.array_equal(X_after[y_after.argsort()], X[y.argsort()])
    yield X_and_y_still_match


def different_deals(minibatches: Any, X: Array, y: Array, size: int) -> Iterator[int]:
    rng = np.random.default_rng(0)
    deals = (minibatches(X.copy(), y.copy(), size, rng) for _ in range(100))
    groups = {tuple(frozenset(np.ravel(batch[-1])) for batch in deal) for deal in deals}
    number_of_different_mixtures = len(groups)
    yield number_of_different_mixtures


@batches.cases
def tables(rng: Rng, hidden: bool) -> Iterator[Case]:
    sizes = {
        "one row is left over": (31, 10) if hidden else (5, 2),
        "some rows are left over": (23, 10) if hidden else (26, 8),
        "no rows are left over": (33, 11) if hidden else (36, 12),
        "a size above the number of rows": (21, 25) if hidden else (24, 32),
    }
    for title, (n, size) in sizes.items():
        yield Case(title, rng.permutation(3 * n).reshape(n, 3) / 4, np.arange(n), size)
    five = rng.integers(0, 10, (5, 3)), np.arange(5), 2
    yield Case("any row can land in any batch", *five, steps=different_deals, rule=rules.well_mixed)


@batches.right
def as_a_generator(X: Array, y: Array, size: int, rng: Rng) -> Any:
    order = np.argsort(rng.random(len(X)))
    for rows in np.split(order, range(size, len(X), size)):
        yield [X[rows], y[rows]]


@batches.right
def shuffled_in_place(X: Array, y: Array, size: int, rng: Rng) -> Any:
    order = np.arange(len(y))
    rng.shuffle(order)
    X[:], y[:] = X[order], y[order]
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


batches.edit(
    "labels_left_behind",
    {"y[rows]": "y[start : start + size]"},
    "the rows no longer have their own labels.\nUse one shuffled order for both `X` and `y`.",
    credit=0.4,
)
batches.edit(
    "spoils_the_data",
    {"    return batches": "    X[:] = X[order]\n    return batches"},
    "it changes the `X` or `y` that it was given, so their rows no longer match in the next "
    "epoch.\nPick rows with `X[rows]` and `y[rows]`, which make new arrays.",
    credit=0.7,
)
batches.edit(
    "drops_the_rest",
    {"0, len(y), size": "0, len(y) - size + 1, size"},
    "the last batch is missing. The rows that are left over form a smaller batch.",
    credit=0.7,
)
batches.edit(
    "evened_out",
    {"order[start : start + size]": "np.array_split(order, -(-len(y) // size))[start // size]"},
    "the rows are shared out evenly, as `np.array_split` does when given a number of pieces.\n"
    "Every batch but the last needs exactly `size` rows.",
    credit=0.8,
)
batches.edit(
    "repeats_rows",
    {"rng.permutation(len(y))": "rng.integers(0, len(y), len(y))"},
    "some rows appear twice, and others never.\nShuffle once, and cut that one order into pieces.",
    credit=0.5,
)
batches.edit(
    "not_shuffled",
    {"rng.permutation": "np.arange"},
    "the batches take the rows in their first order. Shuffle the rows before you cut them.",
)
batches.edit(
    "same_order",
    {"rng.permutation": "np.random.default_rng(0).permutation"},
    "every call gives the same order. Use the `rng` that you are given, and set no seed.",
    credit=0.75,
)
batches.edit(
    "partly_shuffled",
    {"rng.permutation(len(y))": "np.roll(np.arange(len(y)), rng.integers(1, len(y)))"},
    "the rows are only partly shuffled, so most mixtures of rows never occur.\n"
    "Put all the rows into one random order, and then cut it.",
    credit=0.65,
)
batches.edit(
    "labels_become_floats",
    {"y[rows]": "y[rows].astype(float)"},
    "the labels have become floats, so they can no longer pick a class's score.\n"
    "Joining `X` and `y` into one array does that. Pick the rows from each separately.",
    credit=0.8,
)
batches.edit(
    "ignores_rng",
    {"rng.permutation": "np.random.permutation"},
    "the order does not come from `rng`, so a run cannot be repeated.\n"
    "Shuffle with the `rng` that you are given, for example with `rng.permutation`.",
    credit=0.8,
)


class Stepper:
    """An optimiser that counts its steps."""

    def __init__(self, rate: float) -> None:
        self.rate, self.steps = rate, 0

    def step(self, weights: Any, gradient: Any) -> Any:
        self.steps += 1
        return weights - self.rate * gradient


epoch = Exercise(
    "train_epoch",
    hints=[
        "It is one loop over the batches, with two things to do for each: gradient, then step.",
        "`for X_batch, y_batch in minibatches(X, y, size, rng):` gives you each pair. Store the "
        "result of each step in `weights`, so that the next batch starts from there.",
        "In the loop: `slopes = gradient(weights, ____, ____)`, then "
        "`weights = optimiser.step(____, ____)`.\nReturn after the loop.",
    ],
    explanation="The loop knows nothing about the model or the optimiser. That is why the same "
    "three lines will serve for momentum and Adam.",
)


@epoch.steps
def one_epoch(train_epoch: Any, weights: Array, X: Array, y: Array, size: int) -> Iterator[Any]:
    optimiser, rng, batches = Stepper(0.1), np.random.default_rng(0), []

    def gradient(weights: Array, X_batch: Array, y_batch: Array) -> Array:
        batches.append((np.sum(X_batch.T * y_batch), list(y_batch)))
        return weights / 5 - 1  # the same for any order of the rows

    whole = np.sum(X.T * y)
    weights_that_you_return = train_epoch(gradient, optimiser, weights, X, y.copy(), size, rng)
    yield weights_that_you_return
    number_of_optimiser_steps = optimiser.steps
    yield number_of_optimiser_steps
    sizes_of_the_batches_given_to_gradient = sorted(len(labels) for _, labels in batches)
    yield sizes_of_the_batches_given_to_gradient
    each_row_is_used_once_with_its_label = bool(sum(total for total, _ in batches) == whole)
    yield each_row_is_used_once_with_its_label
    if len(y) > 20:
        the_rows_are_shuffled = [label for _, labels in batches for label in labels] != list(y)
        yield the_rows_are_shuffled


def follows_rng(train_epoch: Any, X: Array, y: Array) -> Iterator[bool]:
    """False if the order changes with the same seed, or is shuffled but stays with another."""

    def order(seed: int) -> list[int]:
        labels: list[int] = []

        def gradient(weights: Array, X_batch: Array, y_batch: Array) -> Array:
            labels.extend(y_batch)
            return weights

        rng = np.random.default_rng(seed)
        train_epoch(gradient, Stepper(0.1), np.ones(3), X.copy(), y.copy(), 12, rng)
        return labels

    first = order(0)
    is_shuffled = first[: len(y)] != list(y)
    the_order_comes_from_rng = first == order(0) and (first != order(1) or not is_shuffled)
    yield the_order_comes_from_rng


def five_epochs(train_epoch: Any, X: Array, y: Array, X_new: Array, y_new: Array) -> Iterator[Any]:
    def gradient(weights: Array, X_batch: Array, y_batch: Array) -> Array:
        """For ten linear outputs and their squared error."""
        return np.tensordot(X_batch, X_batch.dot(weights) - np.eye(10)[y_batch], (0, 0))

    weights, optimiser, rng = np.zeros((64, 10)), Stepper(0.003), np.random.default_rng(0)
    for _ in range(5):
        weights = train_epoch(gradient, optimiser, weights, X / 16, y.copy(), 16, rng)
    accuracy_on_new_digits = float(np.mean(X_new.dot(weights).argmax(axis=1) == y_new))
    yield accuracy_on_new_digits


@epoch.cases
def data(rng: Rng, hidden: bool) -> Iterator[Case]:
    from sklearn.datasets import load_digits  # slow, and no other exercise needs it

    for n, size in [(23, 6)] if hidden else [(5, 2), (30, 4)]:
        weights, X = (
            rng.uniform(1, 4, 3).round(1) if hidden else np.array([-2.0, 0.5, 9.0]),
            rng.integers(0, 10, (n, 3)),
        )
        yield Case("a small table", weights, X, np.arange(n), size)
    yield Case(
        "the order comes from `rng`", X, np.arange(n), steps=follows_rng, rule=rules.repeatable
    )
    pixels, digits = load_digits(return_X_y=True)
    seen, new = np.split(rng.permutation(len(digits))[:600], [300])
    arrays = pixels[seen].astype(int), digits[seen], pixels[new].astype(int), digits[new]
    yield Case("reading digits", *arrays, steps=five_epochs, rule=rules.reads_digits)


@epoch.right
def own_batches(gradient: Any, optimiser: Any, w: Any, X: Any, y: Any, size: int, rng: Rng) -> Any:
    order = np.argsort(rng.random(len(y)))
    for rows in np.split(order, range(size, len(y), size)):
        w[:] = optimiser.step(w, gradient(w, X[rows], y[rows]))
    return w


@epoch.right
def backwards(gradient: Any, optimiser: Any, w: Any, X: Any, y: Any, size: int, rng: Rng) -> Any:
    for batch in list(minibatches(X, y, size, rng))[::-1]:
        w = optimiser.step(w, gradient(w, *batch))
    return w


epoch.edit(
    "gradient_of_everything",
    {"weights, X_batch, y_batch": "weights, X, y"},
    "every step reads all the data, so nothing is saved. Give `gradient` only the batch.",
    credit=0.5,
)
epoch.edit(
    "ignores_rng",
    {"minibatches(X, y, size, rng)": "minibatches(X, y, size, np.random.default_rng(0))"},
    "the order of the rows does not come from the `rng` that it is given.\n"
    "Pass that `rng` on to `minibatches`, so that each epoch is new and a run can be repeated.",
    credit=0.75,
)
epoch.edit(
    "shuffles_at_every_step",
    {
        "X_batch, y_batch in minibatches(X, y, size, rng):": "i in range(-(-len(y) // size)):\n"
        "        X_batch, y_batch = list(minibatches(X, y, size, rng))[i]"
    },
    "some rows are used twice in one epoch, and others never.\n"
    "Each call of `minibatches` shuffles again, so call it once, and loop over its result.",
)
epoch.edit(
    "old_gradients",
    {
        "    for X_batch": "    first = weights\n    for X_batch",
        "gradient(weights": "gradient(first",
    },
    "every gradient is taken at the first weights.\nEach batch should start where the last ended.",
    credit=0.5,
)
