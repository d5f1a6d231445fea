"""Teachers' own rubrics, and the look-up of any rubric by its key."""

import uuid
from collections.abc import Iterable
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import User
from tutor.language.rubric_table import RubricTable
from tutor.language.rubrics import RUBRICS
from tutor.models.conversation import Conversation

BUILT_IN = {key: RubricTable.from_holistic(rubric) for key, rubric in RUBRICS.items()}


def new_rubric_key() -> str:
    return f"own-{uuid.uuid4().hex}"


class RubricVersion(models.Model):
    """One wording of a teacher's rubric.

    Its content never changes: an edit is a new row. So whatever holds a key keeps its rubric.
    """

    key = models.CharField(primary_key=True, max_length=40, default=new_rubric_key, editable=False)
    family = models.UUIDField(default=uuid.uuid4, db_index=True)  # shared by a rubric's versions
    # One that pupils have written to outlasts its owner's account.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="rubrics"
    )
    number = models.PositiveIntegerField(default=1)
    content = models.JSONField()  # a RubricTable
    is_current = models.BooleanField(default=True)  # false once it is edited or deleted
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["family"], condition=models.Q(is_current=True), name="one_current_rubric"
            )
        ]

    def __str__(self) -> str:
        name = self.content["name"]
        return name if self.number == 1 else f"{name} (version {self.number})"

    @cached_property
    def table(self) -> RubricTable:
        return RubricTable.model_validate(self.content)


def store_rubric(owner: User | None, table: RubricTable) -> RubricVersion:
    """As the first version of a new rubric."""
    return RubricVersion.objects.create(owner=owner, content=table.model_dump())


def rubric_table(key: str) -> RubricTable:
    """A built-in holistic rubric is a table with one criterion. Raises KeyError."""
    return rubric_tables([key])[key]


def rubric_tables(keys: Iterable[str]) -> dict[str, RubricTable]:
    """Those that exist, in one query at most."""
    wanted = set(keys)
    stored = RubricVersion.objects.filter(key__in=wanted - BUILT_IN.keys())
    built_in = {key: table for key, table in BUILT_IN.items() if key in wanted}
    return built_in | {version.key: version.table for version in stored}


def stored_rubrics_of(conversation: Conversation) -> dict[str, RubricTable]:
    """Those that its desk offers beside the built-in ones: the chosen one, and the teacher's."""
    work = getattr(conversation, "class_work", None)
    keys = {conversation.rubric, work.given_rubric if work else ""}
    return rubric_tables(keys - {"", *BUILT_IN})


def rubrics_for(user: User, chosen: str = "") -> list[tuple[str, str]]:
    """A choice field's keys and names: the user's own rubrics, then the built-in ones.

    `chosen` is the key that is stored now. It stays a choice, even if it is an older version or a
    colleague's.
    """
    offered = models.Q(owner=user, is_current=True) | models.Q(key=chosen)
    own = [(version.key, str(version)) for version in RubricVersion.objects.filter(offered)]
    return own + [(key, table.name) for key, table in BUILT_IN.items()]
