"""After a revision the reply is told which notes were dealt with, and only what is true."""

import pytest

from tests.support.pipeline_kit import sent
from tests.support.revision_kit import CLAIM, DOUBT, FIRST, THIN, Writer, set_answers
from tutor.desk.comparing import compare
from tutor.language.spans import Span
from tutor.models import DraftVersion
from tutor.pipeline.revision import is_settled, progress
from tutor.pipeline.terms import Doubt, Point, Request

FLAWED = "Man first goed to the moon in 1959 so we can live there."
OPENING, END = (
    "Space is worth the money.",
    "Robots are cheaper than people. We should send more of them.",
)
OLD = f"{OPENING} {FLAWED} {END}"
BETTER = "Tired pupils often get lower marks"


def revised(draft, status="open"):
    def span(words):
        return Span(OLD.index(words), OLD.index(words) + len(words))

    point = Point("reasoning", OLD, span(FLAWED), "Is that so?", status, note_id="1")
    return Request("", draft=draft, last_version=OLD, last_errors=[span("goed")], points=[point])


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    writer = Writer(owner)
    writer.get_feedback()
    return writer


@pytest.mark.parametrize(
    "draft",
    [
        OLD.replace("1959 so", "1959, so"),
        OLD.replace("goed", "went"),
        OLD.replace("moon", "Moon")
        .replace("Man first", "Man, first,")
        .replace("1959 so", "1959, so,"),
        OLD.replace("cheaper", "much safer"),
        f"{OPENING} {END} {FLAWED.replace('1959 so', '1959, so')}",
    ],
)
def test_a_comma_a_word_form_or_a_move_deals_with_no_doubt(draft):
    assert progress(revised(draft)).startswith("My note on “Man")
    assert is_settled(revised(draft, "disagreed"), "we can live there")
    assert not is_settled(revised(draft), "we can live there")
    assert not is_settled(revised(draft, "disagreed"), OPENING)


@pytest.mark.parametrize(
    "sentence",
    [
        FLAWED.replace("1959", "1969"),
        FLAWED.replace("can", "can't"),
        (
            "People have visited our nearest neighbour, but a long stay would need air, water and "
            "food from home."
        ),
    ],
)
def test_a_rewritten_sentence_is_dealt_with_unless_it_is_doubted_again(sentence):
    request = revised(OLD.replace(FLAWED, sentence))
    assert progress(request).startswith(
        f"You dealt with one of my notes: you now write “{sentence[:40]}"
    )
    again = progress(request, [Doubt(quote=sentence, problem="Is that so?")])
    assert again.endswith("is still open.") and "dealt" not in again
    assert not is_settled(revised(request.draft, "disagreed"), sentence)


def test_a_cut_and_an_addition_are_called_what_they_are():
    assert (
        progress(revised(f"{OPENING} {END}"))
        == "You dealt with one of my notes: you took out a sentence."
    )
    added = progress(revised(f"{OPENING} {FLAWED} My uncle told me all about it last year. {END}"))
    assert "wrote more after" in added and "dealt" not in added


def test_nothing_is_said_of_the_same_text_or_of_a_note_that_was_only_marked_as_done():
    assert (
        progress(revised(OLD)) == progress(revised(OLD.replace("cheaper", "safer"), "done")) == ""
    )


def test_an_error_is_gone_only_if_its_words_changed():
    assert "One of the language errors" in progress(revised(OLD.replace("goed", "went")), errors=[])
    assert "language errors" not in progress(revised(OLD.replace("cheaper", "safer")), errors=[])


def test_the_reply_is_told_what_was_dealt_with_and_what_stands(writer, fake):
    assert "my notes" not in sent(fake, "reply")
    set_answers(fake, concerns=[])
    writer.get_feedback(FIRST.replace(CLAIM, BETTER))
    told = (
        f"You dealt with one of my notes: you now write “{BETTER}”. My note on “{THIN}” is still "
        "open."
    )
    assert told in sent(fake, "reply")


def test_the_reply_and_the_comparison_agree_on_a_sentence_that_is_doubted_again(writer, fake):
    set_answers(fake, concerns=[(BETTER, DOUBT)], evidence=[])
    writer.get_feedback(FIRST.replace(CLAIM, BETTER))
    assert "You dealt with" not in sent(fake, "reply")
    assert compare(*DraftVersion.objects.all(), frozenset({"tutor_notes"})).notes.dealt_with == []


def test_a_dismissed_doubt_is_not_raised_again_on_any_words_of_its_sentence(writer, fake):
    writer.act(CLAIM, "disagreed")
    set_answers(fake, concerns=[("bad marks", "Which marks are those?")])
    writer.get_feedback(FIRST.replace("beleive", "believe"))
    assert "Which marks are those?" not in sent(fake, "reply")
    assert [note["status"] for note in writer.notes() if note["kind"] == "reasoning"] == [
        "disagreed"
    ]
