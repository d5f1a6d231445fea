"""One simulated pupil's work on one assignment, from its start to its returned mark."""

from datetime import datetime, timedelta
from random import Random

from tutor.classes.demo.material import HEADING, RUBRIC, Topic, essay
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.models import (
    ClassTask,
    ClassWork,
    Comment,
    Conversation,
    Mark,
    Membership,
    Note,
    RevisionRequest,
    TutorReading,
)

USUAL_LEVEL = {"Opinion": 3.2, "Evidence": 2.0, "Organisation": 2.9, "Language": 2.6}
TUTORS_ERRORS = (0, 0, 0, 0, 0, 1, 1, 1, -1)  # in levels, so that it leans a little high
NO_MODEL = "Simulated proposal: no model read this text."
COMMENTS = ("A clear start: I know what you think.", "Can you say why in this sentence too?")
CLOSING_WORD = "Simulated closing word: next time, give each reason an example."


class SimulatedWork:
    def __init__(self, task: ClassTask, topic: Topic, pupil: Membership, number: int) -> None:
        self.task, self.pupil, self.number = task, pupil, number
        self.text, self.notes = essay(topic, number)
        self._random = Random(f"{topic.title} {number}")
        ability = Random(number).uniform(-1.1, 1.1)
        self.levels = {
            name: _level(usual + ability + self._random.uniform(-0.5, 0.5))
            for name, usual in USUAL_LEVEL.items()
        }
        conversation = Conversation.objects.create(
            owner=pupil.pupil,
            title=task.title,
            task=task.whole_text,
            rubric=task.rubric,
            word_target=task.words or 0,
            draft=self.text,
        )
        given = {"given_text": task.whole_text, "given_rubric": task.rubric}
        self.work = ClassWork.objects.create(
            conversation=conversation, task=task, membership=pupil, **given
        )

    def leave_unfinished(self, at: datetime) -> None:
        unfinished = self.text.rpartition("\n\n")[0]
        self._conversation_changed(at, draft=unfinished)

    def hand_in(self, at: datetime) -> None:
        """Its reading is stored as finished, so no model is ever asked for one."""
        started_at = at - timedelta(minutes=self._random.randint(15, 45))
        self.work.sittings.create(started_at=started_at, ended_at=at)
        late = self.task.due_at is not None and at > self.task.due_at
        self.submission = self.work.submissions.create(
            number=1, text=self.text, created_at=at, late=late
        )
        proposals = {
            name: {"score": _level(level + self._random.choice(TUTORS_ERRORS)), "reason": NO_MODEL}
            for name, level in self.levels.items()
        }
        TutorReading.objects.create(
            submission=self.submission,
            notes=[note.model_dump() for note in self.notes],
            rubric=self.task.rubric,
            proposals=proposals,
            errors_due=False,
            levels_due=False,
            due_at=None,
        )
        self._conversation_changed(at)

    def paste(self) -> None:
        size = len(self.text) - len(HEADING)
        self.work.pastes.create(key="1", characters=size, created_at=self.submission.created_at)

    def mark(self, returned_at: datetime | None = None) -> None:
        teacher, name = self.task.school_class.teacher, self.task.school_class.teacher_name
        mark = Mark.objects.create(
            submission=self.submission,
            rubric=self.task.rubric,
            levels=self.levels,
            set_by=dict.fromkeys(self.levels, teacher.pk),
            total=RUBRIC.total(self.levels),
            closing_word=CLOSING_WORD,
            revision=1,
            marked_by=teacher,
            teacher_name=name,
            returned_at=returned_at,
        )
        by_teacher = {"author": teacher, "teacher_name": name}
        start, end = sentence_around(Span(len(HEADING), len(HEADING) + 1), self.text)
        own = COMMENTS[self.number % len(COMMENTS)]
        mark.comments.create(start=start, end=end, text=own, **by_teacher)
        for note in self.notes:
            is_struck = note.kind == Note.Kind.REASONING and self.number % 5 == 0
            mark.comments.create(
                **note.model_dump(include={"start", "end", "kind", "title", "text"}),
                key=note.key,
                status=Comment.Status.STRUCK if is_struck else Comment.Status.KEPT,
                tutor_text=note.text,
                **by_teacher,
            )

    def reply(self) -> None:
        self.submission.mark.replies.create(text="Simulated reply: is one example enough?")

    def ask_for_revision(self, due_at: datetime) -> None:
        RevisionRequest.objects.create(
            submission=self.submission,
            note="Please add an example to your second paragraph.",
            due_at=due_at,
            asked_by=self.task.school_class.teacher,
        )

    def _conversation_changed(self, at: datetime, **fields: str) -> None:
        Conversation.objects.filter(id=self.work.conversation_id).update(updated_at=at, **fields)


def _level(value: float) -> int:
    return max(1, min(4, round(value)))
