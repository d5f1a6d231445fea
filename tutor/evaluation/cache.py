"""A model's answers, kept between runs.

After a change to one prompt, only the calls that it touches are made again.
"""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tutor.evaluation.items import Refused
from tutor.lib.atomic import replacing
from tutor.llm import schemas
from tutor.llm.calls import Call, Completion


@dataclass(frozen=True)
class Cache:
    """One file for each answer, so that several runs can share a folder."""

    path: Path
    extra_body: dict[str, Any]  # the part of every request that the endpoint adds

    def open(self) -> "Cache":
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refused(
                f"--cache must name a folder, and {self.path} cannot be one: {error.strerror}."
            ) from error
        return self

    def key(self, model: str, call: Call) -> str:
        """Of the whole request.

        An unset field is left out, so that a new kind of field outdates no answer.
        """
        fields = vars(call) | {"schema": call.schema and schemas.json_schema(call.schema)}
        request = [model, self.extra_body, {name: value for name, value in fields.items() if value}]
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()

    def get(self, key: str, call: Call) -> tuple[Completion, float] | None:
        """The answer, and the seconds that it took. A damaged file counts as none."""
        try:
            stored = json.loads((self.path / f"{key}.json").read_bytes())
            completion = Completion(**stored["completion"])
            parsed = schemas.read(completion.text, call.schema) if call.schema else None
            return replace(completion, parsed=parsed), float(stored["seconds"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, completion: Completion, seconds: float) -> None:
        stored = {"completion": vars(completion) | {"parsed": None}, "seconds": seconds}
        try:
            with replacing(self.path / f"{key}.json", durable=False) as part:
                part.write_text(json.dumps(stored))
        except OSError as error:
            raise Refused(f"{self.path} cannot be written: {error.strerror}.") from error
