"""A model that writes down each call that it makes."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from tutor.evaluation.places import Places
from tutor.evaluation.records import Step
from tutor.llm import schemas
from tutor.llm.calls import Call, Completion, ModelError, OnText, Wrapper
from tutor.llm.faults import BadAnswer
from tutor.llm.prompts import Prompts


class Ledger:
    """One item's calls. Those that an earlier try finished are not paid for again."""

    def __init__(self, earlier: Iterable[Step] = ()) -> None:
        self.steps: list[Step] = []
        self.faults: list[ModelError] = []  # also those that a caller did without
        self.earlier = {step.prompt: step for step in earlier}


@dataclass(frozen=True)
class Metered(Wrapper):
    places: Places  # taken before the clock starts, so that a call's time holds no queueing
    ledger: Ledger
    judging: bool = False

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        prompt = Prompts({self.name: json.dumps([call.name, call.messages])}).version
        if step := self.ledger.earlier.pop(prompt, None):
            with suppress(schemas.Misfit):
                parsed = schemas.read(step.output, call.schema) if call.schema else None
                self.ledger.steps.append(step)
                return Completion(step.output, parsed, cut_short=step.cut_short)
        async with self.places.take():
            began = time.monotonic()
            try:
                completion = await self.model.complete(call, on_text)
            except ModelError as fault:
                self.ledger.faults.append(fault)
                if isinstance(fault, BadAnswer) and fault.spent:
                    self._note(call, prompt, fault.spent, began)
                raise
        self._note(call, prompt, completion, began)
        return completion

    def _note(self, call: Call, prompt: str, completion: Completion, began: float) -> None:
        step = Step(
            name=call.name,
            model=self.name,
            judging=self.judging,
            prompt=prompt,
            output=schemas.storable(completion.text),
            cut_short=completion.cut_short,
            calls=1 + len(completion.discarded),
            loosened=completion.loosened,
            prompt_tokens=completion.prompt_tokens,
            cached_tokens=completion.cached_tokens,
            completion_tokens=completion.completion_tokens,
            seconds=round(time.monotonic() - began, 3),
        )
        self.ledger.steps.append(step)
