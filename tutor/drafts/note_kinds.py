"""The kinds of note. The desk, the downloads and the ranking all learn of a kind here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tutor.drafts import note_making
from tutor.models import Note
from tutor.pipeline.terms import MAX_DOUBTS, Outcome


@dataclass(frozen=True)
class NoteKind:
    label: str  # on the desk
    make: Callable[[str, Outcome], Iterable[Note]]  # from the draft, after Get feedback
    download_label: str = ""  # if it differs
    icon: str = "M2.5 3.5h11v7h-6l-3 2.5v-2.5h-2z"  # an SVG path, in a box of 16 by 16
    most_open: int = 8
    # The rank of its first note, and how far apart its notes are. So the first few mix kinds,
    # ideas first.
    spacing: tuple[float, float] = (1, 3)


KINDS: dict[str, NoteKind] = {
    Note.Kind.LANGUAGE: NoteKind(
        "Language",
        lambda text, outcome: [],  # they follow the draft: see language_notes.py
        icon="m2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
        spacing=(2, 2.5),
    ),
    Note.Kind.REASONING: NoteKind(
        "Thinking",
        note_making.reasoning_notes,
        download_label="Reasoning",
        icon="M1.5 8a6.5 6.5 0 0 0 13 0 6.5 6.5 0 0 0-13 0M6.2 6.4A1.8 1.8 0 1 1 8 8.2v.9m0 2.2v.1",
        most_open=MAX_DOUBTS,
        spacing=(0, 3),
    ),
    Note.Kind.EVIDENCE: NoteKind(
        "Score",
        note_making.evidence_notes,
        download_label="Feedback",
        icon="M2.5 7a4.5 4.5 0 0 0 9 0 4.5 4.5 0 0 0-9 0zM10.5 10.5 14 14",
    ),
}
