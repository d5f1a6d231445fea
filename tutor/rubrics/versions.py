"""Changing and deleting a rubric, without changing anything that was set or marked with it."""

from typing import Any

from django.apps import apps
from django.db import models, transaction
from django.db.models import QuerySet

from accounts.models import User
from tutor.language.rubric_table import RubricTable
from tutor.models import RubricVersion

KEY_FIELDS = ("rubric", "given_rubric")


class ChangedMeanwhile(Exception):
    """Another tab has saved or deleted this version."""


def unused(versions: QuerySet[RubricVersion]) -> QuerySet[RubricVersion]:
    """Those whose key no assignment, conversation, turn or mark holds."""
    for model in apps.get_models():
        for field in model._meta.get_fields():
            if field.name in KEY_FIELDS and isinstance(field, models.CharField):
                versions = versions.exclude(key__in=model._base_manager.values(field.name))
    return versions


def is_used(version: RubricVersion) -> bool:
    return not unused(RubricVersion.objects.filter(key=version.key)).exists()


def revise(version: RubricVersion, table: RubricTable) -> RubricVersion:
    """The number rises only if the version has been used. Raises ChangedMeanwhile."""
    if table == version.table:
        return version
    number = version.number + 1 if is_used(version) else version.number
    with transaction.atomic():
        if not retire(version):
            raise ChangedMeanwhile
        return RubricVersion.objects.create(
            family=version.family, owner=version.owner, number=number, content=table.model_dump()
        )


def retire(version: RubricVersion) -> bool:
    """It leaves the teacher's list, and stays with whatever uses it."""
    return bool(
        RubricVersion.objects.filter(key=version.key, is_current=True).update(is_current=False)
    )


def earlier_than(version: RubricVersion) -> list[RubricVersion]:
    """The last wording of each earlier number, newest first."""
    earlier = RubricVersion.objects.filter(family=version.family, number__lt=version.number)
    return list({each.number: each for each in earlier.order_by("created_at")}.values())[::-1]


def due_for_deletion() -> QuerySet[RubricVersion]:
    """Those that were replaced or deleted, once nothing uses them."""
    return unused(RubricVersion.objects.filter(is_current=False))


def delete_with_account(instance: User, **_: Any) -> None:
    """A rubric that pupils' work uses stays, with no owner, until that work goes."""
    own = RubricVersion.objects.filter(owner=instance)
    own.update(is_current=False)
    unused(own).delete()
