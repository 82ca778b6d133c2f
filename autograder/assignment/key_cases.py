"""Run an exercise's solution on its cases, and choose how its results are observed and judged."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.assignment.argument_names import argument_names
from autograder.assignment.plain_call import plain_call
from autograder.assignment.result_facts import (
    has_free_columns,
    keys_are_data,
    label_facts,
    plots_without_x,
    small_scales,
)
from autograder.assignment.result_order import Orders, orders_of
from autograder.checker.distribution import (
    QUANTILES,
    TIMES_FOR_A_RANGE,
    calls_for,
    layout_of,
    same_distribution,
    sampling,
)
from autograder.checker.drivers import built_in, copies_of_first_items, first_items, printed
from autograder.checker.in_place import changing
from autograder.checker.key import KeyCase, Rule, same_values
from autograder.checker.printed_text import same_text
from autograder.checker.probe import Outcome, probe
from autograder.checker.same_bars import is_ranked
from autograder.checker.same_picture import has_unread_colours, same_picture, shown
from autograder.checker.serialization import ShippedCode, deserialize, opaque_in, serialize
from autograder.declare import Case, Exercise
from autograder.declare.arguments import check_tolerance
from autograder.declare.loading import located
from autograder.errors import UserError

RANKS = re.compile(r"\b(sort_values|nlargest|nsmallest|sorted|argsort|most_common)\(")
PLOT_WORDS = ("xlabel", "ylabel", "title", "legend")
FEW_MEASURES = 6  # with more, the result has many entries, and its largest shows a stray one


class CaseMaker:
    def __init__(
        self, exercise: Exercise, solution: Any, visible: Sequence[Case], source: str, whole: str
    ) -> None:
        """What the solution does with the visible cases decides what is looked at in all.

        `source` is the solution's text, and `whole` has its helpers too.
        """
        self._exercise, self._solution = exercise, solution
        self._source = source
        # pandas adds these by itself, and then the lesson is unlikely to ask for them.
        self._unasked = [word for word in PLOT_WORDS if word not in whole]
        self._scales: list[Any] = []
        self._orders: Orders = {}
        self._facts: dict[str, Any] = {}  # for every case that a default rule judges
        self._plain: dict[Case, dict[str, Any]] = {}  # the outcomes of those first calls
        undriven = [c for c in visible if not (c.driver or exercise.drivers) and c.expected is None]
        self._driver, self._rule = self._default_driver(undriven)

    def key_cases(self, cases: Sequence[Case], hidden: bool) -> list[KeyCase]:
        made = self._with_labels(list(self._key_cases(cases, hidden)), hidden)
        drawn = [case.solved[0].value for case in made if case.rule is same_distribution]
        if drawn and not hidden and all(each["is_constant"] for each in drawn):
            raise UserError(
                f"{self._exercise.place}: `{self._exercise.name}` has `random=True`, but its "
                "solution gives the same result at every call. If it takes or sets a seed, take "
                "the seed out, or remove `random=True` and say in the lesson how to draw."
            )
        plain = [case for case in made if case.rule is same_values]
        if not (hidden or self._exercise.tolerance):
            calls, values = [c.calls[0] for c in plain], [c.solved[0].value for c in plain]
            self._scales = small_scales(calls, values, partial(probe, self._solution))
        if not self._scales:
            return made
        return [replace(case, facts={"scales": self._scales} | case.facts) for case in made]

    def _with_labels(self, cases: list[KeyCase], hidden: bool) -> list[KeyCase]:
        name, source, rules = self._exercise.name, self._source, (same_values, same_picture)
        if not hidden:
            values = [case.solved[0].value for case in cases if case.rule in rules]
            self._orders = orders_of(values, name, source)
            if keys_are_data(values, [case.args[0] for case in cases]):
                self._facts["exact_keys"] = True
            plots = [case for case in cases if case.rule is same_picture]
            if drawn := [panel for case in plots for panel in case.solved[0].panels]:
                is_sorted = all(is_ranked(each.bars) for each in drawn if each.bars)
                self._facts["bars_in_order"] = is_sorted and bool(RANKS.search(source))
                self._facts["unasked"] = self._unasked
                self._facts["has_no_x"] = plots_without_x(source)

        def labelled(case: KeyCase) -> KeyCase:
            facts = self._facts | label_facts(case.solved[0].value, name, source, self._orders)
            if has_free_columns(case.solved[0].value, case.args[0]):
                facts["any_column_order"] = True
            return replace(case, facts=facts | case.facts) if facts else case

        return [labelled(case) if case.rule in rules else case for case in cases]

    def _key_cases(self, cases: Sequence[Case], hidden: bool) -> Iterator[KeyCase]:
        for case in cases:
            drivers: Sequence[ShippedCode | None] = (
                [case.driver] if case.driver else self._exercise.drivers
            )
            for driver in drivers or [self._driver]:
                words = driver.name.replace("_", " ") if driver and drivers[1:] else ""
                yield self._key_case(
                    case, ", ".join(filter(None, [case.title, words])), driver, hidden
                )

    def _key_case(
        self, case: Case, title: str, driver: ShippedCode | None, hidden: bool
    ) -> KeyCase:
        exercise, rule = self._exercise, case.rule or self._exercise.rule
        calls = [serialize([*args, driver] if driver else args) for args in case.calls]
        if case.expected is None:
            first = None if driver else self._plain.pop(case, None)
            expected = [first or probe(self._solution, calls[0])]
            expected += [probe(self._solution, args) for args in calls[1:]]
        else:
            expected = [{"value": serialize(case.expected)}] * len(calls)
        for crash in (outcome["crash"] for outcome in expected if "crash" in outcome):
            step = f" at `{crash['step']}`" if crash["step"] else ""
            fix = "Fix the master or the case."
            if len(case.calls[0]) == 1 and "required positional argument" in crash["message"]:
                fix += " An example of several arguments is a tuple, such as `(1, 2)`."
            if crash["step"] and crash["kind"] == "NameError":
                fix = "Steps get an earlier exercise as a last parameter: `*, its_name`."
            raise UserError(
                f"{case.place}: the solution of `{exercise.name}` fails on the case '{title}'"
                f"{step} with {crash['kind']}: {crash['message']}. {fix}"
            )
        facts = case.facts
        if rule is same_values:
            with located(case.place):
                check_tolerance(facts.get("tolerance"))
            outcome = Outcome.deserialized(expected[0])
            rule = self._default_rule(case, driver, outcome)
            facts = {"tolerance": exercise.tolerance} | facts if exercise.tolerance else facts
            if rule is same_distribution:
                calls, expected = self._sampled(case, driver, outcome.value)
        names = argument_names(self._solution, None if driver is self._driver else driver)
        return KeyCase(title, calls, expected, rule, facts, hidden, names)

    def _sampled(
        self, case: Case, driver: ShippedCode | None, one_result: Any
    ) -> tuple[list[Any], list[dict[str, Any]]]:
        """The call that draws many results, and the solution's outcome of it."""

        def draw(count: int) -> tuple[list[Any], dict[str, Any]]:
            sampler = _made_by(sampling, f"steps, {count}, {layout_of(one_result)}", steps=driver)
            call = serialize([*case.calls[0], sampler])
            outcome = probe(self._solution, call)
            if crash := outcome.get("crash"):
                raise self._error(case, f"sometimes fails with {crash['kind']}", "Fix the master.")
            return call, deserialize(outcome["value"])

        asked = self._exercise.random
        count = calls_for(one_result) if asked is True else QUANTILES * max(1, asked // QUANTILES)
        call, summary = draw(count)
        if kind := summary.get("unmeasured", "None at some calls"):
            fault = f"gives {kind}, which `random=True` cannot measure"
            fix = "Give the exercise a rule, or steps that yield numbers or text."
            raise self._error(case, fault, fix)
        if asked is True and len(summary["measures"]) <= FEW_MEASURES:
            larger = draw(count * TIMES_FOR_A_RANGE)[1]
            summary["ranges"] = {name: each[:2] for name, each in larger.get("ends", {}).items()}
            summary["tally"] = larger.get("tally", [])
        return [call], [{"value": serialize(summary), "panels": [], "warned": ""}]

    def _default_rule(self, case: Case, driver: ShippedCode | None, outcome: Outcome) -> Rule:
        if unread := sorted({kind for each in outcome.panels for kind in each.parts["unread"]}):
            fault = f"draws what the default rule does not compare: {', '.join(unread)}"
            raise self._error(
                case, fault, "Give the exercise a rule, or leave that out of the plot."
            )
        if any(map(has_unread_colours, outcome.panels)):
            fix = "Give the exercise a rule, or colour the dots with `c=values`."
            raise self._error(case, "gives its dots many colours of their own", fix)
        if shown(outcome.panels):
            return same_picture
        if outcome.panels and (outcome.value is None or opaque_in(outcome.value)):
            fix = "Give the exercise a rule, or a case with some data."
            raise self._error(case, "draws no bars, lines, dots or image", fix)
        if kind := opaque_in(outcome.value):
            raise self._error(case, f"gives a {kind}, which is not plain data")
        if self._exercise.random:
            return same_distribution
        return self._rule if driver is self._driver else same_values

    def _default_driver(self, cases: Sequence[Case]) -> tuple[ShippedCode | None, Rule]:
        """With the rule for what it observes."""
        calls = [plain_call(self._solution, serialize(case.calls[0])) for case in cases]
        self._plain = {case: call.outcome for case, call in zip(cases, calls, strict=True)}
        if any(call.yields for call in calls):
            # Items are copied as they come only if the solution, too, changes them afterwards.
            drivers = built_in(first_items), built_in(copies_of_first_items)
            kept, copied = (
                repr([probe(self._solution, serialize([*case.calls[0], each])) for case in cases])
                for each in drivers
            )
            return drivers[kept != copied], same_values
        if not calls or any(call.has_result for call in calls):
            return None, same_values
        if any(call.prints for call in calls):
            return built_in(printed), same_text
        if places := sorted({place for call in calls for place in call.changed}):
            self._facts["in_place"] = places
            return _made_by(changing, str(places)), same_values
        if all((case.rule or self._exercise.rule) is same_values for case in cases):
            raise self._error(cases[0], "returns nothing, prints nothing and draws nothing")
        return None, same_values

    def _error(self, case: Case, fault: str, fix: str = "") -> UserError:
        name = self._exercise.name
        fix = fix or (
            "Declare the exercise's `.steps`: a function that takes the answer and a case's "
            "arguments, uses them, and yields the numbers or text to compare."
        )
        return UserError(f"{case.place}: in the case '{case.title}', `{name}` {fault}. {fix}")


def _made_by(maker: Callable[..., Any], arguments: str, **uses: Any) -> ShippedCode:
    """The driver that this function of the checker's returns."""
    name = maker.__name__
    source = f"from {maker.__module__} import {name}\ndriver = {name}({arguments})"
    return ShippedCode("driver", source, uses, "driver")
