"""The limit on calls in flight, and the line for it.

A turn keeps one slot from when it is let in until its last call ends. Otherwise a new turn would
slip in between any two of its steps. For calls side by side it borrows more slots, ahead of every
turn that has not started.
"""

import asyncio
import time
from bisect import bisect_left, insort
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from operator import attrgetter

from tutor.llm.calls import Call, Completion, Model, OnText, maps_arguments

_TICKET = attrgetter("ticket")


class Slots:
    """Those of one process. Use it on one event loop."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.held = 0
        self.started: list[Share] = []  # those that want more slots, oldest first
        self.new: list[Share] = []  # those that have none yet
        self._spare_work: set[asyncio.Task[None]] = set()

    def in_spare_time(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """It takes no slot, and is cancelled as soon as a turn asks for one."""
        self._spare_work.add(task := asyncio.create_task(work))
        task.add_done_callback(self._spare_work.discard)
        return task

    def review(self, share: "Share", given_back: int = 0) -> None:
        if share.missing and not share.holds:
            for task in self._spare_work:
                task.cancel()
        self.held -= given_back
        self._line_up(share)
        self._changed()

    def ahead_of(self, ticket: int) -> int:
        return bisect_left(self.new, ticket, key=_TICKET)

    def hand_out(self, count: int) -> None:
        while count > 0 and (line := self.started or self.new):
            share = line[0]
            self.held, count = self.held + 1, count - 1
            share.receive()
            self._line_up(share)

    def _changed(self) -> None:
        self.hand_out(self.limit - self.held)

    def _line_up(self, share: "Share") -> None:
        line = (self.started if share.holds else self.new) if share.missing else None
        if line is share.line:
            return
        if share.line is not None:
            share.line.remove(share)
        if line is not None:
            insort(line, share, key=_TICKET)
        share.line = line


class Share:
    """A model as one turn uses it. The ticket is when the learner asked, in milliseconds."""

    def __init__(self, model: Model, slots: Slots, ticket: int) -> None:
        self.name, self.small, self.context_tokens = model.name, model.small, model.context_tokens
        self.maps_arguments = maps_arguments(model)
        self.ticket = ticket
        self.holds = 0
        self.line: list[Share] | None = None
        self.let_in = asyncio.Event()
        self.waited_ms: dict[str, int] = {}  # for a slot, by the call's name
        self._model, self._slots = model, slots
        self._calls: list[asyncio.Event] = []  # the first `holds` of them run
        self._left = False

    def __enter__(self) -> "Share":
        self._slots.review(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.leave()

    def leave(self) -> None:
        self._left = True
        self._give_back(self.holds)

    @property
    def missing(self) -> int:
        return 0 if self._left else max(1, len(self._calls)) - self.holds

    @property
    def position(self) -> int:
        """In the line of turns that have not started. The next to start is 1."""
        return self._slots.ahead_of(self.ticket) + 1

    def receive(self) -> None:
        self.holds += 1
        self.let_in.set()
        self._start_calls()

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        asked_at = time.monotonic()
        async with self._slot():
            self.waited_ms[call.name] = round((time.monotonic() - asked_at) * 1000)
            return await self._model.complete(call, on_text)

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        self._calls.append(may_run := asyncio.Event())
        try:
            self._start_calls()
            self._slots.review(self)
            await may_run.wait()
            yield
        finally:
            self._calls.remove(may_run)
            self._give_back(1 if may_run.is_set() and self.holds > 1 else 0)

    def _give_back(self, count: int) -> None:
        self.holds -= count
        self._start_calls()
        self._slots.review(self, count)

    def _start_calls(self) -> None:
        for may_run in self._calls[: self.holds]:
            may_run.set()
