"""A multiple-choice question, answered by how likely the model finds each option.

A small model agrees with nearly anything that it is asked, but its probabilities tell a sure answer
from a guess.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, create_model

from tutor.llm.calls import Call, Completion, Message

WORTH_A_CALL = 0.05

Probabilities = dict[str, float]
Complete = Callable[[Call], Awaitable[Completion]]


@dataclass(frozen=True)
class Choice:
    messages: list[Message]  # they end with the question
    options: tuple[str, ...]  # numbers, or common words that start differently
    opening: str = ""  # the answer's first words, which an option continues

    def call(self, name: str, begun: str = "") -> Call:
        prefill: list[Message] = [{"role": "assistant", "content": self.opening + begun}]
        return Call(
            name,
            self.messages + (prefill if self.opening + begun else []),
            max_tokens=1,
            logprobs=True,
        )


async def weigh(name: str, choice: Choice, complete: Complete) -> Probabilities:
    """They add up to 1. A server that gives none is asked for its one answer."""
    tokens = (await complete(choice.call(name))).probabilities
    weights = dict.fromkeys(choice.options, 0.0)
    for token, probability in tokens.items():
        if option := _option(token, choice.options):
            weights[option] += probability
    if not sum(weights.values()):
        answer = await complete(
            Call(name, choice.messages, max_tokens=30, schema=_one_of(choice.options))
        )
        return {option: float(option == answer.parsed.choice) for option in choice.options}
    if not any(token.strip().isdigit() and len(token.strip()) > 1 for token in tokens):
        await _second_digits(name, choice, complete, weights)
    total = sum(weights.values())
    return {option: weight / total for option, weight in weights.items()}


def _option(token: str, options: tuple[str, ...]) -> str | None:
    word = token.strip().lower()
    begun = [
        each
        for each in options
        if each.lower().startswith(word) and word.isalpha() and len(word) > 2
    ]
    return next(
        (each for each in options if each.lower() == word), begun[0] if len(begun) == 1 else None
    )


async def _second_digits(
    name: str, choice: Choice, complete: Complete, weights: Probabilities
) -> None:
    """Some tokenizers write a digit at a time, so that "1" holds the weight of 10 to 19 too."""
    for first in [each for each in choice.options if len(each) == 1 and each.isdigit()]:
        if first + "0" in weights and (weight := weights[first]) >= WORTH_A_CALL:
            for token, probability in (
                await complete(choice.call(name, first))
            ).probabilities.items():
                if token.isdigit() and first + token in weights:
                    weights[first + token] += weight * probability
                    weights[first] = max(weights[first] - weight * probability, 0)


@lru_cache(maxsize=64)
def _one_of(options: tuple[str, ...]) -> type[BaseModel]:
    literal: Any = Literal
    return create_model("Chosen", choice=(literal[options], ...))
