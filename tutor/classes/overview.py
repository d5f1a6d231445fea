"""How far a class is. No function here makes more queries for more pupils."""

from typing import Any, NamedTuple

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery

from tutor.classes.assignments.status import WorkStatus, statuses
from tutor.models import ClassTask, Conversation, DraftVersion, Membership, SchoolClass, Submission
from tutor.web.sharing import shared_with

EXAMPLES = 4


class Progress(NamedTuple):
    pupil: Membership
    status: WorkStatus
    summary: dict[str, Any] | None


def pupils_of(school_class: SchoolClass) -> list[tuple[Membership, dict[str, Any]]]:
    """Each with a count of their texts, and when they last wrote."""
    by_owner = (
        shared_with(school_class)
        .values("owner")
        .annotate(texts=Count("id"), wrote_at=Max("updated_at"))
    )
    found = {row["owner"]: dict(row) for row in by_owner.order_by()}
    return [(pupil, found.get(pupil.pupil_id, {})) for pupil in _by_name(school_class)]


def tasks_of(school_class: SchoolClass) -> QuerySet[ClassTask]:
    still_here = Q(work__membership__isnull=False)
    return school_class.tasks.annotate(
        started=Count("work", filter=still_here, distinct=True),
        handed_in=Count(
            "work",
            filter=still_here & Q(work__submissions__isnull=False),
            distinct=True,
        ),
    ).order_by("-created_at")


def work_on(task: ClassTask) -> QuerySet[Conversation]:
    return shared_with(task.school_class).filter(class_work__task=task)


def progress_on(task: ClassTask) -> list[Progress]:
    pupils = _by_name(task.school_class)
    by_pair = statuses([task], pupils)
    by_owner = {row["owner"]: row for row in summaries(work_on(task))}
    return [
        Progress(each, by_pair[each.id, task.id], by_owner.get(each.pupil_id)) for each in pupils
    ]


def summaries(conversations: QuerySet[Conversation]) -> list[dict[str, Any]]:
    versions = DraftVersion.objects.filter(conversation=OuterRef("id"), handed_in=True).order_by(
        "-number"
    )
    submissions = Submission.objects.filter(work__conversation=OuterRef("id")).order_by("-number")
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
        handed_in_at=Subquery(submissions.values("created_at")[:1]),
        scored_version=Subquery(scored.values("number")[:1]),
        score=Subquery(scored.values("score")[:1]),
        out_of=Subquery(scored.values("out_of")[:1]),
        language_only=Subquery(scored.values("language_only")[:1]),
        scored_stage=Subquery(scored.values("turn__stage")[:1]),
        # Under an earlier release, pupils could edit their task.
        scored_as_set=Subquery(scored.filter(as_it_is | as_given).values("number")[:1]),
    )
    return [dict(row) for row in rows]


def _by_name(school_class: SchoolClass) -> list[Membership]:
    return sorted(
        school_class.memberships.select_related("pupil"),
        key=lambda pupil: (pupil.name.casefold(), pupil.id),
    )
