"""Joining a class, and a pupil's password."""

from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction

from accounts.models import User
from tutor.classes.access import teachers_of
from tutor.classes.assignments.content import Content
from tutor.classes.assignments.copying import TIMES
from tutor.classes.marking.returned import marking_data_of
from tutor.models import Membership, SchoolClass
from tutor.models.classes import random_letters

MOST_PUPILS = 500


class NotOpen(Exception):
    """Its text is for the pupil."""


def why_closed(school_class: SchoolClass) -> str:
    if school_class.archived_at:
        return "This class has ended. Please ask your teacher for the code of the new one."
    if not (school_class.is_open and teachers_of(school_class)):
        return "This class takes no new pupils now. Please ask your teacher to open it."
    if school_class.memberships.count() >= MOST_PUPILS:
        return f"This class is full: it has {MOST_PUPILS} pupils. Please tell your teacher."
    return ""


@transaction.atomic
def join(school_class: SchoolClass, pupil: User, name: str, made_here: bool = False) -> Membership:
    if hasattr(pupil, "participant"):
        raise NotOpen(
            "This account belongs to a study. Please sign out, then join the class with another "
            "account."
        )
    locked = (
        SchoolClass.objects.select_for_update()
        .filter(id=school_class.id, code=school_class.code)
        .first()
    )
    if locked is None:
        raise NotOpen(
            "This code has just stopped working. Please ask your teacher for the new one."
        )
    if why := why_closed(locked):
        raise NotOpen(why)
    return locked.memberships.get_or_create(
        pupil=pupil, defaults={"name": name, "made_here": made_here}
    )[0]


def join_with_new_account(
    school_class: SchoolClass, name: str, username: str, password: str
) -> Membership:
    hashed = make_password(password)  # slow, so not while the rest of the class waits for the lock
    with transaction.atomic():
        pupil = User.objects.create(username=username, password=hashed)
        return join(school_class, pupil, name, made_here=True)


def new_password() -> str:
    """One that is easy to copy by hand."""
    return "-".join(random_letters(4) for _ in range(3)).lower()


def reset_password(pupil: User) -> str:
    """Sessions hold a hash of the old one, so they all end."""
    password = new_password()
    pupil.set_password(password)
    pupil.save(update_fields=["password"])
    return password


def class_data_of(user: User) -> dict[str, Any]:
    """For the download of one's own data. A teacher's holds nothing of their pupils."""
    return marking_data_of(user) | {
        "joined": [
            {
                "class": each.school_class.name,
                "teacher": each.school_class.teacher_name,
                "co_teachers": [teacher.name for teacher in each.school_class.co_teachers.all()],
                "my_name": each.name,
                "my_number": each.pupil_number,
                "joined_at": each.joined_at,
                "account_made_here": each.made_here,
                "tasks_started": list(each.work.values_list("conversation__title", flat=True)),
                "extensions": list(
                    each.extensions.values("task__title", "due_at", "extra_minutes")
                ),
                "alerts": list(each.alerts.values("created_at", "seen_at")),
            }
            for each in user.memberships.order_by("joined_at")
        ],
        "exams_started": list(user.exam_starts.values("task__title", "started_at")),
        "taught": [
            {
                "class": each.name,
                "my_name": each.teacher_name,
                "tasks": list(each.tasks.values(*Content.model_fields, "rubric", *TIMES)),
            }
            for each in user.classes.all()
        ],
        "co_taught": [
            {"class": each.school_class.name, "my_name": each.name}
            for each in user.co_teaching.all()
        ],
    }
