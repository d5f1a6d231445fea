"""The notes on the desk, as a turn is told them."""

from tutor.desk.features import SHOW_FIXES
from tutor.desk.notes import check_of, checked_notes, without_fixes
from tutor.desk.noting import NO_FAULT, span_of
from tutor.language.alignment import Span
from tutor.models import Conversation, Note
from tutor.pipeline.terms import Point


def points_of(conversation: Conversation, notes: list[Note], features: frozenset[str]) -> list[Point]:
    """`notes` are the latest version's. Those of a check take the place of its language notes."""
    check = check_of(conversation, features)
    kept = [note for note in notes if note.title not in NO_FAULT and not (check and note.kind == Note.Kind.LANGUAGE)]
    points = [_point(note, note.version.text, span_of(note), features) for note in kept if note.version]
    if check:
        points += [_point(note, check.text, Span(start, end), features) for note, start, end in checked_notes(check)]
    return points


def _point(note: Note, text: str, span: Span, features: frozenset[str]) -> Point:
    rule = " ".join(without_fixes(note.help)) if note.kind == Note.Kind.LANGUAGE else ""
    fix = note.fix if SHOW_FIXES in features else None
    return Point(note.kind, text, span, note.hint, note.status, str(note.id), rule, fix)
