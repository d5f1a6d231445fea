import io
import json
import smtplib

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from tests.support.doctor_kit import doctor
from tests.support.fake_endpoint import KEY, Raw, chunk, error
from tests.support.site import Site

pytestmark = pytest.mark.django_db


def test_a_sound_site_passes(fake):
    out = io.StringIO()
    call_command("doctor", stdout=out)
    assert "fault" not in out.getvalue()
    for words in (
        "writable",
        "up to date",
        "WordNet",
        fake.url,
        "Replies stream",
        "usage is reported",
        "followed",
    ):
        assert words in out.getvalue()


@pytest.mark.sqlite_is_enough
@pytest.mark.system
def test_a_damaged_database_fails_the_command_and_the_other_checks_still_run(fake, tmp_path):
    (tmp_path / "tutor.sqlite3").write_text("This is not a database. " * 50)
    done = Site(tmp_path, fake).manage("doctor", "--json", check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], done.stderr.strip()) == (
        1,
        False,
        "To be mended: database.",
    )
    assert report["findings"][-1]["status"] == "ok"


def test_a_database_from_a_newer_version_is_a_fault(fake):
    MigrationRecorder(connection).record_applied("tutor", "9999_from_the_future")
    assert "newer version" in doctor("database", "fault")


def test_a_database_that_is_behind_is_a_warning(fake):
    MigrationRecorder(connection).migration_qs.filter(app="sessions").delete()
    assert "serve" in doctor("database", "warning")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401, f"Bad key {KEY}"), "OPENAI_API_KEY"),
        (error(404), "TUTOR_MODEL"),
        (error(402), "credit"),
    ],
)
def test_an_endpoint_that_refuses_is_a_fault_that_names_the_mend(fake, answer, words):
    fake.answers["reply"] = answer
    assert words in doctor("model", "fault")


def test_a_plain_endpoint_gets_warnings(fake):
    fake.answers["reply"] = Raw([chunk('{"colour": "green"}', "stop")])
    fake.fail("colour", 400)
    warnings = doctor("model", "warning")
    assert "one piece" in warnings and "usage is not" in warnings and "not enforced" in warnings


def test_a_missing_model_name_is_a_fault(fake, monkeypatch):
    monkeypatch.delenv("TUTOR_MODEL")
    assert "TUTOR_MODEL" in doctor("model", "fault")


def test_the_embedded_models_file_is_looked_for(monkeypatch, tmp_path):
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", str(tmp_path / "mine.gguf"))
    assert "does not exist" in doctor("model", "fault")
    (tmp_path / "mine.gguf").write_bytes(b"GGUF")
    assert "mine.gguf" in doctor("model", "ok")


def test_a_mail_server_that_refuses_is_a_fault(fake, settings, monkeypatch):
    def refuse(*args, **kwargs):
        raise smtplib.SMTPConnectError(554, "No service")

    monkeypatch.setattr(smtplib, "SMTP", refuse)
    settings.EMAIL_HOST, settings.EMAIL_USE_SSL = "localhost", False
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    assert "No service" in doctor("mail", "fault")
