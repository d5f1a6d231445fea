"""Finding turns that nobody is running.

Each process that runs turns sweeps, and starts what it finds itself. So a sweep needs no leader and
no Redis, and puts nothing in the queue.
"""

import asyncio
import logging
import time
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import Error, transaction
from django.utils import timezone

from tutor.backends.database import in_database
from tutor.llm.calls import ModelError
from tutor.models.turn import Turn
from tutor.turns.dispatch import start_here, started_here
from tutor.turns.snapshot import publish
from tutor.turns.store import move

SWEEP_SECONDS = 2
SILENCE = timedelta(seconds=settings.TUTOR_SILENCE)
MAX_TRIES = 3  # a turn that itself brings the server down must not do so for ever
BATCH = 50  # so that several workers share the turns of one that died

log = logging.getLogger(__name__)


async def sweep(silence: timedelta | None = SILENCE) -> None:
    """With no `silence`, running turns are left alone."""
    now = timezone.now()  # before any wait for the database, in which no heartbeat can be written
    if silence is not None:
        for turn in await in_database(_take_back, now - silence):
            if turn.status == "queued":
                start_here(turn.id)
            else:
                await publish(turn)
    delivered_by = (
        now - timedelta(seconds=SWEEP_SECONDS) if silence != timedelta(0) else timezone.now()
    )
    for turn_id in await in_database(_unclaimed, delivered_by, started_here()):
        start_here(turn_id)


async def keep_sweeping() -> None:
    """A turn's silence counts only while this process could itself reach the database."""
    in_touch_since = time.monotonic()
    while True:
        began = time.monotonic()
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            has_listened = began - in_touch_since >= SILENCE.total_seconds() - SWEEP_SECONDS
            await sweep(SILENCE if has_listened else None)
        except Error as error:
            log.warning("The sweep for lost turns failed, and will run again: %s", error)
            in_touch_since = time.monotonic()
        if time.monotonic() - began > SWEEP_SECONDS + SILENCE.total_seconds() / 4:
            in_touch_since = time.monotonic()


def _take_back(last_heard: datetime) -> list[Turn]:
    silent = Turn.objects.filter(status="running", heartbeat_at__lte=last_heard)
    if not silent.exists():
        return []
    failure = {
        "error": ModelError.learner_message,
        "cause": f"It broke off {MAX_TRIES} times while running.",
    }
    with transaction.atomic():
        ids = list(silent.select_for_update(skip_locked=True).values_list("id", flat=True))
        taken = Turn.objects.filter(id__in=ids)
        move(
            taken.filter(tries__gte=MAX_TRIES),
            "failed",
            reply="",
            ended_at=timezone.now(),
            **failure,
        )
        move(taken.filter(status="running"), "queued")
        turns = list(taken)
    for turn in turns:
        log.warning("Turn %s fell silent, and is now %s", turn.id, turn.status)
    return turns


def _unclaimed(sent_before: datetime, here: set[UUID]) -> list[UUID]:
    queued = Turn.objects.filter(status="queued", heartbeat_at__lte=sent_before)
    waiting = queued.exclude(id__in=here).order_by("queued_at")
    return list(waiting.values_list("id", flat=True)[:BATCH])
