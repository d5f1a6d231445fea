"""The notes of a version: the new ones, those that still stand from before, and their order."""

from collections import Counter

from tutor.desk.noting import NO_FAULT, STRENGTH, language_notes, note_on, span_of, tutor_notes
from tutor.language.alignment import Alignment, Span
from tutor.language.reworking import is_reworked
from tutor.language.slip_help import LESSONS
from tutor.language.slips import LIGHT, Slip
from tutor.models import Note
from tutor.pipeline.terms import Outcome

MAX_TUTOR_NOTES = 8  # of each kind
# Where a group's first note stands, and how far apart its notes are. So the first few mix kinds, ideas first.
REASONING, EVIDENCE, LANGUAGE, PRAISE, LITTLE = (0, 3), (1, 3), (2, 2.5), (5, 6), (1000, 1)


def gathered(text: str, slips: list[Slip], outcome: Outcome, kinds: list[str], standing: list[Note]) -> list[Note]:
    """All that are not in `standing` are unsaved. Only notes of these kinds are made, so no others leave a trace."""
    disagreed = [note for note in standing if note.status == Note.Status.DISAGREED]
    fresh = [note for note in tutor_notes(text, outcome) if note.kind in kinds]
    if Note.Kind.LANGUAGE in kinds and all(note.kind != Note.Kind.LANGUAGE for note in standing if note.version_id):
        fresh += language_notes(text, slips, disagreed)
    # A fresh note replaces one that was only carried over, but never one that the learner has seen here or refused.
    notes = [note for note in standing if note.version_id or note.status == Note.Status.DISAGREED]
    for note in [*fresh, *(note for note in standing if note not in notes)]:
        if note.kind == Note.Kind.LANGUAGE or _has_room(note, notes):
            notes.append(note)
    return _ranked(notes)


def _has_room(note: Note, notes: list[Note]) -> bool:
    same_kind = [each for each in notes if each.kind == note.kind]
    if any(span_of(note).shared_with(span_of(each)) for each in same_kind):
        return False
    return sum(each.status == Note.Status.OPEN for each in same_kind) < MAX_TUTOR_NOTES


def carried_over(notes: list[Note], alignment: Alignment, slips: list[Slip]) -> list[Note]:
    """Copies for the next version. A slip is found again, but a model may not ask its question twice."""
    copies = []
    for note in notes:
        waits = note.status == Note.Status.OPEN and note.kind != Note.Kind.LANGUAGE and note.title not in NO_FAULT
        if (waits or note.status == Note.Status.DISAGREED) and (span := still_at(note, alignment, slips)):
            same = {name: getattr(note, name) for name in ("kind", "title", "hint", "help", "status")}
            copies.append(note_on(span, alignment.new, **same))
    return copies


def still_at(note: Note, alignment: Alignment, slips: list[Slip]) -> Span | None:
    """Where the note still applies in the new text, whose slips these are. None if the learner has dealt with it."""
    span = alignment.follow(span_of(note))
    if span is None:
        return None
    if note.kind == Note.Kind.LANGUAGE:
        return next(filter(span.shared_with, (Span(s.start, s.end) for s in slips if s.kind == note.title)), None)
    if note.status == Note.Status.DISAGREED and span.of(alignment.new) == note.quote:
        return span
    return None if is_reworked(span_of(note), alignment) else span


def _ranked(notes: list[Note]) -> list[Note]:
    language = [note for note in notes if note.kind == Note.Kind.LANGUAGE]
    in_order = [note for note in notes if note.kind != Note.Kind.LANGUAGE] + _one_of_each_first(language)
    seen: Counter[tuple[bool, tuple[float, float]]] = Counter()
    places = {}
    for note in in_order:
        settled, (first, apart) = group = note.status != Note.Status.OPEN, _group_of(note)
        places[note] = settled, first + apart * seen[group]
        seen[group] += 1
    ranked = sorted(notes, key=places.__getitem__)
    for rank, note in enumerate(ranked):
        note.rank = rank
    return ranked


def _group_of(note: Note) -> tuple[float, float]:
    if note.kind == Note.Kind.LANGUAGE:
        return LITTLE if note.title in LIGHT else LANGUAGE
    return REASONING if note.kind == Note.Kind.REASONING else PRAISE if note.title == STRENGTH else EVIDENCE


def _one_of_each_first(notes: list[Note]) -> list[Note]:
    """A kind that comes back matters more than a single slip."""
    counts, kinds = Counter(note.title for note in notes), list(LESSONS)

    def place(note: Note) -> tuple[int, bool, int]:
        earlier = sum(each.title == note.title and each.start < note.start for each in notes)
        return earlier, counts[note.title] < 2, kinds.index(note.title) if note.title in kinds else len(kinds)

    return sorted(notes, key=place)
