"""The notes that a learner may see, where they are in a text, and what the learner
does with them.
"""

from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from tutor.drafts.features import SHOW_FIXES, features_of, has_language_notes
from tutor.drafts.note_kinds import KINDS
from tutor.drafts.note_making import span_of
from tutor.drafts.overruled import overruled_in
from tutor.language.alignment import Alignment
from tutor.language.spans import Span
from tutor.models import Conversation, DraftVersion, LanguageCheck, Note, NoteAction

Action = NoteAction.Action
STATUS_AFTER: dict[str, str] = {
    Action.DONE: Note.Status.DONE,
    Action.DISAGREED: Note.Status.DISAGREED,
    Action.REOPENED: Note.Status.OPEN,
}
MAX_ACTIONS = 50  # kept for one note
RELEASED_FIX = "Is your word one of these?"  # how an older release began its last step of help


class Placed(NamedTuple):
    note: Note
    start: int  # in code points
    end: int


def kinds_for(features: frozenset[str]) -> list[str]:
    """A study never has `tutor_notes`, so no kind but language can give an arm away."""
    language, others = has_language_notes(features), "tutor_notes" in features
    return [kind for kind in KINDS if (language if kind == Note.Kind.LANGUAGE else others)]


def notes_of(conversation_id: UUID) -> QuerySet[Note]:
    versions = DraftVersion.objects.filter(conversation=conversation_id)
    checks = LanguageCheck.objects.filter(conversation=conversation_id)
    return Note.objects.filter(Q(version__in=versions) | Q(language_check__in=checks))


def help_of(note: Note, features: frozenset[str]) -> list[str]:
    """The steps after the hint.

    Whatever shows a note asks here, so a fix that is switched off stays on the server.
    """
    if SHOW_FIXES not in features:
        return without_fixes(note.help)
    if note.fix is None:
        return list(note.help)
    if note.fix:
        return [*note.help, f"Try “{note.fix}” in place of “{note.quote}”."]
    return [*note.help, f"Try it without “{note.quote}”."]


def without_fixes(steps: list[str]) -> list[str]:
    return [step for step in steps if not step.startswith(RELEASED_FIX)]


def check_of(conversation: Conversation, features: frozenset[str]) -> LanguageCheck | None:
    checks = LanguageCheck.objects.filter(conversation=conversation)
    return checks.first() if has_language_notes(features) else None


def checked_notes(check: LanguageCheck) -> list[Placed]:
    """In the text that was checked, best first."""
    notes = {
        str(note.id): note for note in Note.objects.filter(id__in=[id for id, _, _ in check.places])
    }
    placed = [Placed(notes[id], start, end) for id, start, end in check.places if id in notes]
    if placed and (overruled := overruled_in(check.conversation_id, check.text)):
        return [
            each for each in placed if not overruled(Span(each.start, each.end), each.note.kind)
        ]
    return placed


def allowed_notes(version: DraftVersion, features: frozenset[str]) -> QuerySet[Note]:
    """Best first."""
    notes = version.notes.filter(kind__in=kinds_for(features))
    if overruled := overruled_in(version.conversation_id, version.text):
        return notes.exclude(
            id__in=[note.id for note in notes if overruled(span_of(note), note.kind)]
        )
    return notes


def placed_notes(conversation: Conversation, text: str) -> list[Placed]:
    """The notes on the desk whose words are still in this text."""
    features = features_of(conversation)
    version, check = conversation.versions.last(), check_of(conversation, features)
    placed = []
    if version:
        notes = [
            note
            for note in allowed_notes(version, features)
            if not (check and note.kind == Note.Kind.LANGUAGE)
        ]
        placed += _moved([Placed(note, *span_of(note)) for note in notes], version.text, text)
    return placed + (_moved(checked_notes(check), check.text, text) if check else [])


def _moved(notes: list[Placed], old: str, new: str) -> list[Placed]:
    if not notes:
        return []
    alignment = Alignment(old, new)
    return [
        Placed(note, *span)
        for note, start, end in notes
        if (span := alignment.place(Span(start, end)))
    ]


def act(note: Note, action: str) -> str:
    """Returns the note's status."""
    with transaction.atomic():
        note = Note.objects.select_for_update().filter(id=note.id).first() or note
        earlier = list(note.actions.values_list("action", flat=True))
        if len(earlier) < MAX_ACTIONS and not _is_repeat(note, action, earlier):
            note.actions.create(action=action)
        status = STATUS_AFTER.get(action, note.status)
        Note.objects.filter(id=note.id).update(
            status=status, withdrawn=note.withdrawn and status == note.status
        )
    return status


def _is_repeat(note: Note, action: str, earlier: list[str]) -> bool:
    if action == Action.HELP:
        return earlier.count(action) >= len(note.help) + (note.fix is not None)
    if action in STATUS_AFTER:
        return note.status == STATUS_AFTER[action]
    return earlier[-1:] == [action]
