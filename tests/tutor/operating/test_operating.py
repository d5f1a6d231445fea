"""Health, logs, the status page and retention."""

import asyncio
import errno
import io
import json
import logging
import shutil
import tempfile
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter

from accounts.models import User
from survey.models import Study
from survey.studies.versions import freeze
from tests.support.doctor_kit import doctor
from tests.support.fake_endpoint import KEY, Raw, chunk, error
from tests.support.learner import Learner
from tests.support.results_kit import add_turn, changed, finisher, open_study, url
from tests.support.site import wait_for
from tutor.backends.logs import Private, current_turn
from tutor.desk.views import profile
from tutor.models import Conversation, Job, TokenUse, Turn

CANARY = "my-aunt-in-Zanzibar"


def ago(**span):
    return timezone.now() - timedelta(**span)


def run(*args):
    call_command(*args, "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(Private())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


def test_health_answers_under_any_host_name_and_without_https(transactional_db, client, settings):
    settings.SECURE_SSL_REDIRECT, settings.ALLOWED_HOSTS = True, ["tutor.example.org"]
    answer = client.get("/health/", headers={"host": "localhost:8000"})
    assert (answer.status_code, answer.json(), answer.cookies) == (200, {"ok": True}, {})
    assert client.get("/", headers={"host": "localhost:8000"}).status_code == 400


def _over_quota(**options):
    raise OSError(errno.EDQUOT, "Disk quota exceeded")


@pytest.mark.parametrize(
    "full",
    [
        (shutil, "disk_usage", lambda path: SimpleNamespace(free=4096)),
        (tempfile, "TemporaryFile", _over_quota),
    ],
)
def test_health_and_the_status_page_name_a_full_disk(
    transactional_db, client, owner, monkeypatch, full
):
    client.force_login(changed(owner, is_staff=True))
    monkeypatch.setattr(*full)
    answer, problem = client.get("/health/"), "The disk that holds the data folder is full."
    assert (answer.status_code, answer.json()) == (503, {"ok": False, "problems": [problem]})
    assert problem in client.get("/status/").text


def test_the_status_page_names_an_outage_while_turns_wait_it_out(site, fake):
    learner = Learner(site)
    site.rows("UPDATE accounts_user SET is_staff = 1")
    gone = error(503, f"No capacity for '{CANARY}'", {"retry-after": "0.2"})
    fake.answers["reply"] = gone
    learner.send()
    page = wait_for(lambda: "answered 503" in (text := learner.http.get("/status/").text) and text)
    assert CANARY not in page and learner.turns()[-1]["status"] == "running"
    del fake.answers["reply"]
    assert learner.result()["status"] == "done"
    wait_for(lambda: "answered 503" not in learner.http.get("/status/").text)


def test_a_failed_turns_log_lines_name_it_and_echo_neither_its_text_nor_the_key(site, fake):
    learner = Learner(site)
    echo = f"Cannot read '{CANARY}' with {KEY}"
    for answer in (
        error(400, echo),
        Raw([echo], 422),
        Raw([chunk("So"), {"error": {"message": f"flagged {echo}"}}]),
    ):
        fake.answers["reply"] = answer
        seen = len(site.log)
        turn = learner.send(f"Tell me about {CANARY}", draft=CANARY)
        assert learner.result()["status"] == "failed"
        assert {turn["id"] in line for line in site.log[seen:].splitlines()} == {True}
    assert "answered 422" in site.log and "Zanzibar" not in site.log and KEY not in site.log


def _twice():
    with transaction.atomic():
        User.objects.bulk_create([User(username=CANARY), User(username=CANARY)])


def _in_a_group():
    raise ExceptionGroup(CANARY, [KeyError(CANARY)]) from ValueError(CANARY)


@pytest.mark.parametrize(
    ("fail", "kind"),
    [
        (lambda: TypeAdapter(int).validate_python(CANARY), "Validation"),
        (_twice, "Integrity"),
        (_in_a_group, "KeyError"),
    ],
)
def test_an_error_in_a_page_is_logged_with_its_place_but_not_its_words(
    db, client, owner, log, monkeypatch, fail, kind
):
    monkeypatch.setattr(profile, "render", lambda *args, **kwargs: fail())
    client.raise_request_exception = False
    client.force_login(owner)
    assert client.get(f"/profile/?q={CANARY}").status_code == 500
    text = log.getvalue()
    assert (
        "500 at /profile/" in text
        and "views/profile.py" in text
        and kind in text
        and CANARY not in text
    )


async def test_other_libraries_lines_get_the_turns_id_and_lose_values_and_secrets(log, monkeypatch):
    monkeypatch.setenv("REDIS_URL", "redis://:pass%40word@host")
    current_turn.set("1234")
    asyncio.get_running_loop().call_soon(int, CANARY)
    await asyncio.sleep(0)
    logging.getLogger("celery").error(
        "Task %(id)s raised: %(exc)s", {"id": 7, "exc": repr(ValueError(CANARY))}
    )
    logging.getLogger("kombu").error(
        "No way into %s: %r", "redis://:pass%40word@host", KeyError(CANARY)
    )
    text = log.getvalue()
    assert (
        "Turn 1234: Task 7 raised" in text
        and "Exception in callback" in text
        and "Turn 1234: No way" in text
    )
    assert CANARY not in text and "40word" not in text


def test_only_an_operator_sees_the_status_page(db, client, owner, researcher):
    assert client.get("/status/").status_code == 404
    for user in (researcher, owner):
        client.force_login(user)
        assert (client.get("/status/").status_code, client.get("/status/?figures").status_code) == (
            404,
            404,
        )
    run("operator", "Owner")
    assert client.get("/status/").status_code == 200
    run("operator", "owner", "--remove")
    assert client.get("/status/").status_code == 404
    assert "/accounts/password/reset/key/" in run("operator", "newcomer")["link"]


def test_the_status_page_counts_the_queue_waits_errors_and_tokens_and_quotes_nobody(
    db, client, owner, outsider
):
    def turn(**values):
        outsider.conversations.create(title=CANARY).turns.create(key="1", message=CANARY, **values)

    turn(status="queued", queued_at=ago(seconds=90))
    turn(status="running", place=2)
    turn(status="running", first_word_ms=5, queued_at=ago(hours=1))
    for seconds in range(1, 21):
        turn(status="done", first_word_ms=seconds * 1000, queue_ms=500)
    turn(status="done", first_word_ms=99_000, heartbeat_at=ago(hours=2))
    for cause in (
        "The endpoint answered 400: a",
        "The endpoint answered 400: b",
        "It twice did not fit its schema. c",
    ):
        turn(status="failed", cause=f"{cause} {CANARY}")
    for days, tokens in [(0, 1000), (0, 234), (1, 50)]:
        TokenUse.objects.create(day=ago(days=days).date(), tokens=tokens)
    client.force_login(changed(owner, is_staff=True))
    page = client.get("/status/")
    found = page.context
    assert (
        found["queue"]["waiting"],
        found["queue"]["running"],
        found["queue"]["oldest_seconds"] // 90,
    ) == (2, 1, 1)
    assert [(row["turns"], row["word"]) for row in found["waits"]] == [
        (20, [10, 19]),
        (20, [10, 19]),
        (21, [11, 20]),
    ]
    assert [row["count"] for row in found["errors"]] == [2, 1]
    assert [row["all"] for row in found["tokens"][:3]] == [1234, 50, 0]
    assert "1,234" in page.text and CANARY not in page.text and "outsider" not in page.text


def test_unused_conversations_go_only_if_a_time_is_set_and_learners_are_told(
    db, client, settings, owner, researcher
):
    old, recent, running = (owner.conversations.create() for _ in range(3))
    old.turns.create(key="1", status="done")
    running.turns.create(key="1")
    in_a_study = add_turn(finisher(open_study(researcher))).conversation
    changed(in_a_study, setup=Study.objects.get().versions.get().setup)
    Conversation.objects.update(updated_at=ago(days=31))
    Conversation.objects.filter(id=recent.id).update(updated_at=ago(days=29))
    client.force_login(owner)
    assert (
        run("retention")["counts"]["conversations"] == 0
        and "is deleted" not in client.get("/").text
    )

    settings.TUTOR_RETENTION_DAYS = 30
    assert "for 30 days, it is deleted" in client.get("/").text
    assert (
        run("retention", "--dry-run")["counts"]["conversations"],
        Conversation.objects.count(),
    ) == (1, 4)
    run("retention")
    assert (set(Conversation.objects.all()), Turn.objects.count()) == (
        {recent, running, in_a_study},
        2,
    )


def test_a_closed_study_goes_after_the_time_that_its_participants_were_promised(
    db, client, researcher
):
    def promise(days):
        freeze(changed(study, working_design=study.working_design | {"retention_days": days}))

    study = open_study(researcher, status="pilot")
    promise(1)
    add_turn(finisher(study))
    changed(study, status="open")
    for days in (10, 100):
        promise(days)
        add_turn(finisher(study))
    still_open = open_study(researcher)
    changed(study, status="closed", closed_at=ago(days=9))
    client.force_login(researcher)
    assert "deletes this study by itself" in client.get(url("study", study)).text
    run("retention")
    assert (list(study.participants.values_list("pilot", flat=True)), Turn.objects.count()) == (
        [False, False],
        2,
    )
    changed(study, closed_at=ago(days=11))
    run("retention")
    assert (list(Study.objects.all()), list(User.objects.all()), Turn.objects.count()) == (
        [still_open],
        [researcher],
        0,
    )


def test_expired_sessions_and_old_jobs_go(db):
    for days in (-1, 8):
        Session.objects.create(session_key=str(days), expire_date=ago(days=days))
        Job.objects.create(key=str(days), status="done", ended_at=ago(days=days))
    run("retention")
    assert (Session.objects.get().pk, Job.objects.get().key) == ("-1", "-1")


def test_doctor_warns_of_unsafe_settings_until_they_are_mended(db, fake, settings):
    settings.TUTOR_SITE_URL = "http://tutor.example.org"
    assert "plain HTTP" in doctor("https", "warning") and "TUTOR_HELP_CONTACTS" in doctor(
        "help", "warning"
    )
    settings.TUTOR_SITE_URL, settings.TUTOR_HELP_CONTACTS = "https://tutor.example.org", "Room 12"
    assert "TUTOR_PROXY" in doctor("https", "warning") and doctor("help", "ok")
    settings.TUTOR_PROXY, settings.SECRET_KEY = ["127.0.0.1/32"], "short"
    assert doctor("https", "ok") and "too short" in doctor("secret key", "fault")


def test_doctor_finds_a_full_disk(db, fake, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 5 * 10**6}))
    assert "only 5 MB" in doctor("disk space", "fault")
