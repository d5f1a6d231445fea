"""The only way to fetch a teacher's rubric for its pages. Another's seems not to exist."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from accounts.models import User
from tutor.models import RubricVersion
from tutor.web.users import user_of


def teacher_of(request: HttpRequest) -> User:
    """Researchers may teach too."""
    if not (user := user_of(request)).may_teach:
        raise PermissionDenied
    return user


def rubrics_of(teacher: User) -> QuerySet[RubricVersion]:
    """The current version of each."""
    return RubricVersion.objects.filter(owner=teacher, is_current=True)


def rubric_for(teacher: User, family: UUID) -> RubricVersion:
    return get_object_or_404(rubrics_of(teacher), family=family)
