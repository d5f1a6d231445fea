"""A closed study is kept for as long as its participants were promised."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from survey.export.jobs import scope_of
from survey.models import Participant, Study
from survey.studies.versions import delete_study, unused_setups
from tutor import jobs
from tutor.for_studies import Rule


def keep_until(study: Study) -> datetime | None:
    """The shortest promise holds for all.

    One that only pilots got does not cut the real data's time short.
    """
    versions = study.versions.filter(participants__pilot=False) or study.versions.exclude(
        participants=None
    )
    promised = [version.design.retention_days for version in versions]
    return study.closed_at + timedelta(days=min(promised)) if study.closed_at and promised else None


def _closed() -> QuerySet[Study]:
    return Study.objects.filter(status=Study.Status.CLOSED, simulated=False)


def _studies() -> QuerySet[Study]:
    due = [study.pk for study in _closed() if (end := keep_until(study)) and end < timezone.now()]
    return Study.objects.filter(pk__in=due)


def _pilots() -> QuerySet[Participant]:
    due = [
        version.pk
        for study in _closed()
        for version in study.versions.all()
        if study.closed_at
        and study.closed_at + timedelta(days=version.design.retention_days) < timezone.now()
    ]
    return Participant.objects.filter(pilot=True, version__in=due)


def _delete_pilot(participant: Participant) -> None:
    participant.study.exports.all().delete()  # one made during the pilot holds their data
    jobs.forget(scope_of(participant.study))
    participant.delete()


RULES = {
    "studies": Rule(_studies, delete_study),
    "pilots": Rule(_pilots, _delete_pilot),
    "setups": Rule(unused_setups),
}
