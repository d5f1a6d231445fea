"""The journals of a turn in a study. Nothing that they pass on depends on which steps ran."""

import asyncio
import time
from collections.abc import Awaitable, Sequence

from tutor.backends.database import in_database
from tutor.llm.calls import ModelError
from tutor.models import Turn
from tutor.pipeline.journal import Step
from tutor.pipeline.steps import side_by_side
from tutor.pipeline.terms import Assessment, Doubt, NoScore, Outcome
from tutor.turns import waits
from tutor.turns.live import LiveJournal


class BlindJournal(LiveJournal):
    """Saves each step, but makes no frame for it and does not count it in `seq`."""

    async def step_started(self, name: str) -> None:
        pass

    async def step_ended(self, step: Step) -> None:
        self._save_soon(step)

    async def score_ready(self, score: Assessment | NoScore) -> None:
        pass

    async def doubts_known(self, doubts: Sequence[Doubt]) -> None:
        pass

    async def reply_opens(self, opening: str) -> None:
        self.opening = opening


class EvenJournal(BlindJournal):
    """Shows the reply late, and at the pace it came.

    Text that was only held back would arrive in a telling burst.
    """

    def __init__(self, turn: Turn, finished: dict[str, Step]) -> None:
        super().__init__(turn, finished)
        assert turn.setup
        self._setup = turn.setup
        self._steps = dict(finished)
        self._reply_began: float | None = None
        self._held: asyncio.Queue[tuple[float, str | None]] = asyncio.Queue()  # None ends it

    async def step_started(self, name: str) -> None:
        if name == "reply":
            self._reply_began = time.monotonic()

    async def step_ended(self, step: Step) -> None:
        self._steps[step.name] = step
        await super().step_ended(step)

    async def reply_so_far(self, text: str) -> None:
        self._note_first_word(text)
        if self.turn.first_word_ms is not None:
            self._held.put_nowait((time.monotonic(), text))

    async def follow(self, answering: Awaitable[Outcome]) -> Outcome:
        async with side_by_side() as start:
            recent = start(in_database(waits.recent_waits, self._setup))
            replay = start(self._replay(recent))
            try:
                outcome = await answering
            except ModelError:
                replay.cancel()
                await self._until(waits.usual_wait_ms(await recent))
                raise
            if outcome.stage == "support":  # somebody may be in danger
                await super().reply_so_far(outcome.reply)
                return outcome
            await self._whole_reply(outcome.reply)
            self._held.put_nowait((time.monotonic(), None))
            await replay
            return outcome

    async def _replay(self, recent: Awaitable[list[waits.Wait]]) -> None:
        came_at, text = await self._held.get()
        call_ms, pace = self._call_ms(came_at), waits.Pace(**self._setup.pace)
        await self._until(waits.even_wait_ms(await recent, self._stage(), call_ms, pace))
        self.turn.shown_wait_ms = self._waited_ms()
        lag = time.monotonic() - came_at
        while text is not None:
            self._show(text)
            came_at, text = await self._held.get()
            await asyncio.sleep(came_at + lag - time.monotonic())

    async def _until(self, wait_ms: int) -> None:
        """Counted from the turn's start. The line before it is the same for every condition."""
        await asyncio.sleep((self.turn.queue_ms + wait_ms - self._waited_ms()) / 1000)

    def _call_ms(self, first_word_at: float) -> list[int]:
        calls = [
            step
            for step in self._steps.values()
            if step.prompt and not (step.cancelled or step.error)
        ]
        times = {step.name: step.ended_ms - step.started_ms for step in calls}
        is_standard_text = "reply" in self._steps and not self._steps["reply"].prompt
        if self._reply_began and not is_standard_text:
            times["reply"] = round((first_word_at - self._reply_began) * 1000)
        return [max(0, ms - self._slot_waits_ms.get(name, 0)) for name, ms in times.items()]

    def _stage(self) -> str:
        step = self._steps.get("stage")
        return step.output["stage"] if step and step.output else ""


def journal_for(turn: Turn, finished: dict[str, Step]) -> LiveJournal:
    if turn.setup is None:
        return LiveJournal(turn, finished)
    return (EvenJournal if turn.setup.even_wait else BlindJournal)(turn, finished)
