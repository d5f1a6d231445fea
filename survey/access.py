"""The only way to fetch a study, or anything in one, for somebody.

Somebody else's looks like one that does not exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from survey.models import Participant, Rater, Study, StudyClass
from tutor.for_studies import classes_of
from tutor.models import Turn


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


def participant_for(user: User | AnonymousUser, name: str, pseudonym: str) -> Participant:
    return get_object_or_404(study_for(user, name).participants, pseudonym=pseudonym)


def turns_in(study: Study) -> QuerySet[Turn]:
    """Its participants' own, or the copies of them. Never a pupil's coursework."""
    return Turn.objects.filter(conversation__trial__participant__study=study)


def turn_for(user: User | AnonymousUser, name: str, turn_id: UUID) -> Turn:
    turns = turns_in(study_for(user, name))
    return get_object_or_404(turns.select_related("conversation__trial__participant"), id=turn_id)


def still_taking_part(participant_id: UUID | None) -> Participant | None:
    """Their row as it is now, locked until the transaction ends. None if they have withdrawn."""
    present = Participant.objects.select_for_update().filter(withdrawn_at=None)
    return present.filter(pk=participant_id).first() if participant_id else None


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


def managed_study_for(user: User | AnonymousUser, name: str) -> Study:
    study = study_for(user, name)
    if not manages(user, study):
        raise PermissionDenied
    return study


def rater_roles_of(user: User) -> QuerySet[Rater]:
    roles = user.rater_roles.filter(is_removed=False).exclude(study__in=studies_taught_in(user))
    return roles.select_related("study").order_by("invited_at")


def rater_for(user: User, rater_id: UUID) -> Rater:
    """It gives no right to the study itself."""
    return get_object_or_404(rater_roles_of(user), pk=rater_id)
