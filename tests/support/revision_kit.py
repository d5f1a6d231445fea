"""A learner who asks for feedback, with turns run in this process on the fake endpoint."""

import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.test import Client

from tutor.llm.endpoint import configured
from tutor.models import Setup, Turn
from tutor.pipeline.prompts import shipped
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.turns import runner

FIRST = (
    "Schools should start later in the morning. I beleive that sleep matters, because i forget "
    "informations.\n\nMy friend Ana 😴 dont hear her alarm, so she is late. Everyone who wakes up "
    "early gets bad marks. Parents have to work early too."
)
SECOND = FIRST.replace("beleive", "believe").replace(
    "Everyone who wakes up early gets", "Tired pupils often get"
)
CLAIM, THIN = "Everyone who wakes up early gets bad marks", "Parents have to work early too"
DOUBT = "Is that true of every early riser?"


def set_answers(
    fake, score=3, concerns=((CLAIM, DOUBT),), evidence=((THIN, "This needs an example.", "fault"),)
):
    marking = {"strength": "A clear view.", "weakness": "Thin support.", "score": score}
    fake.answers |= {
        "stage": {"stage": "reflection"},
        "assess": (
            marking
            | {
                "evidence": [
                    dict(zip(("quote", "comment", "verdict"), each, strict=False))
                    for each in evidence
                ]
            }
        ),
        "monitor": {
            "concerns": [{"quote": quote, "problem": words} for quote, words in concerns],
            "flag": True,
        },
        "control": {"concerns": [], "flag": False},
    }


def study_setup(*desk, prompts=None):
    texts = prompts or dict(shipped().texts)
    model = {"model": configured().model, "provider": configured().address}
    return Setup.objects.create(**model, prompts=texts, even_wait=False, desk=list(desk))


def run(turn_id):
    asyncio.run(runner.run(uuid.UUID(turn_id)))
    return Turn.objects.get(id=turn_id)


@contextmanager
def held_at(step, fake, turn_id):
    """The turn runs as far as this step, and to its end after the block."""
    gate = fake.hold(step)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, runner.run(uuid.UUID(turn_id)))
        try:
            assert gate.reached.wait(120)
            yield
        finally:
            gate.release()
        running.result()


class Writer:
    def __init__(self, owner, conversation=None, **fields):
        self.conversation = conversation or owner.conversations.create(**fields)
        self.http = Client()
        self.http.force_login(owner)
        self.path = f"conversations/{self.conversation.id}"

    def post(self, path, **body):
        return self.http.post(f"/api/{path}/", body, content_type="application/json")

    def get(self, what):
        return self.http.get(f"/api/{self.path}/{what}/")

    def send(self, draft=FIRST, message=GET_FEEDBACK, **more):
        body = {"key": uuid.uuid4().hex, "message": message, "draft": draft} | more
        return self.post(f"{self.path}/turns", **body)

    def get_feedback(self, *args, **more):
        turn = run(self.send(*args, **more).json()["id"])
        assert turn.status == "done", turn.cause
        return turn

    def versions(self, *fields):
        return list(self.conversation.versions.values_list(*fields, flat=len(fields) == 1))

    def notes(self):
        return self.get("notes").json()["notes"]

    def check(self, draft):
        return self.post(f"{self.path}/check", draft=draft)

    def note_on(self, quote):
        return next(note for note in self.notes() if note["quote"] == quote)

    def act(self, quote, action):
        return self.post(f"notes/{self.note_on(quote)['id']}", action=action)

    def page(self, query=""):
        return self.http.get(f"/{self.path}/versions/{query}")
