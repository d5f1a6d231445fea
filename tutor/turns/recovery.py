"""Finding turns that nobody is running."""

import asyncio
import logging
from datetime import timedelta

from django.db import Error, transaction
from django.utils import timezone

from tutor.llm.calls import ModelError
from tutor.models.turn import ACTIVE, Turn
from tutor.turns.database import in_database
from tutor.turns.dispatch import dispatch
from tutor.turns.snapshot import publish
from tutor.turns.store import move

SWEEP_SECONDS = 5
SILENCE = timedelta(seconds=30)
MAX_TRIES = 3  # a turn that itself brings the server down must not do so for ever

log = logging.getLogger(__name__)


async def sweep(silence: timedelta = SILENCE) -> None:
    for turn in await in_database(_take_back, silence):
        if turn.status == "queued":
            dispatch(turn.id)
        else:
            await publish(turn)


async def keep_sweeping() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            await sweep()
        except Error as error:
            log.warning("The sweep for lost turns failed, and will run again: %s", error)


def _take_back(silence: timedelta) -> list[Turn]:
    silent = Turn.objects.filter(status__in=ACTIVE, heartbeat_at__lte=timezone.now() - silence)
    ids = list(silent.values_list("id", flat=True))
    if not ids:
        return []
    silent = silent.filter(id__in=ids)
    failure = {"error": ModelError.learner_message, "cause": f"It broke off {MAX_TRIES} times while running."}
    with transaction.atomic():
        move(silent.filter(tries__gte=MAX_TRIES), "failed", reply="", ended_at=timezone.now(), **failure)
        move(silent, "queued")
    return list(Turn.objects.filter(id__in=ids, status__in=["queued", "failed"]))
