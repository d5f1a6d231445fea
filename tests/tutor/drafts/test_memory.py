"""What the tutor remembers across conversations, and who gets to see it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.class_kit import Pupil, Room, signed_in, text_of
from tests.support.pipeline_kit import Kept, sent
from tests.support.revision_kit import Writer, set_answers, study_setup
from tutor.models import Turn
from tutor.pipeline import memory
from tutor.pipeline.prompts import shipped
from tutor.pipeline.steps import Steps
from tutor.pipeline.terms import GET_FEEDBACK, Doubt, Memory, Request
from tutor.pipeline.turn import TurnState

STEP = "Which number would convince a reader about the zebras?"
EARLIER = (
    "Zoos must stay open. My uncle saw a happy zebra, so all the animals there have a good life."
)
DRAFT = (
    "I beleive that cities need more trams, becuase they are a sustainable way to travel. "
    "A tram carries as many people as fifty cars, and it makes no smoke in the street."
)
ERROR, WORD = "comes back here: **spelling**", "You used **sustainable**"


@pytest.fixture
def model(transactional_db, fake):
    set_answers(fake, concerns=(), evidence=())
    return fake


def earlier_text(owner, slips=None, text=EARLIER, **fields):
    """A conversation with a lesson, and feedback with a doubt."""
    conversation = owner.conversations.create(title="Zoos", draft=text, **fields)
    run = {"status": "done", "condition": conversation.condition, "setup": conversation.setup}
    lesson = [
        {"word": "sustainable", "definition": "able to last"},
        {"word": "sustanable", "definition": ""},
    ]
    outcome = {"stage": "vocabulary", "reply": "Try sustainable.", "lesson": lesson}
    conversation.turns.create(
        key="a", stage="vocabulary", reply=outcome["reply"], outcome=outcome, **run
    )
    turn = conversation.turns.create(
        key="b", message=GET_FEEDBACK, stage="reflection", reply=f"Good. {STEP}", **run
    )
    version = conversation.versions.create(
        number=1, text=text, turn=turn, slips=slips or {"spelling": 2, "tense": 1}
    )
    version.notes.create(kind="reasoning", flaw="anecdote", start=0, end=4, rank=0)
    return conversation


def told(fake, owner, conversation=None, draft=DRAFT, **fields):
    """All that the model is sent for feedback on a new text."""
    fake.requests.clear()
    Writer(owner, conversation, **fields).get_feedback(draft)
    return str(fake.requests)


def remembers(prompts):
    return ERROR in prompts or WORD in prompts or STEP in prompts


def page_of(user):
    return text_of(signed_in(user).get("/memory/"))


def test_feedback_on_one_text_is_remembered_in_the_next(model, owner):
    model.answers["reply"] = f"You got 3 out of 5.\n\n**Next step:** {STEP}\n\nGood luck!"
    Writer(owner).get_feedback(f"{EARLIER} I definately recieve that message.")
    prompts = told(model, owner)
    assert ERROR in prompts and STEP in prompts
    assert prompts.count(STEP) == 1 and sent(model, "reply").index(STEP) > sent(
        model, "reply"
    ).index("</message>")


@pytest.mark.parametrize("condition", ["multi-agent", "metacrit"])
def test_only_what_is_true_of_this_draft_is_passed_on(model, owner, condition):
    earlier_text(owner, {"tense": 5}, condition=condition)
    prompts = told(model, owner, condition=condition)
    assert WORD in prompts and "comes back" not in prompts and "same kind of doubt" not in prompts
    assert "earlier lesson" not in told(
        model, owner, draft=f"Trams are quiet. {EARLIER[20:60] * 3}", condition=condition
    )


def test_zero_shot_has_no_memory_and_none_crosses_between_conditions_or_learners(
    model, owner, outsider
):
    earlier_text(owner, condition="zero-shot")
    earlier_text(owner, condition="multi-agent")
    earlier_text(outsider)
    assert not remembers(told(model, owner, condition="zero-shot"))
    assert not remembers(told(model, owner, condition="metacrit"))


def test_a_copy_of_the_same_text_is_no_earlier_text(model, owner):
    earlier_text(owner, text=DRAFT.replace("fifty", "forty"))
    assert not remembers(told(model, owner))


def test_a_study_has_a_memory_only_by_design_and_keeps_it_to_one_arm(model, owner):
    off, on = study_setup("versions"), study_setup("versions", "memory")
    earlier_text(owner, setup=off)
    earlier_text(owner, setup=on, condition="multi-agent")
    assert not remembers(told(model, owner))
    earlier_text(owner)
    assert not remembers(told(model, owner, setup=off))
    assert not remembers(told(model, owner, setup=on))
    assert ERROR in told(model, owner, setup=on, condition="multi-agent")


def test_a_teacher_gets_nothing_through_it_that_they_cannot_read(model, owner):
    private = earlier_text(owner)
    room, other_room = Room(), Room("kim")
    pupil, elsewhere = Pupil(room, user=owner), Pupil(other_room, user=owner)
    other_work = elsewhere.start(other_room.set_task())
    model.answers["reply"] = STEP
    Writer(owner, other_work).get_feedback(f"{EARLIER} I definately recieve that message.")
    model.answers["reply"] = "Good."
    assert not remembers(told(model, owner, pupil.start(room.set_task())))
    assert not remembers(told(model, owner))  # their own practice, which both teachers can read
    assert remembers(told(model, owner, private))
    earlier_text(owner)
    assert remembers(told(model, owner, pupil.start(room.set_task())))


def test_the_learner_can_read_and_download_it(db, owner):
    earlier_text(owner)
    page = page_of(owner)
    assert all(
        words in page for words in (STEP, "Spelling", "One story used as proof", "sustainable")
    )
    assert "Tense" not in page and "sustanable" not in page
    [tutor] = signed_in(owner).get("/my-data/download/").json()["memory"]["tutors"]
    assert (tutor["errors"], tutor["words"]) == (
        [{"kind": "Spelling", "texts": 1}],
        ["sustainable"],
    )


def test_erasing_lasts_and_loses_no_writing(model, owner):
    conversation = earlier_text(owner)
    assert signed_in(owner).post("/memory/").status_code == 302
    assert "Nothing yet" in page_of(owner)
    assert not remembers(told(model, owner))
    # Of the text that came after.
    assert STEP not in page_of(owner) and "Spelling" in page_of(owner)
    assert (conversation.turns.count(), conversation.versions.get().text) == (2, EARLIER)
    assert signed_in(owner).get("/my-data/download/").json()["memory"]["erased_at"]


def test_it_goes_with_its_conversation_and_fades_with_time(db, owner):
    earlier_text(owner).delete()
    assert "Nothing yet" in page_of(owner)
    long_ago = timezone.now() - timedelta(days=91)
    earlier_text(owner).versions.update(created_at=long_ago)
    Turn.objects.update(created_at=long_ago)
    assert "Nothing yet" in page_of(owner)


def test_what_the_learner_refused_or_told_of_danger_is_not_remembered(db, owner):
    conversation = earlier_text(owner)
    version = conversation.versions.get()
    version.notes.create(kind="language", error_type="spelling", start=0, end=4, rank=1)
    version.notes.update(status="disagreed")
    owner.disclosures.create(conversation=conversation)
    assert not [words for words in ("Spelling", "One story", STEP) if words in page_of(owner)]


def remark(remembered, history=(), **known):
    request = Request(GET_FEEDBACK, draft=DRAFT, memory=Memory(**remembered), history=list(history))
    return memory.remark(
        TurnState(request, Steps(SMALL, Kept()), shipped(), stage="reflection", **known), None
    )


class SMALL:
    small, context_tokens = True, 8000


def test_a_reply_that_the_program_makes_gets_one_true_sentence_once():
    doubts = [Doubt(quote="A tram", problem="Why?", kind="anecdote")]
    said = remark({"flaws": {"anecdote": 1}, "words": ["sustainable"]}, doubts=doubts)
    assert (
        said
        == "I had the same kind of doubt about an earlier text of yours: one story used as proof."
    )
    assert (
        remark(
            {"flaws": {"anecdote": 1}},
            [{"role": "assistant", "content": f"Hi. {said}"}],
            doubts=doubts,
        )
        == ""
    )
    assert (
        remark(
            {"flaws": {"circle": 3}, "words": ["rain", "sustain"], "next_step": STEP}, doubts=doubts
        )
        == ""
    )
    step = {"next_step": "Add an example after “Zoos must stay open”."}
    assert remark(step, next_step="Add an example after “A tram”.") == memory.SAME_STEP
    assert remark(step, next_step="Check the fact in “A tram”.") == ""


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        (
            "Is it clear? Yes.\n\n### Next step\nAdd one *example*.\n\nGood luck!",
            "Add one example.",
        ),
        ("- **Your next step:** Name your source.", "Name your source."),
        ("Well done. Who pays for it? Think about that.", "Who pays for it?"),
        ("Who pays for it?\n\nWell done!", ""),
        ("", ""),
    ],
)
def test_the_next_step_is_read_from_a_models_own_reply(reply, step):
    assert memory.next_step_in(reply) == step
