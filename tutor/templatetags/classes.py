from typing import Any

from django import template
from django.db.models import Count, Q
from django.utils.safestring import SafeString, mark_safe

from accounts.models import User
from tutor.classes.people.teachers import heir_of
from tutor.lib import markdown
from tutor.models import ClassTask, ClassWork, Membership
from tutor.web.sharing import shared_through

register = template.Library()
register.filter(shared_through)
register.filter(heir_of)


@register.filter
def as_shown(reply: str) -> SafeString:
    return mark_safe(markdown.render(reply))


@register.filter
def classes_joined(pupil: User) -> list[tuple[Membership, list[dict[str, Any]]]]:
    """Each with its tasks, and how far the pupil is with them."""
    memberships = pupil.memberships.select_related("school_class").order_by("-joined_at")
    return [(membership, _tasks(membership)) for membership in memberships]


def _tasks(membership: Membership) -> list[dict[str, Any]]:
    work = ClassWork.objects.filter(membership=membership).values("task", "conversation")
    handed_in = Count("conversation__versions", filter=Q(conversation__versions__handed_in=True))
    started = {row["task"]: row for row in work.annotate(versions=handed_in)}
    tasks = ClassTask.objects.filter(school_class=membership.school_class_id).values(
        "id", "title", "words"
    )
    return [{**task, "work": started.get(task["id"])} for task in tasks]
