"""The research copy of a pupil's conversation. It shares no row with the coursework."""

from typing import Any, TypeVar, cast
from uuid import UUID, uuid5

from django.db.models import Model
from django.utils import timezone

from accounts.models import User
from survey.models import Trial
from tutor.models import Conversation, DraftPlan, LanguageCheck, Note, NoteAction, StepRecord, Turn
from tutor.models.turn import ACTIVE

Row = TypeVar("Row", bound=Model)
# These can hold what the pupil wrote outside the study, or before they consented.
NO_PROFILE: dict[str, Any] = {"profile": {}}
NO_PROMPT: dict[str, Any] = {"prompt": []}


def copy_conversation(source: Conversation, trial: Trial) -> None:
    """Brings the trial's own conversation up to date."""
    if trial.conversation is None:
        trial.conversation = Conversation.objects.create(
            owner=cast(User, trial.participant.user),
            title=trial.label,
            closed_at=timezone.now(),  # nobody writes in it
            **{name: getattr(source, name) for name in ("condition", "setup", "task", "rubric")},
        )
    copy = trial.conversation
    Conversation.objects.filter(id=copy.id).update(draft=source.draft, created_at=source.created_at)
    _copy_turns(source, copy)
    _copy_versions(source, copy)
    _copy_language_check(source, copy)
    DraftPlan.objects.filter(conversation=copy).delete()
    for plan in DraftPlan.objects.filter(conversation=source):
        _like(plan, conversation_id=copy.id).save()


def _like(row: Row, **changes: Any) -> Row:
    """Not saved."""
    fields = (field for field in row._meta.concrete_fields if not field.primary_key)
    return type(row)(**{field.attname: getattr(row, field.attname) for field in fields} | changes)


def _copy_turns(source: Conversation, copy: Conversation) -> None:
    """Only those that are new or have changed, since a long conversation has many steps."""
    state = ("key", "attempt", "status")
    changed = set(source.turns.values_list(*state)) - set(copy.turns.values_list(*state))
    keys = [key for key, *_ in changed]
    copy.turns.filter(key__in=keys).delete()
    turns, steps = [], []
    for turn in source.turns.filter(key__in=keys).prefetch_related("steps"):
        copied = _like(
            turn, conversation_id=copy.id, scored_id=None, language_due=False, **NO_PROFILE
        )
        if turn.status in ACTIVE:  # or a worker would take the copy for a lost turn, and run it
            copied.status, copied.ended_at = Turn.Status.STOPPED, timezone.now()
        turns.append(copied)
        steps += [_like(step, turn_id=copied.id, **NO_PROMPT) for step in turn.steps.all()]
    Turn.objects.bulk_create(turns)
    StepRecord.objects.bulk_create(steps)


def _copy_versions(source: Conversation, copy: Conversation) -> None:
    """All afresh, since the pupil goes on acting on their notes."""
    copy.versions.all().delete()
    key_of = dict(source.turns.values_list("id", "key"))
    turn_with = dict(copy.turns.values_list("key", "id"))
    for version in source.versions.prefetch_related("notes__actions"):
        turn_id = turn_with.get(key_of[version.turn_id]) if version.turn_id else None
        copied = _like(version, conversation_id=copy.id, turn_id=turn_id)
        copied.save()
        _copy_notes(list(version.notes.all()), copy, version_id=copied.id, language_check_id=None)


def _copy_language_check(source: Conversation, copy: Conversation) -> None:
    LanguageCheck.objects.filter(conversation=copy).delete()
    for check in LanguageCheck.objects.filter(conversation=source):
        spans = [[str(_note_id(copy, note_id)), *span] for note_id, *span in check.places]
        copied = _like(check, conversation_id=copy.id, places=spans)
        copied.save()
        notes = list(check.notes.filter(version=None).prefetch_related("actions"))
        _copy_notes(notes, copy, language_check_id=copied.id)


def _note_id(copy: Conversation, source_id: object) -> UUID:
    return uuid5(copy.id, str(source_id))


def _copy_notes(notes: list[Note], copy: Conversation, **owner: Any) -> None:
    copies = {note: _like(note, id=_note_id(copy, note.id), **owner) for note in notes}
    Note.objects.bulk_create(copies.values())
    NoteAction.objects.bulk_create(
        _like(action, note_id=copied.id)
        for note, copied in copies.items()
        for action in note.actions.all()
    )
