"""Starting and finishing a trial.

Its conversation is made when the tutor opens, and closed when the trial ends.
"""

from django.utils import timezone

from survey.design import Design, Task
from survey.models import Trial
from survey.taking_part.assignment import UNAIDED
from survey.taking_part.presence import start_timing
from tutor.for_studies import actions
from tutor.models import Conversation


def task_of(trial: Trial) -> Task:
    return next(task for task in trial.participant.version.design.tasks if task.key == trial.task)


def prompt_of(trial: Trial) -> str:
    return wording_of(trial.participant.version.design, trial.task, trial.prompt)


def wording_of(design: Design, task_key: str, prompt: int) -> str:
    if design.unaided and task_key == UNAIDED:
        return design.unaided.prompt
    return next(task for task in design.tasks if task.key == task_key).prompts[prompt - 1]


def start(trial: Trial, kind: str) -> None:
    """`kind` is that of the step which begins."""
    start_timing(trial)
    trial.started_at = trial.started_at or timezone.now()
    if kind == "alone":  # they go on from their first draft, as they would with a tutor
        trial.final_draft = trial.final_draft or trial.first_draft
    elif kind == "tutor" and trial.participant.user and not trial.conversation:
        version = trial.participant.version
        trial.conversation = trial.participant.user.conversations.create(
            title=trial.label,
            condition=version.design.arm_named(trial.condition).condition,
            setup=version.setups[trial.condition],
            task=prompt_of(trial),
            rubric=task_of(trial).rubric,
            draft=trial.first_draft,
        )
    trial.save(update_fields=["started_at", "conversation", "final_draft"])


def leave(trial: Trial) -> None:
    """Its text is kept as it stands, and the tutor closes."""
    if trial.conversation:
        actions.close(trial.conversation)
        trial.final_draft = Conversation.objects.get(pk=trial.conversation.pk).draft
        trial.save(update_fields=["final_draft"])


def finish(trial: Trial) -> None:
    leave(trial)
    now = timezone.now()
    trial.finished_at = min(now, trial.due_at or now)
    trial.save(update_fields=["finished_at"])
