"""Files that are named on the command line."""

import tempfile
from pathlib import Path

from django.core.management import CommandError

from tutor.documents import reading, rubrics
from tutor.documents.refusals import Opened, Unreadable
from tutor.lib.atomic import replacing
from tutor.lib.decoding import NotText, decode
from tutor.lib.sheets import BadTable
from tutor.pipeline.terms import MAX_DRAFT_CHARS


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    try:
        return decode(read_bytes(path))
    except NotText as error:
        raise CommandError(f"{path} cannot be read: {error}.") from error


def read_draft(path: Path) -> Opened:
    try:
        return reading.read_draft(read_bytes(path), MAX_DRAFT_CHARS)
    except Unreadable as refusal:
        raise CommandError(f"{path} cannot be read. {refusal}") from refusal


def read_rubric(path: Path) -> rubrics.Reading:
    try:
        return rubrics.only_rubric(read_bytes(path), path.stem)
    except BadTable as refusal:
        raise CommandError(f"{path} cannot be read as a rubric. {refusal}") from refusal


def check_writable(out: Path, source: Path) -> None:
    """Before the work, which may take hours."""
    if out.exists() and not out.is_file():
        raise CommandError(f"--out must name a file, and {out} is not one.")
    if out.exists() and source.exists() and out.samefile(source):
        raise CommandError(
            f"{out} is the input, which is never overwritten. Give --out another name."
        )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.resolve().parent).close()
        if out.exists():
            out.open("ab").close()  # on Windows, a file that is open in Excel fails here
    except OSError as error:
        raise CommandError(f"{out} cannot be written: {error.strerror}.") from error


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as part:
        part.write_bytes(content)
