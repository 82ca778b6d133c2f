"""`sigmoid` and `relu`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .common import BY_RULE, WHOLE_ARRAY_TESTED, WIDEST, scores, widest

ONLY_A = "it returns `A` alone.\nThe way back needs the scores too, so return the pair `A, Z`."
SWAPPED = "the two results are the wrong way round.\nThe activation `A` comes first, then `Z`."
Z_LOST = (
    "the second result is the activation again, so the scores are lost.\n"
    "Put the activation in a new array, and hand `Z` back as it came."
)

squash = Exercise(
    "sigmoid",
    rule=rules.sigmoid_and_scores,
    hints=[
        "It is the curve of the first assignment without the 0.005, and it hands `Z` back too.",
        "NumPy's `np.exp` works on every entry at once. Mind the brackets: the whole of "
        "1 + e^(-Z) is under the line.",
        "`A = 1 / (____ + np.exp(____))`, then return both arrays with a comma between them.",
    ],
    explanation="e to the power 710 is too large for a float, so the scores are clipped first. "
    "The curve is flat long before 500, and nothing is lost. The clipped copy is used only for "
    "`A`: the cache gets the true `Z`.",
    harmless={r"clip\(Z, (-499|-501|-500, 499|-500, 501)": "the curve is flat long before 499"},
)


@squash.cases
def sigmoid_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", np.array([[-2.0, 0.0, 2.0]]))
    yield Case("a table of scores", scores(rng, (4, 5) if hidden else (2, 3)))
    yield Case("a row of larger scores", scores(rng, (1, 7 if hidden else 6), largest=12))
    huge = np.hstack([scores(rng, (1, 2)), rng.uniform(800, 900, (1, 2)) * [-1, 1]])
    yield Case("huge scores", huge, may_clip=True)
    if not hidden:
        yield Case(WIDEST, widest(rng, (5, 8), 1000), may_clip=True)


@squash.right
def plain(Z: Array) -> Any:
    return 1 / (1 + np.exp(-Z)), Z


@squash.right
def through_tanh(Z: Array) -> Any:
    return [(1 + np.tanh(Z / 2)) / 2, Z.copy()]


@squash.right
def clipped_first(Z: Array) -> Any:
    Z = np.clip(Z, -30, 30)
    return 1 / (1 + np.exp(1) ** -Z), Z


@squash.mistake(ONLY_A, credit=0.6)
def sigmoid_without_z(Z: Array) -> Any:
    return 1 / (1 + np.exp(-Z))


@squash.mistake(SWAPPED, credit=0.6)
def sigmoid_pair_swapped(Z: Array) -> Any:
    return Z, 1 / (1 + np.exp(-Z))


@squash.mistake(Z_LOST, credit=0.5)
def sigmoid_overwrites_z(Z: Array) -> Any:
    Z = 1 / (1 + np.exp(-Z))
    return Z, Z


@squash.mistake(
    "this is the first assignment's gentle curve, with its 0.005.\n"
    "Here the curve is the standard one, and a learning rate will set the pace.",
    credit=0.6,
)
def old_slope(Z: Array) -> Any:
    return 1 / (1 + np.exp(-0.005 * Z)), Z


@squash.mistake(
    "the curve falls where it should rise: a large score gives nearly 0.\n"
    "Look at the sign in the exponent.",
    credit=0.5,
)
def mirrored(Z: Array) -> Any:
    return 1 / (1 + np.exp(Z)), Z


@squash.mistake(
    "the results are above 1, because Python divides before it adds.\n"
    "Put brackets round everything that is under the line.",
    credit=0.5,
)
def no_brackets(Z: Array) -> Any:
    return 1 / 1 + np.exp(-Z), Z


@squash.mistake(
    "ordinary scores are right, but a huge one gives NaN: infinity divided by infinity.\n"
    "The form in the lesson, with 1 above the line, cannot do that.",
    credit=0.75,
)
def infinity_over_infinity(Z: Array) -> Any:
    return np.exp(Z) / (1 + np.exp(Z)), Z


@squash.mistake(
    "a function for one number, such as `math.exp`, was given a whole array.\n"
    "NumPy has one of the same name that works on every entry.",
    sign=r"TypeError: only .* arrays can be converted to Python scalars",
)
def one_number_at_a_time(Z: Array) -> Any:
    import math

    return 1 / (1 + math.exp(-Z)), Z


@squash.mistake(
    "the results are close, but not exact.\n"
    "Did you type in a rounded number for e? `np.exp` has it in full.",
    credit=0.8,
    sign=BY_RULE,
)
def typed_e(Z: Array) -> Any:
    return 1 / (1 + 2.718**-Z), Z


@squash.mistake(
    "ordinary scores may work, but a huge one makes Python's own arithmetic give up.\n"
    "NumPy's `np.exp` carries on, and takes the whole array at once.",
    credit=0.75,
    sign="OverflowError",
)
def overflow_stops_it(Z: Array) -> Any:
    import math

    return np.array([[1 / (1 + math.exp(-z)) for z in row] for row in Z]), Z


rectify = Exercise(
    "relu",
    rule=rules.activation_and_scores,
    hints=[
        "Each entry becomes the larger of two numbers: itself, and 0.",
        "`np.max` finds the one largest entry of an array. You want its neighbour in NumPy, "
        "which compares two things entry by entry and makes a new array.",
        "`A = np.maximum(____, ____)`, then return it together with `Z`.",
    ],
    explanation="`np.maximum` compares entry by entry and makes a new array, so `Z` keeps its "
    "negative scores for the cache.",
)


@rectify.cases
def relu_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", np.array([[-2.7, 0.0, 1.5]]))
    yield Case("a table of scores", scores(rng, (4, 5) if hidden else (2, 3)))
    yield Case("a column of large scores", scores(rng, (7 if hidden else 6, 1), largest=900))
    if not hidden:
        yield Case(WIDEST, widest(rng, (8, 6), 1000))


@rectify.right
def masked(Z: Array) -> Any:
    return Z * (Z > 0), Z


@rectify.right
def entry_by_entry(Z: Array) -> Any:
    return np.array([[max(0, z) for z in row] for row in Z]), Z


@rectify.right
def zeroed_copy(Z: Array) -> Any:
    A = Z.copy()
    A[A < 0] = 0
    return A, Z


@rectify.mistake(ONLY_A, credit=0.6)
def relu_without_z(Z: Array) -> Any:
    return np.maximum(0, Z)


@rectify.mistake(SWAPPED, credit=0.6)
def relu_pair_swapped(Z: Array) -> Any:
    return Z, np.maximum(0, Z)


@rectify.mistake(f"{Z_LOST} (`A = Z` makes no copy.)", credit=0.6)
def relu_overwrites_z(Z: Array) -> Any:
    A = Z
    A[A < 0] = 0
    return A, Z


@rectify.mistake("it keeps the negative scores and zeroes the positive ones.\nTurn it round.")
def keeps_negatives(Z: Array) -> Any:
    return np.minimum(0, Z), Z


@rectify.mistake("every positive score becomes 1.\nReLU lets a positive score through unchanged.")
def step(Z: Array) -> Any:
    return (Z > 0) * 1.0, Z


@rectify.mistake("scores above 1 are cut down to 1.\nReLU has no upper limit.", credit=0.5)
def capped_at_one(Z: Array) -> Any:
    return np.clip(Z, 0, 1), Z


@rectify.mistake("negative scores become positive.\nReLU turns them into 0.")
def absolute_value(Z: Array) -> Any:
    return np.abs(Z), Z


@rectify.mistake(
    "it finds the largest entry of each column: `np.max` reads the 0 as an axis.\n"
    "Which NumPy function compares each entry with 0?"
)
def largest_of_each_column(Z: Array) -> Any:
    return np.max(Z, 0), Z


@rectify.mistake(
    "an array was given where NumPy expects an axis, as in `np.max(0, Z)`.\n"
    "`np.max` searches one array. Which function compares two things entry by entry?",
    sign=r"TypeError: only integer scalar arrays",
)
def array_as_axis(Z: Any) -> Any:
    return np.max(0, Z), Z


@rectify.mistake(
    "Python's own `max` and `if` decide once, and `Z` needs a decision for every entry.\n"
    "Use a NumPy function that works entry by entry.",
    sign=WHOLE_ARRAY_TESTED,
)
def one_decision_for_all(Z: Any) -> Any:
    return max(0, Z), Z
