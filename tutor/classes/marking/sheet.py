"""A mark as the marking screen holds it: a set of fields, each of which is saved by itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tutor.classes.marking.access import beyond_the_text, pupil_of, rubric_key_of, task_of
from tutor.classes.marking.notes import TutorNote, notes_on
from tutor.language.rubric_table import RubricTable
from tutor.models import Comment, Mark, MarkReply, Submission, TutorReading
from tutor.models.rubric import rubric_table

CLOSING, LEVEL, COMMENT = "closing", "level:", "comment:"  # the last two are followed by a name

Json = dict[str, Any]


@dataclass
class Sheet:
    """It reads each thing once, so make a new one after a change."""

    submission: Submission

    @cached_property
    def mark(self) -> Mark:
        """An unsaved one until a teacher changes something."""
        stored = Mark.objects.filter(submission=self.submission).first()
        mark = stored or Mark(submission_id=self.submission.id)
        if not (mark.levels or mark.returned_at):  # until then it follows a change of rubric
            mark.rubric = rubric_key_of(self.submission)
        return mark

    @cached_property
    def rubric(self) -> RubricTable:
        return rubric_table(self.mark.rubric)

    @cached_property
    def comments(self) -> dict[str, Comment]:
        """By field."""
        stored = Comment.objects.filter(mark__submission=self.submission)
        return {COMMENT + comment.key.hex: comment for comment in stored}

    @cached_property
    def reading(self) -> TutorReading | None:
        if "tutor" not in beyond_the_text(self.submission.work):
            return None
        return TutorReading.objects.filter(submission=self.submission).first()

    @cached_property
    def notes(self) -> dict[str, TutorNote]:
        """By the field that holds the teacher's decision."""
        notes = notes_on(self.submission, self.reading, self.comments.values())
        return {COMMENT + note.key.hex: note for note in notes}

    @cached_property
    def fields(self) -> Json:
        """An empty one is left out."""
        fields: Json = {LEVEL + name: score for name, score in self.mark.levels.items()}
        if self.mark.closing_word:
            fields[CLOSING] = self.mark.closing_word
        for field, each in self.comments.items():
            span = {"start": each.start, "end": each.end}
            fields[field] = span | {"status": each.status, "text": each.text}
        return fields

    def state(self) -> Json:
        """For the page."""
        shown = {"kind", "title", "start", "end", "text", "disputed"}
        return {
            "revision": self.mark.revision,
            "rubric": self.mark.rubric,
            "returned": self.mark.returned_at is not None,
            "teacher": self.mark.teacher_name,
            "total": self.mark.total,
            "fields": self.fields,
            "authors": {each.key.hex: each.teacher_name for each in self.comments.values()},
            "notes": [
                {"key": note.key.hex, **note.model_dump(include=shown)}
                for note in self.notes.values()
            ],
            "tutor": self._tutor(),
            "replies": self._replies(),
        }

    def _tutor(self) -> Json:
        reading = self.reading
        if reading is None:
            return {"is_reading": False, "proposals": [], "no_proposal": ""}
        proposals = reading.proposals if reading.rubric == self.mark.rubric else {}
        return {
            "is_reading": reading.due_at is not None and (reading.errors_due or not reading.tries),
            "proposals": [{"criterion": name, **each} for name, each in proposals.items()],
            "no_proposal": reading.no_proposal,
        }

    def _replies(self) -> list[Json]:
        hidden = task_of(self.submission).hide_names
        pupil = "The pupil" if hidden else pupil_of(self.submission).name
        return [
            {
                "who": reply.teacher_name or pupil,
                "comment": reply.comment_key and reply.comment_key.hex,
                "text": reply.text,
            }
            for reply in MarkReply.objects.filter(mark__submission=self.submission)
        ]
