"""The tutor's notes on a version: the new ones, those that still stand from before, and the order
of all.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from tutor.drafts.note_kinds import KINDS
from tutor.drafts.note_making import NO_FAULT, STRENGTH, note_on, span_of
from tutor.language.alignment import Alignment
from tutor.language.reworking import stands_at
from tutor.language.spans import Span
from tutor.models import Note
from tutor.pipeline.terms import Outcome

PRAISE_SPACING = (5, 6)  # as NoteKind.spacing


def gathered(text: str, outcome: Outcome, kinds: list[str], standing: list[Note]) -> list[Note]:
    """All that are not in `standing` are unsaved.

    Only notes of these kinds are made, so no others leave a trace.
    """
    fresh = []
    for kind in kinds:
        for note in KINDS[kind].make(text, outcome):
            note.kind = kind
            fresh.append(note)
    # A fresh note replaces one that was only carried over, but never one that the learner has seen
    # here or refused.
    notes = [note for note in standing if note.version_id or note.status == Note.Status.DISAGREED]
    for note in [*fresh, *(note for note in standing if note not in notes)]:
        if _has_room(note, notes):
            notes.append(note)
    return ranked(notes)


def _has_room(note: Note, notes: list[Note]) -> bool:
    same_kind = [each for each in notes if each.kind == note.kind]
    if any(span_of(note).shared_with(span_of(each)) for each in same_kind):
        return False
    return sum(each.status == Note.Status.OPEN for each in same_kind) < KINDS[note.kind].most_open


def carried_over(notes: list[Note], alignment: Alignment) -> list[Note]:
    """Copies for the next version.

    A language error is found again, but a model may not ask its question twice.
    """
    copies, errors = [], errors_in(notes)
    for note in notes:
        waits = note.status == Note.Status.OPEN and note.title not in NO_FAULT
        stands = note.kind != Note.Kind.LANGUAGE and (waits or note.status == Note.Status.DISAGREED)
        if stands and (span := still_at(note, alignment, errors)):
            same = {
                name: getattr(note, name)
                for name in ("kind", "title", "flaw", "hint", "help", "status", "withdrawn")
            }
            copies.append(note_on(span, alignment.new, **same))
    return copies


def still_at(note: Note, alignment: Alignment, errors: Sequence[Span] = ()) -> Span | None:
    """Where a note of the tutor's still applies in the new text.

    None if the learner has dealt with it.
    """
    return stands_at(span_of(note), alignment, errors, settled=note.status == Note.Status.DISAGREED)


def errors_in(notes: Iterable[Note]) -> list[Span]:
    return [span_of(note) for note in notes if note.kind == Note.Kind.LANGUAGE]


def ranked(notes: list[Note]) -> list[Note]:
    """Each kind keeps the order that it has here."""
    seen: Counter[tuple[bool, tuple[float, float]]] = Counter()
    positions = {}
    for note in notes:
        settled = note.status != Note.Status.OPEN
        first, apart = spacing = _spacing_of(note)
        positions[note] = settled, first + apart * seen[settled, spacing]
        seen[settled, spacing] += 1
    in_order = sorted(notes, key=positions.__getitem__)
    for rank, note in enumerate(in_order):
        note.rank = rank
    return in_order


def _spacing_of(note: Note) -> tuple[float, float]:
    return PRAISE_SPACING if note.title == STRENGTH else KINDS[note.kind].spacing
