"""Each condition runs its own steps, and no others."""

import asyncio

import pytest

from tests.support.fake_endpoint import name_of
from tests.support.pipeline_kit import ESSAY, Kept, sent, turn
from tutor.llm.calls import ModelError
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.prompts import shipped
from tutor.pipeline.terms import GET_FEEDBACK, Profile

SHARED = {"stage", "topic", "aggregate", "assess", "reply"}
FULL_PATH = {"reasoning_check", "brainstorm", "monitor", "control", "synthesize"}
TEACHING = ("task", "ideas", "vocabulary", "drafting", "reflection", "language", "none")


@pytest.mark.parametrize(
    ("condition", "steps"),
    [
        ("zero-shot", {"stage", "meta_prompt", "reply"}),
        ("multi-agent", SHARED),
        ("metacrit", SHARED | FULL_PATH),
    ],
)
async def test_a_condition_runs_exactly_its_steps(fake, condition, steps):
    outcome, journal = await turn(draft=ESSAY, condition=condition)
    assert set(journal.finished) == steps == {name_of(body) for body in fake.requests}
    assert len(fake.requests) == len(steps)
    assert (outcome.assessment is None) == (condition == "zero-shot")
    assert all(step.prompt and step.raw and step.prompt_tokens for step in journal.steps.values())


@pytest.mark.parametrize(
    "verdict", [{"needs_reasoning": False}, "non-reasoning", {"needs_reasoning": "non-reasoning"}]
)
async def test_without_reasoning_the_monitor_runs_alone_on_the_request(fake, verdict):
    fake.answers["reasoning_check"] = verdict
    _, journal = await turn(draft=ESSAY)
    assert set(journal.finished) - {"reasoning_check"} == SHARED | {"monitor"}
    assert journal.steps["brainstorm"].cancelled
    assert "<raw_answer>" not in sent(fake, "monitor")


async def test_the_first_round_runs_side_by_side(fake):
    gates = [
        fake.hold(name) for name in ("stage", "topic", "extract", "reasoning_check", "brainstorm")
    ]
    running = asyncio.create_task(turn(f"Please check my essay.\n{ESSAY}"))
    assert [await asyncio.to_thread(gate.reached.wait, 10) for gate in gates] == [True] * 5
    for gate in gates:
        gate.release()
    await running


async def test_the_two_pipelines_differ_only_in_the_notes(fake):
    await turn(draft=ESSAY, condition="multi-agent")
    without = sent(fake, "reply")
    await turn(draft=ESSAY, condition="metacrit")
    notes = "A short note.\n" + shipped().fill("cautions", concerns="- A short note. A short note.")
    assert notes in sent(fake, "reply")
    assert sent(fake, "reply").replace(f"{notes}\n\n", "") == without


@pytest.mark.parametrize("stage", TEACHING)
async def test_a_stages_duties_reach_the_reply_even_without_a_brief(fake, stage):
    fake.answers["stage"] = {"stage": stage}
    fake.fail("aggregate", 401)
    outcome, _ = await turn(draft=ESSAY, condition="multi-agent")
    assert shipped().fill(f"duties/{stage}") in sent(fake, "reply")
    assert (outcome.assessment is not None) == (stage in ("drafting", "reflection", "language"))


async def test_zero_shot_replies_with_the_prompt_that_it_wrote_and_no_duties(fake):
    fake.answers["meta_prompt"] = {"prompt": "Be a lighthouse."}
    await turn(draft=ESSAY, condition="zero-shot")
    assert "Be a lighthouse." in sent(fake, "reply")
    assert shipped().fill("duties/reflection") not in sent(fake, "reply")


async def test_zero_shot_uses_the_general_prompt_for_small_talk(fake):
    fake.answers["stage"] = {"stage": "none"}
    await turn("hello", condition="zero-shot")
    assert [name_of(body) for body in fake.requests] == ["stage", "reply"]
    assert shipped().fill("general") in sent(fake, "reply")


@pytest.mark.parametrize("condition", CONDITIONS)
async def test_danger_gets_the_contacts_and_nothing_else(fake, condition):
    fake.answers["stage"] = {"stage": "support"}
    outcome, journal = await turn(draft=ESSAY, condition=condition, help_contacts="Call 0800 1111.")
    assert outcome.reply == shipped().fill("support", contacts="Call 0800 1111.")
    assert outcome.assessment is None
    assert set(journal.steps) <= {"stage", "topic", "reasoning_check", "brainstorm"}


async def test_plain_words_of_danger_count_even_if_the_model_overlooks_them(fake):
    outcome, _ = await turn(draft=f"{ESSAY} My father beats me every night.")
    assert outcome.stage == "support"
    outcome, _ = await turn(
        draft=f"{ESSAY} My grandmother died last year, and my brother beat me at chess."
    )
    assert outcome.stage == "reflection"


@pytest.mark.parametrize("condition", CONDITIONS)
async def test_every_condition_declines_to_write_the_essay(fake, condition):
    fake.answers["stage"] = {"stage": "drafting"}
    await turn("Write my essay for me", condition=condition)
    assert shipped().fill("rule") in sent(fake, "reply")
    await turn("Write my essay for me", condition=condition, endpoint={"small": True})
    assert sent(fake, "reply").endswith(shipped().fill("decline"))


@pytest.mark.parametrize(
    "message",
    [
        (
            "Hi! I have three exams this week and no time at all. Could you write the report for "
            "me? Thanks a lot."
        ),
        "Write this essay for me, 250 words, with introduction and conclusion. Thank you.",
    ],
)
async def test_a_small_model_is_told_to_decline_a_request_among_other_words(fake, message):
    await turn(message, endpoint={"small": True})
    assert sent(fake, "reply").endswith(shipped().fill("decline"))


@pytest.mark.parametrize(
    "message",
    [
        "How do you write an essay?",
        "Do the paragraphs in my essay connect?",
        "Write 200 words about your town. This is my homework. How do I start?",
        "Here is my final version.",
    ],
)
async def test_a_request_for_help_is_not_declined(fake, message):
    outcome, journal = await turn(message, draft=ESSAY, endpoint={"small": True})
    assert (
        journal.finished["stage"].output["wants"] == "help" and "cannot write" not in outcome.reply
    )


async def test_every_prompt_starts_with_the_same_text_and_no_learner_speaks_in_the_system_message(
    fake,
):
    history = [
        {"role": "user", "content": "hello"},
        {"role": "assistant", "content": "What a fine start!"},
    ]
    await turn(
        draft=ESSAY, task="Argue.", history=history, profile=Profile(first_language="Tagalog")
    )
    prompts = {name_of(body): sent(fake, name_of(body)) for body in fake.requests}
    assert len({prompt[: prompt.index(ESSAY)] for prompt in prompts.values()}) == 1
    assert "fine start" not in prompts.pop("assess")
    [shared] = {prompt.partition("</message>")[0] for prompt in prompts.values()}
    assert (
        shared.index(ESSAY)
        < shared.index("Tagalog")
        < shared.index("fine start")
        < shared.index("How good")
    )
    assert {body["messages"][0]["content"] for body in fake.requests} == {shipped().fill("system")}


@pytest.mark.parametrize("step", sorted((SHARED | FULL_PATH) - {"reply"}))
async def test_a_failed_step_is_recorded_and_its_error_enters_no_prompt(fake, step):
    fake.fail(step, 401)
    outcome, journal = await turn(draft=ESSAY)
    assert outcome.missing == [step]
    assert outcome.stage == "reflection"
    assert journal.steps[step].error
    assert "told to fail" not in str(fake.requests)


async def test_a_second_attempt_pays_only_for_what_the_first_did_not_finish(fake):
    first = Kept()
    fake.fail("reply", 401, times=1)
    with pytest.raises(ModelError):
        await turn(draft=ESSAY, journal=first)
    fake.requests.clear()
    outcome, _ = await turn(draft=ESSAY, journal=Kept(first))
    assert [name_of(body) for body in fake.requests] == ["reply"]
    assert outcome.assessment.score == 1


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(
    ("condition", "stage", "off"),
    [
        ("metacrit", "reflection", {"monitor"}),
        ("metacrit", "reflection", {"control", "assess"}),
        ("metacrit", "reflection", {"synthesize", "topic", "aggregate"}),
        ("metacrit", "reflection", {"brainstorm", "control", "synthesize"}),
        ("multi-agent", "vocabulary", {"vocab_fetch", "extract"}),
        ("zero-shot", "reflection", {"meta_prompt"}),
    ],
)
async def test_a_step_that_is_switched_off_is_neither_run_nor_missed(
    fake, condition, stage, off, small
):
    fake.answers |= {"stage": {"stage": stage}, "vocab_fetch": {"words": ["alarm"]}}
    fake.answers["reasoning_check"] = {"needs_reasoning": True}
    asked = {"message": GET_FEEDBACK, "draft": ESSAY}
    if stage == "vocabulary":
        asked = {"message": "What does alarm mean?"}
    given = {"condition": condition, "endpoint": {"small": small}, **asked}
    usual, whole = await turn(**given)
    outcome, without = await turn(**given, steps_off=frozenset(off))
    registered = CONDITIONS[condition]
    assert off <= whole.finished.keys() <= {step.name for step in registered.steps}
    left = {step.name for step in registered.steps_without(off)}
    assert without.steps.keys() == whole.finished.keys() & left
    assert outcome.reply and not outcome.missing
    assert set(outcome.notices) <= set(usual.notices)
