"""The steps of a study, and a participant's way through them."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from survey.design import Design, Task
from survey.models import Participant, Study, Trial
from survey.models.study import new_code
from survey.taking_part import trials
from survey.taking_part.assignment import UNAIDED

OWN_CHOICE = ("age", "consent")  # nobody can take these steps for a participant
LAST = "debrief"


@dataclass(frozen=True)
class Step:
    key: str
    title: str
    kind: str
    task: str = ""
    position: int = 0


def steps_of(design: Design) -> list[Step]:
    opening = {
        "age": "Age",
        "consent": "Consent",
        "background": "Background",
        "introduction": "Introduction",
    }
    steps = [Step(kind, title, kind) for kind, title in opening.items()]
    for number, task in enumerate(design.tasks, 1):
        steps += _steps_of_task(design, task, number)
    if design.unaided:
        steps.append(Step("unaided", "Writing with no tutor", "unaided", UNAIDED, 1))
    return [*steps, Step(LAST, "Finished", LAST)]


def _steps_of_task(design: Design, task: Task, number: int) -> list[Step]:
    within = design.layout == "within"
    parts = {
        "draft": task.lock_first_draft and "first draft",
        "tutor": "conversation",
        "rating": design.ratings and "rating",
    }
    steps = [
        Step(
            f"{kind}:{task.key}:{position}",
            f"Task {number}, tutor {position}: {name}" if within else f"Task {number}: {name}",
            kind,
            task.key,
            position,
        )
        for position in ((1, 2, 3) if within else (1,))
        for kind, name in parts.items()
        if name
    ]
    questions = Step(f"questions:{task.key}", f"Task {number}: questions", "questions", task.key)
    return [*steps, questions] if design.questions else steps


def step_of(participant: Participant) -> Step:
    steps = steps_of(participant.version.design)
    return (
        steps[-1]
        if participant.finished_at
        else next((s for s in steps if s.key == participant.step), steps[0])
    )


def title_of(participant: Participant) -> str:
    return "Withdrawn" if participant.withdrawn_at else step_of(participant).title


def trial_of(participant: Participant, step: Step) -> Trial:
    return participant.trials.get(task=step.task, position=step.position)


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
    steps = steps_of(participant.version.design)
    following = steps[steps.index(step) + 1]
    if not Participant.objects.filter(pk=participant.pk, step=step.key, withdrawn_at=None).update(
        step=following.key
    ):
        return False
    participant.step = following.key
    if step.kind in ("tutor", "unaided"):
        trials.finish(trial_of(participant, step))
    _enter(participant, following)
    return True


def _enter(participant: Participant, step: Step) -> None:
    if step.kind in ("draft", "tutor", "unaided"):
        trials.start(trial_of(participant, step), with_tutor=step.kind == "tutor")
    elif step.kind == LAST:
        participant.finished_at = timezone.now()
        participant.save(update_fields=["finished_at"])
        release_code(participant)


def release_code(participant: Participant) -> str:
    """From now on the participant's pages show their completion code."""
    code = _studys_code(participant) or new_code()
    Participant.objects.filter(pk=participant.pk, completion_code="").update(completion_code=code)
    participant.refresh_from_db(fields=["completion_code"])
    return code_of(participant)


def code_of(participant: Participant) -> str:
    """Empty until it is released.

    Prolific takes only the study's code, even if that was added later.
    """
    return participant.completion_code and (
        _studys_code(participant) or participant.completion_code
    )


def _studys_code(participant: Participant) -> str:
    """A pilot is a study of its own on Prolific, so its people never get the code of the open
    study.
    """
    if participant.pilot and participant.study.status != Study.Status.PILOT:
        return "" if participant.completion_code else participant.version.design.completion_code
    return participant.study.working_design["completion_code"]
