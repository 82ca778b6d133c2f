"""Render the template of any page, with filters that show untrusted text safely."""

import keyword
import re
from functools import cache, lru_cache
from html import escape
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.reports.wording import count, number
from autograder.safe_markdown import markdown_html

# Pygments would take longer than all the rest of a feedback page. An unclosed string matches
# as far as it goes, so that no text is scanned twice.
PYTHON = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<string>(?P<q>'''|\"\"\")(?s:.*?)(?:(?P=q)|\Z)|"(?:\\.|[^"\n])*"?|'(?:\\.|[^'\n])*'?)"""
    rf"|\b(?P<keyword>{'|'.join(keyword.kwlist)})\b"
)


def render(template: str, package: str = "autograder.reports", /, **values: Any) -> bytes:
    """As UTF-8, which does not allow the lone surrogates that JSON does.

    Each piece is encoded by itself: one arrow would otherwise widen every byte of the figures.
    """
    pieces = _templates(package).get_template(template).generate(values)
    return b"".join([piece.encode(errors="replace") for piece in pieces])


def _ticks(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


def _python(code: str) -> Markup:
    marked = PYTHON.sub(
        lambda match: f'<span class="{match.lastgroup}">{match[0]}</span>',
        escape(code.strip("\n"), quote=False),
    )
    return Markup(marked)


@lru_cache(maxsize=128)  # questions and markers' comments repeat across a class
def _markdown(text: str, breaks: bool = False) -> Markup:
    return Markup(markdown_html(text, breaks))


@cache
def _templates(package: str) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("autograder.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(
        number=number, count=count, ticks=_ticks, python=_python, markdown=_markdown
    )
    return templates
