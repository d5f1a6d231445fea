"""The argument map, and the comments on organisation and on the task.

A capable model gives them with its score.
"""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from tutor.llm.calls import Message
from tutor.llm.quoting import exact_words, in_marks, paragraphs
from tutor.pipeline.sentences import by_number, without_numbers
from tutor.pipeline.terms import ROLES, ArgumentMap, Assessment
from tutor.pipeline.turn import TurnState

MAX_SENTENCES = 8  # of one role


class Outline(BaseModel):
    claim: list[int] = Field(max_length=MAX_SENTENCES)
    reasons: list[int] = Field(max_length=MAX_SENTENCES)
    evidence: list[int] = Field(max_length=MAX_SENTENCES)
    counter_argument: list[int] = Field(max_length=MAX_SENTENCES)
    missing: str = ""


class Structure(BaseModel):
    organisation: str = ""
    task_response: str = ""
    argument: Outline | None = None

    @field_validator("organisation", "task_response", "argument", mode="wrap")
    @classmethod
    def _or_nothing(cls, given: Any, validate: Callable[[Any], Any], about: Any) -> Any:
        """A fault here must not cost the learner their score."""
        try:
            return validate(given)
        except ValidationError:
            return cls.model_fields[about.field_name].default


def messages(turn: TurnState, instruction: str) -> list[Message]:
    """The assessor's prompt, which also asks for a Structure."""
    fill = turn.prompts.fill
    if not turn.request.argues:
        more = fill("numbered/comments", argument=fill("numbered/no_argument"))
        return turn.context.draft_alone(paragraphs(instruction, more))
    context, sentences = turn.context.with_numbers()
    more = fill("numbered/comments", argument=fill("numbered/argument"))
    return context.draft_alone(paragraphs(sentences, instruction, more))


def with_structure(
    assessment: Assessment, said: Structure, text: str, turn: TurnState
) -> Assessment:
    """`text` is what the assessor read.

    A text that scores 0 is no answer, so nothing is said of its parts.
    """
    if not assessment.score:
        return assessment
    outline = said.argument if turn.request.argues else None
    return assessment.model_copy(
        update={
            "organisation": without_numbers(said.organisation, text).strip(),
            "task_response": without_numbers(said.task_response, text).strip()
            if turn.request.task.strip()
            else "",
            "argument_map": _map_of(outline, text, turn.context.draft) if outline else None,
        }
    )


def _map_of(outline: Outline, text: str, draft: str) -> ArgumentMap | None:
    """None if a part has only wrong numbers, since the map would then say that the learner left it
    out.
    """
    parts = {}
    for role in ROLES:
        numbers = sorted(set(getattr(outline, role)) - {0})
        sentences = filter(None, (by_number(number, text) for number in numbers))
        parts[role] = [each.text for each in sentences if exact_words(each.text, draft)]
        if numbers and not parts[role]:
            return None
    if not any(parts.values()):
        return None
    return ArgumentMap(**parts, advice=without_numbers(outline.missing, text).strip())


def for_reply(assessment: Assessment) -> list[str]:
    """Lines under the score's reasons."""
    said = {"Organisation": assessment.organisation, "Answering the task": assessment.task_response}
    if roles := assessment.argument_map:
        said["My claim"] = " ".join(map(in_marks, roles.claim))
        said["Not in my argument"] = ", ".join(role.replace("_", "-") for role in roles.missing)
        said["What my argument most lacks"] = roles.advice
    return [f"- {name}: {words}" for name, words in said.items() if words]
