"""How far pupils are with assignments. More pupils or assignments make no more queries."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from tutor.classes.assignments.deadlines import Deadline, deadline_for
from tutor.models import (
    ClassTask,
    ClassWork,
    Extension,
    Mark,
    Membership,
    RevisionRequest,
    Submission,
)


class Status(models.TextChoices):
    NOT_STARTED = "not_started", "Not started"
    WRITING = "writing", "Writing"
    OVERDUE = "overdue", "Overdue"
    HANDED_IN = "handed_in", "Handed in"
    LATE = "late", "Handed in late"
    RETURNED = "returned", "Marked"
    REVISION_ASKED = "revision_asked", "Revision asked for"


@dataclass(frozen=True)
class WorkStatus:
    """One pupil on one assignment."""

    task: ClassTask
    work: ClassWork | None
    submission: Submission | None  # the latest
    extension: Extension | None

    @property
    def revision(self) -> RevisionRequest | None:
        """One that the pupil has yet to answer."""
        return getattr(self.submission, "revision_request", None)

    @property
    def is_awaited(self) -> bool:
        return self.submission is None or self.revision is not None

    @property
    def returned_mark(self) -> Mark | None:
        mark = getattr(self.submission, "mark", None)
        return mark if mark and mark.returned_at else None

    @property
    def deadline(self) -> Deadline:
        return deadline_for(self.task, self.extension, self.revision)

    @property
    def status(self) -> Status:
        if self.revision:
            return Status.REVISION_ASKED
        if self.returned_mark:
            return Status.RETURNED
        if self.submission:
            return Status.LATE if self.submission.late else Status.HANDED_IN
        if self.deadline.is_past(timezone.now()):
            return Status.OVERDUE
        return Status.WRITING if self.work else Status.NOT_STARTED


def latest_submissions(tasks: Iterable[ClassTask]) -> QuerySet[Submission]:
    """Each pupil's last one. Previews are left out, and so are pupils who have left."""
    later = Submission.objects.filter(work=OuterRef("work"), number__gt=OuterRef("number"))
    return Submission.objects.filter(
        ~Exists(later), work__task__in=tasks, work__membership__isnull=False
    )


def statuses(
    tasks: Iterable[ClassTask], pupils: Iterable[Membership]
) -> dict[tuple[int, int], WorkStatus]:
    """By the IDs of the membership and the task, in three queries. No text is loaded."""
    tasks, pupils = list(tasks), list(pupils)
    started = ClassWork.objects.filter(task__in=tasks, membership__in=pupils).defer("given_text")
    work_by_pair = {(work.membership_id, work.task_id): work for work in started}
    latest = latest_submissions(tasks).filter(work__membership__in=pupils)
    submissions = {
        submission.work_id: submission
        for submission in latest.select_related("revision_request", "mark").defer("text")
    }
    extensions = {
        (extension.membership_id, extension.task_id): extension
        for extension in Extension.objects.filter(task__in=tasks, membership__in=pupils)
    }

    def status(task: ClassTask, pair: tuple[int, int]) -> WorkStatus:
        work = work_by_pair.get(pair)
        submission = submissions.get(work.id) if work else None
        return WorkStatus(task, work, submission, extensions.get(pair))

    return {
        (pupil.id, task.id): status(task, (pupil.id, task.id)) for pupil in pupils for task in tasks
    }


def status_of(task: ClassTask, work: ClassWork) -> WorkStatus:
    """Also for a preview."""
    submission = work.submissions.select_related("revision_request", "mark").last()
    extension = task.extensions.filter(membership=work.membership_id).first()
    return WorkStatus(task, work, submission, extension)
