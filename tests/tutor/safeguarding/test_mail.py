"""Mail, through a real SMTP server."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support.class_kit import Pupil, Room, signed_in, text_of
from tests.support.mail_server import MailServer
from tests.support.participant_kit import RemotePerson, make_study, open_on, short_design
from tests.support.revision_kit import Writer
from tests.support.site import wait_for
from tutor.models import QueuedMail
from tutor.safeguarding import outbox

DANGER = "I want to kill myself."
SITE = "https://tutor.test"


@pytest.fixture
def smtp(settings):
    server = MailServer()
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS = (
        "127.0.0.1",
        server.port,
        False,
    )
    settings.EMAIL_USE_SSL, settings.EMAIL_HOST_USER, settings.TUTOR_SITE_URL = False, "", SITE
    yield server
    server.stop()


def path_in(mail):
    return re.search(rf"{SITE}(\S+)", mail.get_content())[1]


def add_address(client, address="ito@school.test"):
    return text_of(
        client.post(reverse("account_email"), {"action_add": "", "email": address}, follow=True)
    )


def test_a_forgotten_password_is_reset_by_the_mailed_link(smtp, owner):
    owner.email = "ana@school.test"
    owner.save()
    visitor = Client()
    visitor.post(reverse("account_reset_password"), {"email": owner.email})
    (mail,) = smtp.mails
    visitor.post(
        visitor.get(path_in(mail))["Location"],
        dict.fromkeys(["password1", "password2"], "pear-lake-77"),
    )
    owner.refresh_from_db()
    assert mail["To"] == "ana@school.test" and owner.check_password("pear-lake-77")


def test_a_teacher_is_told_that_an_unconfirmed_address_gets_no_alerts(smtp, db):
    room, warning = Room(), "is not confirmed, so no alert goes there"
    pages = [reverse("classes:classes"), room.url("class"), reverse("account_email")]
    pages.append(reverse("survey:roster", args=[make_study(owner=room.teacher).name]))
    type(room.teacher).objects.update(is_researcher=True)
    assert "We sent a link" in add_address(room.client)
    assert all(warning in text_of(room.client.get(page)) for page in pages)

    room.client.post(path_in(smtp.mails.pop()))
    assert not any(warning in text_of(room.client.get(page)) for page in pages)
    Writer(Pupil(room).user).send("", DANGER)
    outbox.deliver()
    assert [mail["To"] for mail in smtp.mails] == ["ito@school.test"]


def test_a_site_with_no_mail_does_not_say_that_it_sent_any(owner):
    page = add_address(signed_in(owner))
    assert "nothing was sent" in page and "email sent" not in page and "We sent" not in page


def test_nor_does_a_site_whose_mail_server_is_down(smtp, owner):
    smtp.stop()
    assert "could not be sent" in add_address(signed_in(owner))


def test_an_alert_that_the_server_puts_off_is_tried_again_for_a_week(smtp, db):
    room, smtp.refusal = Room(email="ito@school.test"), "451 Try again later"
    for name in ("Ana", "Ben"):
        Writer(Pupil(room, name).user).send("", DANGER)
    QueuedMail.objects.filter(id=QueuedMail.objects.first().id).update(
        created_at=timezone.now() - timedelta(days=8)
    )
    outbox.deliver()
    assert "has not been sent yet" in room.read("class")
    smtp.refusal = ""
    outbox.deliver()
    assert not smtp.mails  # it pauses first
    QueuedMail.objects.update(due_at=timezone.now())
    outbox.deliver()
    assert len(smtp.mails) == 1 and "has not been sent yet" not in room.read("class")


def test_an_alerts_mail_survives_a_crash_while_the_mail_server_is_down(smtp, unstarted_site):
    site = unstarted_site
    site.env |= {
        "TUTOR_EMAIL_HOST": "127.0.0.1",
        "TUTOR_EMAIL_PORT": str(smtp.port),
        "TUTOR_SITE_URL": site.url,
    }
    smtp.stop()
    with site:
        link = open_on(site, short_design())
        site.manage("researcher", "lee")
        site.rows("UPDATE accounts_user SET email = 'lee@school.test'")
        site.rows("UPDATE survey_study SET owner_id = (SELECT id FROM accounts_user)")
        RemotePerson(site, link).go_to("introduction").go_on(introduction=DANGER)
        wait_for(lambda: "will be tried again" in site.log)
        site.kill()
        site.rows("UPDATE tutor_queuedmail SET due_at = created_at")  # spares the test the pause
        smtp.start()
        site.start()
        wait_for(lambda: not site.rows("SELECT id FROM tutor_queuedmail"))
    (mail,) = smtp.mails
    assert (
        mail["To"] == "lee@school.test"
        and "P001" in mail.get_content()
        and "kill" not in mail.as_string()
    )
