"""One attempt at a turn. However a turn is dispatched, this is what runs."""

import asyncio
import logging
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from tutor.backends.database import in_database, retry_while_down, storable
from tutor.backends.logs import current_turn
from tutor.drafts import estimates, plans, points
from tutor.drafts.versions import NotedVersion, noted_version, with_desk
from tutor.llm.calls import ModelError
from tutor.models import Turn
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import Outcome, Proofreader, Request
from tutor.safeguarding.door import found_by_model
from tutor.signals import announce_lesson, announce_version
from tutor.turns import store
from tutor.turns.blind import journal_for
from tutor.turns.detector import errors_so_far, proofreader_for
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
    answering = asyncio.create_task(_answer(journal))
    tasks: list[asyncio.Task[Any]] = [
        answering,
        *map(asyncio.create_task, (journal.keep(), journal.stream())),
    ]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)  # cancelled steps report themselves
        result = _result(journal, tasks)
        outcome, noted = answering.result() if result["status"] == "done" else (None, None)
        in_transaction = partial(_store_with, turn, outcome, noted)
        if ended := await retry_while_down(
            store.end, turn, journal.take_steps(), in_transaction=in_transaction, **result
        ):
            await publish(await with_late_profile(ended))
            if ended.status == "done":
                await _announce(ended, noted)


def _store_with(turn: Turn, outcome: Outcome | None, noted: NotedVersion | None) -> None:
    """In the transaction that ends the turn, so that no crash can part these from it."""
    if outcome and outcome.stage == "support":
        found_by_model(turn, outcome.danger)
    if outcome and outcome.discussed:
        points.close_if_withdrawn(outcome.discussed)
    if outcome and outcome.planned:
        plans.add(turn.conversation_id, outcome.planned)
    if noted:
        noted.save()


async def _announce(done: Turn, noted: NotedVersion | None) -> None:
    if noted and noted.saved and noted.is_new:
        await announce_version(noted.version)
    if done.outcome["lesson"]:
        await announce_lesson(done)


async def _answer(journal: LiveJournal) -> tuple[Outcome, NotedVersion | None]:
    request = await retry_while_down(
        lambda: with_desk(store.request_of(journal.turn), journal.turn)
    )
    setup, proofreader = journal.turn.setup, await proofreader_for(journal.turn)
    with share_for(setup, journal.turn.queued_at) as share:
        await wait_in_line(share, journal)
        outcome = await journal.follow(_run_steps(request, share, journal, proofreader))
    outcome.detector = proofreader.arrived or outcome.detector
    if outcome.assessment:
        text = (
            request.draft
            if request.draft.strip()
            else outcome.extracted_draft or request.earlier_draft
        )
        outcome.estimate = await retry_while_down(estimates.that_counts, journal.turn, text)
    return outcome, await noted_version(journal.turn, outcome, errors_so_far)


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
    outcome, _ = answering.result()
    estimate = {} if outcome.estimate is None else {"estimate": outcome.estimate}
    return {
        "status": "done",
        "stage": outcome.stage,
        "reply": turn.reply,
        "outcome": outcome.model_copy(update={"reply": turn.reply}).model_dump(mode="json")
        | estimate
        | points.kept_with(turn, outcome),
        "early": {},
        "assessed": journal.wording if outcome.assessment else "",
        "language_due": bool(
            turn.scored_id and outcome.assessment and not outcome.assessment.language
        ),
        "queue_ms": turn.queue_ms,
        "first_word_ms": turn.first_word_ms,
        "shown_wait_ms": turn.shown_wait_ms,
        "ended_at": timezone.now(),
    }


def _explain(turn_id: UUID, error: BaseException) -> dict[str, str]:
    if isinstance(error, ModelError):
        log.error("Turn %s failed: %s", turn_id, error)
        return {"error": error.learner_message, "cause": storable(str(error))}
    log.error("Turn %s failed", turn_id, exc_info=error)
    return {
        "error": ModelError.learner_message,
        "cause": f"{type(error).__name__} in the tutor: see the server's log.",
    }
