"""Starting an assignment, as a pupil or as a teacher who tries it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from tutor.backends.database import lock
from tutor.classes.assignments.deadlines import deadline_for, exam_ends_at
from tutor.classes.assignments.handing_in import CLOSED
from tutor.classes.assignments.order import why_out_of_turn
from tutor.classes.assignments.status import statuses
from tutor.classes.assignments.times import shown
from tutor.models import ClassTask, ClassWork, Conversation, Exam, ExamStart, Extension, Membership
from tutor.signals import work_started
from tutor.web.forms import MAX_TITLE_CHARS

TIME_IS_USED = "You started this exam before, and its time is over. Please talk to your teacher."


class NotOpen(Exception):
    """Its text is for the pupil."""


def why_not_open(task: ClassTask, extension: Extension | None, first_start: datetime | None) -> str:
    """`first_start` is that of an exam which the pupil began before they joined again."""
    now, school_class = timezone.now(), task.school_class
    if school_class.archived_at:
        return "This class has ended."
    if task.opens_at and now < task.opens_at:
        return f"You can start on {shown(task.opens_at, school_class.zone)}."
    if first_start and task.exam_minutes and exam_ends_at(task, extension, first_start) <= now:
        return TIME_IS_USED
    deadline = deadline_for(task, extension)
    has_no_time = task.exam_minutes and exam_ends_at(task, extension, now) <= now
    return CLOSED if deadline.is_closed(now) or has_no_time else ""


@transaction.atomic
def start(membership: Membership, task: ClassTask) -> Conversation:
    """The pupil's one conversation for this assignment. Raises NotOpen."""
    # So a double click makes one.
    lock(Membership.objects.filter(id=membership.id))
    if work := membership.work.filter(task=task).first():
        return work.conversation
    extension = task.extensions.filter(membership=membership).first()
    first_start = first_starts(membership).get(task.id)
    if why := why_not_open(task, extension, first_start) or _why_out_of_turn(task, membership):
        raise NotOpen(why)
    conversation = _new_work(task, membership.pupil, task.title, membership=membership)
    if task.exam_minutes:
        started_at = first_start or timezone.now()
        task.exam_starts.get_or_create(pupil=membership.pupil, started_at=started_at)
        ends_at = exam_ends_at(task, extension, started_at)
        Exam.objects.create(conversation=conversation, started_at=started_at, due_at=ends_at)
    work_started.send(ClassWork, work=conversation.class_work)
    return conversation


def first_starts(membership: Membership) -> dict[int, datetime]:
    """Of the pupil's exams, by the assignment's ID."""
    starts = ExamStart.objects.filter(pupil=membership.pupil_id)
    return dict(starts.values_list("task", "started_at"))


@transaction.atomic
def start_preview(teacher: User, task: ClassTask) -> Conversation:
    """With a pupil's rules for help, but at any time. Each is a new one."""
    title = f"Preview: {task.title}"[:MAX_TITLE_CHARS]
    conversation = _new_work(task, teacher, title, is_preview=True)
    if task.exam_minutes:
        ends_at = timezone.now() + timedelta(minutes=task.exam_minutes)
        Exam.objects.create(conversation=conversation, due_at=ends_at)
    return conversation


def give_again(task: ClassTask) -> None:
    """Its wording, rubric and target as they are now, to those who have started."""
    started = task.work.filter(membership__isnull=False)
    Conversation.objects.filter(class_work__in=started).update(**_on_the_desk(task))
    started.update(given_text=task.whole_text, given_rubric=task.rubric)


def _why_out_of_turn(task: ClassTask, membership: Membership) -> str:
    from_studies = task.school_class.tasks.filter(in_study__isnull=False).select_related("in_study")
    return why_out_of_turn(task, statuses(from_studies, [membership]).values())


def _new_work(task: ClassTask, owner: User, title: str, **whose: object) -> Conversation:
    conversation = Conversation.objects.create(owner=owner, title=title, **_on_the_desk(task))
    given = {"given_text": task.whole_text, "given_rubric": task.rubric}
    ClassWork.objects.create(conversation=conversation, task=task, **given, **whose)
    return conversation


def _on_the_desk(task: ClassTask) -> dict[str, object]:
    return {"task": task.whole_text, "rubric": task.rubric, "word_target": task.words or 0}
