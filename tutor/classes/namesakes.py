"""Telling apart the pupils of a class who have the same name."""

from uuid import UUID

from django.db.models import Count

from tutor.models import Membership


def distinct_names(class_id: UUID) -> dict[int, str]:
    """Only of namesakes, by membership. Each has the pupil's number, or else their username."""
    members = Membership.objects.filter(school_class=class_id)
    shared = members.values("name").annotate(count=Count("id")).filter(count__gt=1).values("name")
    rows = members.filter(name__in=shared).values_list(
        "id", "name", "pupil_number", "pupil__username"
    )
    return {id: f"{name} ({number or username})" for id, name, number, username in rows}
