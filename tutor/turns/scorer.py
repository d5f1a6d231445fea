"""Making language profiles.

Each process that runs turns has one scorer, which takes drafts from the database.

A turn only asks and listens. So a profile that is late, or that a restart cut off, is still made.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

from django.conf import settings
from django.db import Error

from tutor.backends.database import in_database, retry_while_down
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import LanguageProfile, ScorerError
from tutor.models import ScoredDraft, Turn
from tutor.models.setup import scorer_for, scorer_in_use
from tutor.pipeline.steps import within
from tutor.pipeline.terms import Scoring
from tutor.turns import scorer_queue
from tutor.turns.listeners import Listeners
from tutor.turns.model import current_endpoint
from tutor.turns.snapshot import publish

LOOK_SECONDS = 2  # for drafts that another process left
LONGEST_RETRY_SECONDS = 300  # the waits grow to this while the scorer cannot be had
RENEW_SECONDS = 4
STUDY_WINDOW_SECONDS = 2
# That a turn waits for a score; the first start, which downloads the encoder, can take longer.
SCORE_SECONDS = 90
# What other apps have for an idle scorer. Each does one piece of work, and says if it had any.
SPARE_WORK: dict[str, Callable[[ScorerProcess], Awaitable[bool]]] = {}

log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, version: str, process: ScorerProcess) -> None:
        self._version, self._process = version, process
        self._listeners = Listeners(partial(scorer_queue.finished, version))
        self._asked = asyncio.Event()
        self._cause, self._retry_at = "", 0.0
        self._retry_in = LOOK_SECONDS

    async def profile(self, turn: Turn, draft: str, task: str) -> LanguageProfile | None:
        try:
            row = await in_database(scorer_queue.ask_for, turn, draft, task, self._version)
        except Error as error:
            log.warning("Turn %s gets no language profile: %s", turn.id, error)
            return None
        finally:
            self._asked.set()
        if row.profile or self._cause:
            return scorer_queue.read(row)
        return await self._listeners.result_of(row.id)

    async def unstored_profile(self, text: str, task: str) -> LanguageProfile | None:
        with suppress(ScorerError):
            return await self._process.score(text, task) if self._process.is_ready else None
        return None

    async def run(self) -> None:
        if not settings.REDIS_URL:
            await retry_while_down(scorer_queue.release)
        while True:
            self._asked.clear()
            try:
                busy = await self._is_ready() and await self._score_next()
                await self._hand_over()
            except Exception as error:  # if this task ended, no profile would ever come
                log.warning("Language profiles are held up, and will be tried again: %s", error)
                busy = False
            if not busy:
                await within(LOOK_SECONDS, self._asked.wait())

    async def _is_ready(self) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        try:
            await self._process.warm_up()
        except ScorerError as error:
            if not self._cause:
                log.warning(
                    "Language profiles must wait. `metacrit-tutor doctor` says more. %s", str(error)
                )
            self._cause, self._retry_at = str(error), time.monotonic() + self._retry_in
            self._retry_in = min(2 * self._retry_in, LONGEST_RETRY_SECONDS)
            return False
        self._cause, self._retry_in = "", LOOK_SECONDS
        return True

    async def _score_next(self) -> bool:
        row = await in_database(scorer_queue.claim, self._version)
        if row:
            await self._score(row)
        return row is not None or await self._do_spare_work()

    async def _do_spare_work(self) -> bool:
        for work in SPARE_WORK.values():
            if await work(self._process):
                return True
        return False

    async def _score(self, row: ScoredDraft) -> None:
        try:
            with _leased(row):
                profile = await self._process.score(row.draft, row.task)
        except ScorerError as error:
            log.warning("%s was not scored: %s", row, str(error))
            await in_database(scorer_queue.note_failure, row)
        except asyncio.CancelledError:
            with suppress(Error):
                await in_database(scorer_queue.release, row.id)
            raise
        else:
            await retry_while_down(scorer_queue.save, row, profile)

    async def _hand_over(self) -> None:
        await self._listeners.hand_over()
        for turn in await in_database(scorer_queue.add_late_profiles):
            if turn.setup_id is None:
                await publish(turn)


@contextmanager
def _leased(row: ScoredDraft) -> Iterator[None]:
    async def renew() -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(Error):  # at worst, another process scores it too
                await in_database(scorer_queue.renew, row)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()


_worker: _Worker | None = None


@asynccontextmanager
async def scoring_here() -> AsyncIterator[ScorerProcess | None]:
    """The scorer loads in the background, so it delays nothing."""
    global _worker
    if not (version := scorer_in_use()):
        yield None
        return
    endpoint = current_endpoint()
    with ScorerProcess(waited_for=bool(endpoint and endpoint.small)) as process:
        _worker = _Worker(version, process)
        working = asyncio.create_task(_worker.run())
        try:
            yield process
        finally:
            _worker = None
            working.cancel()
            await asyncio.wait([working], timeout=LOOK_SECONDS)


def scoring_for(turn: Turn) -> Scoring | None:
    if turn.setup and turn.setup.scorer not in ("", scorer_in_use()):
        log.warning(
            "Turn %s does without its study's scorer, %s, which is not in use",
            turn.id,
            turn.setup.scorer,
        )
    if _worker is None or not scorer_for(turn.setup):
        return None
    return Scoring(
        partial(_worker.profile, turn), STUDY_WINDOW_SECONDS if turn.setup else None, SCORE_SECONDS
    )


def unstored_scoring() -> Scoring | None:
    """For a profile that must not go into a learner's conversation."""
    return Scoring(_worker.unstored_profile) if _worker else None


async def with_late_profile(turn: Turn) -> Turn:
    """For a turn that has just ended: its profile has often come while the reply was written."""
    if turn.language_due:
        with suppress(Error):  # the worker adds it later
            return next(iter(await in_database(scorer_queue.add_late_profiles, id=turn.id)), turn)
    return turn
