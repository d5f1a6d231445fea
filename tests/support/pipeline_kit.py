"""Running one turn on the fake endpoint, and reading what the model was sent."""

from dataclasses import replace

from tests.support.fake_endpoint import name_of
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.journal import Journal
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import Request

ESSAY = (
    "Schools should start later in the morning. Every student sleep better when the day begin at "
    "nine.\n\nMy friend Ana dont hear her alarm, so she is always late. This proves that early "
    "classes are bad for everyone."
)


class Kept(Journal):
    def __init__(self, earlier=None):
        self.steps = {}
        self.earlier = earlier.finished if earlier else {}

    @property
    def finished(self):
        return {
            name: step for name, step in self.steps.items() if not step.cancelled and not step.error
        }

    def saved(self, name):
        return self.earlier.get(name)

    async def step_ended(self, step):
        self.steps[step.name] = step


async def turn(message="How good is my essay?", *, endpoint=None, journal=None, **request):
    journal = journal or Kept()
    async with Client(replace(configured(), **(endpoint or {}))) as model:
        return await run_turn(Request(message, **request), model, journal), journal


def sent(fake, name):
    """The text of the last request of this step."""
    body = [body for body in fake.requests if name_of(body) == name][-1]
    return "\n".join(message["content"] for message in body["messages"])
