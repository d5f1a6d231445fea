"""The submissions that the tutor has yet to read for their teachers."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from tutor.classes.assignments.status import latest_submissions
from tutor.classes.marking.access import beyond_the_text, rubric_key_of
from tutor.models import ClassTask, Submission, TutorReading

LEASE = timedelta(minutes=5)  # at worst, two processes assess one text


def ask_for(submission: Submission, **_: Any) -> None:
    """It listens for `work_handed_in`."""
    if "tutor" in beyond_the_text(submission.work):
        rubric = rubric_key_of(submission)
        TutorReading.objects.get_or_create(submission=submission, defaults={"rubric": rubric})


def ask_for_unread(task: ClassTask) -> None:
    """Texts from before there were readings are read only once a teacher comes to mark them."""
    unread = latest_submissions([task]).filter(reading=None, mark__returned_at=None)
    readings = [
        TutorReading(submission=submission, rubric=rubric_key_of(submission))
        for submission in unread.select_related("work__task", "work__conversation")
        if "tutor" in beyond_the_text(submission.work)
    ]
    TutorReading.objects.bulk_create(readings, ignore_conflicts=True)
    _follow_the_rubric(
        latest_submissions([task]).filter(work__given_rubric=task.rubric), task.rubric
    )


def ask_again(submission: Submission) -> None:
    """A teacher has opened it, so work that was given up is worth another try."""
    ask_for(submission)
    given_up = TutorReading.objects.filter(submission=submission, levels_due=True, due_at=None)
    given_up.update(due_at=timezone.now(), tries=1)
    _follow_the_rubric(Submission.objects.filter(id=submission.id), rubric_key_of(submission))


def _follow_the_rubric(submissions: QuerySet[Submission], rubric: str) -> None:
    """It may have changed since the hand-in. A mark with a total keeps its proposals."""
    unmarked = submissions.filter(mark__total=None, mark__returned_at=None)
    outdated = TutorReading.objects.filter(submission__in=unmarked).exclude(rubric=rubric)
    outdated.update(
        rubric=rubric, proposals={}, no_proposal="", levels_due=True, tries=0, due_at=timezone.now()
    )


def claim(only_errors: bool = False) -> TutorReading | None:
    now = timezone.now()
    due = TutorReading.objects.filter(due_at__lte=now)
    due = due.filter(errors_due=True) if only_errors else due
    around = ("submission__work__task", "submission__work__conversation")
    for id in due.order_by("-errors_due", "due_at").values_list("id", flat=True)[:5]:
        if due.filter(id=id).update(due_at=now + LEASE):
            return TutorReading.objects.select_related(*around).filter(id=id).first()
    return None
