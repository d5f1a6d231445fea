"""Who is where in a study, and who needs a person."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Prefetch, QuerySet
from django.utils import timezone

from survey.models import Participant, Study, Trial
from survey.taking_part import progress, waves
from survey.taking_part.alerts import WRITER, unseen_disclosures
from survey.taking_part.waves import Standing, State
from tutor.for_studies import times
from tutor.models import Disclosure, Turn

# A participant's steps depend on which of their trials have no tutor.
_ARMS = Prefetch("trials", Trial.objects.only("participant", "task", "position", "condition"))


@dataclass(frozen=True)
class Row:
    participant: Participant
    support: int
    unseen_support: int
    unanswered: int = 0  # messages that got no reply

    @cached_property
    def schedule(self) -> list[Standing]:
        return waves.schedule_of(self.participant)

    @property
    def step(self) -> str:
        """Somebody's stored step moves past a missed wave only when they come back."""
        if not (self.schedule and progress.step_of(self.participant).wave):
            return progress.title_of(self.participant)
        standing = waves.next_in(self.schedule)
        if standing is None:
            return "No wave left"
        if standing.state == State.UNDER_WAY:
            return progress.title_of(self.participant)
        (opens_at, closes_at), zone = standing.span, self.participant.version.design.zone
        if standing.state == State.WAITING and opens_at:
            return f"{standing.wave.title}: opens {times.shown(opens_at, zone)}"
        until = f" until {times.shown(closes_at, zone)}" if closes_at else ""
        return f"{standing.wave.title}: due{until}"

    @property
    def is_due(self) -> bool:
        return any(standing.state == State.DUE for standing in self.schedule)

    @property
    def missed(self) -> list[str]:
        """The titles of the waves that they missed or left unfinished."""
        states = (State.MISSED, State.UNFINISHED)
        return [standing.wave.title for standing in self.schedule if standing.state in states]

    @property
    def under_way(self) -> bool:
        if self.schedule and waves.next_in(self.schedule) is None:
            return False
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
    """Those who need attention come first, then those who are due or under way."""
    support, unseen = _counts(Disclosure.objects.all(), study), _counts(unseen_disclosures(), study)
    people = study.participants.prefetch_related("version", "sittings", _ARMS)
    unanswered = _turns(study).filter(status="failed").order_by()
    failed = dict(unanswered.values_list("conversation__trial__participant").annotate(Count("id")))
    rows = [
        Row(person, support.get(person.id, 0), unseen.get(person.id, 0), failed.get(person.id, 0))
        for person in people
    ]
    return sorted(rows, key=_urgency, reverse=True)


def _urgency(row: Row) -> tuple[bool, ...]:
    return bool(row.unseen_support), row.needs_attention, row.is_due, row.under_way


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


def wave_totals(rows: list[Row]) -> dict[str, list[int]]:
    """By a wave's latest title, how many are in each State. Pilots count while they are all."""
    real = [row for row in rows if not row.participant.pilot] or rows
    standings = [standing for row in real for standing in row.schedule]
    titles = {standing.wave.key: standing.wave.title for standing in standings}
    counts = Counter((standing.wave.key, standing.state) for standing in standings)
    return {title: [counts[key, state] for state in State] for key, title in titles.items()}


class Payment(NamedTuple):
    prolific_id: str
    status: str
    completion_code: str
    earlier_code: str  # what they were shown before the study had its present code
    wave: str = ""  # its key


def payments(study: Study) -> list[Payment]:
    """With no times, and sorted by wave and ID, so that no row leads to a pseudonym."""
    rows: list[tuple[int, Payment]] = []
    for person in study.participants.prefetch_related("version", "sittings"):
        by_wave = [_wave_payment(person, standing) for standing in waves.schedule_of(person)]
        rows += enumerate(by_wave if person.version.design.waves else [_payment(person)])
    return [row for _, row in sorted(rows) if row.prolific_id or row.completion_code]


def _wave_payment(person: Participant, standing: Standing) -> Payment:
    code = progress.code_of_sitting(standing.sitting)
    status = "code released" if code and standing.state != State.FINISHED else standing.state.value
    first_shown = standing.sitting.completion_code if standing.sitting else ""
    return Payment(
        person.prolific_id,
        f"pilot: {status}" if person.pilot else status,
        code,
        "" if code == first_shown else first_shown,
        standing.wave.key,
    )


def _payment(person: Participant) -> Payment:
    code = progress.code_of(person)
    status = "finished" if person.finished_at else "code released" if code else "not finished"
    earlier = "" if code == person.completion_code else person.completion_code
    return Payment(
        person.prolific_id, f"pilot: {status}" if person.pilot else status, code, earlier
    )
