"""The journal of a running turn."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence

from django.db import Error
from django.utils import timezone

from tutor.backends.database import in_database, retry_while_down, storable
from tutor.backends.redis import is_cancelled
from tutor.drafts import standing
from tutor.drafts.early import early_parts
from tutor.models import Turn
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.steps import within
from tutor.pipeline.terms import Assessment, Doubt, NoScore, Outcome
from tutor.turns import store
from tutor.turns.snapshot import publish

FRAME_SECONDS = 0.125
HEARTBEAT_SECONDS = 2.0
GATHER_SECONDS = 0.1  # a round's steps end close together, and are saved in one transaction
PROGRESS = (
    "seq",
    "reply",
    "working",
    "place",
    "tries",
    "queue_ms",
    "first_word_ms",
    "shown_wait_ms",
    "early",
    "assessed",
)

log = logging.getLogger(__name__)


class LiveJournal(Journal):
    """Notes each change in memory, so the pipeline never waits.

    `stream` and `keep` pass them on in batches.
    """

    def __init__(self, turn: Turn, finished: dict[str, Step]) -> None:
        self.turn = turn
        self.earlier_tries = turn.tries - 1
        self.wording = ""  # the digest of the text that is being scored
        self._finished = finished
        self._slot_waits_ms: dict[str, int] = {}
        self._unsaved: list[Step] = []
        self._frame_due = asyncio.Event()
        self._save_due = asyncio.Event()

    def in_line(self, position: int) -> None:
        if not self.turn.place:
            # A turn that only waits cannot be the cause of a crash.
            self.turn.tries = self.earlier_tries
            self._save_due.set()
        if position != self.turn.place:
            self.turn.place = position
            self._changed()

    def leave_line(self, slot_waits_ms: dict[str, int]) -> None:
        """The turn's share fills the dictionary as its calls start."""
        self._slot_waits_ms = slot_waits_ms
        self.turn.queue_ms = self._waited_ms()
        if self.turn.place:
            self.turn.place, self.turn.tries = 0, self.earlier_tries + 1
            self._save_due.set()
            self._changed()

    def saved(self, name: str) -> Step | None:
        return self._finished.get(name)

    async def standing_assessment(self, draft: str) -> Assessment | None:
        self.wording = standing.digest(draft, self.turn.task, self.turn.rubric)
        # Shown by an attempt on another model.
        if self.turn.assessed == self.wording and not self.saved("assess"):
            return early_parts(self.turn).assessment
        return await retry_while_down(standing.first_assessment, self.turn, self.wording)

    async def score_ready(self, score: Assessment | NoScore) -> None:
        if isinstance(score, NoScore):
            self._show_early(no_score=score.reason)
        else:
            self.turn.assessed = self.wording
            self._show_early(assessment=score, score_ms=self._waited_ms(), no_score="")

    async def doubts_known(self, doubts: Sequence[Doubt]) -> None:
        self._show_early(doubts=list(doubts))

    async def step_started(self, name: str) -> None:
        self.turn.working = [*self.turn.working, name]
        self._changed()

    async def step_ended(self, step: Step) -> None:
        self.turn.working = [name for name in self.turn.working if name != step.name]
        self._save_soon(step)
        self._changed()

    async def reply_opens(self, opening: str) -> None:
        self.opening = opening
        self._show(opening)

    async def reply_so_far(self, text: str) -> None:
        self._note_first_word(text)
        self._show(text)

    async def follow(self, answering: Awaitable[Outcome]) -> Outcome:
        """Returns when the whole reply is shown."""
        outcome = await answering
        await self._whole_reply(outcome.reply)
        return outcome

    async def _whole_reply(self, text: str) -> None:
        """A fixed or saved reply is not streamed.

        If the model added nothing, its first word counts from now.
        """
        self.opening = ""
        await self.reply_so_far(text)

    def _save_soon(self, step: Step) -> None:
        if step is not self._finished.get(step.name):
            self._unsaved.append(step)
            self._save_due.set()

    def _note_first_word(self, text: str) -> None:
        if self.turn.first_word_ms is None and self.has_first_word(text):
            self.turn.first_word_ms = self._waited_ms()

    def _waited_ms(self) -> int:
        return max(0, round((timezone.now() - self.turn.queued_at).total_seconds() * 1000))

    def _show(self, text: str) -> None:
        self.turn.reply = storable(text)
        self._changed()

    def _show_early(self, **parts: object) -> None:
        self.turn.early = early_parts(self.turn).model_copy(update=parts).model_dump(mode="json")
        self._save_due.set()
        self._changed()

    def _changed(self) -> None:
        self.turn.seq += 1
        self._frame_due.set()

    def take_steps(self) -> list[Step]:
        steps, self._unsaved = self._unsaved, []
        return steps

    async def stream(self) -> None:
        """Repeats the last frame when nothing happens, for a page that has just come or that lost
        it.
        """
        while True:
            await publish(self.turn)
            if is_cancelled():
                return
            await asyncio.sleep(FRAME_SECONDS)
            await _wait(self._frame_due)

    async def keep(self) -> None:
        """Saves steps as they end, and a heartbeat.

        Returns when the turn is no longer this attempt's to run.
        """
        while True:
            await _wait(self._save_due)
            await asyncio.sleep(GATHER_SECONDS)
            saving = asyncio.create_task(self._save())
            try:
                if not await asyncio.shield(saving):
                    return
            finally:
                await saving  # if it fails as the turn ends, the last write takes its steps

    async def _save(self) -> bool:
        turn, steps = self.turn, self.take_steps()
        self._save_due.clear()
        progress = {name: getattr(turn, name) for name in PROGRESS}
        try:
            return await in_database(store.save_progress, turn, steps, **progress)
        except Error as error:
            log.warning("Turn %s: its progress will be saved later: %s", turn.id, error)
            self._unsaved += steps
            return True


async def _wait(due: asyncio.Event) -> None:
    await within(HEARTBEAT_SECONDS, due.wait())
    due.clear()
