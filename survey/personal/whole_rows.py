"""A row with all its fields and all that goes when it is deleted, so that a new field is in a
download by itself.
"""

from typing import Any

from django.db.models import CASCADE, ForeignObjectRel, Model, QuerySet

LEFT_OUT = {
    "Turn.cause",  # these two are for the operator: they can name the endpoint
    "StepRecord.error",
    "Conversation.scored_drafts",  # these two are given as `language_profiles` and `words_used`
    "Conversation.word_uses",
    "BankWord.uses",
    "ClassWork.consented",  # given as `class_studies`
    "Submission.mark",  # given as `marks`, once it is returned
    "Submission.reading",  # the tutor's proposals to the teacher
}


def whole(rows: QuerySet[Any]) -> list[dict[str, Any]]:
    return [_whole(row) for row in rows.prefetch_related(*_paths(rows.model))]


def parts_of(model: type[Model]) -> dict[str, ForeignObjectRel]:
    owned = (each for each in model._meta.related_objects if each.on_delete is CASCADE)
    named = {str(each.get_accessor_name()): each for each in owned}
    return {
        name: each for name, each in named.items() if f"{model.__name__}.{name}" not in LEFT_OUT
    }


def _paths(model: Any) -> list[str]:
    return [
        path
        for name, part in parts_of(model).items()
        for path in [name, *(f"{name}__{below}" for below in _paths(part.related_model))]
    ]


def _whole(row: Model) -> dict[str, Any]:
    own = [field.name for field in row._meta.concrete_fields if not field.is_relation]
    values = {
        name: getattr(row, name) for name in own if f"{type(row).__name__}.{name}" not in LEFT_OUT
    }
    for name, part in parts_of(type(row)).items():
        below: Any = getattr(row, name, None)
        values[name] = (
            below and _whole(below) if part.one_to_one else [_whole(each) for each in below.all()]
        )
    return values
