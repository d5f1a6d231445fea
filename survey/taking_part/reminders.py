"""One e-mail for each wave that opens, to a participant who asked for it.

A reminder holds no pseudonym and no way to sign in, since its address may be mistyped.
"""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from survey.models import Participant, ReminderAddress
from survey.taking_part import waves
from survey.taking_part.waves import Standing, State
from tutor.for_studies import queue_reminder, times
from tutor.models import QueuedMail

SUBJECT = "The next part of your study is open"


def can_be_asked_for(participant: Participant) -> bool:
    if not (settings.EMAIL_HOST and participant.version.design.reminders):
        return False
    return _has_use_for_one(participant, waves.schedule_of(participant))


def address_of(participant: Participant) -> str:
    stored = ReminderAddress.objects.filter(participant=participant).first()
    return stored.address if stored else ""


@transaction.atomic
def ask_for(participant: Participant, address: str) -> None:
    """A corrected address gets a new token, so the reader of the wrong one can stop nothing."""
    if _locked(participant).withdrawn_at is None and address != address_of(participant):
        ReminderAddress.objects.filter(participant=participant).delete()
        ReminderAddress.objects.create(participant=participant, address=address)
        _unsent(participant).delete()


@transaction.atomic
def stop(participant: Participant) -> None:
    _locked(participant)
    ReminderAddress.objects.filter(participant=participant).delete()
    _unsent(participant).delete()


def after_beginning_a_wave(participant: Participant) -> None:
    if _has_use_for_one(participant, waves.schedule_of(participant)):
        _unsent(participant).delete()
    else:
        stop(participant)


def send_due(**signal: Any) -> None:
    """Also drops a mail whose wave has closed, and each address that has no further use."""
    asked = Participant.objects.filter(reminders__isnull=False)
    waiting = set(QueuedMail.objects.exclude(address="").values_list("recipient", flat=True))
    for participant in asked.prefetch_related("study", "version", "sittings"):
        schedule = waves.schedule_of(participant)
        due = next((each for each in schedule if each.state == State.DUE), None)
        if due and due.wave.key != participant.reminded_of:
            if waves.is_away(participant, timezone.now()):
                _remind(participant, due)
        elif participant.user_id in waiting:
            if not due:
                _unsent(participant).delete()
        elif not _has_use_for_one(participant, schedule):
            stop(participant)


def mail_text(title: str, part: str, closes: str, token: str) -> str:
    context = {
        "title": title,
        "part": part,
        "closes": closes,
        "link": settings.TUTOR_SITE_URL + reverse("survey:step"),
        "stop_link": settings.TUTOR_SITE_URL + reverse("survey:stop_reminders", args=[token]),
    }
    return render_to_string("survey/taking_part/reminder.txt", context)


def _has_use_for_one(participant: Participant, schedule: list[Standing]) -> bool:
    ahead = (each.wave.key for each in schedule if each.state in waves.AHEAD)
    return any(key != participant.reminded_of for key in ahead)


@transaction.atomic
def _remind(participant: Participant, due: Standing) -> None:
    """Every web process looks for them, so the mail is stored together with the mark that it is."""
    present = _locked(participant)
    stored = ReminderAddress.objects.filter(participant=participant).first()
    if not (stored and present.user) or present.reminded_of == due.wave.key:
        return
    design, closes_at = participant.version.design, due.span.closes_at
    closes = times.shown(closes_at, design.zone) if closes_at else ""
    body = mail_text(design.title, due.wave.title, closes, stored.token)
    _unsent(participant).delete()
    queue_reminder(present.user, stored.address, SUBJECT, body)
    Participant.objects.filter(pk=participant.pk).update(reminded_of=due.wave.key)


def _locked(participant: Participant) -> Participant:
    return Participant.objects.select_for_update().get(pk=participant.pk)


def _unsent(participant: Participant) -> QuerySet[QueuedMail]:
    return QueuedMail.objects.filter(recipient__participant=participant).exclude(address="")
