"""The keys of variables and questions, and what a release may know of them."""

from dataclasses import replace
from typing import Any

from autograder.assignment.master_answers import MasterAnswers
from autograder.assignment.result_facts import label_facts
from autograder.assignment.result_order import orders_of
from autograder.checker.key import Key, KeyCase, KeyMistake, Question, same_values
from autograder.checker.questions import as_option, is_unanswered
from autograder.checker.seal import is_guessable, same_as_sealed, same_variable, seal
from autograder.checker.serialization import Opaque, deserialize, opaque_in, serialize
from autograder.checker.typed_answers import normalized, same_answer
from autograder.checker.variables import READ
from autograder.declare import Exercise, ShortAnswer
from autograder.declare.exercise import Mistake
from autograder.declare.loading import SuiteError

TRIES = 60  # each runs the student's cell
UNKNOWN = [{"value": serialize(Opaque("value that the check does not hold"))}]


def variable_key(answers: MasterAnswers, exercise: Exercise, **fields: Any) -> Key:
    name, value = exercise.name, deserialize(serialize(answers.solutions[exercise.name]))
    if exercise.examples or exercise.make_cases or exercise.drivers:
        raise SuiteError(f"`{name}` is a variable, so it has no cases or steps. Take them out.")
    if is_unanswered(value) or opaque_in(value):
        raise SuiteError(
            f"in the master, `{name}` is {opaque_in(value) or 'empty'}, not a number, text or a "
            "table. Ask for such a value, or for a function that makes this one."
        )
    rule = same_variable if exercise.rule is same_values else exercise.rule
    source = answers.written[name]
    labels = label_facts(value, name, source, orders_of([value], name, source))
    facts = {"tolerance": exercise.tolerance} | labels
    case = KeyCase("", [READ], [{"value": serialize(value)}], rule, facts, False)
    mistakes = [_mistake(answers, name, each) for each in exercise.mistakes]
    question = _question(exercise, value) if isinstance(exercise, ShortAnswer) else None
    hints = list(exercise.hints)
    return Key(
        name, (), [case], mistakes, hints, tries=TRIES, kind="variable", question=question, **fields
    )


def without_the_answer(key: Key) -> Key:
    """For the release of a graded exercise.

    A check can confirm a value that is hard to guess. Any other is only recorded.
    """
    case, question = key.cases[0], key.question
    value, tolerance = case.solved[0].value, case.facts["tolerance"]
    if question or case.rule is not same_variable or is_guessable(value, tolerance):
        form = question and replace(question, right=[], wrong=[], tolerance=None, explanation="")
        unknown = replace(case, expected=UNKNOWN, rule=same_values, facts={})
        return replace(key, cases=[unknown], mistakes=[], question=form, is_secret=True, steps=())
    labelled = case.facts.get("labelled", ())
    wrong = {
        each.name: seal(each.behaviour(0)[0].value, tolerance, labelled) for each in key.mistakes
    }
    facts = {"right": seal(value, tolerance, labelled), "mistakes": wrong}
    sealed = replace(case, expected=UNKNOWN, rule=same_as_sealed, facts=facts)
    mistakes = [replace(each, outcomes=lambda number: []) for each in key.mistakes]
    return replace(key, cases=[sealed], mistakes=mistakes)


def _mistake(answers: MasterAnswers, name: str, mistake: Mistake) -> KeyMistake:
    namespace, errors = answers.run_cell(name, mistake.source)
    if name not in namespace:
        raise SuiteError(f"the mistake {mistake.name} fails with {errors[-1][1]!r}. Fix it.")
    outcomes = [{"value": serialize(namespace[name])}]
    return KeyMistake(mistake.name, mistake.says, mistake.credit, "", lambda number: outcomes)


def _in_one_form(option: Any) -> Any:
    return f"{option:.15g}" if isinstance(option, int | float) else option


def _question(exercise: ShortAnswer, value: Any) -> Question:
    options, is_exact = exercise.options or [], exercise.exact

    # The check lists the options, so the right one must not stand out as the only number or text.
    listed = [*(value if isinstance(value, list | tuple) else [value]), *exercise.wrong_answers]
    is_mixed = exercise.options == [] and len({isinstance(each, str) for each in listed}) > 1

    def typed(given: Any) -> Any:
        each = normalized(given, is_exact)
        if isinstance(each, list | tuple):
            return [*map(typed, each)]
        return as_option(_in_one_form(each) if is_mixed else each, options)

    answer, wrong = typed(value), [*map(typed, exercise.wrong_answers)]
    is_several = exercise.options is not None and isinstance(answer, list)
    answer = sorted(answer, key=str) if is_several else answer
    right = [answer, *map(typed, exercise.also)]
    chosen = answer if is_several else right
    if None in chosen:
        raise SuiteError(f"`{exercise.name}` is not a number or text. Declare it as a `Variable`.")
    tolerance = exercise.tolerance if exercise.options is None else 0  # options are exact
    for each in wrong:
        if any(same_answer(each, other, tolerance, is_exact) for other in chosen):
            if_they_differ = (
                " If the two differ, give the ShortAnswer a smaller `tolerance=`, or `exact=True` "
                "for capital letters and spaces."
            )
            raise SuiteError(
                f"{each!r} has a reply, but is the master's answer. Replies are for wrong answers: "
                f"put this one in `explanation=`.{if_they_differ * (exercise.options is None)}"
            )
    if stray := [each for each in [*chosen, *wrong] if options and each not in options]:
        raise SuiteError(f"{stray[0]!r} is not among the options of `{exercise.name}`. Add it.")
    if exercise.options is not None:
        options = sorted(options or [*chosen, *wrong], key=str)  # which hides the right one's place
    is_number = not options and all(isinstance(each, int | float) for each in [*right, *wrong])
    return Question(
        options, is_several, is_number, right, wrong, tolerance, exercise.explanation, is_exact
    )
