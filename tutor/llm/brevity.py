"""A small model does not stop by itself, and each token that it writes costs a tenth of a second."""

import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, field_validator

Schema = TypeVar("Schema", bound=BaseModel)


@cache
def capped(schema: type[Schema], chars: int) -> type[Schema]:
    """The same schema with a limit on every string, which llama.cpp's grammar then enforces."""

    class Capped(schema):  # type: ignore[valid-type,misc]
        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
            return _limit(schema.model_json_schema(*args, **options), chars)

        @field_validator("*", mode="before")
        @classmethod
        def _end_well(cls, value: Any) -> Any:
            return _whole_sentences(value, chars)

    return Capped


def _limit(node: Any, chars: int) -> Any:
    if not isinstance(node, dict):
        return node
    if node.get("type") == "string" and "enum" not in node:
        return {"maxLength": chars, **node}
    return {key: _limit(value, chars) for key, value in node.items()}


def _whole_sentences(value: Any, chars: int) -> Any:
    """Take off the piece of a sentence, or failing that of a word, that the limit left."""
    if isinstance(value, list):
        return [_whole_sentences(item, chars) for item in value]
    if isinstance(value, dict):
        return {key: _whole_sentences(item, chars) for key, item in value.items()}
    if not isinstance(value, str) or len(value) < chars:
        return value
    sentences = re.match(r".{20,}[.!?](?=\s|$)", value, re.DOTALL)
    return sentences.group() if sentences else value.rsplit(" ", 1)[0] + "…"
