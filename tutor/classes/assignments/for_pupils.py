"""What a pupil is shown of assignments: their list, and the one on their desk."""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils import timezone

from tutor.classes.assignments.deadlines import exam_ends_at
from tutor.classes.assignments.handing_in import why_not_taken
from tutor.classes.assignments.order import why_out_of_turn
from tutor.classes.assignments.starting import first_starts, why_not_open
from tutor.classes.assignments.status import WorkStatus, status_of, statuses
from tutor.drafts.assigned import assignment_of, rounds_used
from tutor.drafts.features import features_of, offers_feedback
from tutor.models import Conversation, Membership

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Listed:
    status: WorkStatus
    why_out_of_turn: str
    first_start: datetime | None  # of an exam

    @property
    def why_not_open(self) -> str:
        why = why_not_open(self.status.task, self.status.extension, self.first_start)
        return why or self.why_out_of_turn

    @property
    def exam_minutes(self) -> int:
        """That the pupil would have if they started now."""
        now = timezone.now()
        left = exam_ends_at(self.status.task, self.status.extension, self.first_start or now) - now
        return max(1, round(left.total_seconds() / 60))


@dataclass(frozen=True)
class OnTheDesk:
    status: WorkStatus
    why_not_taken: str
    would_be_late: bool
    rounds_left: int | None  # None if they are not counted


def listed_for(membership: Membership) -> list[Listed]:
    """What is still to do comes first, the soonest due at the top."""
    tasks = membership.school_class.tasks.filter(is_draft=False).defer("text", "sources")

    def urgency(status: WorkStatus) -> tuple[bool, datetime]:
        is_over = not status.is_awaited or status.deadline.is_closed(timezone.now())
        return is_over, NEVER if is_over else status.deadline.due_at or NEVER

    of_the_pupil = sorted(
        statuses(tasks.select_related("in_study"), [membership]).values(), key=urgency
    )
    starts = first_starts(membership)
    listed = [
        Listed(each, why_out_of_turn(each.task, of_the_pupil), starts.get(each.task.id))
        for each in of_the_pupil
    ]
    waiting = sorted(
        (each for each in listed if each.why_out_of_turn), key=lambda each: each.status.task.id
    )
    return [*(each for each in listed if not each.why_out_of_turn), *waiting]


def on_the_desk(conversation: Conversation) -> OnTheDesk | None:
    if (task := assignment_of(conversation)) is None:
        return None
    work, rounds_left = conversation.class_work, None
    status = status_of(task, work)
    if task.feedback_rounds and offers_feedback(features_of(conversation)):
        rounds_left = max(0, task.feedback_rounds - rounds_used(conversation))
    return OnTheDesk(
        status,
        why_not_taken(status, getattr(conversation, "exam", None)),
        would_be_late=not work.is_preview and status.deadline.is_past(timezone.now()),
        rounds_left=rounds_left,
    )
