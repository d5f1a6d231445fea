"""Nelson and Narens' model of metacognition: one agent answers, two watch it, and one decides."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tutor.llm.brevity import narrowed, quotes_from, shapes
from tutor.llm.calls import Call, Message, Model
from tutor.llm.prompts import Prompts
from tutor.llm.quoting import paragraphs, quoted
from tutor.metacrit.answers import RawAnswer, Review, Synthesis

PROMPTS = Path(__file__).with_name("prompts")
MAX_TOKENS = 2000

# Makes the call, and passes its parsed answer through the function.
Ask = Callable[[Call, Callable[[Any], Any]], Awaitable[Any]]


@cache
def own_prompts() -> Prompts:
    return Prompts.read(PROMPTS)


@dataclass(frozen=True)
class Examination:
    raw_answer: RawAnswer
    monitor: Review
    control: Review
    synthesis: Synthesis

    @property
    def answer(self) -> str:
        return self.synthesis.answer


def on_question(question: str, instruction: str) -> list[Message]:
    return [
        {"role": "system", "content": own_prompts().fill("examiner")},
        {"role": "user", "content": paragraphs(quoted("question", question), instruction)},
    ]


def said_so_far(raw_answer: str, monitor: str = "", control: str = "") -> str:
    """It comes before an agent's own instruction, so that each prompt extends the last one in the
    server's cache.
    """
    return paragraphs(
        quoted("raw_answer", raw_answer), quoted("monitor", monitor), quoted("critic", control)
    )


async def examine(
    question: str, model: Model, focus: Mapping[str, str] | None = None
) -> Examination:
    """Answer a question with exactly four calls."""
    agents = replace(Agents.on_question(question, model), focus=focus or {})
    raw = await agents.brainstorm()
    monitor = await agents.monitor(raw.as_text())
    control = await agents.control(raw.as_text(), monitor)
    return Examination(
        raw, monitor, control, await agents.synthesize(raw.as_text(), monitor, control)
    )


@dataclass(frozen=True)
class Agents:
    """The four agents, at work on one request. `monitor` and `control` take any method's answer."""

    ask: Ask
    messages: Callable[[str], list[Message]]  # the request, ending with an agent's instruction
    quotable: str  # the words that a concern may quote
    small: bool = False
    prompts: Prompts = field(default_factory=own_prompts)
    focus: Mapping[str, str] = field(default_factory=dict)  # what each agent should attend to

    @classmethod
    def on_question(cls, question: str, model: Model) -> "Agents":
        async def ask(call: Call, tidy: Callable[[Any], Any]) -> Any:
            return tidy((await model.complete(call)).parsed)

        return cls(ask, partial(on_question, question), question, model.small)

    async def brainstorm(self) -> RawAnswer:
        return await self.ask(self._call("brainstorm", RawAnswer), lambda answer: answer)

    async def monitor(self, raw_answer: str = "") -> Review:
        """With no raw answer, it judges the request alone."""
        return await self.ask(self._call("monitor", Review, raw_answer), self._checked)

    async def control(self, raw_answer: str, monitor: Review | None = None) -> Review:
        return await self.ask(self._call("control", Review, raw_answer, monitor), self._checked)

    async def synthesize(
        self, raw_answer: str, monitor: Review | None, control: Review | None
    ) -> Synthesis:
        return await self.ask(
            self._call("synthesize", Synthesis, raw_answer, monitor, control), lambda answer: answer
        )

    def _checked(self, review: Review) -> Review:
        if self.small:  # its flag is noise
            review = Review(concerns=review.concerns, flag=bool(review.concerns))
        return review.checked_against(self.quotable)

    def _claims(self, earlier: Review | None) -> tuple[str, ...]:
        """What a small model may doubt. Left to itself it repeats the last agent's quote."""
        taken = (
            tuple(concern.quote for concern in earlier.concerns if concern.quote) if earlier else ()
        )
        return quotes_from(self.quotable, taken)

    def _call(
        self,
        name: str,
        schema: type[BaseModel],
        raw_answer: str = "",
        monitor: Review | None = None,
        control: Review | None = None,
    ) -> Call:
        own = self.prompts.fill(name, focus=self.focus.get(name, ""))
        said = (review.as_text() if review else "" for review in (monitor, control))
        instruction = paragraphs(said_so_far(raw_answer, *said), own)
        if self.small:
            quotes = None
            # It doubts whatever it may, even a greeting, so it needs an answer to judge.
            if schema is Review:
                quotes = self._claims(monitor) if raw_answer else ()
            schema = narrowed(schema, shapes(self.prompts.fill("shapes"), name), quotes)
        return Call(name, self.messages(instruction), MAX_TOKENS, schema)
