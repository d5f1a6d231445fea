"""Using assignments again: in another class, and next term."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from tutor.classes.assignments.content import content_of
from tutor.models import ClassTask, SchoolClass

TIMES = ("opens_at", "due_at", "late_until")


def copy_task(task: ClassTask, school_class: SchoolClass) -> ClassTask:
    """As a draft. It keeps its times only while its due time, or else its opening, is to come."""
    deciding = task.due_at or task.opens_at
    is_to_come = deciding is not None and deciding > timezone.now()
    times = {name: getattr(task, name) for name in TIMES} if is_to_come else {}
    return school_class.tasks.create(**content_of(task), **times, rubric=task.rubric, is_draft=True)


@transaction.atomic
def copy_class(source: SchoolClass, owner: User, name: str, teacher_name: str) -> SchoolClass:
    """With a new code, and with no pupils, co-teachers or study."""
    copy = owner.classes.create(
        name=name,
        teacher_name=teacher_name,
        time_zone=source.time_zone,
        show_fixes=source.show_fixes,
    )
    for task in source.tasks.filter(in_study=None).order_by("created_at", "id"):
        copy_task(task, copy)
    return copy
