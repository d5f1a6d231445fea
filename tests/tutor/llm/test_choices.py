"""Multiple-choice questions, on servers that give probabilities and on those that do not."""

import pytest

from tests.support.fake_endpoint import error, likely
from tests.support.pipeline_kit import Kept
from tutor.llm.choices import Choice
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.steps import Steps

QUESTION = [{"role": "user", "content": "Which?"}]
NUMBERS = tuple(map(str, range(1, 14)))


async def chosen(options, opening="", journal=None):
    async with Client(configured()) as model:
        (weights,) = await Steps(model, journal or Kept()).choose(
            "pick", Choice(QUESTION, options, opening)
        )
    return {option: round(weight, 2) for option, weight in weights.items() if weight}


async def test_spellings_of_an_option_add_up_and_other_words_are_left_out(fake):
    fake.answers["choice"] = likely({"True": 0.3, " true": 0.1, "Pers": 0.1, "The": 0.5})
    assert await chosen(("True", "False", "Personal")) == {"True": 0.8, "Personal": 0.2}


async def test_the_answer_is_begun_for_the_model(fake):
    fake.answers["choice"] = likely({"1": 0.5, "12": 0.5})
    assert await chosen(NUMBERS, "Sentence [") == {"1": 0.5, "12": 0.5}
    (body,) = fake.requests
    assert body["messages"][-1] == {"role": "assistant", "content": "Sentence ["}


async def test_a_model_that_writes_a_digit_at_a_time_can_choose_twelve(fake):
    fake.queue("choice", likely({"1": 0.8, "3": 0.2}), likely({"2": 0.75, "]": 0.25}))
    assert await chosen(NUMBERS, "[") == {"1": 0.2, "3": 0.2, "12": 0.6}


@pytest.mark.parametrize("refusals", [[], [error(400, "Unknown parameter: top_logprobs")]])
async def test_a_server_without_probabilities_gives_its_one_answer(fake, refusals):
    fake.queue("choice", *refusals)
    fake.answers["pick"] = {"choice": "7"}
    assert await chosen(NUMBERS) == {"7": 1}


async def test_a_later_attempt_does_not_ask_again(fake):
    fake.answers["choice"], first = likely({"2": 1}), Kept()
    await chosen(NUMBERS, journal=first)
    assert await chosen(NUMBERS, journal=Kept(first)) == {"2": 1}
    assert len(fake.requests) == 1
