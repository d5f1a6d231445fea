"""How a turn reports its progress, and finds what an earlier attempt finished."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tutor.llm.calls import Message
from tutor.pipeline.terms import Assessment, Doubt, NoScore


@dataclass
class Step:
    """One step's record.

    Times count from the start of the attempt; a step with no model call has no prompt.
    """

    name: str
    started_ms: int
    ended_ms: int = 0
    prompt: list[Message] = field(default_factory=list)
    raw: str = ""  # the model's own text
    output: Any = None  # JSON
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    cancelled: bool = False
    error: str = ""
    loosened: str = ""  # what was asked for in the place of a schema that the server refused


class Journal:
    """Keeps nothing. The web application's subclass writes to the database and the page."""

    opening = ""

    def saved(self, name: str) -> Step | None:
        """The step, if an earlier attempt finished it (no error, not cancelled).

        It is then not run again.
        """
        return None

    async def standing_assessment(self, draft: str) -> Assessment | None:
        """What an earlier turn gave this text on the same task. It is then not marked again."""
        return None

    async def step_started(self, name: str) -> None:
        pass

    async def step_ended(self, step: Step) -> None:
        """Also called for a step that failed or was cancelled."""

    async def score_ready(self, score: Assessment | NoScore) -> None:
        """It may be shown before the reply."""

    async def doubts_known(self, doubts: Sequence[Doubt]) -> None:
        """Those that the outcome will have, before the reply is written.

        An error raised here ends the turn.
        """

    async def reply_opens(self, opening: str) -> None:
        """With sentences of the program's own.

        They may be shown at once, but are not the reply's first word.
        """
        self.opening = opening

    async def reply_so_far(self, text: str) -> None:
        """The whole reply up to now, with any opening.

        It gets shorter when a broken stream starts again.
        """

    def has_first_word(self, text: str) -> bool:
        return bool(text.strip().removeprefix(self.opening.strip()))
