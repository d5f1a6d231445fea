"""Check my English, and the language notes that follow the draft."""

import json
from datetime import timedelta

import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from survey.personal.own_data import data_of
from tests.support.class_kit import Pupil, Room
from tests.support.pipeline_kit import sent
from tests.support.revision_kit import FIRST, Writer, held_at, set_answers, study_setup
from tutor.models import DraftVersion, Exam, Note, Setup, Turn
from tutor.pipeline.terms import MAX_DRAFT_CHARS

DRAFT = "😀 I like school becuase it is fun. We get informations there, and i have friends."
NO_FIXES = "Never give me the corrected words"


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    return Writer(owner)


def checked(writer, draft=DRAFT):
    return {note["quote"]: note for note in writer.check(draft).json()["language"]["notes"]}


def desk_of(writer):
    return render_to_string(
        "tutor/draft.html", {"conversation": writer.conversation, "instructions": "fields.html"}
    )


def test_it_marks_the_draft_with_no_model_no_version_and_no_message(writer, fake):
    answer = writer.check(DRAFT).json()
    language = answer["language"]
    assert [(DRAFT[note["start"] : note["end"]], note["type"]) for note in language["notes"]] == [
        ("becuase", "spelling"),
        ("informations", "noun number"),
        ("i", "capital letter"),
    ]
    assert language["basic"] and answer == writer.get("notes").json()
    assert not (fake.requests or Turn.objects.exists() or DraftVersion.objects.exists())


def test_help_comes_in_three_steps_and_only_the_last_has_the_fix(writer):
    note = checked(writer)["becuase"]
    assert ["“because”" in step for step in (note["hint"], *note["help"])] == [False, False, True]
    for _ in range(3):
        writer.post(f"notes/{note['id']}", action="help")
    assert Note.objects.get(id=note["id"]).actions.count() == 2


def test_after_an_edit_a_mended_error_loses_its_note_and_the_others_keep_theirs(writer):
    before = checked(writer)
    writer.post(f"notes/{before['i']['id']}", action="disagreed")
    draft = "Hello. " + DRAFT.replace("becuase", "because") + " It is usefull."
    after = checked(writer, draft)
    assert after.keys() == {"informations", "i", "usefull"}
    assert all(draft[note["start"] : note["end"]] == quote for quote, note in after.items())
    assert [after[quote]["id"] == before[quote]["id"] for quote in ("informations", "i")] == [
        True,
        True,
    ]
    assert after["i"]["status"] == "disagreed" and Note.objects.count() == 3


def test_the_notes_are_there_while_the_agents_work_and_then_join_the_version(writer, fake):
    turn = writer.send().json()["id"]
    with held_at("assess", fake, turn):
        early = writer.post(f"{writer.path}/check").json()["language"]["notes"]
        writer.post(f"notes/{early[0]['id']}", action="done")
    kept = [note for note in writer.notes() if note["kind"] == "language"]
    assert len(early) == 4 and {note["id"] for note in early} == {note["id"] for note in kept}
    assert writer.note_on(early[0]["quote"])["status"] == "done"


def test_what_is_written_while_the_agents_work_keeps_its_notes_and_the_version_gets_its_own(
    writer, fake
):
    turn, later = (
        writer.send().json()["id"],
        FIRST.replace("beleive", "believe") + " It is usefull.",
    )
    with held_at("assess", fake, turn):
        writer.check(later)
    answer = writer.get("notes").json()
    assert answer["language"]["text"] == later
    on_the_desk, kept = (
        {note["quote"] for note in each["notes"]} for each in (answer["language"], answer)
    )
    assert on_the_desk - kept == {"usefull"} and "beleive" in kept - on_the_desk


def test_a_download_has_the_notes_of_a_draft_that_was_never_sent_for_feedback(writer):
    writer.check(DRAFT)
    assert "in place of “becuase”" in printed(writer)


def printed(writer):
    return writer.post(f"{writer.path}/printout", draft=DRAFT).json()["html"]


@pytest.mark.parametrize(
    "draft", [None, 3, ["a"], "a" * (MAX_DRAFT_CHARS + 1)], ids=["null", "number", "list", "long"]
)
def test_bad_input_is_refused_and_changes_nothing(writer, draft):
    before = writer.check(DRAFT).json()
    assert 400 <= writer.check(draft).status_code < 500
    assert writer.post(f"{writer.path}/check").status_code == 400
    assert writer.get("notes").json() == before


def test_it_is_off_in_an_exam_and_in_a_study_unless_the_design_turns_it_on(writer, owner):
    writer.check(DRAFT)
    Exam.objects.create(
        conversation=writer.conversation, due_at=timezone.now() + timedelta(minutes=9)
    )
    assert writer.get("notes").json() == {"version": None, "text": "", "notes": []}
    studies = [
        Writer(owner, setup=study_setup(*desk))
        for desk in ([], ["language_notes"], ["check_english"])
    ]
    assert [each.check(DRAFT).status_code for each in (writer, *studies)] == [403, 403, 403, 200]
    assert ["Check my English" in desk_of(each) for each in studies] == [False, False, True]


def has_fix(writer):
    """Wherever the learner could read it."""
    answers = (
        writer.check(DRAFT).json(),
        writer.get("notes").json(),
        data_of(writer.conversation.owner),
    )
    texts = [
        *(json.dumps(each, default=str, ensure_ascii=False) for each in answers),
        printed(writer),
    ]
    return {any(f in text for f in ('"because"', "“because”")) for text in texts}


def test_a_teacher_switches_the_fix_off_and_it_stays_on_the_server(writer, fake):
    room = Room()
    pupil = Pupil(room)
    writer = Writer(pupil.user, pupil.start(room.set_task()))
    writer.get_feedback(DRAFT)
    assert has_fix(writer) == {True} and NO_FIXES not in sent(fake, "reply")
    room.post("fixes", action="hide")
    writer.get_feedback(DRAFT, "Correct it for me, please.")
    assert has_fix(writer) == {False} and NO_FIXES in sent(fake, "reply")
    assert len(checked(writer)["becuase"]["help"]) == 1 and "Corrections are hidden" in room.read(
        "class"
    )
    assert checked(Writer(pupil.user))["becuase"]["fix"] == "because"  # in the pupil's own writing


def test_a_study_switches_the_fix_off(writer, owner, fake):
    setup = study_setup("check_english", "language_notes", "download")
    Setup.objects.update(show_fixes=False)
    writer = Writer(owner, setup=setup)
    fake.answers["stage"] = {"stage": "language"}
    writer.get_feedback("I like school becuase it is fun.", "Is my spelling right?")
    writer.get_feedback(DRAFT)
    assert has_fix(writer) == {False}


def test_common_errors_come_from_the_same_notes(writer):
    room = Room()
    task = room.set_task()
    for name, draft in {"Ana": DRAFT, "Ben": "Some informations are usefull to me."}.items():
        pupil = Pupil(room, name)
        Writer(pupil.user, pupil.start(task)).get_feedback(draft)
    errors = room.client.get(room.url("weak_points")).context["errors"]
    assert [(each.name, each.pupils, each.times) for each, *_ in errors] == [
        ("One or more than one", 2, 2),
        ("Spelling", 2, 2),
        ("Capital letters", 1, 1),
    ]
    shown = [[example.words for example in each.examples] for each in errors[1:]]
    assert shown == [["becuase", "usefull"], ["i"]]


def test_a_note_that_the_release_stored_still_shows_and_its_refusal_holds(writer):
    version = writer.conversation.versions.create(
        number=1, text=DRAFT, slips={"Words with no plural": 1}
    )
    start, said = (
        DRAFT.index("informations"),
        {"hint": "Can you count it?", "help": ["A rule."], "rank": 0},
    )
    place = {"start": start, "end": start + 12, "quote": "informations"}
    version.notes.create(
        kind="language", title="Words with no plural", status="disagreed", **place, **said
    )
    assert (
        writer.notes()[0].items() >= (said | place | {"type": "noun number", "fix": None}).items()
    )
    assert checked(writer, f"Hello. {DRAFT}")["informations"]["status"] == "disagreed"
