"""One attempt at a turn. However a turn is dispatched, this is what runs."""

import asyncio
import logging
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from tutor.backends.database import in_database, retry_while_down, storable
from tutor.backends.logs import current_turn
from tutor.llm.calls import ModelError
from tutor.models import Turn
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import GET_FEEDBACK, Outcome, Proofreader, Request
from tutor.safeguarding.door import found_by_model
from tutor.turns import store
from tutor.turns.blind import journal_for
from tutor.turns.detector import proofreader_for
from tutor.turns.hooks import TurnHook, hooks_for, react
from tutor.turns.line import wait_in_line
from tutor.turns.live import LiveJournal
from tutor.turns.model import model_name, prompts_for, share_for
from tutor.turns.scorer import scoring_for, with_late_profile
from tutor.turns.slots import Share
from tutor.turns.snapshot import publish

log = logging.getLogger(__name__)


async def run(turn_id: UUID) -> None:
    """Harmless to call twice.

    If cancelled, it leaves the turn stopped or else queued, with its steps saved.
    """
    current_turn.set(turn_id)
    turn = await in_database(store.claim, turn_id, model_name(), shipped().version)
    if turn is None:
        return
    journal = journal_for(turn, await retry_while_down(store.finished_steps, turn))
    hooks = hooks_for(turn)
    answering = asyncio.create_task(_answer(journal, hooks))
    keeping, streaming = asyncio.create_task(journal.keep()), asyncio.create_task(journal.stream())
    tasks: list[asyncio.Task[Any]] = [answering, keeping, streaming]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)  # cancelled steps report themselves
        result = _result(journal, tasks)
        outcome = answering.result() if result["status"] == "done" else None
        in_transaction = partial(_store_with, turn, hooks, outcome) if outcome else None
        steps = journal.take_steps()
        ended = await retry_while_down(
            store.end, turn, steps, in_transaction=in_transaction, **result
        )
        if ended:
            await publish(await with_late_profile(ended))
            if outcome and ended.status == "done":
                await react(hooks, outcome)


def _request_with(turn: Turn, hooks: list[TurnHook]) -> Request:
    request = store.request_of(turn)
    for hook in hooks:
        request = hook.add_to_request(request)
    return request


def _store_with(turn: Turn, hooks: list[TurnHook], outcome: Outcome) -> None:
    """In the transaction that ends the turn, so that no crash can part an alert from it."""
    if outcome.stage == "support":
        found_by_model(turn, outcome.danger)
    for hook in hooks:
        hook.store(outcome)


async def _answer(journal: LiveJournal, hooks: list[TurnHook]) -> Outcome:
    request = await retry_while_down(_request_with, journal.turn, hooks)
    setup, proofreader = journal.turn.setup, await proofreader_for(journal.turn)
    with share_for(setup, journal.turn.queued_at) as share:
        await wait_in_line(share, journal)
        outcome = await journal.follow(_run_steps(request, share, journal, proofreader))
    outcome.detector = proofreader.arrived or outcome.detector
    for hook in hooks:
        await hook.prepare(request, outcome)
    return outcome


async def _run_steps(
    request: Request, share: Share, journal: LiveJournal, proofreader: Proofreader
) -> Outcome:
    prompts, scoring = prompts_for(journal.turn.setup), scoring_for(journal.turn)
    try:
        return await run_turn(request, share, journal, prompts, scoring, proofreader)
    finally:
        share.leave()  # a study may hold the reply back, and that needs no slot


def _result(journal: LiveJournal, tasks: list[asyncio.Task[Any]]) -> dict[str, Any]:
    turn = journal.turn
    for task in tasks:
        if not task.cancelled() and (error := task.exception()):
            return {
                "status": "failed",
                "reply": "",
                "ended_at": timezone.now(),
                **_explain(turn.id, error),
            }
    answering = tasks[0]
    if answering.cancelled():
        # An orderly shutdown is not the turn's fault.
        return {"status": "queued", "tries": journal.earlier_tries}
    outcome = answering.result()
    lacks_profile = outcome.assessment and not outcome.assessment.language
    return {
        "status": "done",
        "stage": outcome.stage,
        "reply": turn.reply,
        "outcome": _stored(turn, outcome),
        "early": {},
        "assessed": journal.wording if outcome.assessment else "",
        "language_due": bool(turn.scored_id and lacks_profile),
        "queue_ms": turn.queue_ms,
        "first_word_ms": turn.first_word_ms,
        "shown_wait_ms": turn.shown_wait_ms,
        "ended_at": timezone.now(),
    }


def _stored(turn: Turn, outcome: Outcome) -> dict[str, Any]:
    stored = outcome.model_dump(mode="json") | {"reply": turn.reply}
    if outcome.estimate is not None:
        stored["estimate"] = outcome.estimate
    # After Get feedback the doubts are notes, and in a study they would give the arm away.
    if outcome.concerns and turn.message != GET_FEEDBACK and not turn.setup_id:
        stored["concerns"] = [each.model_dump(mode="json") for each in outcome.concerns]
    return stored


def _explain(turn_id: UUID, error: BaseException) -> dict[str, str]:
    if isinstance(error, ModelError):
        log.error("Turn %s failed: %s", turn_id, error)
        return {"error": error.learner_message, "cause": storable(str(error))}
    log.error("Turn %s failed", turn_id, exc_info=error)
    return {
        "error": ModelError.learner_message,
        "cause": f"{type(error).__name__} in the tutor: see the server's log.",
    }
