"""Making the demonstration class, with an assignment in each state, and removing it."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from tutor.classes.demo.material import HOMEWORK, PHONES, RUBRIC, SLEEP, Topic
from tutor.classes.demo.work import SimulatedWork
from tutor.models import ClassTask, Conversation, LearnerProfile, Membership, SchoolClass
from tutor.models.rubric import store_rubric

# Nobody can sign up with a space in their username, so these are never a real person's accounts.
TEACHER, PUPIL = "simulated teacher", "simulated pupil"
PUPILS = 12
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
QUIET_MINUTES = (0, 0, 12, 0, 0, 7, 0)  # of each pupil who is writing in the lesson


@transaction.atomic
def demo_class() -> tuple[SchoolClass, bool]:
    """And whether it is new. One that exists stays as people have left it, but for its lesson."""
    teacher, _ = User.objects.update_or_create(
        username=TEACHER,
        defaults={"is_teacher": True},
        create_defaults={"is_teacher": True, "password": make_password(None)},
    )
    existing = SchoolClass.objects.filter(simulated=True).first()
    school_class = existing or _new_class(teacher)
    _restart_lesson(school_class)
    return school_class, existing is None


@transaction.atomic
def remove_demo_class() -> bool:
    """False if there was nothing to remove. An account that has made a class of its own stays."""
    classes, _ = SchoolClass.objects.filter(simulated=True).delete()
    pupils, _ = _simulated_pupils().delete()
    teachers, _ = User.objects.filter(username=TEACHER, classes=None).delete()
    return bool(classes or pupils or teachers)


def _simulated_pupils() -> QuerySet[User]:
    return User.objects.filter(username__startswith=f"{PUPIL} ")


def _new_class(teacher: User) -> SchoolClass:
    _simulated_pupils().delete()  # of a class that was deleted in the browser
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    school_class = teacher.classes.create(
        name="Simulated class", teacher_name="Simulated teacher", simulated=True, is_open=False
    )
    pupils = [_new_pupil(school_class, number, now - 30 * DAY) for number in range(1, PUPILS + 1)]
    rubric = store_rubric(teacher, RUBRIC).key

    def task(title: str, text: str, **rules: Any) -> ClassTask:
        return school_class.tasks.create(
            title=f"{title} (simulated)", text=text, rubric=rubric, words=40, max_words=120, **rules
        )

    def work_on(topic: Topic, starters: int, **rules: Any) -> list[SimulatedWork]:
        assignment = task(topic.title, topic.instructions, **rules)
        return [
            SimulatedWork(assignment, topic, pupil, number)
            for number, pupil in enumerate(pupils[:starters])
        ]

    _all_returned(work_on(SLEEP, 12, due_at=now - 14 * DAY), due_at=now - 14 * DAY)
    focus = "We are practising counter-arguments."
    _half_marked(work_on(PHONES, 11, due_at=now - DAY, focus=focus), due_at=now - DAY)
    _in_the_lesson(work_on(HOMEWORK, 9, due_at=now + 3 * DAY, feedback_rounds=2))
    exam = {"exam_minutes": 40, "opens_at": now + 7 * DAY, "due_at": now + 7 * DAY + 2 * HOUR}
    task("Timed exam", "Is it better to live in a city or in the country?", **exam)
    task("A letter", "Ask the town to change one thing, and say why.", is_draft=True)
    return school_class


def _new_pupil(school_class: SchoolClass, number: int, joined_at: datetime) -> Membership:
    user = User.objects.create(username=f"{PUPIL} {number}", password=make_password(None))
    LearnerProfile.objects.create(user=user)  # so that they are not asked for an introduction
    return school_class.memberships.create(
        pupil=user, name=f"Simulated pupil {number}", made_here=True, joined_at=joined_at
    )


def _all_returned(works: list[SimulatedWork], due_at: datetime) -> None:
    for work in works:
        work.hand_in(due_at + 5 * HOUR if work is works[6] else due_at - work.number * HOUR)
        work.mark(returned_at=due_at + 3 * DAY)
    works[1].reply()
    works[4].ask_for_revision(due_at + 21 * DAY)


def _half_marked(works: list[SimulatedWork], due_at: datetime) -> None:
    """The last pupil who started has more time. One more has not started, and is overdue."""
    *handing_in, extended = works
    for work in handing_in:
        work.hand_in(due_at + 2 * HOUR if work is works[8] else due_at - work.number * HOUR)
    for work in works[3:7]:
        work.mark()
    works[0].paste()
    extended.leave_unfinished(due_at)
    extended.task.extensions.create(membership=extended.pupil, due_at=due_at + 5 * DAY)


def _in_the_lesson(works: list[SimulatedWork]) -> None:
    for work in works[: len(QUIET_MINUTES)]:
        work.leave_unfinished(timezone.now())
    for work in works[len(QUIET_MINUTES) :]:
        work.hand_in(timezone.now())


def _restart_lesson(school_class: SchoolClass) -> None:
    """Nobody types in it, so after some minutes all its writers seem to be stuck."""
    writing = Conversation.objects.filter(
        owner__in=_simulated_pupils(),
        class_work__task__school_class=school_class,
        class_work__given_text=HOMEWORK.instructions,
        class_work__submissions=None,
    )
    in_order = writing.order_by("owner").values_list("id", flat=True)
    for id, minutes in zip(list(in_order), QUIET_MINUTES, strict=False):
        changed_at = timezone.now() - timedelta(minutes=minutes)
        Conversation.objects.filter(id=id).update(updated_at=changed_at)
