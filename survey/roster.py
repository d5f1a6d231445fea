"""Who is where in a study, and who needs a person."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet
from django.utils import timezone

from survey import progress
from survey.alerts import WRITER, unseen_disclosures
from survey.models import Participant, Study
from tutor.models import Disclosure


@dataclass(frozen=True)
class Row:
    participant: Participant
    support: int
    unseen_support: int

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
    people = study.participants.prefetch_related("version")
    rows = [Row(person, support.get(person.id, 0), unseen.get(person.id, 0)) for person in people]
    return sorted(rows, key=lambda row: (not row.unseen_support, not row.needs_attention, not row.under_way))


def _counts(disclosures: QuerySet[Disclosure], study: Study) -> dict[object, int]:
    return dict(
        disclosures.filter(learner__participant__study=study).order_by().values_list(WRITER).annotate(Count("id"))
    )


def totals(rows: list[Row]) -> dict[str, int]:
    real = [row for row in rows if not row.participant.pilot]
    return {
        "Joined": len(real),
        "Under way": sum(row.under_way for row in real),
        "Finished": sum(bool(row.participant.finished_at and not row.participant.withdrawn_at) for row in real),
        "Withdrawn": sum(bool(row.participant.withdrawn_at) for row in real),
        "Pilots": len(rows) - len(real),
        "Need attention": sum(row.needs_attention for row in rows),
    }


def payments(study: Study) -> list[tuple[str, str, str]]:
    """Prolific ID, status and code. With no times, and sorted by ID, so that no row leads to a pseudonym."""
    people = study.participants.exclude(prolific_id="", completion_code="")
    return sorted(
        (prolific_id, "finished" if finished else "code released" if code else "not finished", code)
        for prolific_id, finished, code in people.values_list("prolific_id", "finished_at", "completion_code")
    )
