"""Exam mode. The server keeps the time, and the tutor is silent until it is over."""

from datetime import timedelta
from uuid import UUID

from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from tutor.models import Conversation, Exam
from tutor.signals import exam_ended
from tutor.turns.hooks import TurnHook
from tutor.web.refusals import OverLimit

MAX_MINUTES = 240
GRACE = timedelta(seconds=10)  # for the last save, which may be on its way when the time is up
IN_AN_EXAM = (
    "The tutor is silent during an exam. Your text is safe. To get help now, choose Finish."
)


class ExamHook(TurnHook):
    def admit(self) -> None:
        running = Exam.objects.filter(ended_at=None, due_at__gt=timezone.now())
        if running.filter(conversation=self.turn.conversation_id).exists():
            raise OverLimit(IN_AN_EXAM)


def start(conversation: Conversation, minutes: int) -> Exam:
    now = timezone.now()
    return Exam.objects.create(
        conversation=conversation, started_at=now, due_at=now + timedelta(minutes=minutes)
    )


def end(exam: Exam) -> None:
    """Keeps the draft as it is saved now. Harmless to call twice."""
    saved = Conversation.objects.filter(id=OuterRef("conversation_id")).values("draft")
    unended = Exam.objects.filter(id=exam.id, ended_at=None)
    unended.update(ended_at=min(timezone.now(), exam.due_at), draft=Subquery(saved))
    exam_ended.send(Exam, exam_id=exam.id)


def receive(conversation_id: UUID, typed_in_time: str) -> None:
    """Call it once the draft is saved.

    Only the page knows when it was typed, so the text of the end stays too.
    """
    ended = Exam.objects.filter(conversation=conversation_id, ended_at__isnull=False)
    as_ended = Q(late_at=None, draft=typed_in_time)
    as_received = Q(late_at__isnull=False, late_draft=typed_in_time)
    ended.exclude(as_ended | as_received).update(late_draft=typed_in_time, late_at=timezone.now())


def end_if_overdue(conversation: Conversation) -> None:
    """Call it before the draft changes: the page may have been closed when the time ran out."""
    exam = getattr(conversation, "exam", None)
    if exam and not exam.ended_at and timezone.now() > exam.due_at + GRACE:
        end(exam)
