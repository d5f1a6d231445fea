"""The notes that a learner may see, where they are in a text, and what the learner does with them."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from tutor.desk.features import features_of
from tutor.desk.noting import span_of
from tutor.language.alignment import Alignment
from tutor.models import Conversation, DraftVersion, Note, NoteAction

Action = NoteAction.Action
FEATURE_FOR = {
    Note.Kind.LANGUAGE: "language_notes",
    Note.Kind.EVIDENCE: "tutor_notes",
    Note.Kind.REASONING: "tutor_notes",
}
STATUS_AFTER: dict[str, str] = {
    Action.DONE: Note.Status.DONE,
    Action.DISAGREED: Note.Status.DISAGREED,
    Action.REOPENED: Note.Status.OPEN,
}
MAX_ACTIONS = 50  # kept for one note


class Placed(NamedTuple):
    note: Note
    start: int  # in code points
    end: int


def kinds_for(features: frozenset[str]) -> list[str]:
    return [kind for kind, feature in FEATURE_FOR.items() if feature in features]


def allowed_notes(version: DraftVersion, features: frozenset[str]) -> QuerySet[Note]:
    """Best first."""
    return version.notes.filter(kind__in=kinds_for(features))


def placed_notes(conversation: Conversation, text: str) -> list[Placed]:
    """The latest version's notes whose words are still in this text, best first."""
    version = conversation.versions.last()
    notes = list(allowed_notes(version, features_of(conversation))) if version else []
    if not (version and notes):
        return []
    alignment = Alignment(version.text, text)
    return [Placed(note, *span) for note in notes if (span := alignment.place(span_of(note)))]


def act(note: Note, action: str) -> str:
    """Returns the note's status."""
    with transaction.atomic():
        note = Note.objects.select_for_update().filter(id=note.id).first() or note
        earlier = list(note.actions.values_list("action", flat=True))
        if len(earlier) < MAX_ACTIONS and not _is_repeat(note, action, earlier):
            note.actions.create(action=action)
        status = STATUS_AFTER.get(action, note.status)
        Note.objects.filter(id=note.id).update(status=status)
    return status


def _is_repeat(note: Note, action: str, earlier: list[str]) -> bool:
    if action == Action.HELP:
        return earlier.count(action) >= len(note.help)
    if action in STATUS_AFTER:
        return note.status == STATUS_AFTER[action]
    return earlier[-1:] == [action]
