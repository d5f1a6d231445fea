"""A run's folder: `run.json` holds its settings, and `items.jsonl` gains a line as each item
finishes.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from tutor.evaluation.items import Refused
from tutor.evaluation.records import FORMAT, Record, Run
from tutor.lib.atomic import replacing


class Folder:
    """Records stay on disk and are read one at a time, so a long run needs no more memory than a
    short one.
    """

    FILES = ("run.json", "items.jsonl")

    def __init__(self, path: Path) -> None:
        self.path = path
        self._run, self._items = (path / name for name in self.FILES)

    def run(self) -> Run | None:
        if not self._run.exists():
            if self._items.exists():
                raise Refused(
                    f"{self._run} is missing, so the settings of the results beside it are unknown."
                )
            return None
        try:
            stored = json.loads(self._run.read_bytes())
            if stored["format"] > FORMAT:
                raise Refused(
                    f"{self.path} was made by a newer release of MetaCrit Tutor. Upgrade to "
                    "open it."
                )
            return Run.model_validate(stored)
        except (ValueError, KeyError, TypeError):
            raise Refused(
                f"{self._run} is damaged, or is not a file that `evaluate` wrote."
            ) from None

    def save_run(self, run: Run) -> None:
        with replacing(self._run) as part:
            part.write_text(run.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def add(self, record: Record) -> None:
        try:
            with self._items.open("a+b") as file:
                if file.tell():  # a crash may have left half a line
                    file.seek(-1, os.SEEK_END)
                    file.write(b"" if file.read(1) == b"\n" else b"\n")
                file.write(record.model_dump_json().encode() + b"\n")
        except OSError as error:
            raise Refused(
                f"{self._items} cannot be written: {error.strerror}. The same command goes on."
            ) from error

    def clear(self) -> None:
        self._items.unlink(missing_ok=True)

    def records(self) -> Iterator[Record]:
        """The last record of each model, method and item, with the records of one item next to each
        other.
        """
        latest = {
            (record.item, record.model, record.method): offset for offset, record in self.lines()
        }
        return (self.record_at(latest[key]) for key in sorted(latest))

    def lines(self) -> Iterator[tuple[int, Record]]:
        """Every record with its offset. A broken line is skipped, so its item is done again."""
        if not self._items.exists():
            return
        with self._items.open("rb") as file:
            offset = 0
            for line in file:
                try:
                    record = Record.model_validate_json(line)
                except ValidationError:
                    pass
                else:
                    yield offset, record
                offset += len(line)

    def record_at(self, offset: int) -> Record:
        with self._items.open("rb") as file:
            file.seek(offset)
            return Record.model_validate_json(file.readline())
