"""Judge the answer to a multiple-choice or short-answer question."""

import ast
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from .compare import brief
from .diagnose.finding import Diagnosis, Finding, capitalized
from .key import Key, KeyMistake, Question
from .serialization import Opaque
from .verdict import Verdict

SHARE_OF_A_FRACTION = 0.01  # the default tolerance, since such a number is typed rounded
# One comma alone, as in "1,234", may be a decimal comma.
WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3}){2,20}|(,\d{3}){1,20}\.\d+)")
MARKED_LATER = "It is marked after you hand in, so this check does not say whether it is right."


def judge_question(key: Key, question: Question, value: Any) -> Verdict:
    if question.is_number and isinstance(value, str) and WITH_THOUSANDS.fullmatch(value.strip()):
        value = value.replace(",", "")
    answer = normalized(value)
    if question.is_several:
        answer = _chosen(answer, question.options)
    if objection := _wrong_form(question, answer):
        return _wrong(key, [Finding("answer_not_understood", objection, 0)], 0)
    if key.is_secret:
        return recorded(key, answer)
    if any(same_answer(answer, right, question.tolerance) for right in question.right):
        return Verdict(key.name, "passed", 1.0, says=f"right. {question.explanation}".strip())
    replies = list(zip(question.wrong, key.mistakes, strict=True))
    if question.is_several:
        return _partly_right(key, question, answer, replies)
    for wrong, reply in replies:
        if same_answer(answer, wrong, question.tolerance):
            return _wrong(key, [_finding(wrong, reply)], reply.credit)
    # The student's text is not quoted: in feedback, it could repeat a hidden test.
    return _wrong(key, [Finding("another_answer", "this answer is not right.", 0)], 0)


def recorded(key: Key, value: Any) -> Verdict:
    """The same for a right answer and a wrong one."""
    says = f"your answer is {_shown(value)}.\n{MARKED_LATER}"
    return Verdict(key.name, "passed", 1.0, says=says)


def normalized(value: Any) -> Any:
    """A number, text in small letters without punctuation around it, or a list of those."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 else value.tolist()
    if isinstance(value, set):
        return sorted(map(normalized, value), key=str)
    if isinstance(value, list | tuple):
        return [normalized(each) for each in value]
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value if isinstance(value, int | float) else None
    if re.fullmatch(r"[-+\d\s.,()\[\]]{1,100}|[-+\d.]+e[-+]?\d+", value):
        with suppress(ValueError, SyntaxError):
            return normalized(ast.literal_eval(value.strip()))
    text = " ".join(value.casefold().split()).rstrip(". ")
    letter = re.fullmatch(r"\(?(\w)\)", text)
    return letter[1] if letter else text


def same_answer(answer: Any, other: Any, tolerance: float | None) -> bool:
    if isinstance(answer, list) and isinstance(other, list):
        pairs = zip(answer, other, strict=False)
        return len(answer) == len(other) and all(same_answer(*pair, tolerance) for pair in pairs)
    if isinstance(answer, int | float) and isinstance(other, int | float):
        if tolerance is None:
            tolerance = SHARE_OF_A_FRACTION * abs(other) if isinstance(other, float) else 0
        return math.isclose(answer, other, rel_tol=1e-9, abs_tol=tolerance * (1 + 1e-9))
    return answer == other


def _chosen(answer: Any, options: list[Any]) -> list[Any]:
    """`"a, c"` and `"ac"` are as good as a list."""
    if isinstance(answer, str) and answer not in options:
        words = re.split(r"[,\s]+", answer)
        answer = [normalized(each) for each in (words if words[1:] else answer)]
    items = answer if isinstance(answer, list) else [answer]
    return sorted({repr(each): each for each in items}.values(), key=str)


def _wrong_form(question: Question, answer: Any) -> str:
    options = ", ".join(map(_shown, question.options))
    if question.is_several and not all(each in question.options for each in answer):
        return f"the answer should be a list of some of these: {options}."
    if question.options and not question.is_several and answer not in question.options:
        return f"the answer should be one of these: {options}."
    if question.is_number and not isinstance(answer, int | float):
        advice = " Write it without commas." if isinstance(answer, list) else ""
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
    return f'"{value:.60}"' if isinstance(value, str) else brief(value)


def is_unanswered(value: Any) -> bool:
    """None and `...` are what a blank cell may hold."""
    is_dots = isinstance(value, Opaque) and value.kind == "ellipsis"
    return value is None or is_dots or (isinstance(value, str) and not value.strip())
