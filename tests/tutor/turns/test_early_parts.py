"""The score and the doubts are shown before the reply, and the reply's first word
is the model's.
"""

import asyncio

import pytest
from django.utils import timezone

from tests.support.fake_endpoint import REPLY, name_of
from tests.support.learner import DRAFT
from tutor.backends.database import in_database
from tutor.drafts import estimates
from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.management.commands.ask import Command, Notebook
from tutor.models import Setup, Turn
from tutor.pipeline.steps import Steps
from tutor.pipeline.terms import GET_FEEDBACK, Doubt, NoScore
from tutor.turns import runner
from tutor.turns.blind import BlindJournal, EvenJournal
from tutor.turns.live import LiveJournal
from tutor.turns.snapshot import snapshot

DOUBT = {
    "concerns": [{"quote": "Everyone who wakes up early", "problem": "Is it <b>true</b>?"}],
    "flag": True,
}
MARKING = {"evidence": [], "strength": "Clear.", "weakness": "Thin.", "score": 4}


@pytest.fixture
def turn(transactional_db, conversation, fake):
    fake.answers |= {"monitor": DOUBT, "assess": MARKING}
    return conversation.turns.create(
        key="k", message=GET_FEEDBACK, draft=DRAFT, condition="metacrit"
    )


async def stored(turn):
    return await Turn.objects.aget(id=turn.id)


async def shown_once(turn, words):
    """What a page that is loaded now would get, once it holds these words."""
    async with asyncio.timeout(30):
        while words not in str(shown := snapshot(await stored(turn))):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return shown


async def test_the_score_comes_first_then_the_doubt_then_the_reply(turn, fake):
    critique, reply = fake.hold("monitor"), fake.hold("reply")
    running = asyncio.create_task(runner.run(turn.id))
    shown = await shown_once(turn, "<strong>4</strong>")
    assert (shown["status"], shown["reply"]) == ("running", "") and "Everyone" not in shown[
        "panels_html"
    ]
    assert await in_database(estimates.add, turn, 4) is None
    critique.release()
    shown = await shown_once(turn, "Everyone who wakes up early gets bad marks")
    assert shown["status"] == "running" and "Is it &lt;b&gt;true" in shown["panels_html"]
    reply.release()
    await running
    shown = snapshot(await stored(turn))
    assert shown["reply"] == REPLY and shown["panels_html"].count("score-number") == 1


async def test_a_score_that_was_shown_stands_although_its_reply_failed(turn, fake):
    fake.fail("reply", 401, times=1)
    await runner.run(turn.id)
    shown = snapshot(await stored(turn))
    assert shown["status"] == "failed" and "<strong>4</strong>" in shown["panels_html"]
    fake.answers["assess"] = MARKING | {"score": 2}
    again = await Turn.objects.acreate(
        conversation_id=turn.conversation_id, key="2", message=GET_FEEDBACK, draft=DRAFT
    )
    await runner.run(again.id)
    assert (await stored(again)).outcome["assessment"]["score"] == 4
    assert [name_of(body) for body in fake.requests].count("assess") == 1


@pytest.mark.parametrize("journal_type", [BlindJournal, EvenJournal])
async def test_a_study_shows_no_part_early(journal_type):
    journal = journal_type(Turn(tries=1, setup=Setup()), {})
    await journal.score_ready(NoScore(reason="Too short."))
    await journal.doubts_known([Doubt(quote="All cats", problem="All?")])
    await journal.reply_opens("Your score is 3.")
    assert (journal.turn.seq, journal.turn.early, journal.turn.reply) == (0, {}, "")


@pytest.mark.parametrize("journal_type", [LiveJournal, BlindJournal, EvenJournal, Notebook])
async def test_the_programs_own_opening_is_not_the_first_word(journal_type):
    turn = Turn(tries=1, queued_at=timezone.now(), setup=Setup())
    journal = Notebook(None) if journal_type is Notebook else journal_type(turn, {})
    timed = journal if journal_type is Notebook else turn
    await journal.reply_opens("Your score is 3.\n\n")
    assert bool(turn.reply) == (journal_type is LiveJournal)
    for text in ("", "Your score is 3.", "Your score is 3.\n\n "):
        await journal.reply_so_far(text)
    assert timed.first_word_ms is None
    await journal.reply_so_far("Your score is 3.\n\nNext")
    assert timed.first_word_ms is not None


async def test_a_streamed_reply_marks_its_opening(fake):
    journal, call = Notebook(Command()), Call("reply", [{"role": "user", "content": "Hello"}], 100)
    fake.answers["reply"] = "Next, add an example."
    async with Client(configured()) as model:
        await Steps(model, journal).stream(call, "Your score is 3.")
    assert journal.first_word_ms is not None and not journal.has_first_word("Your score is 3.")
