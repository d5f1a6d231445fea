"""Schemas go out strict, and answers are read leniently."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks inside strings
_OBJECT_START = re.compile(r'\{\s*"')
_LIMITS = (
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "minItems", "maxItems", "uniqueItems",
)  # fmt: skip


class Misfit(ValueError):
    """The text holds no answer that fits the schema. The message can be shown to the model."""


@functools.lru_cache(maxsize=256)
def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Valid for OpenAI's strict mode, with the limits and order from which llama.cpp makes its
    grammar.
    """
    schema = model.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    node = {
        key: value
        for key, value in node.items()
        if key not in ("$ref", "$defs", "title", "default")
    }
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "items" in node:
        node["items"] = _strict(node["items"], definitions)
    if "anyOf" in node:
        node["anyOf"] = [_strict(option, definitions) for option in node["anyOf"]]
    if "properties" in node:
        properties = {
            name: _strict(value, definitions) for name, value in node["properties"].items()
        }
        node |= {
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
    return node


def without_limits(node: dict[str, Any]) -> dict[str, Any]:
    """The same shape, with what some servers refuse moved into descriptions.

    `read` still holds an answer to it.
    """
    odd_labels = any(not isinstance(label, str) or not label for label in node.get("enum", ()))
    moved = {
        key: value
        for key, value in node.items()
        if key in _LIMITS or (key == "enum" and odd_labels)
    }
    node = {key: value for key, value in node.items() if key not in moved and key != "pattern"}
    if moved:
        node["description"] = f"{node.get('description', '')} {json.dumps(moved)}".strip()
    if "items" in node:
        node["items"] = without_limits(node["items"])
    if "anyOf" in node:
        node["anyOf"] = [without_limits(option) for option in node["anyOf"]]
    if "properties" in node:
        node["properties"] = {
            name: without_limits(value) for name, value in node["properties"].items()
        }
    return node


def read(text: str, model: type[BaseModel]) -> BaseModel:
    """The first JSON object in the text that fits, whatever fence or prose stands around it."""
    schema, problem = json_schema(model), "It holds no complete JSON object."
    for candidate in _objects(text):
        value = _fitted(_unwrapped(candidate, schema), schema)
        try:
            answer = model.model_validate(value)
        except ValidationError as error:
            problem = _explained(error)
            continue
        if value:  # or any object at all would fit a schema whose fields have defaults
            return answer
        problem = "It has none of the keys."
    if text.strip() == "{}" and not any(
        field.is_required() for field in model.model_fields.values()
    ):
        return model()
    raise Misfit(problem)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())  # a part of a broken object is not an answer
        except (RecursionError, ValueError):
            return
        else:
            yield value


def _unwrapped(value: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Models that ignore the schema like to put the answer under one key of their own."""
    key, inner = next(iter(value.items()))
    if len(value) == 1 and isinstance(inner, dict) and key not in schema["properties"]:
        return inner
    return value


def _fitted(value: Any, schema: dict[str, Any]) -> Any:
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return _fitted(value, options[0]) if len(options) == 1 and value is not None else value
    if isinstance(value, dict) and "properties" in schema:
        return _fitted_object(value, schema["properties"])
    if isinstance(value, list):
        return [_fitted(item, schema.get("items", {})) for item in value[: schema.get("maxItems")]]
    if isinstance(value, str) and "enum" in schema:
        return next((label for label in schema["enum"] if _same(str(label), value)), value)
    if isinstance(value, str) and schema.get("type") == "array":
        return _fitted([value] if value.strip() else [], schema)
    return _trimmed(storable(value), schema.get("maxLength")) if isinstance(value, str) else value


def _fitted_object(value: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    """A null counts as left out, unless the schema allows it."""
    return {
        name: _fitted(item, schema)
        for name, schema in properties.items()
        for key, item in value.items()
        if _same(name, key) and (item is not None or "anyOf" in schema)
    }


def _same(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def _trimmed(text: str, limit: int | None) -> str:
    if limit is None or len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit + 1)
    return text[: space if space > 0 else limit]


def storable(text: str) -> str:
    """JSON can carry NUL and half a surrogate pair. Databases and UTF-8 cannot."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _explained(error: ValidationError) -> str:
    return " ".join(
        f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5]
    )
