"""No accepted message is lost, and no finished step is paid for twice."""

import asyncio
from datetime import timedelta

import pytest
from channels.layers import InMemoryChannelLayer
from django.utils import timezone

from tests.support.fake_endpoint import REPLY, name_of
from tests.support.learner import DRAFT, QUESTION, Learner, frames_until, has_words
from tests.support.site import wait_for
from tutor.llm.calls import ModelError
from tutor.models import LearnerProfile, Turn
from tutor.turns import recovery, runner
from tutor.turns.dispatch import running_here
from tutor.turns.profile import build_profile


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_reply_that_the_servers_end_broke_off_is_finished_after_a_restart(site, ending):
    learner, gate = Learner(site), site.fake.hold("reply")
    with learner.socket() as socket:
        turn = learner.send()
        seen = frames_until(socket, has_words)[-1]
    wait_for(lambda: len(learner.steps(turn)) == len(site.fake.requests) - 1)
    getattr(site, ending)()
    gate.release()
    site.fake.requests.clear()
    site.start()
    done = learner.result()  # still signed in: the secret key was kept
    assert (done["id"], done["status"], done["reply"]) == (turn["id"], "done", REPLY)
    assert done["seq"] > seen["seq"]
    assert [name_of(body) for body in site.fake.requests] == ["reply"]
    assert "Traceback" not in site.log


@pytest.fixture
def turn(transactional_db, conversation, fake):
    return conversation.turns.create(key="k", message=QUESTION, draft=DRAFT)


async def change(turn, **fields):
    await Turn.objects.filter(id=turn.id).aupdate(**fields)


async def status(turn):
    await turn.arefresh_from_db()
    return turn.status


def long_ago():
    return timezone.now() - timedelta(minutes=5)


async def test_a_turn_delivered_twice_runs_once(turn, fake):
    await asyncio.gather(runner.run(turn.id), runner.run(turn.id))
    await runner.run(turn.id)
    assert (await status(turn), turn.attempt) == ("done", 1)
    assert [name_of(body) for body in fake.requests].count("reply") == 1


async def test_an_attempt_that_was_replaced_writes_nothing_more(turn, fake):
    gate = fake.hold("reply")
    attempt = asyncio.create_task(runner.run(turn.id))
    assert await asyncio.to_thread(gate.reached.wait, 30)
    await change(turn, attempt=2, reply="From the second attempt")
    gate.release()
    await attempt
    assert (await status(turn), turn.reply) == ("running", "From the second attempt")
    assert not await turn.steps.filter(name="reply").aexists()


async def test_a_turn_stopped_from_another_process_ends_at_its_next_heartbeat(turn, fake):
    gate = fake.hold("reply")
    attempt = asyncio.create_task(runner.run(turn.id))
    assert await asyncio.to_thread(gate.reached.wait, 30)
    await change(turn, status="stopped")
    await asyncio.wait_for(attempt, 30)
    assert await status(turn) == "stopped"


@pytest.mark.parametrize("left_as", ["queued", "running"])
async def test_the_sweep_runs_a_turn_whose_heartbeat_stopped(turn, left_as):
    await change(turn, status=left_as, heartbeat_at=long_ago())
    async with running_here(), asyncio.timeout(30):
        await recovery.sweep()
        while await status(turn) != "done":  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    assert turn.reply == REPLY


async def test_the_sweep_leaves_a_living_turn_alone(turn):
    await change(turn, status="running")
    await recovery.sweep()
    assert await status(turn) == "running"


async def test_a_turn_that_keeps_breaking_off_fails_with_a_message(turn):
    await change(turn, status="running", tries=recovery.MAX_TRIES, heartbeat_at=long_ago())
    await recovery.sweep()
    assert await status(turn) == "failed" and "try again" in turn.error


async def test_steps_of_another_model_are_not_reused(turn, fake, monkeypatch):
    fake.fail("reply", 401, times=1)
    await runner.run(turn.id)
    await change(turn, status="queued")
    monkeypatch.setenv("TUTOR_MODEL", "better-model")
    await runner.run(turn.id)
    assert (await status(turn), turn.model) == ("done", "better-model")
    models = {
        name: [body["model"] for body in fake.requests if name_of(body) == name]
        for name in ("stage", "assess")
    }
    # A shown score stands.
    assert models == {"stage": ["fake-model", "better-model"], "assess": ["fake-model"]}


async def test_a_frame_that_cannot_be_sent_does_not_fail_the_turn(turn, monkeypatch):
    async def broken(*_):
        raise ConnectionError

    monkeypatch.setattr(InMemoryChannelLayer, "group_send", broken)
    await runner.run(turn.id)
    assert await status(turn) == "done"


async def test_a_fault_in_the_tutor_is_a_failed_turn_and_not_an_endless_wait(turn):
    await change(turn, condition="no such condition")
    await runner.run(turn.id)
    assert await status(turn) == "failed" and "try again" in turn.error and turn.cause


async def test_an_introduction_becomes_a_profile_and_its_call_is_recorded(
    transactional_db, owner, fake
):
    fake.answers["profile"] = {"level": "B1", "first_language": "Korean"}
    await build_profile(owner, "My first language is Korean and my level is B1.")
    assert (await LearnerProfile.objects.aget(user=owner)).data["first_language"] == "Korean"
    step = await owner.profile_steps.aget()
    assert step.name == "profile" and "Korean" in str(step.prompt)


async def test_an_introduction_is_kept_when_the_model_fails(transactional_db, owner, fake):
    fake.fail("profile", 401)
    with pytest.raises(ModelError):
        await build_profile(owner, "I am a nurse.")
    assert (await LearnerProfile.objects.aget(user=owner)).introduction == "I am a nurse."
