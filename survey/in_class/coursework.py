"""A pupil's work on a study's assignment: their prompt and tutor, and what the study gets of it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from survey.design import Design
from survey.in_class import placing, questions
from survey.in_class.access import pupil_in
from survey.in_class.copying import copy_conversation
from survey.models import (
    ConsentedWork,
    InvitedPupil,
    Participant,
    Study,
    StudyAssignment,
    Trial,
    Version,
)
from survey.taking_part.assignment import PlannedTrial
from survey.taking_part.trials import wording_of
from tutor.for_studies import hooks
from tutor.models import ClassWork, Conversation, Submission
from tutor.models.conversation import NO_TUTOR
from tutor.pipeline.terms import Outcome
from tutor.web.forms import MAX_TITLE_CHARS
from tutor.web.refusals import OverLimit

DRAFT_FIRST = "Please write your first draft by yourself. Then the tutor can help you."

log = logging.getLogger(__name__)


def start(work: ClassWork, **_: Any) -> None:
    """It listens for `work_started`."""
    assignment = StudyAssignment.objects.filter(class_task=work.task_id).first()
    if assignment is None:
        return
    pupil = placing.locked(pupil_in(assignment.study_class, work.conversation.owner))
    version = placing.place(pupil)
    which = {"wave": assignment.wave, "task": assignment.task, "position": assignment.position}
    planned = next(each for each in pupil.planned_trials if which.items() <= each.items())
    _set_the_desk(work, version, PlannedTrial(**planned))
    if pupil.participant and pupil.study.status == Study.Status.OPEN:
        with _never_in_the_way():
            _begin_trial(pupil, pupil.participant.trials.get(**which), work)


def _set_the_desk(work: ClassWork, version: Version, planned: PlannedTrial) -> None:
    design, conversation = version.design, work.conversation
    work.given_text = conversation.task = wording_of(design, planned.task, planned.prompt)
    conversation.setup = version.setups.get(planned.condition, version.setup)
    has_tutor = planned.condition in version.setups
    conversation.condition = (
        design.arm_named(planned.condition).condition if has_tutor else NO_TUTOR
    )
    if has_tutor and design.layout == "within":  # the questions will name it
        conversation.title = f"{planned.label} · {conversation.title}"[:MAX_TITLE_CHARS]
    conversation.save(update_fields=["task", "setup", "condition", "title"])
    work.save(update_fields=["given_text"])


def _begin_trial(pupil: InvitedPupil, trial: Trial, work: ClassWork) -> None:
    """A pre-test that is written after the practice, with a teacher's extension, is no pre-test."""
    later = trial.participant.trials.filter(id__gt=trial.id).exclude(wave=trial.wave)
    if trial.finished_at or later.exclude(started_at=None).exists():
        return
    if trial.conversation:  # of a start that the pupil has deleted
        trial.conversation.delete()
    Trial.objects.filter(pk=trial.pk).update(started_at=timezone.now())
    ConsentedWork.objects.update_or_create(trial=trial, defaults={"work": work})
    questions.begin_wave(trial.participant, trial.wave)
    questions.note_progress(pupil)


def hand_in(submission: Submission, **_: Any) -> None:
    """It listens for `work_handed_in`. The first hand-in ends the trial: what follows may be the
    teacher's doing.
    """
    work = submission.work
    if not work.conversation.setup_id:
        return
    with _never_in_the_way():
        if trial := _copied_trial(work.conversation_id):
            _finish(trial, submission)
            ConsentedWork.objects.filter(work=work).delete()
            questions.note_progress(trial.participant.pupil)


def _finish(trial: Trial, submission: Submission) -> None:
    work, design = submission.work, trial.participant.version.design
    if trial.conversation and _locks_first_draft(design, trial.task):
        sent = trial.conversation.turns.exclude(draft="").values_list("draft", flat=True)
        trial.first_draft = sent.first() or submission.text
    exam = getattr(work.conversation, "exam", None)
    trial.due_at = exam.due_at if exam else None
    trial.final_draft, trial.finished_at = submission.text, submission.created_at
    trial.pastes = list(work.pastes.values_list("characters", flat=True))
    times = [each.ended_at - each.started_at for each in work.sittings.all()]
    seconds = round(sum(times, timedelta()).total_seconds())
    trial.active_seconds = seconds if times else None
    trial.save()
    writer = Participant.objects.filter(pk=trial.participant_id)
    writer.update(active_seconds=F("active_seconds") + seconds)


def _copied_trial(conversation_id: UUID) -> Trial | None:
    """With its conversation up to date. None unless the pupil consented before they started it."""
    consented = ConsentedWork.objects.filter(work__conversation__id=conversation_id)
    writers = Participant.objects.filter(id__in=consented.values("trial__participant"))
    # The lock of a withdrawal, so that nothing is copied after one.
    if not writers.update(last_seen_at=timezone.now()) or not (link := consented.first()):
        return None
    source = Conversation.objects.get(id=link.work.conversation_id)
    if source.condition != NO_TUTOR:
        copy_conversation(source, link.trial)
    return link.trial


def _locks_first_draft(design: Design, task_key: str) -> bool:
    return any(task.lock_first_draft for task in design.tasks if task.key == task_key)


@contextmanager
def _never_in_the_way() -> Iterator[None]:
    """A fault in the research copy must not cost a pupil their start or their hand-in."""
    try:
        with transaction.atomic():
            yield
    except Exception:
        log.exception("The research copy of a pupil’s work could not be updated")


class CourseworkHook(hooks.TurnHook):
    def admit(self) -> None:
        turn = self.turn
        if not turn.setup_id or turn.draft.strip() or turn.stage == "support":
            return
        assignments = StudyAssignment.objects.filter(
            class_task__work__conversation=turn.conversation
        )
        if (assignment := assignments.first()) is None:
            return
        design = placing.latest_version(assignment.study_class.study).design
        has_drafted = turn.conversation.turns.exclude(id=turn.id).exclude(draft="").exists()
        if _locks_first_draft(design, assignment.task) and not has_drafted:
            raise OverLimit(DRAFT_FIRST)

    def react(self, outcome: Outcome) -> None:
        consented = ConsentedWork.objects.filter(work__conversation=self.turn.conversation_id)
        if self.turn.setup_id and consented.exists():
            with transaction.atomic():
                _copied_trial(self.turn.conversation_id)
