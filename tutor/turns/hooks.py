"""How a feature takes part in a turn, with no need for `turns` to know it.

A feature subclasses `TurnHook`, overrides what it needs, and registers the class in its app's
`ready`. Hooks run in the order in which they were registered.
"""

import asyncio
import logging

from django.db import connection

from tutor.models import Turn
from tutor.pipeline.terms import Outcome, Request

log = logging.getLogger(__name__)


class TurnHook:
    """One is made when a turn is sent, for `admit`, and one for each attempt, for the rest.

    So `prepare` can leave its results on `self`.
    """

    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def admit(self) -> None:
        """Raise `OverLimit`, with words for the learner, to refuse a message or a retry.

        The turn has just been stored, and a refusal undoes that. The conversation is locked. A
        learner who tells of danger gets the help contacts with the refusal.
        """

    def add_to_request(self, request: Request) -> Request:
        """What the agents are told. It may read the database."""
        return request

    async def prepare(self, request: Request, outcome: Outcome) -> None:
        """Slow work for `store`, once the reply is whole. It runs on the event loop."""

    def store(self, outcome: Outcome) -> None:
        """Write in the transaction that ends the turn as done, which an exception undoes."""

    def react(self, outcome: Outcome) -> None:
        """After that transaction, on a thread of its own. An exception is only logged."""


_registered: list[type[TurnHook]] = []


def register(*hooks: type[TurnHook]) -> None:
    _registered.extend(hook for hook in hooks if hook not in _registered)


def hooks_for(turn: Turn) -> list[TurnHook]:
    return [hook(turn) for hook in _registered]


async def react(hooks: list[TurnHook], outcome: Outcome) -> None:
    """Not on the turns' thread, since a hook may wait for WordNet."""

    def run() -> None:
        for hook in hooks:
            try:
                hook.react(outcome)
            except Exception:
                log.exception("%s failed after %s", type(hook).__name__, hook.turn)
        connection.close()

    await asyncio.to_thread(run)
