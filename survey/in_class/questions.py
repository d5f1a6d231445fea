"""Which of the study's questions a pupil can answer now, and how far their participant is.

The coursework sets the pace, and never waits for an answer.
"""

from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from survey.in_class import placing
from survey.models import InvitedPupil, Participant, Study, StudyAssignment, Trial
from survey.taking_part import progress, waves
from survey.taking_part.progress import Step
from tutor.for_studies import statuses
from tutor.models import Membership

# The consent page, the coursework and the pupil's own profile take their place.
NOT_ASKED = (*progress.OWN_CHOICE, "introduction", *progress.WRITING, progress.GATE, progress.LAST)
ABOUT_TUTORS = ("rating", "questions")

TrialKey = tuple[str, str, int]


def due_step(pupil: InvitedPupil) -> Step | None:
    participant = pupil.participant
    is_on = pupil.study.status == Study.Status.OPEN and pupil.study_class.left_at is None
    if participant is None or not is_on:
        return None
    trials = {_key(trial): trial for trial in participant.trials.all()}
    steps = progress.steps_for(participant)
    for step in _reached(pupil, participant, steps):
        is_open = step.kind not in NOT_ASKED and step.key not in pupil.steps_answered
        if is_open and _can_be_asked(step, steps[steps.index(step) :], trials):
            return step
    return None


def _key(of: Step | Trial | StudyAssignment) -> TrialKey:
    return of.wave, of.task, of.position


def _reached(pupil: InvitedPupil, participant: Participant, steps: list[Step]) -> Iterator[Step]:
    """Up to coursework that is still to do or a wave that has not opened, less missed waves."""
    awaited, now = _awaited_work(pupil), timezone.now()
    schedule = {standing.wave.key: standing for standing in waves.schedule_of(participant)}
    for step in steps:
        standing = schedule.get(step.wave)
        if standing and not standing.span.has_opened(now):
            return
        if step.kind in progress.WRITING and _key(step) in awaited:
            return
        if not (standing and standing.state == waves.State.MISSED):
            yield step


def _awaited_work(pupil: InvitedPupil) -> set[TrialKey]:
    """The assignments that they have not handed in, and still can."""
    study_class, now = pupil.study_class, timezone.now()
    assignments = study_class.assignments.select_related("class_task")
    keys = {assignment.class_task: _key(assignment) for assignment in assignments}
    member = Membership.objects.filter(school_class=study_class.school_class, pupil=pupil.user)
    return {
        keys[status.task]
        for status in statuses(keys, member).values()
        if status.submission is None and not status.deadline.is_closed(now)
    }


def is_over(pupil: InvitedPupil) -> bool:
    """They have done the coursework and the questions, so the debrief can change neither."""
    if not pupil.planned_trials or _awaited_work(pupil):
        return False
    schedule = waves.schedule_of(pupil.participant) if pupil.participant else []
    return due_step(pupil) is None and all(each.state != waves.State.WAITING for each in schedule)


def _can_be_asked(step: Step, onward: list[Step], trials: dict[TrialKey, Trial]) -> bool:
    if step.kind == "background":
        return True
    begun = [
        trial
        for later in onward
        if later.kind in progress.FINAL_TEXT
        and (trial := trials.get(_key(later)))
        and trial.started_at
    ]
    if step.wave and any(trial.wave != step.wave for trial in begun):
        return False
    if step.kind not in ABOUT_TUTORS and any(trial.condition for trial in begun):
        return False  # an answer after more treatment would measure something else
    if not step.task:
        return True
    asked_about = [
        trial
        for trial in trials.values()
        if (trial.wave, trial.task) == (step.wave, step.task)
        and step.position in (0, trial.position)
    ]
    return bool(asked_about) and all(trial.finished_at for trial in asked_about)


@transaction.atomic
def note_answered(pupil: InvitedPupil, step: Step) -> None:
    pupil = placing.locked(pupil)
    if pupil.participant is None or step.key in pupil.steps_answered:
        return
    pupil.steps_answered.append(step.key)
    pupil.save(update_fields=["steps_answered"])
    placing.place(pupil)  # their stratum is known now
    begin_wave(pupil.participant, step.wave)
    note_progress(pupil)


def begin_wave(participant: Participant, wave: str) -> None:
    if wave and participant.sittings.get_or_create(wave=wave)[1]:
        unfinished = participant.sittings.filter(finished_at=None, left_at=None)
        unfinished.exclude(wave=wave).update(left_at=timezone.now())


def note_progress(pupil: InvitedPupil) -> None:
    """The step that the roster shows, and which waves they have finished."""
    if (participant := pupil.participant) is None:
        return
    now, steps = timezone.now(), _steps_left(pupil, participant)
    participant.sittings.filter(finished_at=None, left_at=None).exclude(
        wave__in={step.wave for step in steps}
    ).update(finished_at=now)
    Participant.objects.filter(pk=participant.pk).update(
        step=steps[0].key if steps else progress.LAST,
        finished_at=None if steps else participant.finished_at or now,
        last_seen_at=now,
    )


def _steps_left(pupil: InvitedPupil, participant: Participant) -> list[Step]:
    """From the wave that they are in. A questionnaire whose time has passed holds nobody back."""
    trials = {_key(trial): trial for trial in participant.trials.all()}
    steps, sitting = progress.steps_for(participant), participant.sittings.last()
    first = next(
        index for index, step in enumerate(steps) if sitting is None or step.wave == sitting.wave
    )

    def is_left(index: int, step: Step) -> bool:
        if step.kind in progress.FINAL_TEXT:
            return _key(step) not in trials or not trials[_key(step)].finished_at
        if step.kind == progress.GATE:
            return sitting is None or step.wave != sitting.wave
        if step.kind in NOT_ASKED or step.key in pupil.steps_answered:
            return False
        return step.kind in ABOUT_TUTORS or _can_be_asked(step, steps[index:], trials)

    return [step for index, step in enumerate(steps) if index >= first and is_left(index, step)]
