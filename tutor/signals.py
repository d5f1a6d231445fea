"""What the apps above this one can listen for."""

import asyncio

from django.db import connection
from django.dispatch import Signal

from tutor.models import DraftVersion, Turn

danger_told = Signal()  # with `disclosure`, inside the transaction that stores it
lesson_given = Signal()  # with `turn`, once it is stored as done with words to learn
# With `mark`, inside the transaction that returns it. One that is taken back is returned again.
mark_returned = Signal()
models_wanted = Signal()  # a receiver returns the name and the Setup of each study that is running
version_made = Signal()  # with `version`, once a new one is stored
# With `submission`, inside the transaction that stores it. Not sent for a teacher's preview.
work_handed_in = Signal()


async def announce_lesson(turn: Turn) -> None:
    await _announce(lesson_given, Turn, turn=turn)


async def announce_version(version: DraftVersion) -> None:
    await _announce(version_made, DraftVersion, version=version)


async def _announce(signal: Signal, sender: type, **what: object) -> None:
    """On a thread of its own, since a receiver may wait for WordNet. A failure is only logged."""

    def send() -> None:
        try:
            signal.send_robust(sender, **what)
        finally:
            connection.close()

    await asyncio.to_thread(send)
