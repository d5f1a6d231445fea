"""Saving a teacher's changes, so that nobody's work is overwritten unseen.

A change names the values that its page has seen in the field. If the field holds any other,
somebody else has changed it, and the change is a conflict.
"""

import re
import uuid
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, ValidationError

from accounts.models import User
from tutor.backends.database import lock, storable
from tutor.classes.marking.access import task_of
from tutor.classes.marking.sheet import CLOSING, COMMENT, LEVEL, Sheet
from tutor.classes.people.teachers import name_in
from tutor.language.rubric_table import points
from tutor.models import Comment, Mark, Submission

MAX_COMMENT_CHARS = 5_000
MAX_CLOSING_CHARS = 20_000
MAX_COMMENTS = 1_000  # on one submission, with the decisions on the tutor's notes
COMMENT_FIELD = re.compile(COMMENT + "[0-9a-f]{32}")


class BadChange(Exception):
    """Its text is for the teacher."""


class Change(BaseModel):
    field: str
    value: Any  # None empties the field
    seen: list[Any]


class _Remark(BaseModel):
    model_config = ConfigDict(strict=True)

    start: int
    end: int
    status: str
    text: str


@transaction.atomic
def save(submission: Submission, teacher: User, changes: list[Change]) -> list[str]:
    """Returns the fields that are in conflict. Raises BadChange, and then saves nothing."""
    # There may be no mark yet, so two first changes wait for each other here.
    lock(Submission.objects.filter(id=submission.id))
    lock(Mark.objects.filter(submission=submission))
    sheet, conflicts, due = Sheet(submission), [], {}
    for change in changes:
        value, stored = _checked(sheet, change), sheet.fields.get(change.field)
        if value == stored:  # a repeat, or both teachers agree
            continue
        if sheet.mark.returned_at or stored not in change.seen:
            conflicts.append(change.field)
        else:
            due[change.field] = value
    if due:
        _write(sheet, teacher, due)
    return conflicts


def _checked(sheet: Sheet, change: Change) -> Any:
    """The value as the field would hold it."""
    field, value = change.field, change.value
    if field == CLOSING:
        return None if value is None else _text(value, "closing word", MAX_CLOSING_CHARS) or None
    if field.startswith(LEVEL):
        return _score(sheet, field.removeprefix(LEVEL), value)
    if COMMENT_FIELD.fullmatch(field):
        return None if value is None else _remark(sheet, field, value)
    raise BadChange("A mark has no such field.")


def _text(value: Any, name: str, limit: int) -> str:
    if not isinstance(value, str):
        raise BadChange(f"The {name} must be text.")
    if len(value) > limit:
        raise BadChange(
            f"Your {name} is too long. It has {len(value):,} characters, "
            f"and the limit is {limit:,}."
        )
    return storable(value)


def _score(sheet: Sheet, name: str, value: Any) -> float | None:
    criterion = next((each for each in sheet.rubric.criteria if each.name == name), None)
    if criterion is None:
        raise BadChange(f"The rubric has no criterion “{storable(name[:60])}”. Reload the page.")
    if value is None:
        return None
    if type(value) not in (int, float) or criterion.level_at(value) is None:
        scores = ", ".join(level.span for level in criterion.levels)
        raise BadChange(f"The level for “{name}” must be one of: {scores}.")
    return points(value)


def _remark(sheet: Sheet, field: str, value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        value = value | {"text": _text(value.get("text"), "comment", MAX_COMMENT_CHARS)}
    try:
        remark = _Remark.model_validate(value)
    except ValidationError:
        raise BadChange("A comment needs a start, an end, a status and a text.") from None
    if not 0 <= remark.start < remark.end <= len(sheet.submission.text):
        raise BadChange("A comment must be on words of the text.")
    is_struck, note = remark.status == Comment.Status.STRUCK, sheet.notes.get(field)
    if not (remark.text.strip() or is_struck):
        return None
    if note is None:  # also a note that the tutor no longer has: what the teacher wrote stays
        return None if is_struck else remark.model_dump() | {"status": Comment.Status.OWN}
    status = Comment.Status.KEPT if remark.text == note.text else Comment.Status.EDITED
    span = {"start": note.start, "end": note.end}
    return span | {"status": Comment.Status.STRUCK if is_struck else status, "text": remark.text}


def _write(sheet: Sheet, teacher: User, values: dict[str, Any]) -> None:
    mark = sheet.mark
    for field, value in values.items():
        if field == CLOSING:
            mark.closing_word = value or ""
        elif field.startswith(LEVEL):
            _set_level(mark, field.removeprefix(LEVEL), value, teacher)
    mark.total = sheet.rubric.total(mark.levels)
    mark.marked_by = teacher
    mark.teacher_name = name_in(task_of(sheet.submission).school_class, teacher)
    mark.revision, mark.updated_at = mark.revision + 1, timezone.now()
    mark.save()
    _write_comments(sheet, {field: values[field] for field in values if field.startswith(COMMENT)})


def _set_level(mark: Mark, name: str, score: float | None, teacher: User) -> None:
    if score is None:
        mark.levels.pop(name)
        mark.set_by.pop(name, None)
    else:
        mark.levels[name], mark.set_by[name] = score, teacher.pk


def _write_comments(sheet: Sheet, values: dict[str, Any]) -> None:
    """A changed comment is stored anew, so a teacher's latest ones have the highest IDs."""
    mark, written = sheet.mark, []
    for field, value in values.items():
        if value is None:
            continue
        comment = Comment(mark=mark, key=uuid.UUID(field.removeprefix(COMMENT)), **value)
        comment.author, comment.teacher_name = mark.marked_by, mark.teacher_name
        if note := sheet.notes.get(field):
            comment.kind, comment.title, comment.tutor_text = note.kind, note.title, note.text
        written.append(comment)
    replaced = [sheet.comments[field].id for field in values if field in sheet.comments]
    if len(sheet.comments) - len(replaced) + len(written) > MAX_COMMENTS:
        raise BadChange(f"A text can have {MAX_COMMENTS:,} comments at most. Remove some first.")
    Comment.objects.filter(id__in=replaced).delete()
    Comment.objects.bulk_create(written)
