"""A checked launch becomes an account, a class, and a role in that class."""

from dataclasses import dataclass

from django.db import transaction
from lti_tool.models import LtiDeployment, LtiRegistration

from accounts.models import User
from tutor.classes import access
from tutor.classes.people.accounts import create_account
from tutor.classes.pupils import MOST_PUPILS
from tutor.lti import Refused, deliveries
from tutor.lti.claims import Gradebook, Message
from tutor.models import ClassTask, Membership, PlatformAccount, PlatformCourse, SchoolClass


@dataclass(frozen=True)
class Admitted:
    user: User
    course: PlatformCourse
    task: ClassTask | None  # that the link names, if it is this class's
    membership: Membership | None  # None for a teacher
    is_new_pupil: bool


@transaction.atomic
def admit(deployment: LtiDeployment, message: Message) -> Admitted:
    """A refusal leaves nothing behind."""
    if not message.course_id:
        raise Refused("This link is not in a course. The tutor opens only from inside one.")
    if not (message.is_teacher or message.is_learner):
        raise Refused("Only this course’s teachers and learners can open the tutor.")
    # So that two first launches at once make one account and one class.
    registration = LtiRegistration.objects.select_for_update().get(id=deployment.registration_id)
    account = _account(registration.issuer, message)
    name = message.name or account.user.username
    known = PlatformCourse.objects.filter(deployment=deployment, context_id=message.course_id)
    course = known.first()
    membership, is_new_pupil = None, False
    if message.is_teacher:
        _give_role(account)
        course = course or _new_course(deployment, message, account.user, name)
        if not access.owns(account.user, course.school_class):
            course.school_class.co_teachers.get_or_create(
                user=account.user, defaults={"name": name}
            )
    elif course:
        membership, is_new_pupil = _as_pupil(course.school_class, account.user, name)
    else:
        raise Refused("Your teacher has not opened the tutor in this course yet. Please ask them.")
    task = task_named(course, message.assignment)
    if message.gradebook:
        _note_gradebook(course, task, message.gradebook)
    return Admitted(account.user, course, task, membership, is_new_pupil)


def task_named(course: PlatformCourse, assignment: str) -> ClassTask | None:
    """A copied course brings links to the assignments of another class."""
    if not assignment.isdecimal():
        return None
    return course.school_class.tasks.filter(id=int(assignment[:30])).first()


def _account(issuer: str, message: Message) -> PlatformAccount:
    """Never by e-mail address: on many platforms people can type any."""
    identity = {"issuer": issuer, "subject": message.subject}
    account = PlatformAccount.objects.select_related("user").filter(**identity).first()
    if account is None:
        user = create_account(message.name or ("teacher" if message.is_teacher else "pupil"))
        account = PlatformAccount.objects.create(user=user, **identity)
    if not account.user.is_active:
        raise Refused("Your account on this site is switched off.")
    return account


def _give_role(account: PlatformAccount) -> None:
    if not account.was_made_teacher:
        account.was_made_teacher = account.user.is_teacher = True
        account.save(update_fields=["was_made_teacher"])
        account.user.save(update_fields=["is_teacher"])
    if not account.user.may_teach:
        raise Refused("You are no longer a teacher on this site.")


def _new_course(
    deployment: LtiDeployment, message: Message, teacher: User, name: str
) -> PlatformCourse:
    # The platform says who is in it, so its code lets nobody in.
    school_class = teacher.classes.create(
        name=message.course_title, teacher_name=name, is_open=False
    )
    return school_class.platform_courses.create(
        deployment=deployment, context_id=message.course_id, title=message.course_title
    )


def _as_pupil(school_class: SchoolClass, user: User, name: str) -> tuple[Membership, bool]:
    if access.owns(user, school_class):
        raise Refused(
            "Your platform says that you are a learner here, but you own this class. Switch back "
            "to your teacher’s role. An assignment’s page lets you try it as a pupil."
        )
    school_class.co_teachers.filter(user=user).delete()  # the platform has changed their role
    if membership := school_class.memberships.filter(pupil=user).first():
        return membership, False
    if school_class.archived_at or not access.teachers_of(school_class):
        raise Refused("This class takes no new pupils now. Please tell your teacher.")
    if school_class.memberships.count() >= MOST_PUPILS:
        raise Refused(f"This class is full: it has {MOST_PUPILS} pupils. Please tell your teacher.")
    return school_class.memberships.create(pupil=user, name=name), True


def _note_gradebook(course: PlatformCourse, task: ClassTask | None, gradebook: Gradebook) -> None:
    course.scopes = gradebook.scope
    course.lineitems_url = gradebook.lineitems or course.lineitems_url
    course.save(update_fields=["scopes", "lineitems_url"])
    column = {"url": gradebook.lineitem}
    if task and gradebook.lineitem and not course.columns.filter(task=task, **column).exists():
        course.columns.update_or_create(task=task, defaults=column)
        deliveries.queue_returned(course, task)
