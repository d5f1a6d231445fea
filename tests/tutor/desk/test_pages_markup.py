"""A reply's Markdown and its panels."""

from html.parser import HTMLParser

import pytest
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from tutor.language.rubrics import RUBRICS
from tutor.lib.markdown import render
from tutor.pipeline.terms import Assessment, Card, Evidence, Outcome

PIECES = [
    "<img src=x onerror=a()>",
    "<script>",
    "![",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "javascript:a()",
    "data:x",
    "a",
]
PIECES += [
    "https://example.org",
    "JaVaScRiPt&colon;a",
    '"',
    "`",
    "\n",
    "\n\n",
    ": ",
    " ",
    "|",
    "# ",
    "\\",
]


def panels(**fields):
    outcome = Outcome(stage="reflection", reply="", **fields)
    return render_to_string(
        "tutor/panels.html", {"outcome": outcome, "assessment": outcome.assessment}
    )


def tags_in(html):
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Good** start", "<p><strong>Good</strong> start</p>\n"),
        ("# Next", "<h3>Next</h3>\n"),
        ("<b>x</b>", "<p>&lt;b&gt;x&lt;/b&gt;</p>\n"),
        ("![cat](https://example.org/c.png)", "<p>![cat](https://example.org/c.png)</p>\n"),
        ("[x](javascript:a())", "<p>[x](javascript:a())</p>\n"),
        (
            "He (_____) tall and she (_____) short.",
            "<p>He (_____) tall and she (_____) short.</p>\n",
        ),
        (
            "A [__] or [__], (***) or (***), ___ed or go___",
            "<p>A [__] or [__], (***) or (***), ___ed or go___</p>\n",
        ),
        ("1. ______", "<ol>\n<li>______</li>\n</ol>\n"),
        ("_a_ __b__ **___**", "<p><em>a</em> <strong>b</strong> <strong>___</strong></p>\n"),
        ("**提示：**昨天的事", "<p><strong>提示：</strong>昨天的事</p>\n"),
        (
            "これは*「a」*と~~b。~~**(go)**는",
            "<p>これは<em>「a」</em>と<s>b。</s><strong>(go)</strong>는</p>\n",
        ),
        ("a<BR />b `<br>` <br x>", "<p>a<br>\nb <code>&lt;br&gt;</code> &lt;br x&gt;</p>\n"),
        ("She ___ to school and he ___ home.", "<p>She ___ to school and he ___ home.</p>\n"),
    ],
)
def test_markdown_is_formatted_and_anything_unsafe_stays_text(text, html):
    assert render(text) == html


def test_a_tables_cell_can_break_its_line():
    assert "<td>Prices rise.<br>\nThe sun rises.</td>" in render(
        "| A |\n|---|\n| Prices rise.<br>The sun rises. |"
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_makes_an_image_a_script_or_a_link_that_leaves_the_web(text):
    for tag, attributes in tags_in(render(text)):
        assert tag not in ("img", "script")
        assert set(attributes) <= {"href", "rel", "target", "start"}
        assert attributes.get("href", "https://").startswith("https://")


@pytest.mark.parametrize("score", [0, 3, 5])
def test_a_score_shows_with_its_rubric_reasons_and_evidence(score):
    evidence = [Evidence(quote="<img> my words", comment="A comment")]
    html = panels(
        assessment=Assessment(rubric="email", score=score, reasons=["A reason"], evidence=evidence)
    )
    shown, examples, folded = html.split("<details>")
    for text in ("Email", RUBRICS["email"].levels[score], "A reason", "not an official score"):
        assert text in shown
    assert "&lt;img&gt; my words" in examples and "A comment" in examples
    assert shown.count('class="on"') == score
    assert all(words in folded for words in RUBRICS["email"].levels.values())
    assert "Provisional" not in html


def test_the_score_of_an_unfinished_draft_is_marked():
    assert "Provisional" in panels(
        assessment=Assessment(rubric="email", score=2, reasons=[], provisional=True)
    )


def test_a_word_card_shows_only_what_is_known():
    html = panels(
        lesson=[
            Card(word="calm", synonyms=["quiet", "still"]),
            Card(word="despite", note="No entry."),
        ]
    )
    assert all(text in html for text in ("calm", "quiet, still", "despite", "No entry."))
    assert "Opposite" not in html


def test_a_plain_reply_has_no_panels():
    assert panels().strip() == ""
