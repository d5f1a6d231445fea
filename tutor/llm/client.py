"""A model behind any OpenAI-compatible endpoint."""

import asyncio
import copy
import json
import logging
import random
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel

from tutor.llm import faults, schemas
from tutor.llm.answer import Answer
from tutor.llm.calls import Call, Completion, Message, ModelError, OnText
from tutor.llm.dialect import (
    LOOSENINGS,
    Quirk,
    loosening,
    looser_format,
    quirk_behind,
    request_body,
)
from tutor.llm.endpoint import Endpoint

logger = logging.getLogger(__name__)

FIRST_WAIT_S = 0.25
LONGEST_WAIT_S = 8


class Client:
    """Use it on one event loop, and close it there.

    `watch` is told at once of each fault that makes a call wait, and gets None for each answer.
    """

    def __init__(
        self, endpoint: Endpoint, watch: Callable[[ModelError | None], None] = lambda fault: None
    ) -> None:
        from tutor.llm.connection import Connection  # `openai` is slow to import

        self.endpoint = endpoint
        self._connection = Connection(endpoint)
        self._slots = asyncio.Semaphore(endpoint.max_in_flight)  # first come, first served
        # Models that have answered, and have not been given up on since.
        self._working: set[str] = set()
        self._quirks: dict[str, set[Quirk]] = {}
        self._loosenings: dict[tuple[str, str], set[Quirk]] = {}  # by model and step
        self._watch = watch

    @property
    def name(self) -> str:
        return self.endpoint.model

    @property
    def small(self) -> bool:
        return self.endpoint.small

    @property
    def maps_arguments(self) -> bool:
        return self.endpoint.maps_arguments and not self.small

    @property
    def context_tokens(self) -> int:
        return self.endpoint.context_tokens

    @property
    def quirks(self) -> set[Quirk]:
        """What has been learnt about this model so far, apart from what holds for
        one schema only.
        """
        return self._quirks.setdefault(self.name, set())

    def for_model(self, name: str) -> Self:
        """Another model on the same connection, within the same limit.

        Closing either closes both.
        """
        other = copy.copy(self)
        other.endpoint = replace(self.endpoint, model=name)
        return other

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        async with self._slots:
            ends_at = asyncio.get_running_loop().time() + self.endpoint.deadline_s
            try:
                async with asyncio.timeout_at(ends_at) as deadline:
                    answer = await self._answer(call, on_text, ends_at)
                    if call.schema:
                        return await self._parsed(answer, call, call.schema, ends_at)
                    return _completion([answer])
            except TimeoutError:
                if not deadline.expired():
                    raise
        fault = faults.TooSlow(
            f"No whole answer came in {self.endpoint.deadline_s:g} s (TUTOR_CALL_DEADLINE)."
        )
        self._watch(fault)
        raise fault

    async def _parsed(
        self, answer: Answer, call: Call, schema: type[BaseModel], ends_at: float
    ) -> Completion:
        try:
            return _completion([answer], schemas.read(answer.text, schema))
        except schemas.Misfit as misfit:
            repair = _repair_call(call, schema, answer, misfit)
        second = await self._answer(repair, None, ends_at)
        try:
            return _completion([answer, second], schemas.read(second.text, schema))
        except schemas.Misfit as misfit:
            fault = faults.BadAnswer(
                f"The answer to {call.name} twice did not fit its schema. {misfit}"
            )
        fault.spent = _completion([answer, second])
        raise fault

    async def _answer(self, call: Call, on_text: OnText | None, ends_at: float) -> Answer:
        """The one retry loop.

        A guessed quirk is kept only when it brings an answer, so one odd call harms no other.
        """
        guessed: set[Quirk] = set()
        for_now: set[Quirk] = set()  # one answer that does not fit says nothing of the next
        loosenings = (
            self._loosenings.setdefault((self.name, call.name), set()) if call.schema else set()
        )
        all_thought = Answer()
        failures = outages = 0
        while True:
            quirks = self.quirks | loosenings | guessed | for_now
            body = request_body(call, self.endpoint, quirks)
            try:
                answer = await self._stream(body, on_text)
            except faults.BadRequest as refusal:
                quirk = _remedy(refusal, body, quirks)
                (
                    for_now
                    if isinstance(refusal, faults.InvalidJson) and quirk in LOOSENINGS
                    else guessed
                ).add(quirk)
            except faults.Unavailable as fault:
                self._watch(fault)
                if fault.outage and self.name in self._working and not self.endpoint.embedded:
                    outages += 1
                    await self._outwait(fault, outages, ends_at)
                else:
                    failures += 1
                    await _wait_or_raise(fault, failures, ends_at)
            else:
                if answer.cut_short and answer.thought and Quirk.THINKS not in quirks:
                    guessed.add(Quirk.THINKS)
                    all_thought = answer
                    continue
                self._watch(None)
                self._learn(answer, guessed - LOOSENINGS.keys())
                loosenings.update(guessed & LOOSENINGS.keys())
                answer.loosened = loosening(quirks)
                answer.add_cost_of(all_thought)
                return answer

    async def _outwait(self, fault: faults.Unavailable, outages: int, ends_at: float) -> None:
        """An endpoint that worked is likely to come back.

        If it does not, the next calls give up sooner.
        """
        fault.tries = outages + 1
        try:
            await _wait_or_raise(fault, outages, ends_at)
        except faults.Unavailable:
            self._working.discard(self.name)
            raise

    async def _stream(self, body: dict[str, Any], on_text: OnText | None) -> Answer:
        answer, shown = Answer(), ""
        may_be_thinking = Quirk.THINKS_UNANNOUNCED in self.quirks
        async with _paid_once_begun(answer), aclosing(self._connection.chunks(body)) as chunks:
            async for chunk in chunks:
                answer.add(chunk)
                if on_text is None or (may_be_thinking and not answer.thought):
                    continue
                if (text := answer.text_so_far) != shown:
                    await on_text(shown := text)
        if may_be_thinking and answer.cut_short and not answer.thought:
            answer.raw = "<think>" + answer.raw
        _check_whole(answer)
        if on_text is not None and answer.text != shown:
            await on_text(answer.text)
        return answer

    def _learn(self, answer: Answer, guessed: set[Quirk]) -> None:
        if not (answer.text or answer.probabilities):
            raise faults.BadAnswer(
                "The model reached its token limit before its first word. Turn its thinking down."
            )
        for quirk in guessed - self.quirks:
            logger.info("%s %s; requests are adapted from now on", self.name, quirk)
        self.quirks.update(guessed)
        self._working.add(self.name)
        if answer.thought_unannounced:
            self.quirks.add(Quirk.THINKS_UNANNOUNCED)
        # A grammar can keep a model from thinking, so JSON proves nothing.
        elif not answer.text.startswith("{"):
            self.quirks.discard(Quirk.THINKS_UNANNOUNCED)


def _remedy(refusal: faults.BadRequest, body: dict[str, Any], tried: set[Quirk]) -> Quirk:
    """Raises the refusal if none is left."""
    # The usual cause is the token limit, used up by thinking.
    if isinstance(refusal, faults.InvalidJson):
        quirk = looser_format(body) if Quirk.THINKS in tried else Quirk.THINKS
    else:
        quirk = quirk_behind(str(refusal), body)
    if quirk is None or quirk in tried:
        raise refusal
    return quirk


@asynccontextmanager
async def _paid_once_begun(answer: Answer) -> AsyncIterator[None]:
    """So an answer that keeps breaking off is not asked for again and again."""
    try:
        yield
    except faults.Unavailable as fault:
        fault.outage = fault.outage and not answer.raw
        raise


def _check_whole(answer: Answer) -> None:
    if answer.refused or answer.finish_reason.startswith(("content_filter", "safety", "refusal")):
        raise faults.Filtered("The endpoint filtered the answer, or the model refused to give one.")
    if answer.finish_reason in ("", "error", "abort", "insufficient_system_resource"):
        raise faults.Unavailable("The stream ended before the answer was finished.")
    if not (answer.text or answer.cut_short or answer.probabilities):
        raise faults.Unavailable("The model's answer was empty.")


async def _wait_or_raise(fault: faults.Unavailable, failures: int, ends_at: float) -> None:
    backoff = min(FIRST_WAIT_S * 2 ** (failures - 1), LONGEST_WAIT_S)
    # So that a class does not return all at once.
    wait = (fault.wait_s or backoff) + random.uniform(0, backoff / 4)
    if failures >= fault.tries or asyncio.get_running_loop().time() + wait >= ends_at:
        raise fault
    logger.info("Trying again in %.1f s. %s", wait, fault)
    await asyncio.sleep(wait)


def _repair_call(
    call: Call, schema: type[BaseModel], answer: Answer, misfit: schemas.Misfit
) -> Call:
    problem = "It was cut off, so make it shorter." if answer.cut_short else misfit
    shape = json.dumps(schemas.json_schema(schema), separators=(",", ":"))
    request = (
        f"That answer cannot be used. {problem} Answer again with only a JSON object for this "
        f"schema:\n{shape}"
    )
    more: list[Message] = [
        {"role": "assistant", "content": answer.text},
        {"role": "user", "content": request},
    ]
    return replace(
        call,
        messages=[*call.messages, *more],
        max_tokens=call.max_tokens * (2 if answer.cut_short else 1),
    )


def _completion(answers: list[Answer], parsed: BaseModel | None = None) -> Completion:
    *discarded, last = answers
    return Completion(
        text=last.text,
        parsed=parsed,
        prompt_tokens=_total([answer.prompt_tokens for answer in answers]),
        cached_tokens=_total([answer.cached_tokens for answer in answers]),
        completion_tokens=_total([answer.completion_tokens for answer in answers]),
        cut_short=last.cut_short and parsed is None,
        discarded=[answer.text for answer in discarded],
        loosened=last.loosened,
        probabilities=last.probabilities,
    )


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))
