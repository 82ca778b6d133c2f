"""A wrong result that is the right one, changed in the same way in every case."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..serialization import Opaque
from .finding import Finding
from .results import Sample
from .scale import NumericArray, Pair, close, scaled
from .structure import as_array, same

Relation = tuple[str, Callable[[Any, Any], Any], str, float]  # name, test, words, credit


def _is_rounded(got: NumericArray, right: NumericArray) -> bool:
    return any(close(got, right.round(places)) for places in range(1, 7))


def _is_whole(got: NumericArray, right: NumericArray) -> bool:
    """It may be right where the input has decimals, and so makes the result have them."""
    cuts: Any = np.trunc, np.floor, np.ceil, np.round
    is_lost = got.size > 1 and not got.any()  # tiny values may have gone in any way
    return close(got, right) or (not is_lost and any(close(got, cut(right)) for cut in cuts))


def _is_unreduced(got: NumericArray, right: NumericArray) -> bool:
    return got.size > 1 == right.size and any(
        close(f(got), right.item()) for f in (np.sum, np.mean)
    )


NUMBERS: list[Relation] = [
    (
        "sign_flipped",
        lambda g, e: close(g, -e),
        "has the right size, but the opposite sign.",
        0.62,
    ),
    ("one_too_high", lambda g, e: close(g, e + 1), "is always 1 too high.", 0.68),
    ("one_too_low", lambda g, e: close(g, e - 1), "is always 1 too low.", 0.68),
    (
        "opposite_result",
        lambda g, e: close(g, 1 - e),
        "is the exact opposite of the right one: 1 minus it, or True in place of False.",
        0.58,
    ),
    (
        "upside_down",
        lambda g, e: close(g * e, e * 0 + 1),
        "is upside down: 1 over the right one.",
        0.55,
    ),
    ("sign_lost", lambda g, e: close(g, abs(e)), "has lost its sign: it is never negative.", 0.6),
    (
        "thresholded",
        lambda g, e: ((e >= 0) & (e <= 1)).all() and close(g, e.round()),
        "holds only 0 and 1, but the numbers in between are wanted here, before any threshold.",
        0.52,
    ),
    ("whole_numbers", _is_whole, "has been cut to whole numbers, so the decimals are lost.", 0.65),
    ("rounded", _is_rounded, "is rounded. Return it with all its decimals.", 0.82),
    ("squared", lambda g, e: close(g, e**2), "is the square of the right one.", 0.6),
    ("square_root", lambda g, e: close(g**2, e), "is the square root of the right one.", 0.6),
    (
        "nearly_right",
        lambda g, e: g.shape == e.shape and np.allclose(g, e, rtol=2e-3, atol=1e-9),
        "is very close, but not exact. Is a constant rounded, or a tiny number added?",
        0.8,
    ),
    (
        "not_combined",
        _is_unreduced,
        "still has a number for each entry. They should be combined into a single number.",
        0.55,
    ),
]


def _is_shuffled(got: list[Any], right: list[Any]) -> bool:
    return len(got) == len(right) and all(got.count(x) == right.count(x) for x in right)


def _has_repeats(got: list[Any], right: list[Any]) -> bool:
    return len(got) >= len(right) and _distinct(got) == right


def _is_part(got: list[Any], right: list[Any]) -> bool:
    rest = iter(right)
    return all(item in rest for item in got)


def _distinct(items: list[Any]) -> list[Any]:
    return [item for place, item in enumerate(items) if item not in items[:place]]


SEQUENCES: list[Relation] = [
    ("reversed", lambda g, e: g == e[::-1], "has the right items, but in reverse order.", 0.68),
    ("last_item_missing", lambda g, e: g == e[:-1], "lacks its last item.", 0.68),
    ("first_item_missing", lambda g, e: g == e[1:], "lacks its first item.", 0.68),
    ("extra_last_item", lambda g, e: g[:-1] == e, "has one item too many, at the end.", 0.68),
    ("extra_first_item", lambda g, e: g[1:] == e, "has one item too many, at the start.", 0.68),
    ("only_the_first_item", lambda g, e: g == e[:1], "holds only its first item.", 0.5),
    ("only_the_last_item", lambda g, e: g == e[-1:], "holds only its last item.", 0.5),
    ("items_out_of_order", _is_shuffled, "has the right items, but in another order.", 0.45),
    ("items_repeated", _has_repeats, "has the right items, but some more than once.", 0.55),
    (
        "repeats_lost",
        lambda g, e: g == _distinct(e),
        "has each item once, and loses repeats.",
        0.55,
    ),
    (
        "last_items_missing",
        lambda g, e: g == e[: len(g)],
        "starts right, but stops too early: its last items are missing.",
        0.55,
    ),
    ("items_missing", _is_part, "has only right items, in order, but some are missing.", 0.5),
    (
        "nested_items",
        lambda g, e: [x for item in g for x in (item if isinstance(item, list) else [item])] == e,
        "has the right items, but some are in a list inside the list.",
        0.65,
    ),
]
TEXTS: list[Relation] = [
    (
        "spaces_differ",
        lambda g, e: "".join(g.split()) == "".join(e.split()),
        "has the right characters, but its spaces differ.",
        0.78,
    ),
    ("case_differs", lambda g, e: g.lower() == e.lower(), "differs in its capital letters.", 0.72),
]
MAX_ITEMS, MAX_LABELS = 300, 3
# Those that say little, since much of the right result could be missing.
LOOSE = {"thresholded", "whole_numbers", "only_the_first_item", "only_the_last_item"}
LOOSE |= {"items_out_of_order", "items_repeated", "last_items_missing", "items_missing"}


def fit(subject: str, samples: Sequence[Sample], parameters: Sequence[str]) -> list[Finding]:
    """One finding, or two where a scale and a sign are both wrong. `subject` names the part."""
    differing = [each for each in samples if not same(each.got, each.expected)]
    if not differing:
        return []
    if found := _other_kind(subject, samples) or _one_sided(samples, differing):
        return [found]
    arrays = [(as_array(each.got), as_array(each.expected)) for each in samples]
    pairs = [(got, right) for got, right in arrays if got is not None and right is not None]
    # One wrong number fits many relations by chance, and so does a result that never changes.
    evidence = sum({e.tobytes(): e.size for g, e in pairs if not close(g, e)}.values())
    is_constant = len({each for got, _ in pairs for each in got.flat[:50]}) == 1
    is_a_verdict = all(type(each.got) is bool is not type(each.expected) for each in samples)
    if len(pairs) == len(samples) and evidence > 1 and not (is_constant or is_a_verdict):
        with np.errstate(all="ignore"):
            found = _first(subject, NUMBERS, pairs)
            findings = [found] if found else scaled(subject, pairs, samples, parameters)
            if findings := findings or _of_the_change(subject, pairs, samples, parameters):
                return findings
    texts = [(each.got, each.expected) for each in samples]
    if all(isinstance(x, str) for pair in texts for x in pair) and (
        found := _first(subject, TEXTS, texts)
    ):
        return [found]
    items = [(_items(each.got), _items(each.expected)) for each in samples]
    if all(x is not None for pair in items for x in pair):
        wrong = [e for g, e in items if e is not None and g != e]
        if any(g and g != e for g, e in items):  # an empty result is a part of any other
            found = _first(subject, _shown_by(wrong), items)
    if not found and _is_relabelled(samples):
        says = "tells the cases apart rightly, but not with the values that the exercise asks for."
        found = Finding("other_labels", f"{subject} {says}", 0.62)
    return [found] if found else []


def _shown_by(wrong: list[list[Any]]) -> list[Relation]:
    """The relations that these expected results, which were missed, are enough evidence for."""
    is_short = all(len(each) < 3 for each in wrong)  # then any wrong order is the reverse order
    if len(wrong) > 1:
        return [each for each in SEQUENCES if not (is_short and each[0] == "reversed")]
    return [each for each in SEQUENCES if not is_short and each[0] == "items_out_of_order"]


def _of_the_change(
    subject: str, pairs: list[Pair], samples: Sequence[Sample], parameters: Sequence[str]
) -> list[Finding]:
    """Where the result is an argument plus a step, the step may have the wrong scale."""
    for place, name in enumerate(parameters[: min(len(each.args) for each in samples)]):
        starts = [each.args[place] for each in samples]
        if all(
            isinstance(start, np.ndarray) and start.shape == got.shape == right.shape
            for start, (got, right) in zip(starts, pairs, strict=True)
        ):
            steps = [(g - start, e - start) for start, (g, e) in zip(starts, pairs, strict=True)]
            words = f"the change to `{name}`"
            found = _first(words, NUMBERS[:1], steps)
            if findings := [found] if found else scaled(words, steps, samples, parameters):
                return findings
    return []


def _is_relabelled(samples: Sequence[Sample]) -> bool:
    """A few values, such as 0 and 1, are each replaced by another throughout."""
    pairs = []
    for each in samples:
        got, right = (
            _items(value) if np.iterable(value) and not isinstance(value, str) else [value]
            for value in (each.got, each.expected)
        )
        if got is None or right is None or len(got) != len(right):
            return False
        pairs += [(repr(one), repr(other)) for one, other in zip(got, right, strict=True)]
    ours, theirs = ({pair[side] for pair in pairs} for side in (0, 1))
    is_a_count = all(type(each.got) is type(each.expected) is int for each in samples)
    if is_a_count and ours & theirs:
        return False
    is_one_to_one = len(ours) == len(theirs) == len(set(pairs))
    return is_one_to_one and 1 < len(theirs) <= MAX_LABELS and len(pairs) >= 3 * len(theirs)


def _first(subject: str, relations: list[Relation], pairs: Sequence[Any]) -> Finding | None:
    for name, holds, words, credit in relations:
        try:
            if all(holds(got, right) for got, right in pairs):
                return Finding(name, f"{subject} {words}", credit, is_loose=name in LOOSE)
        except ValueError:  # shapes that do not go together
            continue
    return None


def _other_kind(subject: str, samples: Sequence[Sample]) -> Finding | None:
    """The right content, as another kind of thing."""

    def always(test: Callable[[Any, Any], Any]) -> bool:
        return all(test(each.got, each.expected) for each in samples)

    if always(lambda g, e: isinstance(g, str) and not isinstance(e, str) and g == str(e)):
        return Finding("text_for_a_value", f"{subject} is text. Return the value itself.", 0.72)
    if always(
        lambda g, e: (
            isinstance(e, pd.DataFrame) and isinstance(g, np.ndarray) and same(g, e.to_numpy())
        )
    ):
        says = f"{subject} has the right numbers, but is an array. It should be a DataFrame."
        return Finding("array_for_a_table", says, 0.72)
    if always(lambda g, e: isinstance(g, list) and len(g) == 1 and same(g[0], e)):
        says = f"{subject} is right, but it is wrapped in a list. Return it by itself."
        return Finding("wrapped_in_a_list", says, 0.78)
    if always(lambda g, e: isinstance(e, str) and isinstance(g, list) and g == list(e)):
        says = f"{subject} has the right characters, but is a list. It should be text."
        return Finding("list_for_text", says, 0.68)
    if always(lambda g, e: np.isscalar(g) and isinstance(e, list) and e and same(g, e[-1])):
        says = (
            f"{subject} is only the last value. It should be a list that has one from each round."
        )
        return Finding("only_the_last_item", says, 0.5, is_loose=True)
    if always(lambda g, e: isinstance(g, Opaque) and g.kind.endswith(("method", "function"))):
        says = f"{subject} is a function that has not run. It runs only with `()` after its name."
        return Finding("not_called", says, 0.6)
    return None


def _one_sided(samples: Sequence[Sample], differing: Sequence[Sample]) -> Finding | None:
    """A yes-or-no answer that is wrong in one direction only."""
    values = [value for each in samples for value in (each.got, each.expected)]
    if not all(isinstance(value, bool) for value in values):
        return None
    if len({each.got for each in samples}) < 2 or len({each.got for each in differing}) > 1:
        return None
    if differing[0].got:
        says = "it returns True for some inputs that should give False. Which check is missing?"
        return Finding("true_too_often", says, 0.42, is_loose=True)
    says = "it returns False for some inputs that should give True. Which check is too strict?"
    return Finding("false_too_often", says, 0.42, is_loose=True)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, np.ndarray) and value.ndim:
        value = value.ravel().tolist() if value.size == max(value.shape) else value.tolist()
    if not isinstance(value, list | tuple | str) or len(value) > MAX_ITEMS:
        return None
    if any(isinstance(item, np.ndarray | pd.DataFrame | pd.Series) for item in value):
        return None
    return [round(item, 8) if isinstance(item, float) else item for item in value]
