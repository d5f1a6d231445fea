"""The short questions that make up one step of a small model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from tutor.llm.brevity import narrowed, pattern
from tutor.llm.calls import Call
from tutor.llm.choices import Choice, Complete, Probabilities, weigh
from tutor.llm.quoting import paragraphs, quoted
from tutor.pipeline.sentences import Sentence, split
from tutor.pipeline.turn import MAX_TOKENS, TurnState

T = TypeVar("T")
POINTING = "Sentence ["  # the answer's first words, so that its next token is a number


class Said(BaseModel):
    sentence: str


@dataclass(frozen=True)
class Inquiry:
    """A prompt's name is that of a file in `prompts/small`."""

    turn: TurnState
    complete: Complete

    async def pick(self, prompt: str) -> dict[Sentence, float]:
        """How likely the model finds each sentence of the draft as the answer."""
        sentences = {str(each.number): each for each in split(self.turn.context.draft)}
        if len(sentences) < 2:
            return dict.fromkeys(sentences.values(), 1.0)
        choice = Choice(
            self.turn.context.draft_alone(self._fill(prompt)), tuple(sentences), POINTING
        )
        return {
            sentences[number]: each
            for number, each in (await weigh(prompt, choice, self.complete)).items()
        }

    async def judge(self, prompt: str, sentence: str, *options: str) -> Probabilities:
        """Of a sentence shown alone. Within its draft, the model believes it."""
        ended = f"{sentence}." if sentence[-1:].isalnum() else sentence
        content = paragraphs(self._fill(prompt), quoted("sentence", ended))
        return await weigh(
            prompt, Choice([{"role": "user", "content": content}], options), self.complete
        )

    async def finish(self, prompt: str, variant: str = "", **values: object) -> str:
        """One sentence, whose first words are given. Without them the model retells the draft."""
        by_prompt = dict(line.split(": ", 1) for line in self._fill("openings").splitlines())
        openings = by_prompt[variant or prompt]
        messages = self.turn.context.draft_alone(self._fill(prompt, opening=openings, **values))
        call = Call(
            prompt, messages, MAX_TOKENS, narrowed(Said, (("sentence", pattern(openings)),))
        )
        return " ".join((await self.complete(call)).parsed.sentence.split())

    def _fill(self, prompt: str, **values: object) -> str:
        return self.turn.prompts.fill(f"small/{prompt}", **values)


async def step(turn: TurnState, name: str, work: Callable[[Inquiry], Awaitable[T]]) -> T:
    return await turn.steps.inquire(name, lambda complete: work(Inquiry(turn, complete)))
