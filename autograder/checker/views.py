"""Verdicts, hints and progress as text and as HTML that suits both JupyterLab themes."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import quote

from IPython.core.getipython import get_ipython
from IPython.display import display as display_in_ipython

from .key import Key
from .verdict import Verdict

MAX_LINES = 8
GREEN, ORANGE, GREY = "#009e73", "#d55e00", "#8a8f98"
SIGNS = {"passed": ("✓", GREEN), "not started": ("○", GREY), "waiting": ("…", GREY)}


@dataclass(frozen=True)
class Link:
    text: str
    target: str  # a path from the notebook

    def __str__(self) -> str:
        return self.text


TableCell = str | Link
View = tuple[str, str]  # as text and as HTML


def sign(status: str) -> tuple[str, str]:
    """A symbol and a colour; the symbol alone is enough."""
    return SIGNS.get(status, ("✗", ORANGE))


def verdict_text(verdict: Verdict) -> str:
    note = [verdict.note] if verdict.note else []
    lines = [*verdict.lines[: MAX_LINES - 1 - len(note)], *note]
    return f"{sign(verdict.status)[0]} {verdict.exercise}: " + "\n  ".join(lines)


def show_verdict(verdict: Verdict, key: Key) -> None:
    text, colour = verdict_text(verdict), sign(verdict.status)[1]
    if verdict.status == "passed":
        show(text, box(_lines(text) + _solution(key, "Compare with a worked solution"), colour))
    else:
        plain = f'{text}\n  For a hint, run hint("{key.name}").'
        plain = plain if key.hints or key.solution else text
        show(plain, box(_lines(text) + _hints(key), colour))


def show_note(text: str) -> None:
    show(text, box(inline(text), GREY))


def show_table(rows: Sequence[Sequence[str]], header: Sequence[str], footer: str) -> None:
    show(*table(rows, header, [footer]))


def table(
    rows: Sequence[Sequence[TableCell]], header: Sequence[str], footer: Sequence[TableCell]
) -> View:
    texts = [[str(cell).replace("`", "") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]

    def html_row(row: Sequence[TableCell], tag: str) -> str:
        cells = (f'<{tag} style="text-align:left">{_signed(cell)}</{tag}>' for cell in row)
        return f"<tr>{''.join(cells)}</tr>"

    head, body = html_row(header, "th"), "".join(html_row(row, "td") for row in rows)
    style = "margin:0 0 8px;font-size:inherit"
    html = f'<table style="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'
    closing = box("".join(map(_signed, footer)), GREY)
    return "\n".join([*lines, "".join(map(str, footer))]), html + closing


def display(data: dict[str, str], **options: Any) -> None:
    """In plain Python, IPython's own function would print the whole dictionary."""
    if get_ipython():
        display_in_ipython(data, **options)
    else:
        print(data["text/plain"])


def show(text: str, html: str) -> None:
    display(mime_bundle(text, html), raw=True)


class UpdatingOutput:
    """An output that is redrawn in place."""

    def __init__(self) -> None:
        self._id, self._shown = uuid.uuid4().hex, False

    def show(self, text: str, html: str) -> None:
        display(mime_bundle(text, html), raw=True, display_id=self._id, update=self._shown)
        self._shown = True

    def show_notes(self, notes: Sequence[tuple[str, str]]) -> None:
        """Each text in a box of its colour."""
        boxes = (box(_lines(text), colour) for text, colour in notes)
        html = '<div style="height:4px"></div>'.join(boxes)
        self.show("\n".join(text for text, _ in notes), html)

    def show_status(self, notes: Sequence[tuple[str, str]], status: str) -> None:
        """The notes so far, and what is under way. Printed notes could not be replaced later."""
        self.show_notes([*(notes if get_ipython() else ()), (status, GREY)])


def mime_bundle(text: str, html: str) -> dict[str, str]:
    # The class keeps MathJax from reading a `$` in a student's error message as a formula.
    html = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
    return {"text/plain": text, "text/html": html}


def _lines(text: str) -> str:
    """Text whose indents hold when a long line wraps."""
    indented = ((len(line) - len(line.lstrip()), line.strip()) for line in text.splitlines())
    return "".join(
        f'<div style="margin-left:{indent * 0.55:g}em">{_signed(line)}</div>'
        for indent, line in indented
    )


def _signed(cell: TableCell) -> str:
    """A link, or text with its ticks and crosses in colour."""
    if isinstance(cell, Link):
        return f'<a href="{quote(cell.target)}">{escape(cell.text)}</a>'
    html = inline(cell)
    for symbol, colour in (("✓", GREEN), ("✗", ORANGE)):
        html = html.replace(symbol, f'<b style="color:{colour}">{symbol}</b>')
    return html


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
        html = _fold(f"Hint {number} of {len(key.hints)}", f"{_indented(inline(hint))}{html}")
    return html


def _solution(key: Key, title: str) -> str:
    if not key.solution:
        return ""
    code = f'<pre style="margin:6px 0;background:none">{escape(key.solution)}</pre>'
    return _fold(title, _indented(code + inline(key.explanation)))


def _indented(html: str) -> str:
    return f'<div style="margin-left:1.1em">{html}</div>'
