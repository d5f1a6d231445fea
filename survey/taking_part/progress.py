"""The steps of a study, and a participant's way through them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils import timezone

from survey.design import Design, Task, Wave
from survey.editing.questionnaires.points import Point, asked_at
from survey.models import Participant, Sitting, Study, Trial
from survey.models.study import new_code
from survey.taking_part import enrolment, reminders, strata, trials, waves
from survey.taking_part.assignment import UNAIDED

OWN_CHOICE = ("age", "consent")  # nobody can take these steps for a participant
LAST = "debrief"
GATE = "wave"  # the kind of step at which a participant waits for a wave, and begins it
FINAL_TEXT = ("tutor", "alone", "unaided", "test")  # the kinds of step that end a trial
WRITING = ("draft", *FINAL_TEXT)


@dataclass(frozen=True)
class Step:
    key: str
    title: str
    kind: str
    task: str = ""
    position: int = 0
    wave: str = ""  # its key; empty in a study of one pass, and before and after the waves
    questionnaire: str = ""  # its key, and when it is asked
    moment: str = ""


def steps_for(participant: Participant) -> list[Step]:
    design = participant.version.design
    controls = {arm.name for arm in design.controls}
    trials = participant.trials.all() if controls else []
    alone = {(trial.task, trial.position) for trial in trials if trial.condition in controls}
    return steps_of(design, alone)


def steps_of(design: Design, alone: Collection[tuple[str, int]] = ()) -> list[Step]:
    """`alone` has the task and position of each trial that is in an arm with no tutor."""
    opening = {"age": "Age", "consent": "Consent", "background": "Background"}
    if design.layout == "within" or not alone:
        opening["introduction"] = "Introduction"  # only a tutor reads it
    steps = [Step(kind, title, kind) for kind, title in opening.items()]
    for wave in design.waves:
        steps += _steps_of_wave(design, wave, alone)
    if not design.waves:
        steps += _steps_of_one_pass(design, alone)
    return [*steps, Step(LAST, "Finished", LAST)]


def steps_at(design: Design, point: Point) -> list[Step]:
    """One for each questionnaire that is asked there."""
    moment, wave, task, position = point
    # The task goes by its number, which keeps the key short enough to store.
    number = ["", *(each.key for each in design.tasks)].index(task)
    place = [moment, *(str(part) for part in (number, position) if part)]
    return [
        Step(
            key=":".join(["questionnaire", each.key, *place]),
            title=f"Questionnaire: {each.title}",
            kind="questionnaire",
            task=task,
            position=position,
            wave=wave,
            questionnaire=each.key,
            moment=moment,
        )
        for each in asked_at(design, point)
    ]


def _steps_of_one_pass(design: Design, alone: Collection[tuple[str, int]]) -> list[Step]:
    steps = steps_at(design, Point("start"))
    for number, task in enumerate(design.tasks, 1):
        steps += _steps_of_task(design, task, number, alone)
    if design.unaided:
        steps.append(Step("unaided", "Writing with no tutor", "unaided", UNAIDED, 1))
    return steps + steps_at(design, Point("end"))


def _steps_of_wave(design: Design, wave: Wave, alone: Collection[tuple[str, int]]) -> list[Step]:
    steps = steps_at(design, Point("start", wave.key))
    for number, task in enumerate(design.tasks_in(wave), 1):
        if wave.tutor:
            steps += _steps_of_task(design, task, number, alone)
        else:
            title = f"Task {number}: writing with no tutor"
            steps.append(Step(f"test:{task.key}:1", title, "test", task.key, 1))
            steps += steps_at(design, Point("task", task=task.key))
    steps += steps_at(design, Point("end", wave.key))
    gate = Step(f"{GATE}:{wave.key}", f"{wave.title}: start", GATE, wave=wave.key)
    return [gate, *(_in_wave(step, wave) for step in steps)]


def _in_wave(step: Step, wave: Wave) -> Step:
    title = f"{wave.title}, {step.title[0].lower()}{step.title[1:]}"
    return replace(step, key=f"{step.key}@{wave.key}", title=title, wave=wave.key)


def _steps_of_task(
    design: Design, task: Task, number: int, alone: Collection[tuple[str, int]]
) -> list[Step]:
    within, steps = design.layout == "within", []
    noun = "text" if design.controls else "tutor"
    for position in range(1, len(design.arms) + 1) if within else [1]:
        where = f"Task {number}, {noun} {position}" if within else f"Task {number}"
        parts = _parts_of_trial(design, task, has_tutor=(task.key, position) not in alone)
        steps += [
            Step(f"{kind}:{task.key}:{position}", f"{where}: {name}", kind, task.key, position)
            for kind, name in parts.items()
        ]
        steps += steps_at(design, Point("trial", task=task.key, position=position))
    # The questions compare two tutors or more, or are about the participant's one.
    can_be_asked = len(design.tutors) > 1 if within else not alone
    if design.questions and can_be_asked:
        title = f"Task {number}: questions"
        steps.append(Step(f"questions:{task.key}", title, "questions", task.key))
    return steps + steps_at(design, Point("task", task=task.key))


def _parts_of_trial(design: Design, task: Task, has_tutor: bool) -> dict[str, str]:
    parts = {"draft": "first draft"} if task.lock_first_draft else {}
    if not has_tutor:
        return parts | {"alone": "writing with no tutor"}
    return parts | {"tutor": "conversation"} | ({"rating": "rating"} if design.ratings else {})


def step_of(participant: Participant) -> Step:
    steps = steps_for(participant)
    if participant.finished_at:
        return steps[-1]
    return next((step for step in steps if step.key == participant.step), steps[0])


def title_of(participant: Participant) -> str:
    return "Withdrawn" if participant.withdrawn_at else step_of(participant).title


def trial_of(participant: Participant, step: Step) -> Trial:
    return participant.trials.get(wave=step.wave, task=step.task, position=step.position)


def move_on(participant: Participant) -> bool:
    """A researcher skips the current step.

    What was written or answered in it stays. False if it cannot be skipped.
    """
    step = step_of(participant)
    return step.kind not in OWN_CHOICE and advance(participant, step)


@transaction.atomic
def advance(participant: Participant, step: Step) -> bool:
    """Leaves this step, if it is still the current one. So a second click skips nothing."""
    if step.kind == LAST:
        return False
    if step.kind == "background" and strata.needs_answers(participant.version.design):
        enrolment.give_slot(participant)
    steps = steps_for(participant)
    following = steps[steps.index(step) + 1]
    if not _go(participant, step, following):
        return False
    if step.kind in FINAL_TEXT:
        trials.finish(trial_of(participant, step))
    elif step.kind == GATE:
        participant.sittings.create(wave=step.wave)
        reminders.after_beginning_a_wave(participant)
    _enter(participant, following)
    return True


def catch_up(participant: Participant) -> Step:
    """What they do next: their step, once they are taken past the waves that are over for them.

    Call it before their visit is noted, or they would seem never to have been away.
    """
    step = step_of(participant)
    over = {each.wave.key for each in waves.schedule_of(participant) if each.is_over}
    if step.wave not in over:
        return step
    steps = steps_for(participant)
    following = next(later for later in steps[steps.index(step) :] if later.wave not in over)
    with transaction.atomic():
        if _go(participant, step, following):
            participant.sittings.filter(wave=step.wave).update(left_at=timezone.now())
            if step.kind in WRITING:
                trials.leave(trial_of(participant, step))
            _enter(participant, following)
    participant.refresh_from_db(fields=["step"])
    return step_of(participant)


def _go(participant: Participant, step: Step, following: Step) -> bool:
    still_there = Participant.objects.filter(pk=participant.pk, step=step.key, withdrawn_at=None)
    if not still_there.update(step=following.key):
        return False
    participant.step = following.key
    return True


def _enter(participant: Participant, step: Step) -> None:
    if step.kind in WRITING:
        trials.start(trial_of(participant, step), step.kind)
    elif step.kind in (GATE, LAST):
        _end_sitting(participant)


def _end_sitting(participant: Participant) -> None:
    """Somebody who missed the last wave, or left it, reads the debrief but has not finished."""
    design, now = participant.version.design, timezone.now()
    sitting = waves.latest_sitting(participant)
    if design.waves:
        if sitting is None or sitting.finished_at or sitting.left_at:
            return
        sitting.finished_at = now
        sitting.save(update_fields=["finished_at"])
    if sitting is None or sitting.wave == design.waves[-1].key:
        participant.finished_at = now
        participant.save(update_fields=["finished_at"])
    release_code(participant)


def release_code(participant: Participant) -> str:
    """From now on the participant's pages show their completion code.

    With waves it is that of the wave which they began last, so there is none before the first.
    """
    if participant.version.design.waves:
        if sitting := waves.latest_sitting(participant):
            unreleased = Sitting.objects.filter(pk=sitting.pk, completion_code="")
            unreleased.update(completion_code=_waves_code(sitting) or new_code())
        return code_of(participant)
    code = _studys_code(participant) or new_code()
    Participant.objects.filter(pk=participant.pk, completion_code="").update(completion_code=code)
    participant.refresh_from_db(fields=["completion_code"])
    return code_of(participant)


def code_of(participant: Participant) -> str:
    """Empty until it is released.

    Prolific takes only the study's code, even if that was added later.
    """
    if participant.version.design.waves:
        return code_of_sitting(waves.latest_sitting(participant))
    return participant.completion_code and (
        _studys_code(participant) or participant.completion_code
    )


def code_of_sitting(sitting: Sitting | None) -> str:
    if sitting is None or not sitting.completion_code:
        return ""
    return _waves_code(sitting) or sitting.completion_code


def _waves_code(sitting: Sitting) -> str:
    """By the same rules as a study's code."""
    participant = sitting.participant
    if participant.pilot and participant.study.status != Study.Status.PILOT:
        frozen = participant.version.design.wave_of(sitting.wave)
        return "" if sitting.completion_code else frozen.completion_code
    edited = participant.study.working_design.get("waves", [])
    return next((wave["completion_code"] for wave in edited if wave["key"] == sitting.wave), "")


def _studys_code(participant: Participant) -> str:
    """A pilot is a study of its own on Prolific, so its people never get the code of the open
    study.
    """
    if participant.pilot and participant.study.status != Study.Status.PILOT:
        return "" if participant.completion_code else participant.version.design.completion_code
    return participant.study.working_design["completion_code"]
