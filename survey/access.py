"""The only way to fetch a study for a researcher.

Somebody else's looks like one that does not exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from survey.models import Rater, Study


def studies_for(user: User | AnonymousUser) -> QuerySet[Study]:
    """A demonstration made on the command line has no owner and no real people, so every researcher
    sees it.
    """
    if not isinstance(user, User) or not user.is_researcher:
        return Study.objects.none()
    return Study.objects.filter(
        Q(owner=user) | Q(id__in=user.shared_studies.all()) | Q(owner=None, simulated=True)
    )


def study_for(user: User | AnonymousUser, name: str) -> Study:
    return get_object_or_404(studies_for(user), name=name)


def manages(user: User | AnonymousUser, study: Study) -> bool:
    """Inviting and deleting are the owner's.

    If there is none, they pass to all who can see the study.
    """
    return study.owner_id in (None, user.pk)


def rater_roles_of(user: User) -> QuerySet[Rater]:
    return user.rater_roles.filter(is_removed=False).select_related("study").order_by("invited_at")


def rater_for(user: User, rater_id: UUID) -> Rater:
    """It gives no right to the study itself."""
    return get_object_or_404(rater_roles_of(user), pk=rater_id)
