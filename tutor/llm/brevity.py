"""Narrow schemas for a small model.

It does not stop by itself, and each token costs it a tenth of a second.

llama.cpp turns a schema into a grammar, so the model cannot write what these rule out.
"""

import re
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel

Schema = TypeVar("Schema", bound=BaseModel)
WORD = "[A-Za-z0-9'-]{1,20}"
# Cut at a length instead of at a full stop, the model carries its sentence on into the next field.
# A point is allowed between digits only, or it writes “.1” for a full stop and goes on.
SENTENCE = r'([^".!?\\\n]|[0-9][.][0-9]){1,220}'
CLAUSE = re.compile(r"[^\W_][^\s.!?;\"“”\\]*(?:[ ]+[^\s.!?;\"“”\\]+)*")
QUOTE_WORDS = 14
MAX_QUOTES = 60


def shapes(table: str, step: str) -> tuple[tuple[str, str], ...]:
    """A step's fields with their patterns, from lines of `step.field: shape`.

    The field `*` stands for the rest.
    """
    lines = (line.partition(": ") for line in table.splitlines() if line.startswith(f"{step}."))
    return tuple((name.partition(".")[2], pattern(shape)) for name, _, shape in lines)


def pattern(shape: str) -> str:
    """`3 words`, `40 characters`, `2 sentences`, or the words that one sentence may open with: `Why
    | How`.
    """
    count, _, unit = shape.partition(" ")
    if unit == "words":
        return rf"^({WORD}(,? {WORD}){{0,{int(count) - 1}}})?$"
    if unit == "characters":
        return rf'^[^".\\\n]{{0,{count}}}$'
    if unit == "sentences":
        return rf"^({SENTENCE}[.!?] ){{0,{int(count) - 1}}}{SENTENCE}[.!?]?$"
    return rf"^({shape.replace(' | ', '|')}) {SENTENCE}[.!?]?$"


def quotes_from(text: str, but: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The opening words of each sentence: all that the model may quote, so it cannot invent a
    quote.
    """
    openings = [
        re.findall(rf"^\S+(?: +\S+){{0,{QUOTE_WORDS - 1}}}", clause)[0]
        for clause in CLAUSE.findall(text)
    ]
    usable = [
        quote
        for quote in dict.fromkeys(openings)
        if " " in quote and not any(old in quote for old in but)
    ]
    return tuple(usable[:: len(usable) // MAX_QUOTES + 1])


@lru_cache(maxsize=64)
def narrowed(
    schema: type[Schema], shapes: tuple[tuple[str, str], ...], quotes: tuple[str, ...] | None = None
) -> type[Schema]:
    """The same schema, where each string has its shape, or is one sentence, and each `quote` is one
    of `quotes`.
    """
    patterns = {"*": pattern("1 sentences"), **dict(shapes)}

    def narrow(node: Any, name: str = "") -> Any:
        if not isinstance(node, dict) or "enum" in node:
            return node
        if node.get("type") == "string" and name == "quote" and quotes:
            return {**node, "enum": list(quotes)}
        if node.get("type") == "string":
            return {**node, "pattern": patterns.get(name, patterns["*"])}
        # A second item would repeat the first, and with nothing to quote there can be none.
        fewer = (
            {"maxItems": min(len(quotes), 1)}
            if quotes is not None and node.get("type") == "array"
            else {}
        )
        return {key: narrow(value, key) for key, value in node.items()} | fewer

    class Narrowed(schema):  # type: ignore[valid-type,misc]
        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
            return narrow(schema.model_json_schema(*args, **options))

    return Narrowed
