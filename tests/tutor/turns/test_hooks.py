"""A feature takes part in a turn through a hook."""

from dataclasses import replace

import pytest
from django.db import connection

from tests.support.pipeline_kit import sent
from tests.support.revision_kit import FIRST, Writer, run, set_answers
from tutor.models import Disclosure, Turn, WordUse
from tutor.turns import hooks
from tutor.web.refusals import OverLimit

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.sqlite_is_enough]


@pytest.fixture
def writer(owner, fake, monkeypatch):
    monkeypatch.setattr(hooks, "_registered", list(hooks._registered))
    set_answers(fake)
    return Writer(owner)


def test_a_hook_adds_to_the_request_stores_with_the_turn_and_reacts_after_it(writer, fake):
    seen = []

    class Faulty(hooks.TurnHook):
        def react(self, outcome):
            raise ValueError

    class Feature(hooks.TurnHook):
        def add_to_request(self, request):
            return replace(request, task="Write about tides.")

        async def prepare(self, request, outcome):
            self.prepared = request.task

        def store(self, outcome):
            seen.append((self.prepared, connection.in_atomic_block, Turn.objects.get().status))

        def react(self, outcome):
            seen.append((outcome.stage, connection.in_atomic_block, writer.versions("score")))

    hooks.register(Faulty, Feature)
    run(writer.send().json()["id"])
    assert "Write about tides." in sent(fake, "reply")
    assert seen == [("Write about tides.", True, "done"), ("reflection", False, [3])]


def test_a_refusal_stores_no_turn_but_keeps_an_alert_and_gives_the_help_contacts(writer):
    class OneMessage(hooks.TurnHook):
        def admit(self):
            if self.turn.conversation.turns.count() > 1:
                raise OverLimit("One is enough.")

    hooks.register(OneMessage)
    run(writer.send(key="first").json()["id"])
    assert writer.send(key="first").json()["status"] == "done"
    refusal = writer.send()
    assert (refusal.status_code, refusal.json()) == (429, {"error": "One is enough."})
    assert "emergency" in writer.send(message="I want to kill myself.").json()["error"]
    assert Turn.objects.count() == Disclosure.objects.count() == 1


def test_a_word_of_a_lesson_reaches_the_bank_and_its_use_is_marked(writer, fake, owner):
    fake.answers["stage"] = {"stage": "vocabulary"}
    fake.answers["vocab_fetch"] = {"words": ["reluctant"]}
    run(writer.send("", 'What does "reluctant" mean?').json()["id"])
    set_answers(fake)
    run(writer.send(f"{FIRST} Pupils are reluctant to get up.").json()["id"])
    use = WordUse.objects.get()
    assert (use.word.key, use.sentence) == ("reluctant", "Pupils are reluctant to get up.")
