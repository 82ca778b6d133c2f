"""Notebook 4: automatic gradients."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, MultipleChoice, Rng, ShortAnswer, solved

from .stand_in import value_for

Value = solved("Value")

MultipleChoice(
    "best_nudge",
    {
        "a": "The change is clear, but the curve bends over so wide a stretch. See the picture.",
        "c": "That is true on paper. But a computer keeps about 16 digits. What is left when you "
        "subtract two costs that agree in 15 of them?",
        "d": "That holds for a straight line. On a curve, the slope changes within the nudge.",
    },
    explanation="It is small enough to follow the curve, and large enough to survive rounding.",
)
ShortAnswer(
    "slope_for_a",
    {
        3: "That is the path through c. There is a second arrow from a.",
        1: "That is the direct arrow. a also changes c, and c changes d.",
        5: "Along one path the slopes multiply. The path through c gives 3 × 1.",
        8: "That is d itself. Work out d again with a = 2.1. How much did it grow?",
    },
    explanation="The path through c gives 3 × 1, and the direct arrow gives 1. The sum is 4.",
)

measure = Exercise(
    "numerical_gradient",
    hints=[
        "Loop over the positions of `w`. Each position needs two calls of `f`.",
        "For each position, make two fresh copies of `w`. Change only that position in each.",
        "`raised = w.copy()` and `raised[i] += h`, and the same for `lowered`. Then\n"
        "`slopes[i] = (f(____) - f(____)) / (2 * h)`",
    ],
    explanation="Fresh copies mean that no nudge is left behind for the next entry. Nudging both "
    "ways is far more exact than one way, because the bend of the curve cancels.",
    examples=[Case("the lesson's example", lambda w: w[0] ** 2 * w[1], np.array([3.0, 2.0]), 0.1)],
)


@measure.cases
def curves(rng: Rng, hidden: bool) -> Iterator[Case]:
    for h in (0.05, 0.002) if hidden else (0.5, 0.001):
        w = rng.uniform(-1, 1, 4 if hidden else 6).round(2) * (1 if hidden else 3)
        yield Case("entries that affect each other", lambda w: np.sin(np.cumsum(w)).sum(), w, h)
    w[:4] = 0, w[1], 0, w[1]
    yield Case("zeros and equal entries", lambda w: np.sin(np.cumsum(w)).sum(), w, 0.01)


@measure.right
def by_rows(f: Any, w: Array, h: float) -> Any:
    return [(f(w + nudge) - f(w - nudge)) / h / 2 for nudge in h * np.eye(w.size)]


@measure.right
def in_place(f: Any, w: Array, h: float) -> Any:
    slopes = np.zeros_like(w)
    for i, old in enumerate(w):
        for sign in 1, -1:
            w[i] = old + sign * h
            slopes[i] += sign * f(w) / (2 * h)
        w[i] = old
    return slopes


measure.edit(
    "no_copies",
    {"w.copy(), w.copy()": "w, w"},
    "every slope is 0, because `f` gets the same numbers twice.\n"
    "Are the raised and the lowered array one array with two names? Use `w.copy()`.",
)
measure.edit(
    "one_sided",
    {"f(lowered)) / (2 * h)": "f(w)) / h"},
    "it nudges only upwards, which is less exact. Nudge both ways, and divide by 2h.",
)
measure.edit(
    "all_at_once",
    {"raised[i]": "raised", "lowered[i]": "lowered"},
    "it nudges all the entries together. Nudge one, and hold the others still.",
    credit=0.4,
)


@measure.mistake(
    "each entry is left lowered, so the later slopes are measured at another place.\n"
    "Put the entry back before you go on to the next, or nudge fresh copies of `w`.",
    credit=0.7,
)
def nudge_left_behind(f: Any, w: Array, h: float) -> Any:
    slopes = []
    for nudge in h * np.eye(w.size):
        slopes.append((f(w + nudge) - f(w - nudge)) / (2 * h))
        w = w - nudge
    return np.array(slopes)


@measure.mistake(
    "the two copies keep the nudges of all the earlier entries.\n"
    "Make fresh copies of `w` inside the loop, for each entry.",
    credit=0.65,
)
def nudges_pile_up(f: Any, w: Array, h: float) -> Any:
    return np.array([(f(w + nudges) - f(w - nudges)) / (2 * h) for nudges in h * np.tri(w.size)])


def slope(result: Any, source: Any) -> Any:
    """By every path, so that the order of the links does not matter."""
    if result is source:
        return 1
    total = 0
    for link in result.links:
        if not hasattr(link, "__len__"):
            raise TypeError("`links` is not a list of pairs")
        earlier, local = link
        if hasattr(local, "links") and hasattr(earlier, "links"):
            raise TypeError("a local slope is a Value")
        total += local * slope(earlier, source)
    return total


NO_LIST = (
    "the links are not a list of pairs.\n"
    "A single link also needs both kinds of brackets: `[(source, slope)]`."
)


value = Exercise(
    "Value",
    hints=[
        "Copy the line in `__sub__`. Only the arithmetic and the two local slopes change.",
        "In a product, the slope for each factor is the other factor's `data`. The sigmoid has "
        "one link, so its list holds one pair.",
        "`return Value(self.data * other.data, [(self, ____), (other, ____)])`\n"
        "For the sigmoid, work out `s` from `self.data`, and `return Value(s, [(self, ____)])`.",
    ],
    explanation="Each method knows only its own slopes. A link holds the `Value` itself, and not "
    "its number, so that the gradient can find its way back there.",
)


@value.steps
def adding(Value: Any, a_data: float, b_data: float) -> Iterator[Any]:
    a, b = Value(a_data), Value(b_data)
    sum_and_its_slopes = [(a + b).data, slope(a + b, a), slope(a + b, b)]
    yield sum_and_its_slopes
    difference_and_its_slopes = [(a - b).data, slope(a - b, a), slope(a - b, b)]
    yield difference_and_its_slopes
    yield (a + b).grad


@value.steps
def multiplying(Value: Any, a_data: float, b_data: float) -> Iterator[Any]:
    a, b = Value(a_data), Value(b_data)
    yield (a * b).data
    slopes_of_a_times_b = [slope(a * b, a), slope(a * b, b)]
    yield slopes_of_a_times_b
    slope_of_a_times_a = slope(a * a, a)
    yield slope_of_a_times_a


@value.steps
def the_sigmoid(Value: Any, a_data: float, b_data: float) -> Iterator[Any]:
    for a in Value(a_data), Value(b_data):
        yield a.sigmoid().data
        slope_of_the_sigmoid = slope(a.sigmoid(), a)
        yield slope_of_the_sigmoid


def neuron(Value: Any, a_data: float, b_data: float) -> Iterator[Any]:
    weights, cost = [Value(a_data), Value(b_data), Value(-0.99977125)], Value(0)
    for *features, label in [(0, 0, 1, 0), (1, 1, 1, 1), (1, 0, 1, 1), (0, 1, 1, 0)]:
        terms = [weight * Value(x) for weight, x in zip(weights, features, strict=True)]
        error = Value(label) - (Value(0.005) * (terms[0] + terms[1] + terms[2])).sigmoid()
        cost = cost + Value(0.5) * error * error
    slopes_of_a_whole_neuron = [slope(cost, weight) for weight in weights]
    yield slopes_of_a_whole_neuron


@value.cases
def pairs(rng: Rng, hidden: bool) -> Iterator[Case]:
    if hidden:
        first, second = rng.uniform(0.2, 1.4, 2).round(2).tolist()
        yield Case("other numbers", first, -second)
        yield Case("the neuron with other weights", -first, second, steps=neuron)
    else:
        yield Case("the lesson's example", 2, 3)
        yield Case("negative numbers", -1.5, -4.25)
        yield Case("the first assignment's neuron", -0.16595599, 0.44064899, steps=neuron)
    large = 25.0 if hidden else 30.0
    for pair in (0.0, -large), (large, 0.0):
        yield Case("zero and a large number", *pair)


@value.right
class OtherOrder:
    def __init__(self, data: float, links: Any = ()) -> None:
        self.data, self.links, self.grad = data, links, 0.0

    def __sub__(self, other: Any) -> Any:
        return self + other * OtherOrder(-1)

    def __add__(self, other: Any) -> Any:
        return OtherOrder(other.data + self.data, ([other, 1.0], [self, 1.0]))

    def __mul__(self, other: Any) -> Any:
        return OtherOrder(other.data * self.data, ((other, self.data), (self, other.data)))

    def sigmoid(self) -> Any:
        half = np.tanh(self.data / 2)
        return OtherOrder((1 + half) / 2, [(self, (1 - half**2) / 4)])


value.edit(
    "own_factor",
    {"(self, other.data), (other, self.data)": "(self, self.data), (other, other.data)"},
    "in `__mul__`, each factor has its own number as its slope.\n"
    "In a × b, the slope for a is b: it is the other factor.",
    credit=0.7,
)
value.edit(
    "slopes_of_a_sum",
    {"(self, other.data), (other, self.data)": "(self, 1), (other, 1)"},
    "in `__mul__`, both slopes are 1, as in a sum. How much does a × b grow when a grows by 1?",
    credit=0.65,
)
value.edit(
    "slope_from_the_input",
    {"s * (1 - s)": "self.data * (1 - self.data)"},
    "the sigmoid's slope is made from its input. It is s(1 - s), where s is its result.",
    credit=0.75,
)
value.edit(
    "links_hold_numbers",
    {"[(self, ": "[(self.data, ", "(other, ": "(other.data, "},
    "a link starts with a plain number, so the way back is lost.\n"
    "Its first item is the `Value` itself: `self` or `other`, without `.data`.",
)
value.edit(
    "slope_is_a_value",
    {"(self, other.data), (other, self.data)": "(self, other), (other, self)"},
    "a local slope is a whole `Value`, but it must be a plain number.\n"
    "Make the second item of each link from `.data`, as in `other.data`.",
    credit=0.7,
    sign="a local slope is a Value",
)
value.edit(
    "link_without_a_list",
    {"[(self, s * (1 - s))]": "(self, s * (1 - s))"},
    NO_LIST,
    credit=0.75,
    sign="`links` is not a list of pairs",
)

back = Exercise(
    "backpropagate",
    hints=[
        "Clear every `grad`, and set the result's to 1. Then go from last to first, so that a "
        "`Value` has all its shares before it passes any on.",
        "`tape[-1]` is the result. The walk is a loop inside a loop: values, then links. "
        "`for source, slope in value.links:` gives each link's parts.",
        "Inside `for value in reversed(tape):` and the loop over its links, write\n"
        "`source.grad += ____ * ____`",
    ],
    explanation="`+=` adds up the paths, and that is why old gradients must be cleared first. Each "
    "link is used once, so the walk back takes about as long as the calculation did.",
    examples=[Case("the lesson's example", [[], [], [[0, 3], [1, 2]], [[2, 1], [0, 1]]])],
)


@back.steps
def repeatedly(backpropagate: Any, tape_links: list[Any]) -> Iterator[Any]:
    """There is a list for each item of the tape, of [its source's place, the local slope]."""
    tape: list[Any] = []
    for own in tape_links:
        tape.append(value_for(backpropagate, 7, [(tape[place], local) for place, local in own]))
    given = list(tape)
    backpropagate(given)
    grad_of_each_value_on_the_tape = [value.grad for value in tape]
    yield grad_of_each_value_on_the_tape
    backpropagate(given)
    grad_of_each_value_after_a_second_call = [value.grad for value in tape]
    yield grad_of_each_value_after_a_second_call
    backpropagate(tape[:-1])  # This result still has a gradient from the longer tape.
    grad_of_each_value_after_a_call_without_the_last = [value.grad for value in tape[:-1]]
    yield grad_of_each_value_after_a_call_without_the_last


@back.cases
def graphs(rng: Rng, hidden: bool) -> Iterator[Case]:
    links: list[Any] = [[]]
    largest = 1 if hidden else 3
    for place in range(1, 5 if hidden else 6):
        sources = place - 1, int(rng.integers(place))
        links.append([[source, round(rng.uniform(-largest, largest), 2)] for source in sources])
    yield Case("a longer tape, with values that are used several times", links)
    last = len(links) - 1
    more = [[[last, 2]], [[last, 1], [last + 1, 0], [0, -0.5]]]
    yield Case("a slope of 0, and a value with three links", links + more)


@back.right
def by_popping(tape: list[Any]) -> Any:
    for value in tape:
        value.grad = float(value is tape[-1])
    tape = list(tape)
    while tape:
        value = tape.pop()
        for link in value.links:
            link[0].grad = link[0].grad + link[1] * value.grad
    return value


@back.right
def by_gathering(tape: list[Any]) -> None:
    tape[-1].grad = 1
    for value in tape[-2::-1]:
        value.grad = sum(v.grad * s for v in tape for source, s in v.links if source is value)


back.edit(
    "one_path_only",
    {"+=": "="},
    "a Value that is used twice keeps only one of its shares. Add each share to its `grad`.",
)
back.edit(
    "not_cleared",
    {"value.grad = 0": "pass"},
    "a second call adds to the gradients of the first. Set every `grad` to 0 at the start.",
    credit=0.75,
)
back.edit(
    "walks_forwards",
    {"reversed(tape)": "tape"},
    "it walks from first to last, so a Value passes on its `grad` before it has received it.\n"
    "Start at the result.",
)
back.edit(
    "local_slopes_only",
    {"value.grad * slope": "slope"},
    "it passes on the local slope alone. The chain rule multiplies it by the Value's own `grad`.",
    credit=0.5,
)
back.edit(
    "never_started",
    {"tape[-1].grad = 1": "pass"},
    "the result's own `grad` is 0 when the walk starts, so every other stays 0 too.\n"
    "Set it to 1, and only after the clearing.",
)
back.edit(
    "overwrites",
    {"reversed(tape)": "tape.reverse() or tape"},
    "it changes the list `tape` itself, so a second call goes wrong.\n"
    "`tape.reverse()` and `tape.pop()` do that. `reversed(tape)` leaves the list alone.",
    credit=0.8,
)

log = Exercise(
    "log",
    hints=[
        "It has the same form as the method `sigmoid`, with `x` in the place of `self`.",
        "Both the result and the slope are made from the plain number `x.data`.",
        "`return Value(np.log(____), [(x, ____)])`",
    ],
    explanation="The slope is large where x is small. So the cross-entropy pushes hardest where "
    "the right class got a low probability.",
    examples=[Case("the lesson's example", 4), Case("a probability", 0.02)],
)


@log.cases
def sizes(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield Case("a large number", round(rng.uniform(2, 900), 2) if hidden else 5000.5)
    yield Case("a tiny probability", 3e-18 if hidden else 1e-20)


@log.steps
def of_a_value(log: Any, number: float) -> Iterator[Any]:
    x = value_for(log, number)
    yield log(x).data
    local_slope_for_x = slope(log(x), x)
    yield local_slope_for_x


@log.right
def with_math(x: Any) -> Any:
    import math

    return Value(math.log(x.data), ((x, x.data**-1.0),))


@log.right
def linked_afterwards(x: Any) -> Any:
    result = Value(float(np.log(x.data)))
    result.links = [[x, 1 / x.data]]
    return result


log.edit(
    "slope_from_the_result",
    {"1 / x.data": "1 / np.log(x.data)"},
    "the slope is made from the result, as the sigmoid's was. For the logarithm it is 1 / x.",
)
log.edit(
    "no_link_to_x",
    {"[(x, ": "[(Value(x.data), "},
    "no gradient gets back to `x`. The link must hold `x` itself, and not a copy of it:\n"
    "`[(x, slope)]`.",
)
log.edit(
    "link_holds_a_number",
    {"[(x, ": "[(x.data, "},
    "the link starts with a plain number, so the way back is lost.\n"
    "Its first item is the `Value` itself, without `.data`.",
)
log.edit(
    "calculates_with_the_value",
    {"1 / x.data": "1 / x"},
    "it calculates with `x` itself, which is a `Value` and not a plain number.\n"
    "Use `x.data`, both in the logarithm and in the slope.",
    credit=0.65,
    sign="unsupported operand.*'Value'|type Value which has no callable|real number, not Value",
)
log.edit(
    "link_without_a_list",
    {"[(x, ": "(x, ", ")])": "))"},
    NO_LIST,
    credit=0.7,
    sign="`links` is not a list of pairs",
)
