"""The marks that have been paid for.

Each is one line, written as its essay ends, so `kill -9` loses none.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tutor.marking.raters import Mark


class Line(BaseModel):
    key: str
    mark: Mark


class SavedMarks:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.marks: dict[str, Mark] = {}
        for text in path.read_bytes().split(b"\n") if path.exists() else []:
            with suppress(ValidationError):  # a line that was cut off
                line = Line.model_validate_json(text)
                self.marks[line.key] = line.mark

    def add(self, key: str, mark: Mark) -> None:
        with self.path.open("ab") as file:
            # The break comes first, so that a line that was cut off spoils no other.
            file.write(
                b"\n" + Line(key=key, mark=mark).model_dump_json(exclude_defaults=True).encode()
            )
