"""Who is writing now, who may be stuck, and who has not started."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import models
from django.db.models import Count, F
from django.template.defaultfilters import pluralize
from django.utils import timezone

from tutor.classes.assignments.status import WorkStatus, statuses
from tutor.classes.glance.grid import by_name
from tutor.classes.marking.access import beyond_the_text
from tutor.models import ClassTask, ClassWork, Conversation, Membership, SchoolClass, Turn

QUIET_MINUTES = 5  # with no change and no message
MANY_MESSAGES = 5  # sent with the draft as it still is
LESSON = timedelta(hours=1)  # whoever was last at work before this is not in the lesson


class State(models.TextChoices):
    STUCK = "stuck", "May be stuck"
    NOT_STARTED = "not-started", "Not started"
    WRITING = "writing-now", "Writing"
    STARTED = "started", "Started"
    HANDED_IN = "handed-in", "Handed in"


class Seat(NamedTuple):
    pupil: Membership
    state: State
    detail: str = ""
    draft: Conversation | None = None  # if the teacher may open it


def task_in_hand(school_class: SchoolClass, tasks: list[ClassTask]) -> ClassTask | None:
    """The one that most pupils worked on in the last hour, or else the newest that is open."""
    now = timezone.now()
    recent = ClassWork.objects.filter(
        membership__school_class=school_class, conversation__updated_at__gt=now - LESSON
    )
    at_work = dict(recent.filter(submissions=None).values_list("task").annotate(Count("id")))
    opened = [task for task in tasks if not task.opens_at or task.opens_at <= now]
    return max(opened or tasks, key=lambda task: at_work.get(task.id, 0), default=None)


def lesson_on(task: ClassTask) -> dict[State, list[Seat]]:
    pupils = by_name(task.school_class)
    progress = statuses([task], pupils)
    messages = _messages_on_the_same_draft(task)
    work = task.work.filter(membership__isnull=False)
    started = work.select_related("conversation").defer("given_text", "conversation__task")
    work_by_pupil = {each.membership_id: each for each in started}
    seats: dict[State, list[Seat]] = {state: [] for state in State}
    for pupil in pupils:
        if own := work_by_pupil.get(pupil.id):
            seat = _seat(pupil, progress[pupil.id, task.id], own, messages.get(own.id, 0))
        else:
            seat = Seat(pupil, State.NOT_STARTED)
        seats[seat.state].append(seat)
    return seats


def _messages_on_the_same_draft(task: ClassTask) -> dict[int, int]:
    """In this lesson, by work. One that told of danger has its own alert, and is not counted."""
    turns = Turn.objects.filter(
        conversation__class_work__task=task,
        draft=F("conversation__draft"),
        created_at__gt=timezone.now() - LESSON,
    )
    by_work = turns.exclude(stage="support").order_by().values_list("conversation__class_work")
    return dict(by_work.annotate(Count("id")))


def _seat(pupil: Membership, status: WorkStatus, work: ClassWork, messages: int) -> Seat:
    if "history" not in beyond_the_text(work):
        return Seat(pupil, State.STARTED if status.is_awaited else State.HANDED_IN)
    if not status.is_awaited:
        return Seat(pupil, State.HANDED_IN, draft=work.conversation)
    return Seat(pupil, *_at_work(status, work.conversation, messages), draft=work.conversation)


def _at_work(status: WorkStatus, conversation: Conversation, messages: int) -> tuple[State, str]:
    if status.revision and not _has_begun(conversation, status, status.revision.created_at):
        return State.NOT_STARTED, "You asked for a revision"
    quiet = timezone.now() - conversation.updated_at
    words = len(conversation.draft.split())
    length = f"{words} word{pluralize(words)}"
    if quiet > LESSON:
        return State.STARTED, f"{length} · Nothing new in the last hour"
    if (minutes := quiet // timedelta(minutes=1)) >= QUIET_MINUTES:
        return State.STUCK, f"{length} · Nothing new for {minutes} minutes"
    if messages >= MANY_MESSAGES:
        return State.STUCK, f"{length} · {messages} messages with no change to the draft"
    return State.WRITING, length


def _has_begun(conversation: Conversation, status: WorkStatus, asked_at: datetime) -> bool:
    """Their revision. Returning a mark changes the conversation too, but the pupil did not."""
    mark = status.returned_mark
    returned_at = mark.returned_at if mark else None
    return conversation.updated_at > max(asked_at, returned_at or asked_at)
