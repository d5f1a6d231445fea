"""Finding language errors.

Each process that runs turns takes drafts from the queue, beside its scorer.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import Error

from tutor.backends.database import in_database, retry_while_down
from tutor.drafts import detector_queue
from tutor.drafts.language_notes import complete_late_versions, without_refused
from tutor.language.alignment import unix_lines
from tutor.language.proofreading import Proofreading, by_rules
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import ScorerError
from tutor.models import Turn
from tutor.models.setup import detector_runs
from tutor.pipeline.steps import off_loop, within
from tutor.pipeline.terms import GET_FEEDBACK, Proofreader
from tutor.turns.listeners import Listeners

LOOK_SECONDS = 2  # for drafts that another process left
LISTEN_SECONDS = 0.1  # for those that another process is reading for a turn of this one
WINDOW_SECONDS = 2  # from the start of a turn, in which its errors are waited for

log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, process: ScorerProcess | None) -> None:
        self._process = process
        self._listeners = Listeners(detector_queue.finished)
        self._loop, self._asked = asyncio.get_running_loop(), asyncio.Event()
        self._tidy_at = 0.0

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(self._asked.set)

    async def proofread(self, conversation_id: UUID, text: str) -> Proofreading | None:
        row = await in_database(detector_queue.ask_for, conversation_id, text)
        if row.result is not None:
            return detector_queue.read(row)
        self._asked.set()
        return await self._listeners.result_of(row.id)

    async def run(self) -> None:
        while True:
            self._asked.clear()
            try:
                busy = await self._read_next()
                await self._listeners.hand_over()
            # If this task ended, no note would ever come. Its message may quote a draft.
            except Exception as error:
                log.warning(
                    "Language notes are held up by %s, and will be tried again",
                    type(error).__name__,
                )
                busy = False
            if not busy:
                pause = LISTEN_SECONDS if self._listeners.waiting else LOOK_SECONDS
                await within(pause, self._asked.wait())

    async def _read_next(self) -> bool:
        row = await in_database(detector_queue.claim)
        if row:
            await retry_while_down(detector_queue.save, row, await self.read(row.text))
            await in_database(complete_late_versions, row.conversation_id)
        elif time.monotonic() >= self._tidy_at:
            self._tidy_at = time.monotonic() + LOOK_SECONDS
            await in_database(complete_late_versions)
        return row is not None

    async def read(self, text: str) -> Proofreading:
        """The rules serve while the encoder is being fetched or loaded, and if it fails on this
        text.
        """
        if self._process and self._process.is_ready and detector_runs():
            try:
                return await self._process.proofread(text)
            except ScorerError as error:
                log.warning("A draft gets only the basic check: %s", str(error))
        return await off_loop(by_rules, text)


_worker: _Worker | None = None


@asynccontextmanager
async def detecting_here(process: ScorerProcess | None) -> AsyncIterator[None]:
    """It also runs with the detector off, for the drafts that were waiting when it was switched
    off.
    """
    global _worker
    _worker = _Worker(process)
    working = asyncio.create_task(_worker.run())
    try:
        yield
    finally:
        _worker = None
        working.cancel()
        await asyncio.wait([working], timeout=LOOK_SECONDS)


def wake_here() -> None:
    if worker := _worker:
        worker.wake()


def errors_now(conversation_id: UUID, text: str) -> Proofreading | None:
    """For a thread that may use the database.

    None if the text now waits for the detector: ask again.
    """
    if not detector_runs():
        return by_rules(text)
    result = detector_queue.read(detector_queue.ask_for(conversation_id, text))
    if result is None and settings.REDIS_URL:
        from tutor.backends.celery import send

        send("tutor.tasks.proofread")
    elif result is None:
        wake_here()
    return result


async def errors_so_far(conversation_id: UUID, text: str) -> Proofreading | None:
    """The same, for the event loop."""
    if detector_runs():
        return await retry_while_down(errors_now, conversation_id, text)
    return await off_loop(by_rules, text)


async def proofread_unstored(text: str) -> Proofreading:
    """For a result that must not go into a learner's conversation."""
    return await (_worker.read(text) if _worker else off_loop(by_rules, text))


async def proofreader_for(turn: Turn) -> Proofreader:
    """Call it before the turn's steps.

    In a study every arm waits here, so a slower one gets no more errors.
    """
    draft = unix_lines(turn.draft)
    if turn.setup_id:
        return await _after_a_fixed_wait(turn, draft)
    if turn.message == GET_FEEDBACK and detector_runs():
        # So that it is read while the turn stands in line.
        await errors_so_far(turn.conversation_id, draft)
    return Proofreader(partial(_read, turn), WINDOW_SECONDS if detector_runs() else None)


async def _after_a_fixed_wait(turn: Turn, draft: str) -> Proofreader:
    seconds = WINDOW_SECONDS if detector_runs() else None
    arrived = await within(seconds, _read(turn, draft)) if draft.strip() else None

    async def read(text: str) -> Proofreading | None:
        return arrived if text == draft else await within(seconds, _read(turn, text))

    return Proofreader(read, arrived=arrived.detector if arrived else "")


async def _read(turn: Turn, text: str) -> Proofreading | None:
    with suppress(Error):  # the reply does without
        if _worker and detector_runs():
            result = await _worker.proofread(turn.conversation_id, text)
        else:
            result = await off_loop(by_rules, text)
        return result and await in_database(without_refused, turn.conversation_id, text, result)
    return None
