"""The calibrated scorer inside the tutor.

Most tests have a stand-in for it, in the real child process.
"""

import asyncio
import io
import json
import os
import re
import signal
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.template.loader import render_to_string
from django.utils import timezone

from tests.support.fake_endpoint import FakeEndpoint
from tests.support.learner import DRAFT, Learner, frames_until, has_ended
from tests.support.participant_kit import RemotePerson, open_on, short_design
from tests.support.pipeline_kit import ESSAY, Kept, sent
from tests.support.scorer_kit import StandIn, profile
from tests.support.site import Site, wait_for
from tutor.language.scorer import encoder
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import ScorerError
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.models import ScoredDraft, Turn
from tutor.models.scored_draft import MAX_FAILURES
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import Request, Scoring
from tutor.turns import scorer_queue

IN_REPLY = "I am best at choosing words, and I most need to practise grammar."
BARS = 'class="traits"'


async def turn(answer, seconds=0, window=None, **request):
    asked, journal = [], Kept()

    async def ask(draft, task):
        asked.append((draft, task))
        await asyncio.sleep(seconds)
        return answer

    async with Client(configured()) as model:
        request = Request("How good is my essay?", **{"draft": ESSAY} | request)
        return await run_turn(request, model, journal, scoring=Scoring(ask, window)), asked, journal


async def test_both_conditions_that_assess_give_the_reply_the_same_words_and_no_new_step(fake):
    for condition in ("multi-agent", "metacrit"):
        outcome, asked, journal = await turn(
            profile(), condition=condition, task="When should school start?"
        )
        assert asked == [(ESSAY, "When should school start?")]
        assert outcome.assessment.language == profile()
        assert IN_REPLY in sent(fake, "reply") and "3.6" not in sent(fake, "reply")
        assert journal.steps.keys() == (await turn(None, condition=condition))[2].steps.keys()


@pytest.mark.parametrize("request_", [{"condition": "zero-shot"}, {"draft": ""}])
async def test_a_turn_that_assesses_nothing_asks_for_no_profile(fake, request_):
    assert (await turn(profile(), **request_))[1] == []


async def test_the_reply_does_not_wait_for_a_scorer_that_is_busy(fake):
    outcome, _, _ = await turn(profile(), seconds=3600)
    assert outcome.reply and outcome.assessment.language is None and not outcome.missing


async def test_in_a_study_a_slower_turn_gives_the_profile_no_more_time(fake):
    asyncio.get_running_loop().call_later(0.5, fake.hold("assess").release)
    assert (await turn(profile(), seconds=0.02, window=0.01))[0].assessment.language is None
    assert (await turn(profile(), seconds=0.3, window=60))[0].assessment.language


async def test_the_profile_never_stands_in_for_a_failed_rubric_score(fake):
    fake.fail("assess", 400)
    outcome, _, _ = await turn(profile())
    assert outcome.assessment is None and "best at" not in sent(fake, "reply")


@pytest.mark.parametrize(
    "doubt",
    [
        {"too_short": True},
        {"zero_reason": "Not English."},
        {"values": {"grammar": 3.01, "syntax": 3.02}},
    ],
)
async def test_the_reply_is_not_told_of_a_guess(fake, doubt):
    await turn(profile(**doubt))
    assert "best at" not in sent(fake, "reply")


def panel(profile):
    return render_to_string("tutor/language_profile.html", {"profile": profile})


def test_the_panel_gives_each_trait_in_words_with_its_range():
    words = " ".join(re.sub("<[^>]*>", "", panel(profile(cautions=["It is unlike most."]))).split())
    for part in (
        "Choosing words",
        "3.6 (3.1 to 4.1)",
        "from 1 to 5",
        "not the scale of your score",
        "unlike most",
    ):
        assert part in words


def test_the_panels_order_does_not_depend_on_how_a_database_stored_it():
    assert panel(profile(values={"grammar": 2, "cohesion": 3})) == panel(
        profile(values={"cohesion": 3, "grammar": 2})
    )


def test_the_panel_follows_an_own_fit():
    html = panel(profile(0, 100, {"task_<b>": 75.0}))
    assert "Task &lt;b&gt;" in html and 'cx="75.0%"' in html and "from 0 to 100" in html


@pytest.mark.parametrize(
    "doubt", [{"too_short": True, "cautions": ["No figures."]}, {"zero_reason": "No figures."}]
)
def test_the_panel_gives_the_sentence_alone_for_a_text_it_cannot_judge(doubt):
    html = panel(profile(**doubt))
    assert "No figures." in html and BARS not in html


def is_gone(pid):
    with suppress(ProcessLookupError, FileNotFoundError):
        os.kill(pid, 0)
        return Path("/proc").exists() and ") Z " in Path(f"/proc/{pid}/stat").read_text()
    return True


async def test_the_process_says_why_it_failed_and_starts_again(tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path)
    for name, value in stand_in.env.items():
        monkeypatch.setenv(name, value)
    with ScorerProcess() as process:
        stand_in.offline.touch()
        with pytest.raises(ScorerError, match="no network"):
            await process.score(ESSAY)
        stand_in.offline.unlink()
        with pytest.raises(ScorerError, match="process ended"):
            await process.score("CRASH")
        assert (await process.score("Café\n\u2028\ud83d", "A task")).traits["grammar"].value == 2.4
    assert stand_in.lines("scored")[-1] == ["Café\n\u2028\ud83d", "A task"]
    assert is_gone(stand_in.lines("pids")[-1])


def test_a_draft_is_claimed_once_given_up_after_failures_and_deleted_with_its_conversation(
    conversation,
):
    outcome = {"assessment": {"language": None}}
    turn = conversation.turns.create(key="one", status="done", outcome=outcome, language_due=True)
    row = scorer_queue.ask_for(turn, DRAFT, "", "first")
    for _ in range(MAX_FAILURES):
        assert scorer_queue.add_late_profiles() == []
        assert (scorer_queue.claim("first"), scorer_queue.claim("first")) == (row, None)
        scorer_queue.note_failure(row)
        scorer_queue.release()
    assert scorer_queue.claim("first") is None
    assert [each.language_due for each in scorer_queue.add_late_profiles()] == [False]
    scorer_queue.save(row, profile())
    assert scorer_queue.profile_of(Turn.objects.get()) == profile()
    conversation.delete()
    assert not ScoredDraft.objects.exists()


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    return StandIn(tmp_path_factory.mktemp("scorer"))


@pytest.fixture(scope="module")
def server(stand_in, tmp_path_factory):
    with (
        FakeEndpoint() as fake,
        Site(tmp_path_factory.mktemp("site"), fake, **stand_in.env) as site,
    ):
        yield site


def has_profile(turn):
    return BARS in turn["panels_html"]


@pytest.mark.system
def test_a_late_profile_reaches_the_open_page_and_its_draft_is_scored_once(server, stand_in):
    learner = Learner(server)
    stand_in.hold.touch()
    with learner.socket() as socket:
        learner.send()
        ended = frames_until(socket, has_ended)[-1]
        assert ended["status"] == "done" and "not ready yet" in ended["panels_html"]
        stand_in.hold.unlink()
        later = frames_until(socket, has_profile)[-1]
    assert later["seq"] > ended["seq"] and [later] == learner.turns() and not later["language_due"]
    assert {step["name"]: step["scorer"] for step in learner.steps(later) if step["scorer"]} == {
        "assess": "first"
    }

    learner.start_conversation("multi-agent")
    learner.send()
    assert learner.last_turn_when(has_profile) and stand_in.times_scored(DRAFT) == 1


@pytest.mark.system
def test_a_study_shows_no_profile_and_keeps_to_its_scorer(server, stand_in):
    link = open_on(server, short_design("between", even_wait=False))
    people = {
        person.condition: person
        for person in (RemotePerson(server, link).go_to("tutor") for _ in range(3))
    }
    for condition, frozen in {"metacrit": "first", "multi-agent": "another"}.items():
        person, draft = people[condition], f"{DRAFT} I wrote this for {condition}."
        with person.socket() as socket:
            person.send("How good is my essay?", draft=draft, key="one")
            frames = frames_until(socket, has_ended)
        assert not any(
            frame["panels_html"].strip() or frame["language_due"]
            for frame in frames + person.turns()
        )
        assert (
            stand_in.times_scored(draft)
            == (frozen == "first")
            == (IN_REPLY in sent(server.fake, "reply"))
        )
        server.rows("UPDATE tutor_setup SET scorer = 'another'")
    assert "does without its study's scorer, another" in server.log


@pytest.mark.system
def test_a_profile_outlasts_a_killed_server_and_a_scorer_that_cannot_be_had(server, stand_in):
    learner, draft = Learner(server), f"{DRAFT} That is all."
    stand_in.hold.touch()
    learner.send(draft=draft)
    wait_for(lambda: stand_in.times_scored(draft))
    assert learner.result()["language_due"]
    server.stop(signal.SIGKILL)
    wait_for(lambda: is_gone(stand_in.lines("pids")[-1]))

    stand_in.hold.unlink()
    stand_in.offline.touch()
    server.start()
    wait_for(lambda: "no network" in server.log)
    learner.send(draft=f"{draft} Thank you.")
    assert learner.result()["status"] == "done" and server.log.count("no network") == 1

    stand_in.offline.unlink()
    server.restart()
    wait_for(lambda: all(map(has_profile, learner.turns())))


@pytest.mark.system
def test_a_scorer_that_is_killed_while_it_loads_is_soon_started_again(server, stand_in):
    learner, started = Learner(server), len(wait_for(lambda: stand_in.lines("pids")))
    stand_in.loading.touch()
    os.kill(stand_in.lines("pids")[-1], signal.SIGKILL)
    wait_for(lambda: len(stand_in.lines("pids")) > started)
    os.kill(stand_in.lines("pids")[-1], signal.SIGKILL)
    stand_in.loading.unlink()
    learner.send(draft=f"{DRAFT} It came all the same.")
    assert learner.last_turn_when(has_profile)


@pytest.mark.system
def test_a_slow_scorer_keeps_its_draft(server, stand_in):
    draft = f"{DRAFT} This takes long."
    stand_in.hold.touch()
    Learner(server).send(draft=draft)
    wait_for(lambda: stand_in.times_scored(draft))
    lease = partial(server.rows, "SELECT free_at FROM tutor_scoreddraft WHERE profile IS NULL")
    first = lease()
    wait_for(lambda: lease() != first)
    stand_in.hold.unlink()


def test_the_draft_of_a_killed_worker_is_free_within_half_a_minute(conversation, monkeypatch):
    row = scorer_queue.ask_for(conversation.turns.create(key="one"), DRAFT, "", "first")
    assert (scorer_queue.claim("first"), scorer_queue.claim("first")) == (row, None)
    later = timezone.now() + timedelta(seconds=30)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert scorer_queue.claim("first") == row


def command(*args):
    out = io.StringIO()
    with suppress(CommandError):
        call_command(*args, "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


@pytest.fixture
def ask(fake, tmp_path, monkeypatch):
    monkeypatch.delenv("TUTOR_SCORER")
    (tmp_path / "draft.txt").write_text(f"{DRAFT}\n\n{ESSAY}")
    return partial(command, "ask", "How good is my essay?", "--draft", tmp_path / "draft.txt")


def doctor():
    [finding] = [each for each in command("doctor")["findings"] if each["check"] == "scorer"]
    return " ".join(finding.values())


@pytest.mark.system
@pytest.mark.sqlite_is_enough
def test_ask_gives_the_real_scorers_profile(ask, db):
    encoder.fetch()
    result = ask()
    traits = result["language_profile"]["traits"]
    assert len(traits) == 6 and all(
        1 <= each["low"] < each["value"] < each["high"] <= 5 for each in traits.values()
    )
    assert result["assessment"]["language"] == result["language_profile"]
    assert ask("--condition", "zero-shot")["language_profile"] is None
    assert f"ok The calibrated scorer, version {result['language_profile']['scorer']}" in doctor()


def test_with_no_scorer_ask_still_answers_and_doctor_says_what_to_do(
    ask, db, monkeypatch, tmp_path
):
    monkeypatch.setattr(encoder, "is_fetched", lambda: False)
    for setting, words in {
        "": "warning.*copy",
        "off": "ok.*is off",
        "nowhere": "fault.*nowhere",
    }.items():
        monkeypatch.setenv("TUTOR_SCORER", setting)
        result = ask()
        assert result["score"] is not None and result["language_profile"] is None
        assert re.search(words, doctor())
