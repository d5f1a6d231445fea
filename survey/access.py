"""The only way to fetch a study for a researcher.

Somebody else's looks like one that does not exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from survey.models import Rater, Study, StudyClass
from tutor.for_studies import classes_of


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


def studies_taught_in(user: User | AnonymousUser) -> QuerySet[Study]:
    """They teach one of the study's classes, or have taught it.

    They would know their pupils by the texts, so its data is closed to them in any role.
    """
    if not isinstance(user, User):
        return Study.objects.none()
    taught = StudyClass.objects.filter(Q(teachers=user) | Q(school_class__in=classes_of(user)))
    return Study.objects.filter(id__in=taught.values("study"))


def teaches_in(study: Study, user: User | AnonymousUser) -> bool:
    return studies_taught_in(user).filter(pk=study.pk).exists()


def manages(user: User | AnonymousUser, study: Study) -> bool:
    """Inviting and deleting are the owner's.

    If there is none, they pass to all who can see the study.
    """
    return study.owner_id in (None, user.pk)


def rater_roles_of(user: User) -> QuerySet[Rater]:
    roles = user.rater_roles.filter(is_removed=False).exclude(study__in=studies_taught_in(user))
    return roles.select_related("study").order_by("invited_at")


def rater_for(user: User, rater_id: UUID) -> Rater:
    """It gives no right to the study itself."""
    return get_object_or_404(rater_roles_of(user), pk=rater_id)
