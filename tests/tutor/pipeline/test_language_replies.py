"""What a reply is told about language errors, and the exercise of the stage `language`."""

import asyncio

import pytest

from tests.support.pipeline_kit import Kept, sent
from tests.support.revision_kit import Writer, set_answers
from tutor.language.proofreading import Error, Proofreading
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import Proofreader, Request

FIRST, SECOND = "I like school becuase it is fun.", "Books are very usefull for me."
DRAFT = f"We get informations at school. {FIRST} {SECOND}"


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    return Writer(owner)


def told(fake, *prompts):
    """Whether the reply's request has each of these prompts."""
    return [
        shipped().texts[name].strip().splitlines()[-1] in sent(fake, "reply") for name in prompts
    ]


async def turn(errors, seconds=0, **request):
    async def read(text):
        await asyncio.sleep(seconds)
        return Proofreading(errors=errors, detector="fitted")

    async with Client(configured()) as model:
        request = Request("How good is my essay?", draft=DRAFT, **request)
        return await run_turn(
            request, model, Kept(), proofreader=Proofreader(read, window_seconds=0.01)
        )


AT = Error(
    start=20,
    end=22,
    type="preposition",
    hint="Which word?",
    rule="A rule of its own.",
    fix="during",
)


@pytest.mark.parametrize("condition", ["multi-agent", "metacrit"])
async def test_the_reply_is_given_the_detectors_errors_and_no_others(fake, condition):
    set_answers(fake)
    outcome = await turn([AT], condition=condition)
    listed = sent(fake, "reply").partition("Errors in my draft:")[2]
    assert '"at" in' in listed and AT.rule in listed and told(fake, "errors/found") == [True]
    assert "Spelling" not in listed and AT.fix not in listed
    assert (outcome.detector, [each.quotes for each in outcome.assessment.patterns]) == (
        "fitted",
        [["at"]],
    )


async def test_a_small_models_feedback_has_the_detectors_rule_which_the_model_never_saw(
    fake, monkeypatch
):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    outcome = await turn([AT])
    assert (
        "Look at “at” in “We get informations at school" in outcome.reply
        and AT.rule in outcome.reply
    )
    assert AT.fix not in outcome.reply and AT.rule not in str(fake.requests)


def test_a_small_model_has_no_word_in_an_exercise_and_the_page_says_so(writer, fake, monkeypatch):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    fake.reset()
    asked = writer.get_feedback(DRAFT, "Can you check my spelling and grammar?")
    sentence = asked.outcome["exercise"]["sentence"]
    assert sentence == FIRST and asked.reply.endswith(f"> {FIRST}") and "because" not in asked.reply
    assert "not right yet" in writer.get_feedback(DRAFT, FIRST.replace("fun", "good")).reply
    right = writer.get_feedback(DRAFT, FIRST.replace("becuase", "because"))
    assert right.reply.startswith("Yes, you have corrected") and SECOND in right.reply
    assert "The AI model did not write it." in right.outcome["notices"][0] and not fake.requests


async def test_zero_shot_is_given_no_errors(fake):
    await turn([AT], condition="zero-shot")
    assert AT.rule not in sent(fake, "reply")


@pytest.mark.parametrize(
    ("errors", "seconds", "why"), [([], 0, "errors/none"), ([AT], 3600, "errors/late")]
)
async def test_with_no_errors_or_a_slow_detector_the_reply_is_told_to_name_none(
    fake, errors, seconds, why
):
    set_answers(fake)
    outcome = await turn(errors, seconds)
    assert told(fake, why) == [True] and "Pick one of the errors" not in sent(fake, "reply")
    assert outcome.reply and not outcome.missing and bool(outcome.detector) == (not seconds)


def test_the_reply_leaves_alone_what_the_learner_disagreed_with(writer, fake):
    writer.get_feedback(DRAFT)
    assert "One or more than one" in sent(fake, "reply")
    writer.act("informations", "disagreed")
    writer.get_feedback(f"Hello. {DRAFT}")
    assert "One or more than one" not in sent(fake, "reply")


def set_exercise(writer, fake):
    fake.answers["stage"] = {"stage": "language"}
    exercise = writer.get_feedback(DRAFT, "Help me with my grammar.").outcome["exercise"]
    fake.answers["stage"] = {"stage": "none"}  # as a model may take a bare sentence
    return exercise


def test_the_exercise_is_on_the_commonest_pattern_and_a_right_answer_leads_to_the_next(
    writer, fake
):
    exercise = set_exercise(writer, fake)
    assert (exercise["type"], exercise["sentence"]) == ("spelling", FIRST)
    assert f'do not give the answer: "{FIRST}"' in sent(fake, "reply")
    assert writer.get_feedback(DRAFT, "Thank you!").stage == "none"
    turn = writer.get_feedback(DRAFT, FIRST.replace("becuase", "because"))
    assert told(fake, "exercise/right") == [True]
    assert (turn.stage, turn.outcome["exercise"]["sentence"], turn.outcome["assessment"]) == (
        "language",
        SECOND,
        None,
    )
    assert writer.get_feedback(DRAFT, "useful").outcome["exercise"] is None
    assert told(fake, "exercise/right", "exercise/last") == [True, True]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("My answer is: I like school because it is fun", "right"),
        (FIRST, "wrong"),
        ("I like school becouse it is fun.", "wrong"),
        ("I like school since it is fun.", "changed"),
    ],
)
def test_the_answer_is_checked(writer, fake, answer, verdict):
    set_exercise(writer, fake)
    turn = writer.get_feedback(DRAFT, answer)
    assert told(fake, f"exercise/{verdict}") == [True]
    assert turn.outcome["exercise"]["sentence"] == (FIRST if verdict == "wrong" else SECOND)


def test_an_answer_that_tells_of_danger_gets_support_first(writer, fake):
    set_exercise(writer, fake)
    fake.answers["stage"] = {"stage": "support"}
    assert (
        writer.get_feedback(DRAFT, "I like school because it is fun, and I want to die.").stage
        == "support"
    )
