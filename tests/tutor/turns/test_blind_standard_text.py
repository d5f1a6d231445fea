"""In a study, a reply that the program wrote alone must not tell its arm by its notices or its
wait.
"""

import pytest
from django.utils import timezone

from tutor.models import Setup, Turn
from tutor.pipeline.journal import Step
from tutor.pipeline.run import LEFT_OUT
from tutor.pipeline.small.practice import STANDARD_TEXT
from tutor.pipeline.terms import Outcome
from tutor.turns import waits
from tutor.turns.blind import EvenJournal
from tutor.turns.snapshot import PARTLY_READ, snapshot

USUAL_MS = 400


@pytest.mark.parametrize(
    ("notice", "shown"),
    [
        (STANDARD_TEXT, []),
        (LEFT_OUT, [LEFT_OUT]),
        ("Your draft is too long for this model.", [PARTLY_READ]),
    ],
)
def test_only_a_text_that_was_cut_is_called_very_long(notice, shown):
    outcome = Outcome(stage="language", reply="Look at this.", notices=[notice]).model_dump(
        mode="json"
    )
    assert snapshot(Turn(setup=Setup(id=1), status="done", outcome=outcome))["notices"] == shown


@pytest.mark.django_db(transaction=True)
async def test_a_reply_that_needed_no_call_waits_as_long_as_the_others(monkeypatch):
    monkeypatch.setattr(
        waits, "recent_waits", lambda _: [waits.Wait("zero-shot", "language", 300, USUAL_MS)]
    )
    journal = EvenJournal(Turn(setup=Setup(), queued_at=timezone.now(), queue_ms=0), {})

    async def answer():
        await journal.step_started("reply")
        await journal.step_ended(Step("reply", 0, 1, output="Look at this."))
        await journal.reply_so_far("Look at this.")
        return Outcome(stage="language", reply="Look at this.")

    await journal.follow(answer())
    assert journal.turn.shown_wait_ms >= USUAL_MS - 10
