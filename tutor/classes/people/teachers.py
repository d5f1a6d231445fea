"""Who owns a class, and what becomes of it when they go."""

from django.db import transaction

from accounts.models import User
from tutor.models import CoTeacher, SchoolClass


def name_in(school_class: SchoolClass, teacher: User) -> str:
    """The name by which the class's pupils know this teacher. Empty if they do not teach it."""
    if school_class.teacher_id == teacher.pk:
        return school_class.teacher_name
    co_teacher = school_class.co_teachers.filter(user=teacher).first()
    return co_teacher.name if co_teacher else ""


def rename_teacher(school_class: SchoolClass, teacher: User, name: str) -> None:
    SchoolClass.objects.filter(id=school_class.id, teacher=teacher).update(teacher_name=name)
    school_class.co_teachers.filter(user=teacher).update(name=name)


@transaction.atomic
def hand_over(heir: CoTeacher) -> None:
    """The owner and this co-teacher change places."""
    school_class = SchoolClass.objects.select_for_update().get(id=heir.school_class_id)
    former = {"user": school_class.teacher_id, "name": school_class.teacher_name}
    if school_class.co_teachers.filter(id=heir.id, user=heir.user_id).update(**former):
        school_class.teacher_id, school_class.teacher_name = heir.user_id, heir.name
        school_class.save(update_fields=["teacher", "teacher_name"])


def heir_of(school_class: SchoolClass) -> CoTeacher | None:
    """The earliest co-teacher who can teach now, or else one who may get their role back."""
    co_teachers = school_class.co_teachers.select_related("user")
    return min(co_teachers, key=lambda each: not each.user.may_teach, default=None)


def pass_on_classes(owner: User) -> None:
    """Before an account is deleted, since the classes that it still owns go with it."""
    for school_class in owner.classes.all():
        if heir := heir_of(school_class):
            hand_over(heir)
