"""Verdicts, hints and progress as text and as HTML that suits both JupyterLab themes."""

import re
from collections.abc import Sequence
from html import escape

from IPython.display import display

from .key import Key
from .verdict import Verdict

MAX_LINES = 8
GREEN, ORANGE, GREY = "#009e73", "#d55e00", "#8a8f98"
SIGNS = {"passed": ("✓", GREEN), "not started": ("○", GREY), "waiting": ("…", GREY)}


def sign(status: str) -> tuple[str, str]:
    """A symbol and a colour; the symbol alone is enough."""
    return SIGNS.get(status, ("✗", ORANGE))


def verdict_text(verdict: Verdict) -> str:
    if verdict.status == "passed":
        lines = ["passed."]
    elif verdict.says:
        # A named crash still needs its line; the sentence stands in for the rest.
        where = verdict.detail.splitlines()[:3] if verdict.status == "crashed" else []
        lines = [*verdict.says.splitlines(), *(line[:1].upper() + line[1:] for line in where)]
    else:
        lines = [*verdict.detail.splitlines(), f"The case: {verdict.case}."]
    return f"{sign(verdict.status)[0]} {verdict.exercise}: " + "\n  ".join(lines[: MAX_LINES - 1])


def show_verdict(verdict: Verdict, key: Key) -> None:
    text, colour = verdict_text(verdict), sign(verdict.status)[1]
    if verdict.status == "passed":
        show(text, box(inline(text) + _solution(key, "Compare with a worked solution"), colour))
    else:
        plain = f'{text}\n  For a hint, run hint("{key.name}").'
        show(plain, box(inline(text) + _hints(key), colour))


def show_note(text: str) -> None:
    show(text, box(inline(text), GREY))


def show_table(rows: Sequence[Sequence[str]], header: Sequence[str], footer: str) -> None:
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in [header, *rows]]

    def html_row(row: Sequence[str], tag: str) -> str:
        cells = (f'<{tag} style="text-align:left">{inline(cell)}</{tag}>' for cell in row)
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(html_row(row, "td") for row in rows)
    table = f'<table style="margin-left:0"><thead>{html_row(header, "th")}</thead>{body}</table>'
    show("\n".join([*lines, footer]), f"{table}<p>{inline(footer)}</p>")


def show(text: str, html: str) -> None:
    # The class keeps MathJax from reading a `$` in a student's error message as a formula.
    html = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/plain": text, "text/html": html}, raw=True)


def inline(text: str) -> str:
    """Text as HTML, with `backticks` as code and its line breaks and indents kept."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
    return f'<span style="white-space:pre-wrap">{marked}</span>'


def box(html: str, colour: str) -> str:
    style = f"border-left:4px solid {colour};background:{colour}18;padding:6px 12px;line-height:1.5"
    return f'<div style="{style}">{html}</div>'


def _fold(title: str, html: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
    return f'<details style="margin-top:4px">{summary}{html}</details>'


def _hints(key: Key) -> str:
    """Each hint is folded inside the one before, so they open in order."""
    html = _solution(key, "Worked solution")
    for number, hint in reversed(list(enumerate(key.hints, 1))):
        html = _fold(f"Hint {number} of {len(key.hints)}", f"<div>{inline(hint)}</div>{html}")
    return html


def _solution(key: Key, title: str) -> str:
    if not key.solution:
        return ""
    code = f'<pre style="margin:6px 0;background:none">{escape(key.solution)}</pre>'
    return _fold(title, code + inline(key.explanation))
