"""A model that writes down each call that it makes."""

import json
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from tutor.evaluation.cache import Cache
from tutor.evaluation.records import Step
from tutor.evaluation.slots import Slots
from tutor.llm import schemas
from tutor.llm.calls import Call, Completion, ModelError, OnText, Wrapper
from tutor.llm.faults import BadAnswer
from tutor.llm.prompts import Prompts


class Ledger:
    """One item's calls. Those that an earlier try finished are not paid for again."""

    def __init__(self, earlier: Iterable[Step] = (), cache: Cache | None = None) -> None:
        self.steps: list[Step] = []
        self.faults: list[ModelError] = []  # also those that a caller did without
        self.earlier = {step.prompt: step for step in earlier}
        self.cache = cache
        self._asked = Counter[str]()

    def numbered(self, request: str) -> str:
        """A method that repeats a request wants another sample, and not the first one again."""
        self._asked[request] += 1
        return f"{request}-{self._asked[request]}"


@dataclass(frozen=True)
class Metered(Wrapper):
    slots: Slots  # taken before the clock starts, so that a call's time holds no queueing
    ledger: Ledger
    judging: bool = False

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        asked = [call.name, call.messages, *(["logprobs"] if call.logprobs else [])]
        prompt = Prompts({self.name: json.dumps(asked)}).version
        if step := self.ledger.earlier.pop(prompt, None):
            with suppress(schemas.Misfit):
                parsed = schemas.read(step.output, call.schema) if call.schema else None
                self.ledger.steps.append(step)
                return Completion(
                    step.output, parsed, cut_short=step.cut_short, probabilities=step.probabilities
                )
        cache = self.ledger.cache
        key = self.ledger.numbered(cache.key(self.name, call)) if cache else ""
        if cache and (kept := cache.get(key, call)):
            self._note(call, prompt, *kept)
            if on_text:
                await on_text(kept[0].text)
            return kept[0]
        completion, seconds = await self._call(call, prompt, on_text)
        self._note(call, prompt, completion, seconds)
        if cache:
            cache.put(key, completion, seconds)
        return completion

    async def _call(
        self, call: Call, prompt: str, on_text: OnText | None
    ) -> tuple[Completion, float]:
        async with self.slots.take():
            began = time.monotonic()
            try:
                return await self.model.complete(call, on_text), time.monotonic() - began
            except ModelError as fault:
                self.ledger.faults.append(fault)
                if isinstance(fault, BadAnswer) and fault.spent:
                    self._note(call, prompt, fault.spent, time.monotonic() - began)
                raise

    def _note(self, call: Call, prompt: str, completion: Completion, seconds: float) -> None:
        step = Step(
            name=call.name,
            model=self.name,
            judging=self.judging,
            prompt=prompt,
            output=schemas.storable(completion.text),
            cut_short=completion.cut_short,
            probabilities={
                schemas.storable(token): value for token, value in completion.probabilities.items()
            },
            calls=1 + len(completion.discarded),
            loosened=completion.loosened,
            prompt_tokens=completion.prompt_tokens,
            cached_tokens=completion.cached_tokens,
            completion_tokens=completion.completion_tokens,
            seconds=round(seconds, 3),
        )
        self.ledger.steps.append(step)
