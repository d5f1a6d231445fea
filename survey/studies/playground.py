"""One draft through all of a design's arms, as ordinary turns in a researcher's conversations."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.design import Arm, Design, Task
from survey.editing import rules
from survey.models import PlaygroundRun, Study
from survey.studies import budget, setups, versions
from tutor.for_studies import actions, day_is_spent, shipped, until_tomorrow
from tutor.models import Conversation, Disclosure, Setup, StepRecord, Turn
from tutor.models.turn import ACTIVE

RUNS_PER_DAY = 100  # for each researcher


@dataclass(frozen=True)
class ArmResult:
    turn: Turn
    steps: list[StepRecord]

    @property
    def is_running(self) -> bool:
        return self.turn.status in ACTIVE

    @property
    def calls(self) -> int:
        return sum(bool(step.prompt) for step in self.steps)

    @property
    def prompt_tokens(self) -> int | None:
        return _total([step.prompt_tokens for step in self.steps])

    @property
    def completion_tokens(self) -> int | None:
        return _total([step.completion_tokens for step in self.steps])

    @property
    def first_word_ms(self) -> int | None:
        """Without the time in line, since the arms of one run can queue behind each other."""
        waited = self.turn.first_word_ms
        return None if waited is None else max(0, waited - self.turn.queue_ms)

    @property
    def reply_ms(self) -> int | None:
        return max((step.ended_ms for step in self.steps if step.name == "reply"), default=None)


def _total(counts: list[int | None]) -> int | None:
    """A server that reports no usage gives no total, not zero."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def last_run(study: Study, researcher: User) -> list[ArmResult]:
    run = study.playground_runs.filter(researcher=researcher).last()
    if run is None:
        return []
    turns = Turn.objects.filter(setup__base=run.setup_id).select_related("setup").order_by("setup")
    return [ArmResult(turn, list(turn.steps.all())) for turn in turns.prefetch_related("steps")]


def start(study: Study, researcher: User, task: Task, draft: str, message: str) -> None:
    """Raises Refused. The arms are those of the design as it is saved now."""
    design = versions.working_design(study)
    if reasons := _obstacles(study, design, researcher):
        raise versions.Refused(" ".join(reasons))
    writing = {"task": task.prompts[0], "rubric": task.rubric, "draft": draft}
    for conversation in _conversations(study, design, researcher, writing):
        # Words of danger get the help contacts once. Each arm must meet them as new.
        Disclosure.objects.filter(
            conversation__setup__base__playground_run__researcher=researcher
        ).delete()
        actions.submit(conversation, None, key="playground", message=message, **writing)
        # It takes no more messages, which no limit would count. Its one turn runs on.
        Conversation.objects.filter(pk=conversation.pk).update(closed_at=timezone.now())


def _obstacles(study: Study, design: Design, researcher: User) -> list[str]:
    today = researcher.playground_runs.filter(created_at__date=timezone.localdate())
    if any(result.is_running for result in last_run(study, researcher)):
        return ["Your last draft is still being answered. Wait until it ends."]
    if today.count() >= RUNS_PER_DAY:
        return [f"You have tried {RUNS_PER_DAY} drafts today. Try again in {until_tomorrow()}."]
    if budget.is_spent(study):
        return ["The study’s token budget is spent. Raise it on the overview."]
    if day_is_spent():
        return [f"The site’s token budget for today is spent. Try again in {until_tomorrow()}."]
    faults = [str(fault) for fault in rules.faults(design) if fault.path.startswith("arms")]
    return faults or versions.why_arms_cannot_run(design)


@transaction.atomic
def _conversations(
    study: Study, design: Design, researcher: User, writing: dict[str, str]
) -> list[Conversation]:
    own = [_setup_of(design, arm) for arm in design.tutors]
    base = setups.save_setups(Setup(prompts={}), own)
    PlaygroundRun.objects.create(study=study, researcher=researcher, setup=base)
    return [
        researcher.conversations.create(
            title=arm.name, condition=arm.condition, setup=setup, **writing
        )
        for arm, setup in zip(design.tutors, own, strict=True)
    ]


def _setup_of(design: Design, arm: Arm) -> Setup:
    """With the real wait, and no memory of other runs. The standard prompts need no freezing."""
    setup, standard = setups.setup_for(design, arm), shipped().texts
    setup.even_wait = False
    setup.desk = [feature for feature in setup.desk if feature != "memory"]
    setup.prompts = {
        name: text for name, text in setup.prompts.items() if text != standard.get(name)
    }
    return setup
