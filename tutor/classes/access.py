"""The only way to fetch a class, or anything in one, for somebody.

What they may not see seems not to exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from tutor.models import ClassAlert, ClassTask, Conversation, Membership, SchoolClass
from tutor.web.sharing import shared_with


def classes_of(user: User | AnonymousUser) -> QuerySet[SchoolClass]:
    if not isinstance(user, User) or not user.may_teach:
        return SchoolClass.objects.none()
    return user.classes.all()


def class_for(teacher: User, class_id: UUID) -> SchoolClass:
    return get_object_or_404(classes_of(teacher), id=class_id)


def pupil_for(teacher: User, class_id: UUID, pupil_id: int) -> Membership:
    return get_object_or_404(class_for(teacher, class_id).memberships, id=pupil_id)


def task_for(teacher: User, class_id: UUID, task_id: int) -> ClassTask:
    return get_object_or_404(class_for(teacher, class_id).tasks, id=task_id)


def work_for(teacher: User, class_id: UUID, work_id: UUID) -> tuple[Membership, Conversation]:
    school_class = class_for(teacher, class_id)
    conversation = get_object_or_404(shared_with(school_class), id=work_id)
    return get_object_or_404(school_class.memberships, pupil=conversation.owner_id), conversation


def alerts_for(user: User | AnonymousUser) -> QuerySet[ClassAlert]:
    return ClassAlert.objects.filter(membership__school_class__in=classes_of(user))


def may_reset_password(membership: Membership) -> bool:
    """Whoever sets a password can sign in with it.

    Pupils are told so of the teacher whose class made the account.
    """
    pupil = membership.pupil
    made_by_them = pupil.memberships.filter(
        made_here=True, school_class__teacher=membership.school_class.teacher_id
    )
    return not (pupil.has_role or pupil.is_superuser) and made_by_them.exists()


def class_with_code(typed: str) -> SchoolClass | None:
    code = "".join(letter for letter in typed.upper() if letter.isascii() and letter.isalnum())
    return SchoolClass.objects.filter(code=code).first()


def own_membership(pupil: User, class_id: UUID) -> Membership:
    return get_object_or_404(pupil.memberships, school_class=class_id)


def own_task(pupil: User, class_id: UUID, task_id: int) -> tuple[Membership, ClassTask]:
    membership = own_membership(pupil, class_id)
    return membership, get_object_or_404(ClassTask, school_class=class_id, id=task_id)
