"""What the apps above this one can listen for."""

import asyncio

from django.db import connection
from django.dispatch import Signal

from tutor.models import DraftVersion, Turn

support_given = Signal()  # with `turn`, once it is stored as done with the stage `support`
lesson_given = Signal()  # with `turn`, once it is stored as done with words to learn
models_wanted = Signal()  # a receiver returns the name and the Setup of each study that is running
version_made = Signal()  # with `version`, once a new one is stored
danger_over_limit = Signal()  # with `conversation`, when a message that a limit refused tells of danger


async def announce_support(turn: Turn) -> None:
    await _announce(support_given, Turn, turn=turn)


async def announce_lesson(turn: Turn) -> None:
    await _announce(lesson_given, Turn, turn=turn)


async def announce_version(version: DraftVersion) -> None:
    await _announce(version_made, DraftVersion, version=version)


async def _announce(signal: Signal, sender: type, **what: object) -> None:
    """On a thread of its own, since a receiver may wait for a mail server or WordNet. A failure is only logged."""

    def send() -> None:
        try:
            signal.send_robust(sender, **what)
        finally:
            connection.close()

    await asyncio.to_thread(send)
