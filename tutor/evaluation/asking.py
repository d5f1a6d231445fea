"""How a question is put to a model.

Every method goes through this, so that they differ in their own prompts alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from tutor.evaluation.items import Question
from tutor.llm.brevity import Schema, narrowed, pattern
from tutor.llm.calls import Call, Completion, Message, Model, OnText, Wrapper
from tutor.llm.prompts import Prompts
from tutor.llm.quoting import paragraphs, quoted
from tutor.metacrit import Examination
from tutor.metacrit.agents import MAX_TOKENS, on_question
from tutor.metacrit.answers import Concern

LONG_TOKENS = 4000
SMALL_NOTE_TOKENS, SMALL_LONG_TOKENS = 80, 400
# With no opening words, a small model gives its letter as its reasoning, and every method becomes
# zero-shot.
SMALL_SHAPES = (
    ("reasoning", f"^First, {pattern('3 sentences')[1:]}"),
    ("reason", pattern("I think")),
    ("answer", pattern("2 sentences")),
)
SMALL_ANSWERS = {
    "number": r"^-?[0-9]{1,9}([.][0-9]{1,6}|/[0-9]{1,6})?%?$",
    "blank": "^[A-Za-z-]{1,20}$",
}


@cache
def shared_prompts() -> Prompts:
    return Prompts.read(Path(__file__).with_name("prompts"))


@dataclass(frozen=True)
class Shown:
    """What a turn puts before the learner."""

    condition: str
    doubts: Sequence[Concern]
    reply: str = ""  # empty if the model wrote none
    score: float | None = None  # on the page


@dataclass(frozen=True)
class Response:
    """What a method gives back."""

    text: str
    confidence: float | None = None
    examination: Examination | None = None
    remark: str = ""  # for a reader of the report
    shown: Shown | None = None  # of a turn of the tutor


@dataclass(frozen=True)
class Solver:
    """A method's tools: one question, without its key, and a model.

    Keyword arguments are quoted as material.
    """

    question: Question
    model: Model
    slow_model: Model

    async def note(self, step: str, instruction: str, **material: str) -> str:
        """Free text that is not an answer: a plan, feedback, a role."""
        limit = SMALL_NOTE_TOKENS if self.model.small else MAX_TOKENS
        return (
            await self.model.complete(Call(step, self._messages(instruction, material), limit))
        ).text

    async def decide(
        self, step: str, instruction: str, schema: type[Schema], **material: str
    ) -> Schema:
        schema = narrowed(schema, SMALL_SHAPES) if self.model.small else schema
        call = Call(step, self._messages(instruction, material), MAX_TOKENS, schema)
        return (await self.model.complete(call)).parsed

    async def answer(
        self,
        step: str,
        instruction: str,
        *,
        reasons: bool = True,
        confidence: bool = False,
        temperature: float = 0,
        **material: str,
    ) -> str:
        """A response that ends in an answer."""
        schema = (
            _small_answer(reasons, confidence)
            if self.model.small and self.question.form != "long"
            else None
        )
        ending = self._json_ending(schema) if schema else self._ending(reasons, confidence)
        call = Call(
            step,
            self._messages(f"{instruction} {ending}", material),
            MAX_TOKENS,
            schema,
            temperature,
        )
        completion = await self.fitted_model.complete(call)
        return _as_text(completion.parsed) if schema else completion.text

    def slowly(self) -> "Solver":
        return replace(self, model=self.slow_model)

    @property
    def posed(self) -> str:
        """The question with its options."""
        name, text = f"pose/{self.question.form}", self.question.text
        posed = shared_prompts().fill(name, text=text) if name in shared_prompts().texts else text
        return paragraphs(posed, "\n".join(self.question.lettered))

    @property
    def wanted(self) -> str:
        """The form of the answer, in words."""
        return shared_prompts().fill(f"end/{self.question.form}")

    @property
    def fitted_model(self) -> Model:
        return _Fitted(self.model, self.question)

    def _messages(self, instruction: str, material: dict[str, str]) -> list[Message]:
        return on_question(
            self.posed,
            paragraphs(*(quoted(tag, text) for tag, text in material.items()), instruction),
        )

    def _ending(self, reasons: bool, confidence: bool) -> str:
        fill = shared_prompts().fill
        line = fill("end/line_last" if reasons else "end/line_only", what=self.wanted)
        ending = self.wanted if self.question.form == "long" else line
        return f"{ending} {fill('end/confidence')}" if confidence else ending

    def _json_ending(self, schema: type[BaseModel]) -> str:
        hints = {"answer": f" ({self.wanted})", "confidence": " (0 to 100)"}
        fields = ", ".join(f'"{name}"{hints.get(name, "")}' for name in schema.model_fields)
        return shared_prompts().fill("end/json", fields=fields)


@dataclass(frozen=True)
class _Fitted(Wrapper):
    """Gives a long answer room, and holds a small model's `answer` to the question's form,
    whichever agent asks.
    """

    question: Question

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        if self.question.form == "long" and not (self.small and call.schema):
            call = replace(call, max_tokens=SMALL_LONG_TOKENS if self.small else LONG_TOKENS)
        elif self.small and call.schema and "answer" in call.schema.model_fields:
            call = replace(call, schema=_held_to_form(call.schema, self.question))
        return await self.model.complete(call, on_text)


def _held_to_form(schema: type[BaseModel], question: Question) -> type[BaseModel]:
    if not question.options and question.form not in SMALL_ANSWERS:
        return schema
    rule = (
        {"enum": list(question.lettered)}
        if question.options
        else {"pattern": SMALL_ANSWERS[question.form]}
    )

    class Held(schema):  # type: ignore[valid-type,misc]
        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
            whole = schema.model_json_schema(*args, **options)
            return whole | {
                "properties": whole["properties"] | {"answer": {"type": "string", **rule}}
            }

    return Held


@cache
def _small_answer(reasons: bool, confidence: bool) -> type[BaseModel]:
    """A small model neither stops nor keeps to a format by itself."""
    fields: dict[str, Any] = {"reasoning": str} if reasons else {}
    fields |= {"answer": str} | (
        {"confidence": Annotated[int, Field(ge=0, le=100)]} if confidence else {}
    )
    schema: type[BaseModel] = create_model("Answer", **fields)
    return narrowed(schema, SMALL_SHAPES)


def _as_text(answer: BaseModel) -> str:
    lines = {"reasoning": "{}", "answer": "Answer: {}", "confidence": "Confidence: {}%"}
    return "\n".join(lines[name].format(value) for name, value in answer)
