"""A learner who answers the tutor or argues with a note gets an answer and no score.

If right, the note closes.
"""

import pytest

from tests.measures.discussion_figures import figures, history
from tests.measures.held_out import share
from tests.support.fake_endpoint import REPLY, likely, name_of
from tests.support.pipeline_kit import ESSAY, sent, turn
from tests.support.revision_kit import CLAIM, DOUBT, FIRST, THIN, Writer, set_answers, study_setup
from tutor.models import Note
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.prompts import shipped
from tutor.pipeline.router import route
from tutor.pipeline.terms import GET_FEEDBACK

REASON = "That is only what my aunt claims, and I argue against it later."


def reply_to(note, words=REASON):
    return f"About your note on “{note['quote']}”: {note['hint']}\nMy reply: {words}"


def weighs(fake, result, note=1):
    fake.answers |= {
        "stage": {"stage": "discussion"},
        "weigh_reply": {"note": note, "reason": "So.", "result": result},
    }


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    fake.answers["reply"] = f"You write “{CLAIM}”. {DOUBT}"
    writer = Writer(owner)
    writer.get_feedback()
    del fake.answers["reply"]
    fake.requests.clear()
    return writer


@pytest.fixture
def small(writer, monkeypatch):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    return writer


def test_answers_and_objections_are_told_from_requests():
    found = figures("discussion")
    assert share(found["discussion found"]) >= 0.85
    assert share(found["false alarms"]) <= 0.07


def test_there_must_be_something_to_answer():
    assert route("I think your note is wrong", [], ESSAY) != "discussion"
    assert route("I think your note is wrong", history("lazy"), ESSAY) == "discussion"
    assert route("I think your note is wrong", [], ESSAY, may_discuss=True) == "discussion"
    assert route(ESSAY.replace("nine", "ten"), history("lazy"), ESSAY) != "discussion"


@pytest.mark.parametrize("condition", CONDITIONS)
async def test_an_answer_gets_no_score_although_the_draft_is_sent(fake, condition):
    asked = {
        "draft": ESSAY,
        "history": history("lazy"),
        "condition": condition,
        "endpoint": {"small": True},
    }
    outcome, journal = await turn("Because I see it in my own class every day.", **asked)
    assert (outcome.stage, outcome.assessment, outcome.notices) == ("discussion", None, [])
    assert "assess" not in journal.steps
    assert (shipped().fill("discussion/small_answer") in sent(fake, "reply")) == (
        condition != "zero-shot"
    )


def test_a_note_that_is_taken_back_closes_and_is_not_raised_again(writer, fake):
    weighs(fake, "withdrawn")
    done = writer.get_feedback(message=REASON)
    assert (done.stage, done.outcome["assessment"], done.reply) == ("discussion", None, REPLY)
    assert shipped().fill("discussion/tell_withdrawn") in sent(fake, "reply")
    assert writer.versions("number") == [1]
    set_answers(fake)
    writer.get_feedback(FIRST.replace("up early", "up early,").replace("Schools", "All schools"))
    set_answers(fake, concerns=[("bad marks", "Which marks?")])
    writer.get_feedback("A new opening. " + FIRST)
    [doubt] = [note for note in writer.notes() if note["kind"] == "reasoning"]
    assert (doubt["status"], doubt["withdrawn"]) == ("disagreed", True)
    assert "Which marks?" not in sent(fake, "reply")


@pytest.mark.parametrize(
    ("words", "result", "note"),
    [
        (REASON, "stands", 1),
        (REASON, "accepted", 1),
        (REASON, "withdrawn", 99),
        ("No, I am right!", "withdrawn", 1),
    ],
)
def test_no_other_verdict_closes_a_note_and_neither_does_insisting(
    writer, fake, words, result, note
):
    weighs(fake, result, note)
    writer.get_feedback(message=words)
    assert {each["status"] for each in writer.notes()} == {"open"}
    assert shipped().fill("discussion/tell_withdrawn") not in sent(fake, "reply")


def test_a_failed_verdict_loses_no_reply(writer, fake):
    fake.fail("weigh_reply", 401)
    assert (
        writer.get_feedback(message=reply_to(writer.note_on(CLAIM))).outcome["discussed"]["result"]
        == "unsure"
    )


def test_the_button_names_the_note_whatever_the_model_takes_the_stage_for(writer, fake):
    weighs(fake, "withdrawn")
    fake.answers["stage"] = {"stage": "reflection"}
    assert writer.get_feedback(message=reply_to(writer.note_on(THIN))).stage == "discussion"
    assert [note["quote"] for note in writer.notes() if note["status"] != "open"] == [THIN]


def test_the_verdict_adds_no_round(writer, fake):
    weighs(fake, "stands")
    fake.delay = 0.1
    steps = {step.name: step for step in writer.get_feedback(message=REASON).steps.all()}
    assert steps["weigh_reply"].started_ms < steps["aggregate"].ended_ms


@pytest.mark.parametrize(
    ("is_right", "opening", "status"),
    [
        (
            0.95,
            f"I have read it again, and you were right. I have closed my note on “{CLAIM}”.",
            "disagreed",
        ),
        (0.45, "I am not sure about", "open"),
        (0.05, f"Thank you for your answer. My note on “{CLAIM}” stays open", "open"),
    ],
)
def test_for_a_small_model_the_program_places_the_verdict(small, fake, is_right, opening, status):
    fake.answers["choice"] = likely({"No": is_right, "Yes": 1 - is_right})
    done = small.get_feedback(message="But I did not mean it, that is only what my aunt claims.")
    assert done.reply.startswith(opening)
    assert small.note_on(CLAIM)["status"] == status
    assert "my aunt" not in str(done.steps.get(name="weigh_reply").prompt)


def test_a_small_model_that_agrees_with_anything_is_not_asked_about_insistence(small, fake):
    fake.answers["choice"] = likely({"No": 0.99, "Yes": 0.01})
    for words in ("You are wrong.", "I said I am right, trust me", "ok you are right"):
        assert "closed" not in small.get_feedback(message=words).reply
    assert "choice" not in map(name_of, fake.requests)
    assert (
        "closed"
        in small.get_feedback(
            message="But I did not mean it, that is only what my aunt claims."
        ).reply
    )


def test_a_typed_objection_finds_its_language_note_and_a_misspelt_answer_does_not(small, fake):
    fake.answers["choice"] = likely({"Yes": 0.9, "No": 0.1})
    assert (
        small.get_feedback(message="Because I beleive what my mother says.").outcome["discussed"][
            "quote"
        ]
        == CLAIM
    )
    fake.answers["choice"] = likely({"No": 0.99, "Yes": 0.01})
    rule = small.note_on("informations")["help"][0]
    for words in ('I think "informations" is correct English', '"informations" is not a mistake'):
        done = small.get_feedback(message=words)
        assert (done.stage, rule in done.reply) == ("discussion", True)
    assert small.get_feedback(message='Why is "informations" a mistake?').stage != "reflection"
    assert {note["status"] for note in small.notes()} == {"open"}


def test_a_language_note_that_is_taken_back_stays_closed_after_a_check(writer, fake):
    weighs(fake, "withdrawn")
    writer.get_feedback(message=reply_to(writer.note_on("beleive"), "It is the name of a band."))
    checked = writer.check(FIRST + " More words.").json()["language"]["notes"]
    assert [note["quote"] for note in checked if note.get("withdrawn")] == ["beleive"]


def test_a_doubt_that_was_raised_only_in_the_chat_can_be_settled_too(transactional_db, fake, owner):
    set_answers(fake)
    writer = Writer(owner)
    writer.get_feedback(message="How good is it?")
    weighs(fake, "withdrawn")
    assert writer.get_feedback(message=REASON).outcome["discussed"]["quote"] == CLAIM
    set_answers(fake)
    writer.get_feedback()
    assert "reasoning" not in {note["kind"] for note in writer.notes()}


def test_in_a_study_no_arm_closes_a_note(transactional_db, fake, owner):
    writer = Writer(owner, setup=study_setup("language_notes"))
    set_answers(fake)
    writer.get_feedback(message="How good is it?")
    writer.get_feedback(message=GET_FEEDBACK)
    weighs(fake, "withdrawn")
    assert writer.get_feedback(message='But "beleive" is the name of a band.').stage == "discussion"
    assert set(Note.objects.values_list("status", flat=True)) == {"open"}


def test_a_study_that_was_frozen_without_the_stage_keeps_its_stages(transactional_db, fake, owner):
    def without(text):
        return "\n".join(line for line in text.splitlines() if not line.startswith("discussion:"))

    frozen = {
        name: without(text) for name, text in shipped().texts.items() if "discussion" not in name
    }
    writer = Writer(owner, setup=study_setup(prompts=frozen))
    writer.get_feedback()
    fake.fail("stage", 401)
    assert writer.get_feedback(message="I think your note is wrong").stage != "discussion"
    assert "discussion" not in str([body for body in fake.requests if name_of(body) == "stage"])
