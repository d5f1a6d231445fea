"""What the agents of one turn share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from tutor.llm.brevity import narrowed, quotes_from, shapes
from tutor.llm.calls import Call, Message
from tutor.llm.choices import Choice, Probabilities
from tutor.llm.prompts import Prompts
from tutor.pipeline.context import THE_DRAFT, Context, fit
from tutor.pipeline.steps import Steps
from tutor.pipeline.terms import Doubt, Proofreader, Request, Scoring, Stage

MAX_TOKENS = 1500  # room for a model that thinks before it answers
PRE_PHASE: tuple[Stage, ...] = ("task", "ideas", "vocabulary")
ABOUT_A_DRAFT: tuple[Stage, ...] = ("drafting", "reflection", "language")


@dataclass(frozen=True)
class TurnState:
    request: Request
    steps: Steps
    prompts: Prompts
    scoring: Scoring | None = None
    proofreader: Proofreader | None = None
    reserved_tokens: int = 0  # for an instruction or an answer that is longer than usual
    # Known after the first round:
    stage: Stage = "none"
    topic: str = ""
    extracted_draft: str = ""
    answer: str = ""  # to the exercise that was set
    asks_for_the_text: bool = False  # the learner wants the tutor to do the writing
    # Known after MetaCrit. The learner is shown these, so there are three at most, the worst first.
    doubts: list[Doubt] = field(default_factory=list)
    # Of a reply that the program puts together; it goes on to `Outcome.next_step`.
    next_step: str = ""

    @cached_property
    def context(self) -> Context:
        return fit(
            self.request, self.steps.model, self.prompts.fill("system"), self.reserved_tokens
        )

    @property
    def small(self) -> bool:
        return self.steps.model.small

    @property
    def level(self) -> str:
        return self.request.profile.level or "B1"

    @property
    def wants_feedback(self) -> bool:
        """On a draft's meaning.

        Whoever is stuck in one and asks for its next lines wants something else.
        """
        is_asked = self.stage == "reflection" or (
            self.stage == "drafting" and not self.asks_for_the_text
        )
        return is_asked and bool(self.context.draft.strip())

    @property
    def has_discussion(self) -> bool:
        """A study that was frozen before this stage existed keeps the stages that it had."""
        return "discussion:" in self.prompts.texts["meanings"]

    def with_writing(self, writing: str) -> "TurnState":
        """The same turn, as if the writing in the message had come from the editor."""
        request = replace(
            self.request, draft=writing, message=self.request.message.replace(writing, THE_DRAFT)
        )
        return replace(self, request=request, extracted_draft=writing)

    async def ask(
        self,
        name: str,
        schema: type[BaseModel],
        tidy: Callable[[Any], Any] = lambda answer: answer,
        **values: object,
    ) -> Any:
        """Run the step whose prompt has this name, with the whole context before it."""
        messages = self.context.messages(self.prompts.fill(name, **values))
        return await self.steps.ask(self.call(name, schema, messages), tidy)

    async def choose(self, name: str, instruction: str, options: Iterable[str]) -> Probabilities:
        """A step that is one question after the draft. The model writes nothing, so it is quick."""
        choice = Choice(self.context.draft_alone(instruction), tuple(options))
        return (await self.steps.choose(name, choice))[0]

    def call(self, name: str, schema: type[BaseModel], messages: list[Message]) -> Call:
        if self.small:
            # Not the first sentence, which it would always choose.
            quotes = quotes_from(self.context.draft)[1:] if name == "assess" else None
            schema = narrowed(schema, shapes(self.prompts.fill("shapes"), name), quotes)
        return Call(name, messages, MAX_TOKENS, schema)
