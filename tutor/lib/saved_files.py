"""The JSON files that “Save to a file” makes. Each names its format, and that format's version."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tutor.lib.decoding import NotText, decode

T = TypeVar("T", bound=BaseModel)
SHOWN_FAULTS = 5


class BadFile(ValueError):
    """Its text is for the user."""


@dataclass(frozen=True)
class FileFormat:
    name: str
    version: int
    article: str
    noun: str
    megabytes: int

    @property
    def max_bytes(self) -> int:
        return self.megabytes * 2**20

    def write(self, content: dict[str, Any]) -> bytes:
        whole = {"format": self.name, "format_version": self.version, **content}
        return json.dumps(whole, indent=2, ensure_ascii=False).encode() + b"\n"

    def read(self, data: bytes, schema: type[T]) -> T:
        content = self._parse(data)
        if not isinstance(content, dict) or content.get("format") != self.name:
            raise BadFile(
                f"This is not {self.article} {self.noun}. Use one made with “Save to a file”."
            )
        version = content.get("format_version")
        if not isinstance(version, int | float) or version < 1:
            raise BadFile(
                "The file is damaged: its format_version is missing, or is not a number from 1."
            )
        if version > self.version:
            raise BadFile(
                f"The file has format {version}, from a newer MetaCrit Tutor. Upgrade this one to "
                "load it."
            )
        try:
            return schema.model_validate(content)
        except ValidationError as error:
            faults = error.errors()
        raise damaged([f"{'.'.join(map(str, each['loc']))!a}: {each['msg']}." for each in faults])

    def _parse(self, data: bytes) -> Any:
        if len(data) > self.max_bytes:
            raise BadFile(
                f"{self.article.capitalize()} {self.noun} can have up to {self.megabytes} MB, and "
                "this one has more."
            )
        try:
            return json.loads(decode(data), object_pairs_hook=_without_repeats)
        except NotText as error:
            raise BadFile(f"The file cannot be read: {error}.") from None
        except json.JSONDecodeError as error:
            raise BadFile(
                f"The file is damaged or cut short, or is no {self.noun}: see its line "
                f"{error.lineno}."
            ) from None
        except BadFile:
            raise
        except (RecursionError, ValueError):
            raise BadFile(f"This is not {self.article} {self.noun}.") from None


def damaged(problems: list[str]) -> BadFile:
    more = f" And {len(problems) - SHOWN_FAULTS} more." if len(problems) > SHOWN_FAULTS else ""
    return BadFile(f"The file is damaged. {' '.join(problems[:SHOWN_FAULTS])}{more}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values and values[key] != value:
            raise damaged([f"{key[:50]!r} is given twice, with different values."])
        values[key] = value
    return values
