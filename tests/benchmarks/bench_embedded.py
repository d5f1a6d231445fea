"""A `metacrit` turn on the embedded model, with and without the prefix cache. Takes about ten minutes on two cores."""

import time
from dataclasses import replace

from tests.pipeline_kit import Kept
from tutor.llm.client import Client
from tutor.llm.embedded import FALLBACK, open_endpoint
from tutor.pipeline.run import run_turn, warm_up
from tutor.pipeline.terms import Request

# 250 words, written for this benchmark with a learner's kinds of error.
DRAFT = """\
Many people says that students should have a job after school. I am agree with this idea because work teach \
things that a classroom cannot, and because money is important for many families.

First, a job makes you responsible. When my cousin started in a bakery, he had to wake up at five every \
Saturday. Before this he was always late and he never finish his homeworks. Now he is the best student of his \
class. This shows that all teenagers who work get better grades than the ones who stay at home.

Second, students can help there parents. The rent is more expensive every year, and a small salary can pay the \
bus, the books or the phone. When you pay something with your own money you take more care of it. Also you learn \
how to save for the university, which cost a lot in this country.

Some teachers think that working students are too tired for study. Maybe this is true if they work every night, \
but nobody is obligated to do it. A good boss will always understand when you have a exam, so this is not a real \
problem. Students who dont work only spend the afternoon with video games anyway.

In conclusion, I believe that every school should ask the students to find a job. They will be more responsible, \
they will help at home, and they will know what career they want in the future before it is too late to change."""


class Timed(Kept):
    first_word = None

    async def reply_so_far(self, text):
        self.first_word = self.first_word or time.monotonic()


async def measure(endpoint):
    journal, began = Timed(), time.monotonic()
    async with Client(endpoint) as model:
        outcome = await run_turn(Request("How good is my essay?", draft=DRAFT), model, journal)
    print(f"\n{outcome.reply}")
    assert "synthesize" in journal.finished
    read = sum(step.prompt_tokens - step.cached_tokens for step in journal.finished.values() if step.prompt)
    return read, journal.first_word - began


async def test_the_prefix_cache_serves_most_of_a_turn(monkeypatch):
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", FALLBACK)
    warm_up()
    with open_endpoint() as endpoint:
        read, wait = await measure(endpoint)
        print(f"\ncache on: {read} prompt tokens read, first word after {wait:.0f} s", flush=True)
        read_cold, wait_cold = await measure(replace(endpoint, extra_body={"cache_prompt": False}))
    print(f"cache off: {read_cold} prompt tokens read, first word after {wait_cold:.0f} s ({wait_cold / wait:.1f}x)")
    assert read <= 3000
    assert wait < wait_cold
