"""Two versions of a draft: what changed in the words, the scores and the notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tutor.drafts.gathering import errors_in, still_at
from tutor.drafts.note_making import NO_FAULT, span_of, type_of
from tutor.drafts.notes import allowed_notes
from tutor.language.alignment import Alignment
from tutor.language.reworking import successor_of
from tutor.language.rubric_table import points
from tutor.language.scorer.terms import LanguageProfile
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.language.traits import in_order, trait_named
from tutor.models import DraftVersion, Note
from tutor.turns.scorer_queue import profile_of


class Piece(NamedTuple):
    kind: str  # same, removed or added
    text: str


class Figure(NamedTuple):
    name: str
    old: float | None
    new: float | None
    change: float | None  # None if the two cannot be compared


class NoteGroups(NamedTuple):
    dealt_with: list[Note]
    remaining: list[Note]
    new: list[Note]
    disagreed: list[Note]


@dataclass(frozen=True)
class Comparison:
    """For templates/tutor/desk/comparison.html."""

    old: DraftVersion
    new: DraftVersion
    pieces: list[Piece]
    score: Figure | None
    traits: list[Figure]
    notes: NoteGroups | None

    @property
    def words_added(self) -> int:
        return self._words("added")

    @property
    def words_removed(self) -> int:
        return self._words("removed")

    def _words(self, kind: str) -> int:
        return sum(
            any(map(str.isalnum, w))
            for piece in self.pieces
            if piece.kind == kind
            for w in piece.text.split()
        )


def compare(old: DraftVersion, new: DraftVersion, features: frozenset[str]) -> Comparison:
    alignment, scores = Alignment(old.text, new.text), "scores" in features
    before, now = (
        list(allowed_notes(each, features).exclude(title__in=NO_FAULT)) for each in (old, new)
    )
    return Comparison(
        old,
        new,
        pieces=[piece for piece in _pieces(alignment) if piece.text],
        score=_score(old, new) if scores else None,
        traits=_traits(_profile(old), _profile(new)) if scores else [],
        notes=_groups(before, now, alignment) if (before or now) and not new.notes_due else None,
    )


def _pieces(alignment: Alignment) -> Iterator[Piece]:
    at = 0
    for old, new in alignment.changes:
        yield Piece("same", alignment.new[at : new.start])
        yield Piece("removed", re.sub(r"\s+", _as_a_mark, old.of(alignment.old)))
        yield Piece("added", re.sub(r"(?<!\n)\n", "¶\n", new.of(alignment.new)))
        at = new.end
    yield Piece("same", alignment.new[at:])


def _as_a_mark(space: re.Match[str]) -> str:
    return " ¶ " if "\n" in space[0] else space[0]


def _score(old: DraftVersion, new: DraftVersion) -> Figure | None:
    if old.score is None and new.score is None:
        return None
    alike = old.rubric == new.rubric and (
        old.language_only == new.language_only or 0 in (old.score, new.score)
    )
    change = None
    if alike and old.score is not None and new.score is not None:
        change = points(new.score - old.score)
    scales = dict.fromkeys(str(each.out_of) for each in (old, new) if each.score is not None)
    name = "Score for your English," if new.language_only else "Score"
    return Figure(f"{name} out of {', then out of '.join(scales)}", old.score, new.score, change)


def _profile(version: DraftVersion) -> LanguageProfile | None:
    profile = profile_of(version.turn) if version.turn else None
    return None if profile is None or profile.too_short or profile.zero_reason else profile


def _traits(old: LanguageProfile | None, new: LanguageProfile | None) -> list[Figure]:
    if not (old and new) or old.scorer != new.scorer:
        return []
    shown = {
        key: (round(old.traits[key].value, 1), round(new.traits[key].value, 1))
        for key in in_order(new.traits)
    }
    return [
        Figure(trait_named(key).name, was, now, round(now - was, 1))
        for key, (was, now) in shown.items()
    ]


def _groups(before: list[Note], now: list[Note], alignment: Alignment) -> NoteGroups:
    """The text decides, whatever the learner marked as done."""
    groups, again = NoteGroups([], [], [], []), set()
    errors = errors_in(before)
    for note in before:
        if note.kind == Note.Kind.LANGUAGE:
            span = _untouched(note, alignment.old, alignment.new)
            there = alignment.follow(span_of(note))
        else:
            span = still_at(note, alignment, errors)
            there = span or successor_of(span_of(note), alignment)
        twins = [
            each
            for each in now
            if there and there.shared_with(span_of(each)) and _alike(each, note)
        ]
        again.update(twins)
        if not (span or twins):
            groups.dealt_with.append(note)
        elif any(each.status == Note.Status.DISAGREED for each in (note, *twins)):
            groups.disagreed.append(note)
        else:
            groups.remaining.append(note)
    for note in now:
        if note not in again:
            is_error = note.kind == Note.Kind.LANGUAGE
            was_there = is_error and _untouched(note, alignment.new, alignment.old)
            fresh = groups.remaining if was_there else groups.new
            (groups.disagreed if note.status == Note.Status.DISAGREED else fresh).append(note)
    return groups


def _alike(one: Note, other: Note) -> bool:
    """A model may give one flaw another name each time, so any two doubts are alike."""
    return one.kind == other.kind == Note.Kind.REASONING or type_of(one) == type_of(other)


def _untouched(note: Note, text: str, other: str) -> Span | None:
    """Its sentence, if the other text has it too.

    An error there is neither mended nor new, whichever check saw it.
    """
    sentence = sentence_around(span_of(note), text)
    return sentence if sentence.of(text) in other else None
