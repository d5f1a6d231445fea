"""What is asked of a model, and what comes back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypedDict

from pydantic import BaseModel


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


# Gets all the visible text so far, never a piece of it, so a retry that starts again needs no
# signal of its own.
OnText = Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class Call:
    name: str  # the step's name; also names the schema in the request
    messages: list[Message]
    max_tokens: int
    schema: type[BaseModel] | None = None
    temperature: float = 0.0
    logprobs: bool = False  # whether to ask how likely the first token's alternatives were


@dataclass(frozen=True)
class Completion:
    """A whole answer.

    Token counts include a repair attempt, and are None when the server did not say.
    """

    text: str
    parsed: Any = None  # an instance of the call's schema, if it had one
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    cut_short: bool = False  # the text stopped at max_tokens
    # Answers that did not fit the schema and were repaired.
    discarded: list[str] = field(default_factory=list)
    loosened: str = ""  # what was asked for in the place of a schema that the server refused
    # Of the first token's alternatives, if given.
    probabilities: dict[str, float] = field(default_factory=dict)


class ModelError(Exception):
    """No usable answer. `str()` is the cause, for the operator, and never holds the key."""

    learner_message = "The tutor could not answer this time. Your text is safe. Please try again."


class PromptTooLong(ModelError):
    learner_message = "This text is too long for the tutor to read. Please send a shorter part."


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def small(self) -> bool:
        """Whether the model needs help with choices that a large one makes alone."""

    @property
    def context_tokens(self) -> int: ...

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion: ...


def maps_arguments(model: Model) -> bool:
    """Whether it can tell, beside a score, how a text is built. A model need not say."""
    return getattr(model, "maps_arguments", False)


@dataclass(frozen=True)
class Wrapper:
    """The base of a model that passes its calls on to another. A subclass adds `complete`."""

    model: Model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def small(self) -> bool:
        return self.model.small

    @property
    def maps_arguments(self) -> bool:
        return maps_arguments(self.model)

    @property
    def context_tokens(self) -> int:
        return self.model.context_tokens
