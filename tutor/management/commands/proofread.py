import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tutor.documents import refusals
from tutor.language import proofreading
from tutor.management import base, files
from tutor.pipeline.terms import MAX_DRAFT_CHARS

FIELDS = {"start", "end", "type", "hint", "rule", "fix"}
BASIC = "The detector is switched off, so this is a basic check. It misses most errors."


class Command(base.Command):
    help = (
        "Mark the language errors in a draft, or in each {text} of a .jsonl file. No language "
        "model is called."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        texts = self._texts(options["file"])
        if not proofreading.is_on():
            self.progress(BASIC)
        for number, text in enumerate(texts, 1):
            errors = proofreading.check(text).errors
            notes = [error.model_dump(include=FIELDS) for error in errors]
            title = f"Text {number}: " if len(texts) > 1 else ""
            self.emit({"text": text, "notes": notes}, title + _listing(text, errors))

    def _texts(self, path: Path) -> list[str]:
        if path.suffix.lower() != ".jsonl":
            text, notice = files.read_draft(path)
            if notice:
                self.progress(notice)
            return [text]
        lines = enumerate(files.read_text(path).split("\n"), 1)
        texts = [_text_in(line, f"{path}, line {number}") for number, line in lines if line.strip()]
        if texts:
            return texts
        raise CommandError(f"{path} cannot be read. {refusals.EMPTY}")


def _text_in(line: str, where: str) -> str:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{where}: this is not JSON: {error}.") from error
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise CommandError(f'{where}: each line needs a "text", as in {{"text": "My essay."}}.')
    if len(row["text"]) > MAX_DRAFT_CHARS:
        raise CommandError(f"{where}: {refusals.TOO_LONG.format(limit=MAX_DRAFT_CHARS)}")
    return row["text"]


def _listing(text: str, errors: list[proofreading.Error]) -> str:
    count = {0: "No notes", 1: "1 note"}.get(len(errors), f"{len(errors):,} notes")
    return "\n\n".join(
        [f"{count}. The check can miss errors.", *(_entry(text, error) for error in errors)]
    )


def _entry(text: str, error: proofreading.Error) -> str:
    marked = text[error.start : error.end]
    line = text.count("\n", 0, error.start) + 1
    column = error.start - text.rfind("\n", 0, error.start)
    change = f"Change “{marked}” to “{error.fix}”." if error.fix else f"Take out “{marked}”."
    lines = [
        f"Line {line}, column {column}: {proofreading.TYPES[error.type]}",
        error.hint,
        error.rule,
    ]
    if error.fix is not None:
        lines.append(change)
    # A control character in a draft must not steer the terminal.
    return "\n  ".join(
        "".join(each if each.isprintable() else " " for each in line) for line in lines if line
    )
