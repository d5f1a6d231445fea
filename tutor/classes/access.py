"""The only way to fetch a class, or anything in one, for somebody.

What they may not see seems not to exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from tutor.models import (
    ClassAlert,
    ClassTask,
    ClassWork,
    Conversation,
    CoTeacher,
    Membership,
    SchoolClass,
    Submission,
)
from tutor.web.sharing import shared_with


def classes_of(user: User | AnonymousUser) -> QuerySet[SchoolClass]:
    """Those that they own or co-teach."""
    if not isinstance(user, User) or not user.may_teach:
        return SchoolClass.objects.none()
    co_taught = user.co_teaching.values("school_class")
    return SchoolClass.objects.filter(Q(teacher=user) | Q(id__in=co_taught))


def teachers_of(school_class: SchoolClass) -> list[User]:
    """Those who can open it now: its owner and its co-teachers, unless they have lost the role."""
    co_teachers = [each.user for each in school_class.co_teachers.select_related("user")]
    return [user for user in (school_class.teacher, *co_teachers) if user.may_teach]


def owns(teacher: User, school_class: SchoolClass) -> bool:
    return school_class.teacher_id == teacher.pk


def class_for(teacher: User, class_id: UUID) -> SchoolClass:
    return get_object_or_404(classes_of(teacher), id=class_id)


def own_class_for(teacher: User, class_id: UUID) -> SchoolClass:
    """For what a co-teacher may not do: deleting the class, and choosing its teachers."""
    school_class = class_for(teacher, class_id)
    if not owns(teacher, school_class):
        raise PermissionDenied
    return school_class


def co_teacher_for(teacher: User, class_id: UUID, co_teacher_id: int) -> CoTeacher:
    """The owner gets any of them, and a co-teacher only their own."""
    school_class = class_for(teacher, class_id)
    only_own = {} if owns(teacher, school_class) else {"user": teacher}
    return get_object_or_404(school_class.co_teachers, id=co_teacher_id, **only_own)


def pupil_for(teacher: User, class_id: UUID, pupil_id: int) -> Membership:
    return get_object_or_404(class_for(teacher, class_id).memberships, id=pupil_id)


def task_for(teacher: User, class_id: UUID, task_id: int) -> ClassTask:
    return get_object_or_404(class_for(teacher, class_id).tasks, id=task_id)


def work_for(teacher: User, class_id: UUID, work_id: UUID) -> tuple[Membership, Conversation]:
    school_class = class_for(teacher, class_id)
    conversation = get_object_or_404(shared_with(school_class), id=work_id)
    return get_object_or_404(school_class.memberships, pupil=conversation.owner_id), conversation


def submission_for(teacher: User, submission_id: int) -> Submission:
    """Of a pupil who is still in one of the teacher's classes."""
    submissions = Submission.objects.filter(
        work__membership__isnull=False, work__task__school_class__in=classes_of(teacher)
    )
    around = ("work__membership", "work__task__school_class", "work__conversation")
    return get_object_or_404(submissions.select_related(*around), id=submission_id)


def alerts_for(user: User | AnonymousUser) -> QuerySet[ClassAlert]:
    return ClassAlert.objects.filter(membership__school_class__in=classes_of(user))


def may_reset_password(teacher: User, membership: Membership) -> bool:
    """Whoever sets a password can sign in with it.

    Pupils are told so of the teachers whose class made the account.
    """
    pupil = membership.pupil
    made_by_them = pupil.memberships.filter(made_here=True, school_class__in=classes_of(teacher))
    return not (pupil.has_role or pupil.is_superuser) and made_by_them.exists()


def class_with_code(typed: str) -> SchoolClass | None:
    code = "".join(letter for letter in typed.upper() if letter.isascii() and letter.isalnum())
    return SchoolClass.objects.filter(code=code).first()


def own_membership(pupil: User, class_id: UUID) -> Membership:
    return get_object_or_404(pupil.memberships, school_class=class_id)


def own_task(pupil: User, class_id: UUID, task_id: int) -> tuple[Membership, ClassTask]:
    membership = own_membership(pupil, class_id)
    return membership, get_object_or_404(membership.school_class.tasks, id=task_id, is_draft=False)


def own_work(pupil: User, conversation_id: UUID) -> ClassWork:
    work = ClassWork.objects.select_related("conversation", "task__school_class")
    return get_object_or_404(work, conversation=conversation_id, conversation__owner=pupil)
