"""Who is where in a study, and who needs a person."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Prefetch, QuerySet
from django.utils import timezone

from survey.models import Participant, Study, Trial
from survey.taking_part import progress
from survey.taking_part.alerts import WRITER, unseen_disclosures
from tutor.models import Disclosure, Turn

# A participant's steps depend on which of their trials have no tutor.
_ARMS = Prefetch("trials", Trial.objects.only("participant", "task", "position", "condition"))


@dataclass(frozen=True)
class Row:
    participant: Participant
    support: int
    unseen_support: int
    unanswered: int = 0  # messages that got no reply

    @property
    def step(self) -> str:
        return progress.title_of(self.participant)

    @property
    def under_way(self) -> bool:
        return not (self.participant.finished_at or self.participant.withdrawn_at)

    @property
    def needs_attention(self) -> bool:
        return bool(self.unseen_support or self.participant.help_called_at)

    @property
    def idle(self) -> str:
        minutes = int((timezone.now() - self.participant.last_seen_at).total_seconds() // 60)
        if minutes < 120:
            return f"{minutes} min" if minutes > 0 else "active"
        return f"{minutes // 60} hours" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days"


def rows_of(study: Study) -> list[Row]:
    """Those who need attention come first, then those under way."""
    support, unseen = _counts(Disclosure.objects.all(), study), _counts(unseen_disclosures(), study)
    people = study.participants.prefetch_related("version", _ARMS)
    unanswered = _turns(study).filter(status="failed").order_by()
    failed = dict(unanswered.values_list("conversation__trial__participant").annotate(Count("id")))
    rows = [
        Row(person, support.get(person.id, 0), unseen.get(person.id, 0), failed.get(person.id, 0))
        for person in people
    ]
    return sorted(
        rows, key=lambda row: (not row.unseen_support, not row.needs_attention, not row.under_way)
    )


def _counts(disclosures: QuerySet[Disclosure], study: Study) -> dict[object, int]:
    return dict(
        disclosures.filter(learner__participant__study=study)
        .order_by()
        .values_list(WRITER)
        .annotate(Count("id"))
    )


def _turns(study: Study) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation__trial__participant__study=study)


def last_failure(study: Study) -> Turn | None:
    """The study's last turn that the model answered or failed, if it failed."""
    turns = _turns(study).filter(status__in=["done", "failed"])
    ended = turns.exclude(stage="support").exclude(ended_at=None).order_by("ended_at")
    last = ended.only("status", "cause", "ended_at").last()
    return last if last and last.status == "failed" else None


def totals(rows: list[Row]) -> dict[str, int]:
    real = [row for row in rows if not row.participant.pilot]
    return {
        "Joined": len(real),
        "Under way": sum(row.under_way for row in real),
        "Finished": sum(
            bool(row.participant.finished_at and not row.participant.withdrawn_at) for row in real
        ),
        "Withdrawn": sum(bool(row.participant.withdrawn_at) for row in real),
        "Pilots": len(rows) - len(real),
        "Need attention": sum(row.needs_attention for row in rows),
    }


class Payment(NamedTuple):
    prolific_id: str
    status: str
    completion_code: str
    earlier_code: str  # what they were shown before the study had its present code


def payments(study: Study) -> list[Payment]:
    """With no times, and sorted by ID, so that no row leads to a pseudonym."""
    people = study.participants.exclude(prolific_id="", completion_code="").prefetch_related(
        "version"
    )
    return sorted(map(_payment, people))


def _payment(person: Participant) -> Payment:
    code = progress.code_of(person)
    status = "finished" if person.finished_at else "code released" if code else "not finished"
    earlier = "" if code == person.completion_code else person.completion_code
    return Payment(
        person.prolific_id, f"pilot: {status}" if person.pilot else status, code, earlier
    )
