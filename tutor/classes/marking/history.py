"""How a text came about: what is recorded while a pupil writes, and what the teacher is shown."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from tutor.backends.database import lock
from tutor.classes.marking.access import beyond_the_text
from tutor.drafts.presence import BREAK_SECONDS, MAX_PASTES, paste_sizes
from tutor.models import ClassWork, Paste, Submission
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.practice.progress import count_words

LARGE_PASTE = 200  # characters: about two sentences
MAX_QUESTIONS = 30
QUESTION_CHARS = 300


class Version(NamedTuple):
    number: int
    words: int
    created_at: datetime


@dataclass(frozen=True)
class History:
    seconds: float
    sittings: int
    large_pastes: list[Paste]
    versions: list[Version]
    questions: list[str]  # the latest, oldest first
    earlier_questions: int

    @property
    def duration(self) -> str:
        hours, minutes = divmod(round(self.seconds / 60), 60)
        if hours:
            return f"{hours} h {minutes} min"
        return f"{minutes} min" if minutes else "under a minute"

    @property
    def summary(self) -> str:
        counts = {
            "version": len(self.versions),
            "large paste": len(self.large_pastes),
            "message": len(self.questions) + self.earlier_questions,
        }
        parts = [f"{count} {noun}{pluralize(count)}" for noun, count in counts.items() if count]
        return ", ".join([self.duration if self.sittings else "no time recorded", *parts])


@transaction.atomic
def note_writing(work: ClassWork, page: str, pastes: str) -> None:
    """The pupil is at work now. `pastes` has the size of each since this page opened."""
    lock(ClassWork.objects.filter(id=work.id))  # for two tabs
    now = timezone.now()
    going_on = work.sittings.filter(ended_at__gte=now - timedelta(seconds=BREAK_SECONDS))
    if not going_on.update(ended_at=now):
        work.sittings.create(started_at=now, ended_at=now)
    if sizes := paste_sizes(pastes):
        known = set(work.pastes.values_list("key", flat=True))
        reported = {f"{page}:{number}": size for number, size in enumerate(sizes)}
        new = [
            Paste(work=work, key=key, characters=size)
            for key, size in reported.items()
            if key not in known
        ]
        Paste.objects.bulk_create(new[: MAX_PASTES - len(known)])


def history_of(submission: Submission) -> History | None:
    """Up to the time at which it was handed in. None if the teacher may not see it."""
    work, until = submission.work, submission.created_at
    if "history" not in beyond_the_text(work):
        return None
    sittings = list(work.sittings.filter(started_at__lte=until))
    versions = work.conversation.versions.filter(created_at__lte=until)
    asked = work.conversation.turns.filter(created_at__lte=until).exclude(message=GET_FEEDBACK)
    questions = list(asked.values_list("message", flat=True))
    return History(
        seconds=sum(
            (min(each.ended_at, until) - each.started_at).total_seconds() for each in sittings
        ),
        sittings=len(sittings),
        large_pastes=list(work.pastes.filter(created_at__lte=until, characters__gte=LARGE_PASTE)),
        versions=[
            Version(number, count_words(text), created_at)
            for number, text, created_at in versions.values_list("number", "text", "created_at")
        ],
        questions=[_shortened(question) for question in questions[-MAX_QUESTIONS:]],
        earlier_questions=max(0, len(questions) - MAX_QUESTIONS),
    )


def _shortened(question: str) -> str:
    return question if len(question) <= QUESTION_CHARS else question[:QUESTION_CHARS] + "…"
