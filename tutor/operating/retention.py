"""Deleting what has been kept for its time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tutor.jobs.queue import JOB_DAYS
from tutor.models import Conversation, Disclosure, Job
from tutor.models.conversation import OWN_WRITING
from tutor.models.lti import old_launches
from tutor.models.turn import ACTIVE
from tutor.operating import wiping
from tutor.rubrics import versions as rubric_versions


@dataclass(frozen=True)
class Rule:
    due: Callable[[], QuerySet[Any]]
    delete: Callable[[Any], object] = lambda row: row.delete()


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=min(days, 36_500))


def _conversations() -> QuerySet[Conversation]:
    """One with a setup belongs to a study, which has its own time, unless it is coursework."""
    if not (days := settings.TUTOR_RETENTION_DAYS):
        return Conversation.objects.none()
    unused = Conversation.objects.filter(OWN_WRITING, updated_at__lt=_ago(days))
    return unused.exclude(turns__status__in=ACTIVE)


def _disclosures() -> QuerySet[Disclosure]:
    """Those from a profile. The others go with their conversation or study."""
    if not (days := settings.TUTOR_RETENTION_DAYS):
        return Disclosure.objects.none()
    old = Disclosure.objects.filter(created_at__lt=_ago(days))
    return old.filter(conversation=None, learner__participant=None)


RULES = {
    "conversations": Rule(_conversations),
    "disclosures": Rule(_disclosures),
    "rubrics": Rule(rubric_versions.due_for_deletion),
    "sessions": Rule(lambda: Session.objects.filter(expire_date__lt=timezone.now())),
    "launches": Rule(old_launches),
    "jobs": Rule(lambda: Job.objects.filter(ended_at__lt=_ago(JOB_DAYS))),
}  # other apps add theirs


def count_due() -> dict[str, int]:
    return {name: rule.due().count() for name, rule in RULES.items()}


def delete_due() -> dict[str, int]:
    deleted = {name: _apply(rule) for name, rule in RULES.items()}
    wiping.wipe()  # also of what people have deleted since the last time
    return deleted


def _apply(rule: Rule) -> int:
    """One row at a time, so that no writer waits long, and one that was used meanwhile stays."""
    deleted = 0
    for key in list(rule.due().values_list("pk", flat=True)):
        with transaction.atomic():
            if row := rule.due().select_for_update(of=["self"]).filter(pk=key).first():
                rule.delete(row)
                deleted += 1
    return deleted
