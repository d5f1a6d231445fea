"""The tutor's notes on a submission, which its teacher keeps, edits or strikes."""

import uuid
from collections.abc import Iterable

from django.db.models import Q
from pydantic import BaseModel

from tutor.classes.marking.access import beyond_the_text, pupil_of, task_of
from tutor.classes.marking.names import DOT, masked
from tutor.drafts.note_making import span_of
from tutor.language.alignment import Alignment
from tutor.language.spans import Span
from tutor.models import Comment, DraftVersion, Note, Submission, TutorReading


class TutorNote(BaseModel):
    kind: str
    title: str
    start: int  # in code points of the submission
    end: int
    text: str
    fix: str | None = None
    flaw: str = ""  # a terms.Flaw, for a doubt
    disputed: bool = False  # the pupil disagreed with it on their desk

    @classmethod
    def of(cls, note: Note, span: Span | None = None) -> "TutorNote":
        start, end = span or span_of(note)
        return cls(
            kind=note.kind,
            title=note.title,
            start=start,
            end=end,
            text=note.hint,
            fix=note.fix,
            flaw=note.flaw,
            disputed=note.status == Note.Status.DISAGREED,
        )

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def key(self) -> uuid.UUID:
        """The same whenever the tutor finds this again, so a decision stays with its note."""
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{self.kind}:{self.start}:{self.end}")

    def with_fix(self) -> "TutorNote":
        if self.fix is None or self.fix != self.fix.strip():  # a space cannot be seen in quotes
            return self
        advice = f"Try “{self.fix}”." if self.fix else "Try it without these words."
        return self.model_copy(update={"text": f"{self.text} {advice}", "fix": None})


def notes_on(
    submission: Submission, reading: TutorReading | None, comments: Iterable[Comment]
) -> list[TutorNote]:
    """Those already decided, then those of the pupil's desk, then the tutor's own reading."""
    if "tutor" not in beyond_the_text(submission.work):
        return []
    decided = [
        TutorNote(
            kind=each.kind, title=each.title, start=each.start, end=each.end, text=each.tutor_text
        )
        for each in comments
        if each.kind
    ]
    read = [TutorNote.model_validate(note) for note in reading.notes] if reading else []
    task, undecided = task_of(submission), [*_from_the_desk(submission), *read]
    if task.hide_names:  # a note on the spelling of a name would give it away
        shown = masked(submission.text, pupil_of(submission).name)
        undecided = [note for note in undecided if note.span.of(shown).strip(f"{DOT} ")]
    if task.school_class.show_fixes:
        undecided = [note.with_fix() for note in undecided]
    return one_to_a_passage([*decided, *undecided])


def _from_the_desk(submission: Submission) -> list[TutorNote]:
    """Those of the last feedback whose words the pupil left as they were."""
    up_to_it = Q(created_at__lte=submission.created_at) | Q(text=submission.text)
    version = submission.work.conversation.versions.filter(up_to_it).last()
    notes = list(version.notes.filter(withdrawn=False)) if version else []
    return standing_in(submission.text, version, notes) if version else []


def standing_in(text: str, version: DraftVersion, notes: list[Note]) -> list[TutorNote]:
    """Those of the version's notes whose words are in this text too."""
    if version.text == text:
        return [TutorNote.of(note) for note in notes]
    # An error may have been mended by a change beside its words, so the detector finds those anew.
    notes = [note for note in notes if note.kind != Note.Kind.LANGUAGE]
    if not notes:
        return []
    alignment = Alignment(version.text, text)
    return [TutorNote.of(note, span) for note in notes if (span := alignment.place(span_of(note)))]


def one_to_a_passage(notes: list[TutorNote]) -> list[TutorNote]:
    """Of each kind. The first stays."""
    kept: list[TutorNote] = []
    taken: dict[str, set[int]] = {}
    for note in notes:
        covered, positions = taken.setdefault(note.kind, set()), range(note.start, note.end)
        if positions and covered.isdisjoint(positions):
            covered.update(positions)
            kept.append(note)
    return kept
