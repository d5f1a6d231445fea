"""When one pupil's work is due, and until when it is taken."""

from dataclasses import dataclass
from datetime import datetime

from tutor.models import ClassTask, Extension, RevisionRequest


@dataclass(frozen=True)
class Deadline:
    due_at: datetime | None = None  # after which work is late
    closes_at: datetime | None = None  # after which it is refused

    def is_past(self, moment: datetime) -> bool:
        return self.due_at is not None and moment > self.due_at

    def is_closed(self, moment: datetime) -> bool:
        return self.closes_at is not None and moment > self.closes_at


def deadline_for(
    task: ClassTask, extension: Extension | None, revision: RevisionRequest | None = None
) -> Deadline:
    """A revision has its own due time, or none. An extension never shortens the time."""
    due_at = revision.due_at if revision else task.due_at
    if due_at is None:
        return Deadline()
    if extension and extension.due_at:
        due_at = max(due_at, extension.due_at)
    if task.late_work == ClassTask.LateWork.REFUSED:
        return Deadline(due_at, closes_at=due_at)
    if task.late_until:
        return Deadline(due_at, closes_at=max(due_at, task.late_until))
    return Deadline(due_at)
