"""Notes on a draft's words: what they say, their order, and what the learner does with them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.revision_kit import (
    CLAIM,
    DOUBT,
    FIRST,
    SECOND,
    THIN,
    Writer,
    set_answers,
    study_setup,
)
from tutor.desk.comparing import compare
from tutor.drafts.note_making import MAX_LANGUAGE_NOTES
from tutor.drafts.notes import MAX_ACTIONS, placed_notes
from tutor.language.alignment import Alignment
from tutor.language.spans import Span
from tutor.llm.embedded import FALLBACK
from tutor.models import DraftVersion, Note, NoteAction
from tutor.pipeline.conditions import CONDITIONS
from tutor.turns.actions import close
from tutor.turns.snapshot import snapshot


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    return Writer(owner)


def test_notes_lie_on_the_exact_words_with_ideas_first_and_apostrophes_last(writer):
    assert writer.get("notes").json() == {"version": None, "text": "", "notes": []}
    writer.get_feedback(FIRST.replace("\n", "\r\n"))
    found = writer.get("notes").json()
    notes = found["notes"]
    assert (found["version"], found["text"]) == (1, FIRST)
    assert [note["quote"] for note in notes] == [
        CLAIM,
        THIN,
        "beleive",
        "informations",
        "i",
        "dont",
    ]
    assert [FIRST[note["start"] : note["end"]] for note in notes] == [
        note["quote"] for note in notes
    ]
    assert [note["rank"] for note in notes] == list(range(6))
    assert notes[0]["hint"] == DOUBT
    assert all(step.startswith("General") for note in notes[:2] for step in note["help"])
    assert ["believe" in step for step in (notes[2]["hint"], *notes[2]["help"])] == [
        False,
        False,
        True,
    ]


def test_a_quote_gets_one_place_and_one_that_is_not_in_the_draft_gets_none(writer, fake):
    concerns = [
        ("late", "Is the alarm why Ana comes late?"),
        ("LATE", "Does Ana hear it?"),
        ("no such words", "Why?"),
    ]
    set_answers(
        fake,
        concerns=concerns,
        evidence=[("Schools should start later", "A clear opinion.\0", "praise")],
    )
    writer.get_feedback()
    question, praise = (note for note in writer.notes() if note["kind"] != "language")
    assert (question["start"], question["flaw"]) == (FIRST.index("My friend Ana"), "other")
    assert (praise["title"], praise["hint"]) == ("This works well", "A clear opinion.")
    assert praise["rank"] > writer.note_on("beleive")["rank"]


@pytest.mark.parametrize(
    ("said", "titles"),
    [
        (("Give a clear example to support this.", "fault"), ["This affects your score"]),
        (("Clear thesis with no errors.", "Praise"), ["This works well"]),
        (("Clear thesis.",), ["The tutor’s comment"]),
        (("Clear thesis.", "mixed"), ["The tutor’s comment"]),
        (("“Have to” is the wrong tense.", "language_error"), []),
    ],
)
def test_the_assessor_says_in_a_field_whether_it_praises(writer, fake, said, titles):
    set_answers(fake, evidence=[(THIN, *said)])
    assert "out of 5" in snapshot(writer.get_feedback())["panels_html"]
    assert [note["title"] for note in writer.notes() if note["kind"] == "evidence"] == titles


def test_an_outcome_that_was_stored_with_no_verdict_still_shows(writer):
    turn = writer.get_feedback()
    del turn.outcome["assessment"]["evidence"][0]["verdict"]
    assert "This needs an example." in snapshot(turn)["panels_html"]


def test_a_quote_that_was_cut_short_runs_on_to_the_end_of_its_phrase(writer, fake):
    set_answers(
        fake, concerns=[], evidence=[("Schools should start later in the", "For whom?", "fault")]
    )
    writer.get_feedback()
    assert writer.notes()[0]["quote"] == "Schools should start later in the morning"


def test_the_model_that_was_found_to_score_badly_says_so(writer):
    turn = writer.get_feedback()
    assert "often gives the wrong score" not in snapshot(turn)["panels_html"]
    turn.model = FALLBACK
    assert "often gives the wrong score" in snapshot(turn)["panels_html"]


def test_errors_are_all_counted_but_the_notes_are_bounded(writer):
    writer.get_feedback(FIRST + " We dont care." * MAX_LANGUAGE_NOTES)
    assert writer.versions("slips")[0]["punctuation"] == MAX_LANGUAGE_NOTES + 1
    quotes = [note["quote"] for note in writer.notes() if note["kind"] == "language"]
    assert len(quotes) == MAX_LANGUAGE_NOTES and {"beleive", "i"} < set(quotes)


def test_an_error_that_an_earlier_check_missed_is_not_called_new(writer):
    rest = " ".join(f"We dont {verb} here." for verb in ("run", "swim", "sing", "read"))
    writer.get_feedback(f"{FIRST} {rest}")
    Note.objects.filter(quote="informations").delete()
    writer.get_feedback(f"{FIRST} {rest.replace('dont', 'never', 2)}")
    notes = compare(*DraftVersion.objects.all(), frozenset({"language_notes"})).notes
    assert (len(notes.dealt_with), notes.new) == (2, [])


def test_repeats_are_harmless_and_a_notes_record_is_bounded(writer):
    writer.get_feedback()
    for action in ["opened"] * 2 + ["help"] * 4 + ["done"] * 2:
        answer = writer.act(CLAIM, action)
    assert answer.json() == {"status": "done"}
    assert list(NoteAction.objects.values_list("action", flat=True)) == [
        "opened",
        "help",
        "help",
        "done",
    ]
    note = Note.objects.get(quote=CLAIM)
    NoteAction.objects.bulk_create(
        NoteAction(note=note, action="chat") for _ in range(MAX_ACTIONS - 4)
    )
    assert writer.act(CLAIM, "reopened").json() == {"status": "open"}
    assert NoteAction.objects.count() == MAX_ACTIONS
    assert [writer.act(CLAIM, bad).status_code for bad in ("delete", None, ["done"])] == [400] * 3
    close(writer.conversation)
    assert writer.act(CLAIM, "done").status_code == 403


def test_what_the_learner_disagreed_with_stays_so_in_later_versions(writer):
    writer.get_feedback()
    for quote in (CLAIM, "beleive"):
        writer.act(quote, "disagreed")
    writer.get_feedback("A new opening. " + FIRST)
    writer.get_feedback("We beleive it. " + FIRST)
    notes = [
        (note["quote"], note["status"])
        for note in writer.notes()
        if note["quote"] in (CLAIM, "beleive")
    ]
    assert notes == [(CLAIM, "disagreed"), *[("beleive", "disagreed")] * 2]


def test_a_question_that_is_not_asked_again_stays_until_its_sentence_is_reworked(writer, fake):
    writer.get_feedback()
    set_answers(fake, concerns=[], evidence=[])
    writer.get_feedback(
        FIRST.replace("bad marks", "a bad mark") + " My mother, a nurse, leaves home at six."
    )
    assert [note["hint"] for note in writer.notes() if note["kind"] != "language"] == [DOUBT]
    writer.get_feedback(SECOND)
    assert {note["kind"] for note in writer.notes()} == {"language"}


def test_notes_are_placed_in_an_edited_draft_or_let_go(writer):
    writer.get_feedback()
    opening, rest = SECOND.split("\n\n")
    text = f"🙂 {rest}\r\n\r\n{opening}"
    placed = placed_notes(writer.conversation, text)
    assert [text[each.start : each.end] for each in placed] == [THIN, "informations", "i", "dont"]


def test_in_a_study_every_arm_gets_the_same_notes_and_no_others_are_made(writer, owner):
    setup, seen = study_setup("language_notes"), []
    for condition in CONDITIONS:
        arm = Writer(owner, setup=setup, condition=condition)
        arm.get_feedback()
        seen.append([note | {"id": ""} for note in arm.notes()])
    assert seen == [seen[0]] * len(CONDITIONS)
    assert [note["rank"] for note in seen[0]] == [0, 1, 2, 3]
    plain = Writer(owner, setup=study_setup())
    plain.get_feedback()
    assert Note.objects.count() == 4 * len(CONDITIONS)
    assert plain.get("notes").json() == {"version": None, "text": "", "notes": []}


TEXTS = st.lists(
    st.sampled_from(["a", "the", "cat ", " ", ". ", ",", "\n", "😴", "e\u0301", "A cat sat. "]),
    max_size=30,
)


@given(TEXTS.map("".join), TEXTS.map("".join), st.data())
@settings(max_examples=200, derandomize=True, deadline=None)
def test_after_any_edit_a_passage_is_placed_on_its_own_words_or_nowhere(old, new, data):
    old += "end"
    alignment = Alignment(old, new)
    start = data.draw(st.integers(0, len(old) - 1))
    span = Span(start, data.draw(st.integers(start + 1, len(old))))
    placed, followed = alignment.place(span), alignment.follow(span)
    assert placed is None or placed.of(new) == span.of(old)
    assert followed is None or 0 <= followed.start < followed.end <= len(new)
    rebuilt = old
    for change in reversed(alignment.changes):
        rebuilt = rebuilt[: change.old.start] + change.new.of(new) + rebuilt[change.old.end :]
    assert "".join(rebuilt.split()) == "".join(new.split())
