"""How pages and messages write a number, an amount and a question."""

import re
from functools import lru_cache


@lru_cache(maxsize=1024)
def number(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".")  # with "z", there is no negative zero


def count(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def last_section(prompt: str) -> str:
    """Markdown from its last heading on. Text before that may be about another topic."""
    return re.split(r"(?m)^(?=#{2,6} )", prompt)[-1]
