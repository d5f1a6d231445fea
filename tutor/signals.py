"""What the apps above this one can listen for."""

import asyncio

from django.db import connection
from django.dispatch import Signal

from tutor.models import Turn

support_given = Signal()  # with `turn`, once it is stored as done with the stage `support`
lesson_given = Signal()  # with `turn`, once it is stored as done with words to learn
danger_over_limit = Signal()  # with `conversation`, when a message that a limit refused tells of danger


async def announce_support(turn: Turn) -> None:
    """On a thread of its own, since a receiver may wait for a mail server. A receiver's failure is only logged."""

    def send() -> None:
        try:
            support_given.send_robust(Turn, turn=turn)
        finally:
            connection.close()

    await asyncio.to_thread(send)
