"""How far each assignment is, and each text."""

from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from tutor.classes.assignments.status import WorkStatus, latest_submissions, statuses
from tutor.classes.glance.grid import by_name
from tutor.models import ClassTask, Conversation, DraftVersion, Membership, SchoolClass
from tutor.web.sharing import shared_with

Summary = dict[str, Any]  # of a conversation, with the tutor's latest score


class TaskProgress(NamedTuple):
    task: ClassTask
    started: int
    handed_in: int = 0
    to_mark: int = 0
    to_return: int = 0


class Progress(NamedTuple):
    pupil: Membership
    status: WorkStatus
    summary: Summary | None


def tasks_of(school_class: SchoolClass) -> list[TaskProgress]:
    """The newest first, with the drafts."""
    started = Count("work", filter=Q(work__membership__isnull=False))
    tasks = list(school_class.tasks.annotate(started=started).order_by("-created_at", "-id"))
    unreturned = Q(mark__returned_at=None)
    by_task = latest_submissions(tasks).order_by().values("work__task")
    counts = by_task.annotate(
        handed_in=Count("id"),
        to_mark=Count("id", filter=unreturned & Q(mark__total=None)),
        to_return=Count("id", filter=unreturned & Q(mark__total__isnull=False)),
    )
    handed_in = {
        task_id: numbers
        for task_id, *numbers in counts.values_list(
            "work__task", "handed_in", "to_mark", "to_return"
        )
    }
    return [TaskProgress(task, task.started, *handed_in.get(task.id, [])) for task in tasks]


def progress_on(task: ClassTask) -> list[Progress]:
    pupils = by_name(task.school_class)
    by_pair = statuses([task], pupils)
    work = shared_with(task.school_class).filter(class_work__task=task)
    by_owner = {row["owner"]: row for row in summaries(work)}
    return [
        Progress(each, by_pair[each.id, task.id], by_owner.get(each.pupil_id)) for each in pupils
    ]


def summaries(conversations: QuerySet[Conversation]) -> list[Summary]:
    versions = DraftVersion.objects.filter(conversation=OuterRef("id"), handed_in=True).order_by(
        "-number"
    )
    scored = versions.exclude(score=None)
    as_it_is = Q(
        task=OuterRef("class_work__task__text"), rubric=OuterRef("class_work__task__rubric")
    )
    as_given = Q(
        task=OuterRef("class_work__given_text"), rubric=OuterRef("class_work__given_rubric")
    )
    rows = conversations.values(
        *("id", "owner", "title", "updated_at"),
        version=Subquery(versions.values("number")[:1]),
        scored_version=Subquery(scored.values("number")[:1]),
        score=Subquery(scored.values("score")[:1]),
        out_of=Subquery(scored.values("out_of")[:1]),
        language_only=Subquery(scored.values("language_only")[:1]),
        scored_stage=Subquery(scored.values("turn__stage")[:1]),
        # Under an earlier release, pupils could edit their task.
        scored_as_set=Subquery(scored.filter(as_it_is | as_given).values("number")[:1]),
    )
    return [dict(row) for row in rows]
