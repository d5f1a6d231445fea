"""The language profile of a turn that a command runs."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from tutor.language import proofreading, scorer
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import LanguageProfile, ScorerError
from tutor.language.traits import trait_named

NOT_FETCHED = "The scorer's encoder is not downloaded. `serve` and `assess` fetch it."
FETCHING = "Fetching the scorer's encoder (500 MB), which the score needs. This happens only once."
PROGRESS_SECONDS = 15


class OneProfile:
    """It goes on when the reply stops waiting for it.

    It starts a download only if the score needs it.
    """

    def __init__(
        self, process: ScorerProcess, say: Callable[[str], None], needed: bool = False
    ) -> None:
        self._process, self._say, self._needed = process, say, needed
        self._fetching: asyncio.Task[None] | None = None
        self._making: asyncio.Task[LanguageProfile | None] | None = None

    async def warm_up(self) -> None:
        if scorer.is_on() and scorer.is_fetched():
            with suppress(ScorerError):  # `ask_for` says why
                await self._process.warm_up()

    async def ask_for(self, draft: str, task: str) -> LanguageProfile | None:
        self._making = asyncio.create_task(self._make(draft, task))
        return await asyncio.shield(self._making)

    async def proofread(self, text: str) -> proofreading.Proofreading:
        if proofreading.is_on() and scorer.is_on():
            with suppress(ScorerError):  # the rules serve
                await self._have_encoder()
                return await self._process.proofread(text)
        return proofreading.by_rules(text)

    async def result(self) -> LanguageProfile | None:
        return await self._making if self._making else None

    async def _make(self, draft: str, task: str) -> LanguageProfile | None:
        if not scorer.is_on():
            return None
        try:
            await self._have_encoder()
            return await self._process.score(draft, task)
        except ScorerError as error:
            self._say(f"There is no {'score' if self._needed else 'language profile'}. {error}")
            return None

    async def _have_encoder(self) -> None:
        """Raises ScorerError. One attempt serves the score and the notes."""
        if self._fetching is None and scorer.is_fetched():
            return
        if not self._needed:
            raise ScorerError(NOT_FETCHED)
        self._fetching = self._fetching or asyncio.create_task(self._fetch())
        await asyncio.shield(self._fetching)

    async def _fetch(self) -> None:
        self._say(FETCHING)
        loading, began = asyncio.create_task(self._process.warm_up()), time.monotonic()
        while not (await asyncio.wait([loading], timeout=PROGRESS_SECONDS))[0]:
            self._say(f"Still fetching the encoder, after {time.monotonic() - began:.0f} s.")
        await loading


def in_words(profile: LanguageProfile) -> str:
    if profile.zero_reason or profile.too_short:
        return f"Language profile: {profile.zero_reason or profile.cautions[0]}"
    traits = [
        f"  {trait_named(key).name}: {each.value:.1f} ({each.low:.1f} to {each.high:.1f})"
        for key, each in profile.traits.items()
    ]
    head = (
        f"Language profile, on its own scale of {profile.lowest:g} to {profile.highest:g}, with 80%"
        " ranges:"
    )
    return "\n".join([head, *traits, *profile.cautions])
