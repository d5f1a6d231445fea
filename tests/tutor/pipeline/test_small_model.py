"""A turn about a draft with a small model, which points at sentences while the program places the
facts.
"""

import re

import pytest

from tests.support.fake_endpoint import likely, name_of
from tests.support.pipeline_kit import Kept, turn
from tutor.language.spans import Span
from tutor.pipeline.critique import AGENTS
from tutor.pipeline.terms import GET_FEEDBACK, Point

EXAMPLE = "Last winter I waited forty minutes for the bus in the snow"
FLAW = "Girls are bad drivers because women are too emotional"
SOUND = (
    f"Our town needs more buses. {EXAMPLE}. My friends wait too. We wrote a letter. I hope that it "
    "helps."
)
FLAWED = SOUND.replace("We wrote a letter", FLAW)
QUESTION = "Is it really true that all women are too emotional?"
PRAISE = "Here you show how long the wait was"


@pytest.fixture
def model(fake):
    """It finds the fourth sentence the worst and the best, and calls only the
    stereotype a fallacy.
    """

    def choose(body):
        asked = body["messages"][0]["content"]
        if "Fallacy" in asked:
            return likely(
                {"Fallacy": 0.7, "Fine": 0.3}
                if "Girls" in asked
                else {"Fine": 0.999, "Fallacy": 0.001}
            )
        if "Personal" in asked:
            return likely({"Personal": 0.95, "False": 0.04, "True": 0.01})
        return likely({"4": 0.7, "2": 0.2, "1": 0.1})

    fake.answers |= {
        "choice": choose,
        "doubt": {"sentence": QUESTION},
        "praise": {"sentence": f"{PRAISE}, making it relatable."},
        "sound": {"sentence": "You support your point with your own wait for the bus."},
        "more": {"sentence": "Who would pay for the buses?"},
        "advice": {"sentence": "Check whether each paragraph has one idea."},
    }
    return fake


async def feedback(draft, message=GET_FEEDBACK, **request):
    return await turn(message, draft=draft, endpoint={"small": True}, **request)


async def test_the_doubt_is_on_the_flawed_sentence_and_comes_first(model):
    outcome, journal = await feedback(FLAWED)
    [doubt] = outcome.concerns
    assert (doubt.quote, doubt.kind) == (FLAW, "stereotype") and doubt.problem.endswith(QUESTION)
    assert (
        f"1. “{FLAW}”. {doubt.problem}\n2. " in outcome.reply
        and outcome.reply.count("Next step") == 1
    )
    assert [name for name in journal.finished if name in AGENTS] == list(AGENTS)
    assert "no flaw" not in outcome.reply


@pytest.mark.parametrize("condition", ["multi-agent", "metacrit"])
async def test_a_flawed_sentence_is_never_the_strength(model, condition):
    outcome, _ = await feedback(FLAWED, condition=condition)
    assert f"**What works:** “{EXAMPLE}”. {PRAISE}.\n" in outcome.reply


async def test_a_sound_draft_gets_all_four_agents_no_doubt_and_the_reason(model):
    outcome, journal = await feedback(SOUND)
    assert outcome.concerns == [] and set(AGENTS) <= set(journal.finished)
    assert (
        not journal.finished["monitor"].output["flag"]
        and not journal.finished["control"].output["flag"]
    )
    assert (
        "I found no flaw in your reasoning, but I can miss one. You support your point with your "
        "own wait" in outcome.reply
    )


async def test_another_persons_words_are_not_doubted(model):
    outcome, _ = await feedback(SOUND.replace("We wrote a letter", f'One man wrote: "{FLAW}"'))
    assert outcome.concerns == []


async def test_a_word_in_quotation_marks_hides_no_flaw(model):
    outcome, _ = await feedback(FLAWED.replace("Girls", '"Girls"'))
    assert [each.kind for each in outcome.concerns] == ["stereotype"]


@pytest.mark.parametrize(
    "garbled",
    [
        "inconclousion my teacher is a wise man for his saying",
        "if you never stop you will be sucessfull",
    ],
)
async def test_garbled_english_is_no_flaw_in_reasoning(model, garbled):
    model.queue("choice", likely({"4": 0.4, "2": 0.3, "1": 0.3}))
    outcome, _ = await feedback(SOUND.replace("We wrote a letter", garbled.capitalize()))
    assert outcome.concerns == []


async def test_a_text_in_another_language_gets_0_and_no_doubt(model):
    spanish = (
        "Las chicas conducen mal porque las mujeres son demasiado emocionales y nunca miran la "
        "carretera. " * 3
    )
    outcome, _ = await feedback(spanish)
    assert outcome.concerns == [] and "**0 out of 5**" in outcome.reply and not model.requests


async def test_the_reply_does_without_a_sentence_that_the_model_fails_to_write(model):
    model.fail("more", 400)
    outcome, _ = await feedback(FLAWED)
    assert (
        QUESTION in outcome.reply
        and "Next step" in outcome.reply
        and "Who would pay" not in outcome.reply
    )


async def test_a_doubt_that_the_learner_has_dismissed_does_not_return(model):
    start = FLAWED.index(FLAW)
    point = Point("reasoning", FLAWED, Span(start, start + len(FLAW)), QUESTION, "disagreed")
    outcome, _ = await feedback(FLAWED, points=[point], last_version=FLAWED)
    assert outcome.concerns == [] and FLAW not in outcome.reply


async def test_a_check_that_fails_leaves_no_doubt_and_no_claim_of_soundness(model):
    model.fail("choice", 400, times=1)
    outcome, _ = await feedback(SOUND)
    assert (
        outcome.missing == ["brainstorm"]
        and "no flaw" not in outcome.reply
        and "What works" in outcome.reply
    )


async def test_the_models_own_score_or_false_quote_is_left_out(model):
    model.answers["praise"] = {"sentence": "Here you show that your essay deserves 5 out of 5."}
    model.answers["doubt"] = {"sentence": "Why do you write “all trains are always late at night”?"}
    outcome, _ = await feedback(FLAWED)
    assert "5" not in outcome.reply and "trains" not in outcome.reply + outcome.concerns[0].problem
    assert outcome.concerns[0].problem.endswith("?")


async def test_the_question_is_not_on_a_sentence_that_the_next_lines_develop(model):
    model.answers["choice"] = likely({"1": 0.5, "2": 0.3, "3": 0.2})
    draft = "Thank you for reading my letter.\n\nI take the bus to school every day. " + EXAMPLE
    outcome, _ = await feedback(draft, condition="multi-agent")
    assert f"1. “{EXAMPLE}”. Your reader may want to know more" in outcome.reply


async def test_all_that_stands_in_quotation_marks_is_the_learners(model):
    draft = FLAWED.replace("My friends wait too", "We get no informations about it")
    outcome, _ = await feedback(draft)
    assert "For example, *" in outcome.reply and all(
        each in draft for each in re.findall("“(.*?)”", outcome.reply)
    )


async def test_the_learners_own_question_gets_advice(model):
    outcome, _ = await feedback(SOUND, "Do the paragraphs in my essay connect?")
    assert "**About your question:** Check whether each paragraph has one idea." in outcome.reply


async def test_a_claim_in_a_message_is_doubted_before_the_ideas(model):
    outcome, _ = await feedback(
        "", f"I need ideas for my essay about driving. {FLAW}. Can you give me more ideas?"
    )
    assert outcome.stage == "ideas" and outcome.reply.startswith(f"“{FLAW}”. This seems to judge")


async def test_an_opinion_in_a_message_is_not_doubted(model):
    opinion = (
        "I think university is not necessary, because people can learn practical skills in the "
        "work."
    )
    outcome, _ = await feedback("", f"I need ideas for my essay. {opinion}")
    assert outcome.stage == "ideas" and outcome.concerns == []


async def test_marks_in_the_learners_words_stay_text(model):
    outcome, _ = await feedback(FLAWED.replace("bad drivers", "*bad* [drivers](x)"))
    assert r"\*bad\* \[drivers\](x)" in outcome.reply


async def test_only_the_pipelines_read_numbers_and_every_call_on_the_draft_begins_alike(model):
    await feedback(FLAWED)
    on_the_draft = [
        body["messages"][1]["content"] for body in model.requests if body["messages"][1:]
    ]
    openings = {text.partition("</draft>")[0] for text in on_the_draft}
    assert len(openings) == 1 and f"[4] {FLAW}" in openings.pop()
    model.requests.clear()
    await feedback(FLAWED, condition="zero-shot")
    assert all(FLAWED in body["messages"][1]["content"] for body in model.requests)
    assert "reply" in map(name_of, model.requests)


async def test_the_first_word_is_the_models_and_comes_after_the_doubt(model):
    events = []

    class Watching(Kept):
        async def doubts_known(self, doubts):
            events.append("doubts")

        async def reply_so_far(self, text):
            events.append(text)

    outcome, _ = await feedback(FLAWED, journal=Watching())
    assert events[0] == "doubts" and PRAISE in events[1] and events[-1] == outcome.reply
    assert len(re.findall(r"^\d\. ", outcome.reply, re.MULTILINE)) <= 3
