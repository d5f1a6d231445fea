"""A conversation's language notes: those on the desk, which follow the draft, and those that a
version keeps.

A note lasts while its error does, with what the learner did. Its check owns it until its words are
sent for feedback.
"""

from collections import Counter
from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from tutor.drafts import detector_queue
from tutor.drafts.features import features_of
from tutor.drafts.gathering import ranked
from tutor.drafts.matching import Mark, match
from tutor.drafts.note_making import best_errors, language_note, span_of
from tutor.drafts.notes import Placed, checked_notes, notes_of
from tutor.drafts.overruled import overruled_in
from tutor.language.alignment import Alignment
from tutor.language.proofreading import TYPES, Error, Proofreading
from tutor.language.spans import Span
from tutor.models import DraftVersion, LanguageCheck, Note


@transaction.atomic
def show(conversation_id: UUID, text: str, result: Proofreading) -> None:
    """Puts these errors on the desk."""
    check = _locked_check(conversation_id)
    _set(check, text, result, _notes_for(check, text, result))


@transaction.atomic
def keep_with(version: DraftVersion, result: Proofreading, *, as_notes: bool) -> None:
    """Counts a stored version's errors, and gives it their notes. Harmless to do twice."""
    check = _locked_check(version.conversation_id) if as_notes else None
    counts = {
        "slips": dict(Counter(error.type for error in result.errors)),
        "detector": result.detector,
    }
    due = DraftVersion.objects.filter(id=version.id, notes_due=True)
    if not due.update(**counts, notes_due=False) or not check:
        return
    before = _notes_for(check, version.text, result)
    placed = [each._replace(note=_owned_by(version, each)) for each in before]
    others = list(version.notes.exclude(kind=Note.Kind.LANGUAGE))
    notes = ranked([*others, *(each.note for each in placed)])
    Note.objects.bulk_create(  # not the status, which the learner may be changing now
        notes,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["version", "language_check", "start", "end", "rank"],
    )
    sent_at = version.turn.created_at if version.turn else version.created_at
    # The learner has written on.
    if check.text != version.text and check.places and check.checked_at > sent_at:
        copies = {
            str(old.note.id): str(new.note.id) for old, new in zip(before, placed, strict=True)
        }
        check.places = [[copies.get(id, id), start, end] for id, start, end in check.places]
        check.save(update_fields=["places"])
    else:
        _set(check, version.text, result, placed)


def complete_late_versions(conversation_id: UUID | None = None) -> None:
    """Those that were sent for feedback before the detector had read them.

    One that has left the queue joins it again.
    """
    due = DraftVersion.objects.filter(notes_due=True).select_related("conversation__setup")
    if conversation_id:
        due = due.filter(conversation=conversation_id)
    for version in due.order_by("id"):
        row = detector_queue.ask_for(version.conversation_id, version.text)
        if result := detector_queue.read(row):
            features = features_of(version.conversation)
            keep_with(version, result, as_notes="language_notes" in features)


def without_refused(conversation_id: UUID, text: str, result: Proofreading) -> Proofreading:
    """The reply does not bring up what the learner has disagreed with, or a teacher overruled."""
    if overruled := overruled_in(conversation_id, text):
        errors = [
            error
            for error in result.errors
            if not overruled(Span(error.start, error.end), Note.Kind.LANGUAGE)
        ]
        result = result.model_copy(update={"errors": errors})
    if not _refused(conversation_id).exists():
        return result
    check = LanguageCheck.objects.filter(conversation=conversation_id).first()
    notes = _notes_for(check or LanguageCheck(conversation_id=conversation_id), text, result)
    refused = {each.start for each in notes if each.note.status == Note.Status.DISAGREED}
    return result.model_copy(
        update={"errors": [error for error in result.errors if error.start not in refused]}
    )


def _refused(conversation_id: UUID) -> QuerySet[Note]:
    return notes_of(conversation_id).filter(kind=Note.Kind.LANGUAGE, status=Note.Status.DISAGREED)


def _locked_check(conversation_id: UUID) -> LanguageCheck:
    checks = LanguageCheck.objects.select_for_update()
    return checks.get_or_create(conversation_id=conversation_id)[0]


def _notes_for(check: LanguageCheck, text: str, result: Proofreading) -> list[Placed]:
    """Best first. Errors that had no note get unsaved ones."""
    errors = best_errors(result.errors)
    known = {Mark(start, end, note.error_type): note for note, start, end in checked_notes(check)}
    marks = [Mark(error.start, error.end, error.type) for error in errors]
    pairs, is_refused = match(check.text, list(known), text, marks), _refusals(check, text)
    placed = []
    for error, mark in zip(errors, marks, strict=True):
        note = known[pairs[mark]] if mark in pairs else None
        if note is None or (
            note.status != Note.Status.DISAGREED
            and (note.hint, note.fix) != (error.hint, error.fix)
        ):
            note = language_note(text, error)
            note.status = Note.Status.DISAGREED if is_refused(error) else Note.Status.OPEN
        placed.append(Placed(note, error.start, error.end))
    return placed


def _refusals(check: LanguageCheck, text: str) -> Callable[[Error], bool]:
    """A spelling that the learner stands by is theirs everywhere.

    So are the words of a note from an older release.
    """
    refused = _refused(check.conversation_id).select_related("version")
    notes = list(refused.filter(Q(title=TYPES["spelling"]) | Q(error_type="")))
    own_words = {note.quote for note in notes if note.title == TYPES["spelling"]}
    older = [note for note in notes if not note.error_type and note.version]
    spans: list[Span | None] = []
    versions = [note.version for note in older if note.version]
    if version := max(versions, key=lambda each: each.number, default=None):
        alignment = Alignment(version.text, text)
        spans = [alignment.place(span_of(note)) for note in older if note.version == version]

    def is_refused(error: Error) -> bool:
        span = Span(error.start, error.end)
        is_own = error.type == "spelling" and span.of(text) in own_words
        return is_own or any(span.shared_with(each) for each in spans if each)

    return is_refused


def _owned_by(version: DraftVersion, placed: Placed) -> Note:
    """An earlier version keeps its own note.

    In the copy, an error that was only marked as done is open again.
    """
    note = placed.note
    if note.version_id:
        same = {
            name: getattr(note, name)
            for name in ("kind", "title", "error_type", "quote", "hint", "help", "fix")
        }
        status = note.status if note.status == Note.Status.DISAGREED else Note.Status.OPEN
        note = Note(**same, status=status, withdrawn=note.withdrawn)
    note.version, note.language_check = version, None
    note.start, note.end = placed.start, placed.end
    return note


def _set(check: LanguageCheck, text: str, result: Proofreading, placed: list[Placed]) -> None:
    unsaved = [
        each.note for each in placed if not (each.note.version_id or each.note.language_check_id)
    ]
    for note in unsaved:
        note.language_check = check
    Note.objects.bulk_create(unsaved)
    check.text, check.detector, check.checked_at = text, result.detector, timezone.now()
    check.places = [[str(note.id), start, end] for note, start, end in placed]
    check.save()
    check.notes.filter(actions=None).exclude(id__in=[each.note.id for each in placed]).delete()
