"""When one pupil's work is due, and until when it is taken."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from tutor.models import ClassTask, Extension, RevisionRequest

LAST_MINUTE = timedelta(minutes=1)  # work that is due at 23:59 is in time at 23:59:59


@dataclass(frozen=True)
class Deadline:
    due_at: datetime | None = None  # after which work is late
    closes_at: datetime | None = None  # after which it is refused

    def is_past(self, moment: datetime) -> bool:
        return self.due_at is not None and moment >= self.due_at + LAST_MINUTE

    def is_closed(self, moment: datetime) -> bool:
        return self.closes_at is not None and moment >= self.closes_at + LAST_MINUTE


def deadline_for(
    task: ClassTask, extension: Extension | None, revision: RevisionRequest | None = None
) -> Deadline:
    """A revision has its own due time, or none. An extension never shortens the time."""
    due_at = revision.due_at if revision else task.due_at
    if due_at is None:
        return Deadline()
    extra = timedelta(0)
    if extension and not revision:
        extra = extra_time(task, extension)
        due_at = max(due_at, extension.due_at or due_at) + extra
    if task.late_work == ClassTask.LateWork.REFUSED:
        return Deadline(due_at, closes_at=due_at)
    if task.late_until:
        return Deadline(due_at, closes_at=max(due_at, task.late_until + extra))
    return Deadline(due_at)


def extra_time(task: ClassTask, extension: Extension | None) -> timedelta:
    return timedelta(minutes=extension.extra_minutes if extension and task.exam_minutes else 0)


def exam_ends_at(task: ClassTask, extension: Extension | None, started_at: datetime) -> datetime:
    """When the pupil's minutes are over, or else when the assignment closes."""
    ends_at = started_at + timedelta(minutes=task.exam_minutes or 0) + extra_time(task, extension)
    return min(ends_at, deadline_for(task, extension).closes_at or ends_at)
