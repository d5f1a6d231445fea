"""Handing in. It calls no model, so it works while the endpoint is down."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from tutor.classes.assignments.status import WorkStatus, status_of
from tutor.language.alignment import unix_lines
from tutor.models import ClassWork, Conversation, Exam, Submission
from tutor.practice import exams
from tutor.safeguarding import door
from tutor.signals import work_handed_in

MAX_SUBMISSIONS = 100  # of one pupil on one assignment
NOT_IN_THE_CLASS = "This work does not belong to a class any more, so you cannot hand it in."
ARCHIVED = "This class has ended, so you cannot hand in any more."
FINISH_FIRST = "To hand in your exam, choose Finish."
EXAM_IS_OVER = "The exam is over. You can hand in again only if your teacher asks for a revision."
PAST_DUE = "The due time has passed. You can hand in again if your teacher asks for a revision."
CLOSED = "This assignment is closed. Ask your teacher for more time."
TOO_OFTEN = f"You have handed this in {MAX_SUBMISSIONS} times, and that is the limit."
UNCHANGED = "This is the text that you handed in before. Change it first, then hand it in."


class NotTaken(Exception):
    """Its text is for the pupil."""


def why_not_taken(status: WorkStatus, exam: Exam | None) -> str:
    """Words for the pupil, or nothing if they can hand in now."""
    now, work, latest = timezone.now(), status.work, status.submission
    is_preview = work is not None and work.is_preview
    if work and not (work.membership_id or is_preview):
        return NOT_IN_THE_CLASS
    if exam and not status.revision:
        return FINISH_FIRST if exam.seconds_left else EXAM_IS_OVER
    if latest and latest.number >= MAX_SUBMISSIONS:
        return TOO_OFTEN
    if is_preview:
        return ""
    if status.task.school_class.archived_at:
        return ARCHIVED
    if latest and not status.revision and status.deadline.is_past(now):
        return PAST_DUE
    return CLOSED if status.deadline.is_closed(now) else ""


def lock(work: ClassWork) -> None:
    """Until the transaction ends. Sending a message and deleting take the same lock."""
    conversations = Conversation.objects.select_for_update(no_key=True)
    if not list(conversations.filter(id=work.conversation_id).values("id")):
        raise Http404


@transaction.atomic
def hand_in(work: ClassWork, text: str, key: str = "") -> Submission:
    """The same text again gets the same receipt. The caller has checked it for danger."""
    lock(work)
    if work.task is None:
        raise NotTaken(NOT_IN_THE_CLASS)
    text, status = unix_lines(text), status_of(work.task, work)
    if key and (repeated := work.submissions.filter(key=key, text=text).last()):
        return repeated
    if status.submission and status.submission.text == text:
        if status.revision:
            raise NotTaken(UNCHANGED)
        return status.submission
    if why := why_not_taken(status, Exam.objects.filter(conversation=work.conversation_id).first()):
        raise NotTaken(why)
    return _store(work, status, text, timezone.now(), key=key)


def hand_in_exam(exam_id: int, **_: Any) -> None:
    """The text as it stood at the end, also if it is empty. Harmless to call twice."""
    uncollected = _uncollected().filter(id=exam_id, ended_at__isnull=False)
    exam = uncollected.select_related("conversation__class_work__task").first()
    if exam is None or exam.ended_at is None:
        return
    conversation, work = exam.conversation, exam.conversation.class_work
    door.check(conversation.owner_id, conversation, draft=exam.draft)
    with transaction.atomic():
        lock(work)
        if work.task and not work.submissions.exists():
            status, ran_out = status_of(work.task, work), exam.ended_at >= exam.due_at
            _store(work, status, unix_lines(exam.draft), exam.ended_at, automatic=ran_out)


def collect_exams() -> None:
    """Those whose page was closed, or had no connection, when the time ran out."""
    is_over = Q(ended_at__isnull=False) | Q(due_at__lt=timezone.now() - exams.GRACE)
    for exam in _uncollected().filter(is_over):
        exams.end(exam)


def _uncollected() -> QuerySet[Exam]:
    counting = ClassWork.objects.filter(
        Q(membership__isnull=False) | Q(is_preview=True), task__isnull=False, submissions=None
    )
    return Exam.objects.filter(conversation__class_work__in=counting)


def _store(
    work: ClassWork, status: WorkStatus, text: str, at: datetime, **more: object
) -> Submission:
    submission = work.submissions.create(
        number=status.submission.number + 1 if status.submission else 1,
        text=text,
        created_at=at,
        late=not work.is_preview and status.deadline.is_past(at),
        **more,
    )
    # Retention counts from the last use.
    Conversation.objects.filter(id=work.conversation_id).update(updated_at=timezone.now())
    if not work.is_preview:
        work_handed_in.send(Submission, submission=submission)
    return submission
