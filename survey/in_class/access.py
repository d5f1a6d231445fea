"""The only way to fetch a class's part in a study, for its teacher or for a pupil."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from survey.models import InvitedPupil, Study, StudyClass
from tutor.for_studies import class_for


def study_class_for(teacher: User, class_id: UUID, study_class_id: int) -> StudyClass:
    return get_object_or_404(class_for(teacher, class_id).studies, id=study_class_id)


def invited_by(code: str) -> Study:
    return get_object_or_404(Study, class_invitation__code=code)


def study_classes_of(user: User) -> QuerySet[StudyClass]:
    """Also one that they have left, so that they can still withdraw."""
    invited_through = user.study_invitations.values("study_class")
    member_of = user.memberships.values("school_class")
    return StudyClass.objects.filter(
        Q(id__in=invited_through) | Q(school_class__in=member_of, left_at=None)
    )


def pupil_for(user: User, study_class_id: int) -> InvitedPupil:
    return pupil_in(get_object_or_404(study_classes_of(user), id=study_class_id), user)


def pupil_in(study_class: StudyClass, user: User) -> InvitedPupil:
    """One who joined the class later has no row until they answer or start, so it is not saved."""
    study = study_class.study
    if stored := study.invited_pupils.filter(user=user).first():
        return stored
    is_asked = study.status == Study.Status.OPEN
    answer = InvitedPupil.Answer.NONE if is_asked else InvitedPupil.Answer.NOT_ASKED
    return InvitedPupil(study=study, study_class=study_class, user=user, answer=answer)
