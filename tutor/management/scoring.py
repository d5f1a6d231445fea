"""The language profile of a turn that a command runs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from tutor.language import proofreading, scorer
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import LanguageProfile, ScorerError
from tutor.language.traits import trait_named

NOT_FETCHED = "The scorer's encoder is not downloaded. `serve` and `assess` fetch it."


class OneProfile:
    """It goes on when the reply stops waiting for it. It never starts a download."""

    def __init__(self, process: ScorerProcess, say: Callable[[str], None]) -> None:
        self._process, self._say = process, say
        self._making: asyncio.Task[LanguageProfile | None] | None = None

    async def warm_up(self) -> None:
        if scorer.is_on() and scorer.is_fetched():
            with suppress(ScorerError):  # `ask_for` says why
                await self._process.warm_up()

    async def ask_for(self, draft: str, task: str) -> LanguageProfile | None:
        self._making = asyncio.create_task(self._make(draft, task))
        return await asyncio.shield(self._making)

    async def proofread(self, text: str) -> proofreading.Proofreading:
        if proofreading.is_on() and scorer.is_fetched():
            with suppress(ScorerError):  # the rules serve
                return await self._process.proofread(text)
        return proofreading.by_rules(text)

    async def result(self) -> LanguageProfile | None:
        return await self._making if self._making else None

    async def _make(self, draft: str, task: str) -> LanguageProfile | None:
        if not scorer.is_on():
            return None
        try:
            if not scorer.is_fetched():
                raise ScorerError(NOT_FETCHED)
            return await self._process.score(draft, task)
        except ScorerError as error:
            self._say(f"There is no language profile. {error}")
            return None


def in_words(profile: LanguageProfile) -> str:
    if profile.zero_reason or profile.too_short:
        return f"Language profile: {profile.zero_reason or profile.cautions[0]}"
    traits = [
        f"  {trait_named(key).name}: {each.value:.1f} ({each.low:.1f} to {each.high:.1f})"
        for key, each in profile.traits.items()
    ]
    head = f"Language profile, on its own scale of {profile.lowest:g} to {profile.highest:g}, with 80% ranges:"
    return "\n".join([head, *traits, *profile.cautions])
