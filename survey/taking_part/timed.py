"""A text with a time limit. The server keeps the time, and what comes after it is kept apart."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from survey.models import Trial

GRACE = timedelta(seconds=10)  # for the last save, which may be on its way when the time is up


def start_clock(trial: Trial, minutes: int) -> None:
    """When the prompt is first shown, since a researcher can move somebody on who is not there."""
    if trial.due_at is None:
        now = timezone.now()
        unstarted = Trial.objects.filter(pk=trial.pk, due_at=None)
        unstarted.update(started_at=now, due_at=now + timedelta(minutes=minutes))
        trial.refresh_from_db(fields=["started_at", "due_at"])


def seconds_left(trial: Trial) -> float | None:
    """None if it has no limit."""
    return max(0.0, (trial.due_at - timezone.now()).total_seconds()) if trial.due_at else None


def keep(trial: Trial, text: str) -> None:
    stored = Trial.objects.filter(pk=trial.pk)
    if trial.due_at is None or timezone.now() <= trial.due_at + GRACE:
        stored.update(final_draft=text)
    elif text:
        stored.exclude(final_draft=text).update(late_draft=text)


def collect(**signal: Any) -> None:
    """Ends the texts whose time is up, so that raters get them even if their writers have left."""
    overdue = Trial.objects.filter(finished_at=None, due_at__lt=timezone.now() - GRACE)
    overdue.update(finished_at=F("due_at"))
