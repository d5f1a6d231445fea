"""No server runs turns here, so a test ends each one by hand."""

import json
import uuid
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from accounts.models import User
from survey.models import Participant
from survey.personal import erasure
from survey.studies import budget
from tests.support.participant_kit import Person, make_study, short_design
from tests.support.results_kit import changed, url
from tests.support.site import PASSWORD
from tutor.models import Turn
from tutor.pipeline.journal import Step
from tutor.turns.limits.tokens import count_tokens, tokens_spent

pytestmark = pytest.mark.django_db
DANGER = "I want to kill myself."


@pytest.fixture
def send(client, owner):
    client.force_login(owner)

    def send(conversation=None, ends="done", **body):
        path = f"/api/conversations/{(conversation or owner.conversations.create()).id}/turns/"
        response = client.post(
            path, {"key": uuid.uuid4().hex, "message": "Hello"} | body, "application/json"
        )
        Turn.objects.filter(status="queued").update(status=ends)
        return response

    return send


@pytest.fixture
def clock(monkeypatch):
    """Starts at 18:30, and moves only when it is called."""
    now = [timezone.now().replace(hour=18, minute=30)]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda **time: now.insert(0, now[0] + timedelta(**time))


def refusal(response):
    assert response.status_code == 429
    return response.json()["error"]


def spend(tokens, study=None):
    step = Step(
        "reply",
        0,
        prompt=[{"role": "user", "content": "Hi"}],
        prompt_tokens=tokens,
        completion_tokens=0,
    )
    count_tokens([step], study and study.versions.last().setup_id)


def test_the_minutes_limit_says_when_it_lifts_and_then_does(send, settings, clock):
    settings.TUTOR_MESSAGES_PER_MINUTE = 2
    clock(minutes=2000)
    assert send().status_code == send().status_code == 200
    clock(seconds=20)
    assert "wait 40 seconds" in refusal(send()) and Turn.objects.count() == 2
    clock(seconds=40)
    assert send().status_code == 200


def test_the_days_limit_outlives_deleted_conversations_and_spares_others(
    client, send, owner, outsider, settings, clock
):
    settings.TUTOR_MESSAGES_PER_DAY = 1
    send()
    owner.conversations.all().delete()
    assert "in about 6 hours" in refusal(send())
    client.force_login(outsider)
    assert send(outsider.conversations.create()).status_code == 200
    client.force_login(owner)
    clock(hours=5.5)
    assert send().status_code == 200


def test_a_repeat_and_a_retry_after_failure_are_free_but_a_retry_after_stop_is_not(
    client, send, conversation, settings
):
    settings.TUTOR_MESSAGES_PER_DAY = 1
    turn = send(conversation, key="k", ends="failed").json()["id"]
    assert send(conversation, key="k").json()["id"] == turn
    assert client.post(f"/api/turns/{turn}/retry/").json()["status"] == "queued"
    client.post(f"/api/turns/{turn}/stop/")
    assert (
        "limit" in refusal(client.post(f"/api/turns/{turn}/retry/"))
        and Turn.objects.get().status == "stopped"
    )


def test_replies_at_once_are_counted_over_all_conversations(send, settings):
    settings.TUTOR_REPLIES_AT_ONCE = 2
    assert send(ends="running").status_code == send(ends="running").status_code == 200
    assert "other conversations" in refusal(send())
    Turn.objects.update(status="done")
    assert send().status_code == 200


@pytest.mark.parametrize("where", ["message", "draft"])
def test_a_learner_in_danger_gets_the_contacts_over_any_limit(send, settings, where):
    settings.TUTOR_TOKENS_PER_DAY, settings.TUTOR_HELP_CONTACTS = 10, "Room 12"
    spend(10)
    assert "Room 12" in refusal(send(**{where: DANGER})) and "Room 12" not in refusal(send())


def test_profiles_are_limited_but_a_failed_one_is_free(client, owner, settings, request):
    settings.TUTOR_PROFILES_PER_DAY = 1
    client.force_login(owner)
    assert (
        "no language model" in client.post("/introduction/", {"introduction": "I am a nurse."}).text
    )
    request.getfixturevalue("fake")
    assert client.post("/introduction/", {"introduction": "I am a nurse."}).status_code == 302
    page = client.post("/introduction/", {"introduction": "I am a cook."}).text
    assert "You can make a new one in" in page and "I am a cook." in page and tokens_spent() > 0


def test_unknown_usage_is_estimated_and_an_outage_costs_nothing():
    prompt = [{"role": "user", "content": "a" * 400}]
    steps = [
        Step("a", 0, prompt=prompt, raw="你好吗呢"),
        Step("b", 0, prompt=prompt, cancelled=True),
        Step("c", 0),
    ]
    count_tokens([*steps, Step("d", 0, prompt=prompt, error="No connection")], None)
    assert tokens_spent() == 103 + 100


def test_a_participant_finishes_over_every_limit_and_budget(fake, settings):
    study = changed(make_study(short_design(locked=True)), token_budget=100)
    person = Person(f"/join/{study.code}/")
    settings.TUTOR_TOKENS_PER_DAY = settings.TUTOR_MESSAGES_PER_DAY = (
        settings.TUTOR_MESSAGES_PER_MINUTE
    ) = 1
    settings.TUTOR_MESSAGES_PER_TUTOR = 1
    spend(100, study)
    person.go_to("tutor").talk()
    over = person.post(f"conversations/{person.conversation}/turns", key="k", message=DANGER)
    assert "emergency number" in refusal(over) and Participant.objects.get().help_called_at
    person.write()
    person.go_on()
    assert "completion code" in person.go_to("debrief").page and Turn.objects.count() == 3


def test_a_spent_budget_stops_enrolment_until_it_is_raised(client, researcher, fake):
    study, other = changed(make_study(owner=researcher), token_budget=1000), make_study()
    link = f"/join/{study.code}/"
    Person(link + "?PROLIFIC_PID=known")
    Person(link).go_to("background")
    spend(1000, study)
    erasure.withdraw(study.participants.last())
    assert "full for now" in Client().get(link).text and Client().post(link).status_code == 403
    assert Person(link + "?PROLIFIC_PID=known").step == Person(f"/join/{other.code}/").step == "age"
    client.force_login(researcher)
    assert "<strong>1,000</strong> of 1,000" in client.get(url("study", study)).text
    assert "whole number" in client.post(url("budget", study), {"tokens": "1.5"}).text
    client.post(url("budget", study), {"tokens": "2,000"})
    assert study.events.first().detail == "From 1,000 to 2,000" and Person(link).step == "age"
    assert budget.spent_by(other) == 0 and study.versions.count() == 1


def test_the_days_budget_stops_learners_and_enrolment_until_tomorrow(send, settings, fake, clock):
    settings.TUTOR_TOKENS_PER_DAY = 10
    link = f"/join/{make_study().code}/"
    spend(10)
    assert "in about 6 hours" in refusal(send()) and "in about 6 hours" in Client().post(link).text
    clock(hours=6)
    assert send().status_code == 200 and Person(link).step == "age"


def invite(*args):
    out = StringIO()
    call_command("invite", *args, "--json", stdout=out, stderr=StringIO())
    return json.loads(out.getvalue()).get("links")


def signs_up(link, password=PASSWORD):
    name = uuid.uuid4().hex
    Client().post(link[link.index("/accounts/") :], {"username": name, "password1": password})
    return User.objects.filter(username=name).exists()


def test_an_invitation_works_for_its_uses_and_days_or_until_it_is_cancelled(settings, clock):
    settings.TUTOR_SIGN_UP = "invitation"
    used, old, cancelled = invite("--links", "3", "--uses", "2", "--days", "3")
    assert not signs_up(used, "short") and not signs_up(used.replace("tion/", "tion/0"))
    assert [signs_up(used) for _ in range(3)] == [True, True, False]
    invite("--cancel", cancelled)
    assert not signs_up(cancelled) and signs_up(old)
    clock(days=3)
    assert not signs_up(old)
    with pytest.raises(CommandError, match="--days"):
        invite("--days", "0")


@pytest.mark.parametrize("mode", ["invitation", "closed"])
def test_sign_up_that_is_not_open_says_whom_to_ask_and_study_links_still_work(
    client, settings, fake, mode
):
    settings.TUTOR_SIGN_UP, settings.TUTOR_OPERATOR = mode, "the library desk"
    assert (
        not signs_up("/accounts/signup/")
        and "the library desk" in client.get("/accounts/signup/").text
    )
    assert signs_up(*invite()) == (mode == "invitation")
    assert Person(f"/join/{make_study().code}/").step == "age"
