"""Judge the answer to a multiple-choice or short-answer question."""

import re
from typing import Any

from .compare import brief
from .diagnose.finding import Diagnosis, Finding, capitalized
from .key import Key, KeyMistake, Question
from .serialization import Opaque
from .typed_answers import as_value, normalized, same_answer
from .verdict import Verdict

MARKED_LATER = "It is marked after you hand in, so this check does not say whether it is right."


def judge_question(key: Key, question: Question, value: Any) -> Verdict:
    answer = normalized(value, question.is_exact)
    if question.is_several:
        answer = _chosen(answer, question.options)
    elif question.options:
        answer = as_option(answer, question.options)
        if isinstance(answer, list | tuple) and len(answer) == 1 and answer not in question.options:
            answer = as_option(answer[0], question.options)

    def is_like(other: Any) -> bool:
        return same_answer(answer, other, question.tolerance, question.is_exact)

    if objection := _wrong_form(question, answer):
        return _wrong(key, [Finding("answer_not_understood", objection, 0)], 0)
    if key.is_secret:
        return recorded(key, answer)
    if any(map(is_like, question.right)):
        return Verdict(key.name, "passed", 1.0, says=f"right. {question.explanation}".strip())
    replies = list(zip(question.wrong, key.mistakes, strict=True))
    if question.is_several:
        return _partly_right(key, question, answer, replies)
    for wrong, reply in replies:
        if is_like(wrong):
            return _wrong(key, [_finding(wrong, reply)], reply.credit)
    # The student's text is not quoted: in feedback, it could repeat a hidden test.
    return _wrong(key, [Finding("another_answer", "this answer is not right.", 0)], 0)


def recorded(key: Key, value: Any) -> Verdict:
    """The same for a right answer and a wrong one."""
    says = f"your answer is {_shown(value)}.\n{MARKED_LATER}"
    return Verdict(key.name, "passed", 1.0, says=says)


def as_option(answer: Any, options: list[Any]) -> Any:
    """The option that the answer spells, or else the answer."""
    options = sorted(options, key=lambda each: each != answer)  # its very spelling comes first
    return next((each for each in options if same_answer(answer, each, 0)), answer)


def _chosen(answer: Any, options: list[Any]) -> list[Any]:
    """`"a, c"` and `"ac"` are as good as a list."""
    if as_option(answer, options) not in options and isinstance(as_value(answer), list | tuple):
        answer = as_value(answer)
    elif isinstance(answer, str) and as_option(answer, options) not in options:
        words = re.split(r"(?:[,\s]|\band\b)+", answer)
        answer = [normalized(each) for each in (words if words[1:] else answer)]
    items = answer if isinstance(answer, list | tuple) else [answer]
    chosen = (as_option(each, options) for each in items)
    return sorted({repr(each): each for each in chosen}.values(), key=str)


def _wrong_form(question: Question, answer: Any) -> str:
    options = ", ".join(map(_shown, question.options))
    if question.is_several and not all(each in question.options for each in answer):
        return f"the answer should be a list of some of these: {options}."
    if question.options and not question.is_several and answer not in question.options:
        return f"the answer should be one of these: {options}."
    if question.is_number and not isinstance(number := as_value(answer), int | float):
        advice = " Write it without commas." if isinstance(number, tuple) else ""
        return f"the answer should be a single number.{advice}"
    return "the answer should be a number, or text in quotes." if answer is None else ""


def _partly_right(
    key: Key, question: Question, answer: list[Any], replies: list[tuple[Any, KeyMistake]]
) -> Verdict:
    """Choosing every option earns nothing, as does choosing none."""
    right = question.right[0]
    extra = [each for each in answer if each not in right]
    found, others = len(answer) - len(extra), len(question.options) - len(right)
    findings = [_finding(wrong, reply) for wrong, reply in replies if wrong in extra]
    for each in (each for each in extra if each not in question.wrong):
        findings.append(Finding("another_answer", f"{_shown(each)} is not right.", 0))
    if found < len(right):
        findings.append(Finding("option_missed", "at least one right option is missing.", 0))
    return _wrong(key, findings, max(0, found / len(right) - len(extra) / max(others, 1)))


def _finding(answer: Any, reply: KeyMistake) -> Finding:
    says = f"{_shown(answer)} is not right. {capitalized(reply.says)}"
    return Finding(reply.name, says, reply.credit)


def _wrong(key: Key, findings: list[Finding], credit: float) -> Verdict:
    return Verdict(
        key.name,
        "wrong",
        round(credit, 2),
        "+".join(dict.fromkeys(each.name for each in findings[:2])),
        "\n".join([findings[0].says, *(capitalized(each.says) for each in findings[1:])]),
        diagnosis=Diagnosis(findings, credit, is_complete=True, is_attempt=True),
    )


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return f'"{value:.60}"'
    return brief([*value] if isinstance(value, tuple) else value)


def is_unanswered(value: Any) -> bool:
    """None and `...` are what a blank cell may hold."""
    is_dots = isinstance(value, Opaque) and value.kind == "ellipsis"
    return value is None or is_dots or (isinstance(value, str) and not value.strip())
