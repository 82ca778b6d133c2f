import random

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html_mistune, strip_files_prefix
from pages import HOSTILE_MARKDOWN, SCRIPT, Tab, png

from autograder.safe_markdown import MAX_CHARACTERS, inert_markdown, markdown_html


def parsed(text):
    return BeautifulSoup(markdown_html(text), "html.parser")


def through_nbconvert(text):
    return strip_files_prefix(markdown2html_mistune(inert_markdown(text)))


@pytest.mark.parametrize(
    "text", [SCRIPT, "a<b and c>d", "<b>x</b>", "It costs $5, not $10.", "<!-- a note -->"]
)
def test_what_looks_like_markup_stays_visible(text):
    assert parsed(text).text.strip() == text


def test_markdown_is_rendered_below_the_pages_own_headings():
    page = parsed("# Why\n**w**<sub>1</sub><br>[see](https://example.org)\n\n|a|\n|-|\n|1|")
    assert (page.h4.text, page.strong.text, page.sub.text, page.td.text) == ("Why", "w", "1", "1")
    assert page.a["href"] == "https://example.org"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$a<\frac{1}{m}$", "a<1m"),
        (r"$ \sigma(z) $", "σ(z)"),
        (r"$\text{87\%}$", "87%"),
        ("The step is\n$$\nw\n=\nv\n- g\n$$\nas before.", "w=v−g"),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "a=bc=d"),
        ("\\begin{equation}\nx^2\n\\end{equation}", "x2"),
    ],
)
def test_mathematics_becomes_mathml(text, shown):
    assert parsed(text).math.text == shown


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{1}{$",
        "$x_1_2$",
        r"$\nosuchcommand x$",
        "$" + "{" * 900 + "x" + "}" * 900 + "$",
        "$" + "x+" * 1500 + "x$",
        r"$\def\a{\b\b\b\b\b\b\b\b}\def\b{\c\c\c\c\c\c\c\c}\def\c{x}\a$",
    ],
    ids=["unclosed", "two subscripts", "unknown", "deep", "long", "macros that multiply"],
)
def test_a_formula_that_cannot_be_set_shows_its_source(text):
    assert parsed(text).code.text == text


def test_dollars_in_code_are_left_alone():
    assert parsed("```\n$$\na\n$$\n```").code.text == "$$\na\n$$\n"


@pytest.mark.parametrize(
    "text",
    ["![" * MAX_CHARACTERS, "$$a\n" * 1000, "|a" * 99 + "\n" + "|-" * 99],
    ids=["long", "many lines", "many columns"],
)
def test_text_past_the_limits_is_shown_whole_and_unparsed(text):
    assert parsed(text).pre.text == text


def test_embedded_pictures_are_shown_and_remote_ones_named():
    data = png("red") + "A" * MAX_CHARACTERS
    page = parsed(f"![a](data:image/png;base64,{data}) ![c](https://example.org/c)")
    assert [img["src"].partition(",")[2] for img in page("img")] == [data]
    assert "picture not shown: c https://example.org/c" in page.text


def test_half_a_character_does_no_harm():
    assert parsed("a\ud800b").text.strip() == "a?b"


def test_nbconvert_passes_any_inert_cell_through_unchanged():
    rng = random.Random(0)
    pieces = [*" ".join(HOSTILE_MARKDOWN).split(" "), *"$`\n\r\\[]*|>", "$$", "\n\n", "```"]
    for _ in range(200):
        text = "x" + "".join(rng.choices(pieces, k=12))
        assert through_nbconvert(text).strip() == inert_markdown(text)


def test_hostile_markdown_is_inert_in_a_browser(browser, tmp_path):
    path, tab = tmp_path / "page.html", Tab(browser)
    for render in (markdown_html, through_nbconvert):
        path.write_text("".join(map(render, HOSTILE_MARKDOWN)), "utf-8-sig")
        tab.page.goto(path.as_uri())
        tab.assert_inert()
        assert SCRIPT in tab.page.inner_text("body")

    path.write_text(markdown2html_mistune(HOSTILE_MARKDOWN[0]))  # left alone, it does run
    tab.page.goto(path.as_uri())
    assert tab.page.evaluate("window.ran") == 1
