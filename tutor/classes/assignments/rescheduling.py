"""A teacher changes the times: for all, for one pupil, or by asking for a revision."""

from datetime import datetime
from itertools import groupby

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from tutor.classes.assignments.deadlines import deadline_for, exam_ends_at
from tutor.classes.assignments.handing_in import lock
from tutor.models import ClassTask, Exam, Membership, RevisionRequest, Submission


class NotTheLatest(Exception):
    """The pupil has handed in again."""


@transaction.atomic
def extend(
    task: ClassTask, pupil: Membership, due_at: datetime | None, extra_minutes: int = 0
) -> None:
    """With no time and no minutes, it takes the pupil's extension away."""
    if due_at or extra_minutes:
        more = {"due_at": due_at, "extra_minutes": extra_minutes}
        task.extensions.update_or_create(membership=pupil, defaults=more)
    else:
        task.extensions.filter(membership=pupil).delete()
    reschedule(task)


def reschedule(task: ClassTask) -> None:
    """After a change of its times: which work is late, and when running exams end."""
    extensions = {each.membership_id: each for each in task.extensions.all()}
    handed_in = Submission.objects.filter(work__task=task, work__membership__isnull=False)
    in_order = handed_in.select_related("work", "revision_request").order_by("work", "number")
    changed = []
    for work, submissions in groupby(in_order.defer("text"), lambda each: each.work):
        answered = None
        for submission in submissions:
            deadline = deadline_for(task, extensions.get(work.membership_id or 0), answered)
            if submission.late != deadline.is_past(submission.created_at):
                submission.late = not submission.late
                changed.append(submission)
            answered = getattr(submission, "revision_request", None)
    Submission.objects.bulk_update(changed, ["late"])

    if task.exam_minutes:
        now = timezone.now()
        running = Exam.objects.filter(
            conversation__class_work__task=task,
            conversation__class_work__membership__isnull=False,
            ended_at=None,
        )
        started = running.values_list("id", "started_at", "conversation__class_work__membership")
        for exam_id, started_at, pupil_id in list(started):
            ends_at = exam_ends_at(task, extensions.get(pupil_id), started_at)
            if ends_at > now:
                running.filter(id=exam_id).update(due_at=ends_at)
            else:  # not in the past, or words that were typed since would seem to be late
                running.filter(id=exam_id, due_at__gt=now).update(due_at=now)


@transaction.atomic
def ask_for_revision(
    submission: Submission, teacher: User, note: str = "", due_at: datetime | None = None
) -> RevisionRequest:
    """Asking again changes the request."""
    _check_latest(submission)
    asked = {"note": note, "due_at": due_at, "asked_by": teacher}
    return RevisionRequest.objects.update_or_create(submission=submission, defaults=asked)[0]


@transaction.atomic
def withdraw_revision(submission: Submission) -> None:
    _check_latest(submission)
    RevisionRequest.objects.filter(submission=submission).delete()


def _check_latest(submission: Submission) -> None:
    lock(submission.work)
    if submission.work.submissions.filter(number__gt=submission.number).exists():
        raise NotTheLatest
