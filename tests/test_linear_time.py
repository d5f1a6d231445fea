"""The work on a text grows with its length alone, whatever the text.

Steps are counted, and no clock is read.
"""

import itertools
import re
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.backtracking import has_possessive_group, slow_text
from tests.support.expressions import expressions
from tests.support.no_encoder import break_encoder
from tests.support.odd_texts import OPENING, RUNS, odd, prose, revised
from tests.support.revision_kit import Writer
from tutor.documents.handout import Handout, Remark, Section
from tutor.documents.writing import as_docx
from tutor.evaluation.reading import read_confidence
from tutor.language import proofreading, usage, wordnet
from tutor.language.alignment import Alignment
from tutor.language.reworking import is_reworked
from tutor.language.screening import screen
from tutor.language.spans import Span
from tutor.lib import decoding, html_text, latex, markdown, tables
from tutor.llm.brevity import quotes_from
from tutor.llm.quoting import exact_words, quoted
from tutor.pipeline import context, danger, extract, router, sentences
from tutor.pipeline.message_parts import parts_of
from tutor.pipeline.terms import Request
from tutor.practice.progress import count_words
from tutor.templatetags.practice import paragraphs

# These read the site's own templates and settings.
NO_USERS_TEXT = {"survey/studies/wording.py", "tutor/backends/logs.py"}


def test_no_regular_expression_in_the_source_is_slow_on_a_long_run():
    found = [each for each in expressions() if each.file not in NO_USERS_TEXT]
    slow = {
        f"{each.file}: {each.name}": text
        for each in found
        if (text := slow_text(each.pattern, each.method))
    }
    assert len(found) > 200
    assert not slow, (
        "Let the loop start only where a run starts, as `(?<!\\s)\\s+,` does, or give it a bound."
    )


def test_no_expression_has_a_possessive_group():
    """Python matches these wrongly before 3.11.5, and Debian 12 has 3.11.2. Write `(?>(?:…)*)`."""
    assert has_possessive_group(re.compile(r"a((?:b|cd)*+)"))
    assert not [each.name for each in expressions() if has_possessive_group(each.pattern)]


@pytest.mark.parametrize(
    ("slow", "linear", "method"),
    [
        (r"[a-z]{2,},[a-z]", r"\b[a-z]{2,},[a-z]", "search"),
        (r"\s*\n\s*", r"(?<!\s)\s*\n\s*", "search"),
        (r"(?i)<b>.*?</b>", r"(?i)<b>[^<]*</b>", "search"),
        (r"(.)\1+,", r"(.)\1+", "search"),
        (r"x(?=.*y)", r"x(?=.{0,40}y)", "search"),
        (r"(\w+ ?)+!", r"(\w++ ?)+!", "match"),
        (r"\d+\d+", r"\d+(\.\d+)?", "fullmatch"),
    ],
)
def test_a_slow_expression_is_told_from_its_mended_twin(slow, linear, method):
    assert slow_text(re.compile(slow), method) and not slow_text(re.compile(linear), method)


def spans_in(text):
    return [Span(at, at + 7) for at in (0, len(text) // 2, len(text) - 9)]


def follow_notes(text):
    for new in (revised(text), text[::-1]):
        alignment = Alignment(text, new)
        for span in spans_in(text):
            is_reworked(span, alignment)


def download(text):
    remarks = [
        Remark(number, *span, span.of(text), "Look", ["Why?"])
        for number, span in enumerate(spans_in(text))
    ]
    as_docx(Handout("My draft", text, remarks, [Section("Task", text.splitlines())]))


def read_table(text):
    with suppress(ValueError):
        tables.read_table(f"essay\n{text}".encode(), ["essay"])


FUNCTIONS = {
    "screen": lambda text: (screen(text), screen(text, task=text[: len(text) // 5])),
    "proofread": lambda text: proofreading.by_rules(text),
    "route": lambda text: router.route(text, [{"role": "user", "content": text}], text),
    "danger": lambda text: (danger.plain_so_far(text), danger.without(text, [OPENING], text)),
    "decline": router.wants_it_written,
    "extract": lambda text: extract._by_rule(parts_of(text)),
    "fit": lambda text: context.fit(
        Request(text, draft=text), SimpleNamespace(context_tokens=500, small=True), ""
    ),
    "quote": lambda text: (
        quoted("draft", text),
        quotes_from(text),
        exact_words(text[90:120] + " end", text),
    ),
    "number": lambda text: (sentences.numbered(text), sentences.holding(text[90:120], text)),
    "follow notes": follow_notes,
    "download": download,
    "look up": lambda text: usage.find("runs", text),
    "show": lambda text: (
        count_words(text),
        paragraphs(text),
        markdown.render(text),
        latex.escape(text),
    ),
    "decode": lambda text: (
        decoding.decode(text.encode()),
        html_text.without_markup(f"<p>{text}</p>"),
    ),
    "read a table": read_table,
    "read an answer": read_confidence,
}


def steps_of(function, *arguments):
    """Lines of Python that ran."""
    counter, before = itertools.count(), sys.gettrace()

    def trace(*_):
        next(counter)
        return trace

    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(before)
    return next(counter)


pieces = st.sampled_from([*RUNS.values(), "\r\n", "*", "[", "|", ">", ":", "Give me 5. ", "zebra "])
runs = st.lists(st.lists(pieces, min_size=1, max_size=3).map("".join), min_size=1, max_size=2)


def text_of(runs, length):
    middle = "".join((run * length)[: length // len(runs)] for run in runs)
    return f"{OPENING}{middle} It has {length} rooms."


@pytest.mark.parametrize("name", FUNCTIONS)
def test_four_times_the_text_is_about_four_times_the_work(name, monkeypatch):
    break_encoder(monkeypatch)  # it reads a fixed number of tokens
    lengths = itertools.count(300, 6)  # each text is new, so that no cache hides its cost

    @settings(derandomize=True, max_examples=12, deadline=None, database=None)
    @given(runs)
    @example(["a"])
    @example([" "])
    @example(["\n"])
    @example(["a\n"])
    @example(["he go "])
    def check(runs):
        length = next(lengths)
        FUNCTIONS[name](text_of(runs, length - 200))  # loads what it needs
        short, long = (steps_of(FUNCTIONS[name], text_of(runs, times * length)) for times in (1, 4))
        assert long <= 5 * short + 4 * length

    check()


@pytest.mark.parametrize("route", ["download", "printout"])
def test_a_line_or_a_tab_of_a_download_or_a_print_is_little_work(db, owner, route):
    writer = Writer(owner)

    def send(text):
        assert writer.post(f"{writer.path}/{route}", draft=text).status_code == 200

    send(OPENING)
    usual = steps_of(send, prose(2000))
    for kind in ("short lines", "tabs"):
        assert steps_of(send, odd(kind, 2000)) < usual + 20 * 2000


def test_a_word_past_the_end_of_the_level_table_has_no_level():
    assert wordnet.define("lcetynyvgfgihqhrtyuxpakto", "").senses == []
