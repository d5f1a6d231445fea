"""A running turn's reads and writes.

Each write names its attempt, so one that was replaced can change nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from tutor.backends.database import storable
from tutor.llm.calls import Message
from tutor.models import Disclosure, StepRecord, Turn
from tutor.models.setup import scorer_for
from tutor.pipeline import danger
from tutor.pipeline.journal import Step
from tutor.pipeline.terms import Exercise, Profile, Request
from tutor.safeguarding.door import disclosures_around
from tutor.turns.limits.tokens import count_tokens
from tutor.turns.treatment import changes_since

# An attempt counts `seq` up by one for each change, and saves it only now and then. A change of
# status jumps by this much, so it passes every frame that the attempt sent, even if its process
# died before saving.
STRIDE = 1_000_000
HISTORY_TURNS = 100  # more than a prompt has room for
HEARD_TURNS = 5
EXERCISE_TURNS = 3


def move(turns: QuerySet[Turn], status: str, **changes: Any) -> bool:
    """Every change of status goes through here."""
    afresh = {"seq": F("seq") + STRIDE, "working": [], "place": 0, "heartbeat_at": timezone.now()}
    return bool(turns.update(status=status, **afresh, **changes))


def claim(turn_id: UUID, model: str, prompt_version: str) -> Turn | None:
    """Of several callers, one gets the turn.

    The model or prompts may have changed since: a study's turn says so.
    """
    turns = Turn.objects.filter(id=turn_id)
    changes = {
        "attempt": F("attempt") + 1,
        "tries": F("tries") + 1,
        "first_word_ms": None,
        "shown_wait_ms": None,
    }
    with transaction.atomic():
        if not move(turns.filter(status="queued"), "running", reply="", **changes):
            return None
        turns.filter(setup=None).update(model=model, prompt_version=prompt_version)
        turn = turns.select_related("setup").get()
    if turn.setup and (differing := changes_since(turn.setup)):
        turn.model, turn.pipeline_changes = turn.setup.answers_with.model, " ".join(differing)
        turns.update(model=turn.model, pipeline_changes=turn.pipeline_changes)
    return turn


def request_of(turn: Turn) -> Request:
    earlier = turn.answered_before()
    # A model must not answer a disclosure later, and an endpoint's filter would refuse every prompt
    # that held one.
    newest_first = earlier.exclude(stage="support")
    disclosed = list(Disclosure.objects.filter(learner__conversations=turn.conversation_id))
    return Request(
        message=turn.message,
        condition=turn.condition,
        draft=turn.draft,
        earlier_draft="" if turn.draft.strip() else _last_extracted_draft(newest_first),
        task=turn.task,
        rubric=turn.rubric,
        profile=_profile_without(turn.profile, disclosed),
        history=_history(newest_first),
        exercise=_last_exercise(newest_first),
        steps_off=frozenset(turn.setup.steps_off if turn.setup else ()),
        help_contacts=settings.TUTOR_HELP_CONTACTS,
        heard=_heard(turn) if disclosed else [],
        heard_text=_heard_text(earlier) if disclosed else "",
    )


def _profile_without(profile: dict[str, str], disclosed: list[Disclosure]) -> Profile:
    passages = [passage for each in disclosed for passage in each.passages]
    return Profile.model_validate(
        {name: danger.without(text, passages) for name, text in profile.items()}
    )


def _heard(turn: Turn) -> list[str]:
    around = disclosures_around(turn.conversation.owner_id, turn.conversation)
    return [passage for each in around.exclude(answered_at=None) for passage in each.passages]


def _heard_text(earlier: QuerySet[Turn]) -> str:
    sent = earlier.filter(stage="support").values_list("message", "draft", "task")
    return "\n".join(text for texts in sent[:HEARD_TURNS] for text in texts)


def _history(newest_first: QuerySet[Turn]) -> list[Message]:
    history: list[Message] = []
    latest = list(newest_first.values_list("message", "reply")[:HISTORY_TURNS])
    for message, reply in reversed(latest):
        history += [{"role": "user", "content": message}, {"role": "assistant", "content": reply}]
    return history


def _last_extracted_draft(newest_first: QuerySet[Turn]) -> str:
    with_draft = newest_first.exclude(outcome__extracted_draft="")
    outcome = with_draft.values_list("outcome", flat=True).first()
    return outcome["extracted_draft"] if outcome else ""


def _last_exercise(newest_first: QuerySet[Turn]) -> Exercise | None:
    """A question or two may come between an exercise and its answer."""
    for stage, exercise in newest_first.values_list("stage", "outcome__exercise")[:EXERCISE_TURNS]:
        if exercise or stage not in ("none", "discussion"):
            return Exercise.model_validate(exercise) if exercise else None
    return None


def finished_steps(turn: Turn) -> dict[str, Step]:
    """Only those of the same model and prompts, so that a reply comes from what
    its turn records.
    """
    if turn.attempt == 1:
        return {}
    records = turn.steps.filter(
        cancelled=False, error="", model=turn.model, prompt_version=turn.prompt_version
    )
    return {
        values["name"]: Step(**values)
        for values in records.values(*(field.name for field in fields(Step)))
    }


def record_of(step: Step, **owner: Any) -> StepRecord:
    texts = {"raw": storable(step.raw), "error": storable(step.error)}
    return StepRecord(**vars(step) | texts, **owner)


def save_progress(turn: Turn, steps: Iterable[Step], **progress: Any) -> bool:
    """Also the heartbeat. False when the turn was stopped, or given to another attempt."""
    with transaction.atomic():
        count_tokens(steps, turn.setup_id)
        running = (
            _attempt(turn).filter(status="running").update(heartbeat_at=timezone.now(), **progress)
        )
        if running or _attempt(turn).exists():
            _add_steps(turn, steps)
    return bool(running)


def end(
    turn: Turn,
    steps: Iterable[Step],
    status: str,
    in_transaction: Callable[[], None] | None = None,
    **result: Any,
) -> Turn | None:
    """Leave the turn with this status, unless the learner stopped it first.

    None if it is no longer this attempt's.
    """
    shown = {"early": turn.early, "assessed": turn.assessed}
    with transaction.atomic():
        count_tokens(steps, turn.setup_id)
        if move(_attempt(turn).filter(status="running"), status, **shown | result):
            if in_transaction:
                in_transaction()
        # Stop kept the last saved text. The learner had read a little more.
        elif not move(
            _attempt(turn).filter(status="stopped"), "stopped", reply=turn.reply, **shown
        ):
            return None
        _add_steps(turn, steps)
        return _attempt(turn).get()


def _attempt(turn: Turn) -> QuerySet[Turn]:
    return Turn.objects.filter(id=turn.id, attempt=turn.attempt)


def _add_steps(turn: Turn, steps: Iterable[Step]) -> None:
    owner = {
        "turn": turn,
        "attempt": turn.attempt,
        "model": turn.model,
        "prompt_version": turn.prompt_version,
    }
    scorers = {"assess": scorer_for(turn.setup)}
    StepRecord.objects.bulk_create(
        record_of(step, scorer=scorers.get(step.name, ""), **owner) for step in steps
    )
