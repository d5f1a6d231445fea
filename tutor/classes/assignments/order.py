"""A study's assignments are done in their order. Any other can be started at any time."""

from collections.abc import Iterable

from django.utils import timezone

from tutor.classes.assignments.status import WorkStatus
from tutor.models import ClassTask


def why_out_of_turn(task: ClassTask, of_the_pupil: Iterable[WorkStatus]) -> str:
    """Words for the pupil, or nothing."""
    if not task.is_from_a_study:
        return ""
    now = timezone.now()
    before_it = [
        status.task
        for status in of_the_pupil
        if status.task.id < task.id
        and status.task.is_from_a_study
        and status.task.in_study.study_class_id == task.in_study.study_class_id
        and not (status.submission or status.deadline.is_closed(now))
    ]
    first = min(before_it, key=lambda each: each.id, default=None)
    return f"First hand in “{first}”." if first else ""
