"""The file: a zip with a JSON Lines member for each table, and a manifest that describes them."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.utils.duration import duration_iso_string
from pydantic import BaseModel

FORMAT = "metacrit-tutor-backup"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
NEWER = "The backup was made by a newer version of the tutor. Install that version to restore it."
DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    OSError,
    AttributeError,
)


class Refused(Exception):
    """Nothing was changed."""


class Member(BaseModel):
    columns: list[str]
    rows: int
    sha256: str


class Manifest(BaseModel):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    made_at: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Member]
    sign_ins: Member


def write(archive: ZipFile, name: str, columns: list[str], rows: Iterable[Any]) -> Member:
    digest, count = hashlib.sha256(), 0
    with archive.open(f"{name}.jsonl", "w", force_zip64=True) as member:
        for row in rows:
            line = json.dumps(row, default=_as_text).encode() + b"\n"
            member.write(line)
            digest.update(line)
            count += 1
    return Member(columns=columns, rows=count, sha256=digest.hexdigest())


def _as_text(value: Any) -> str:
    """As a field's `to_python` reads it. Django's own encoder would drop microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, date | time):
        return value.isoformat()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def read(archive: ZipFile, name: str) -> Iterator[list[Any]]:
    with archive.open(f"{name}.jsonl") as member:
        yield from map(json.loads, member)


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Only after every byte of it has been checked."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        try:
            archive = stack.enter_context(ZipFile(file))
            manifest = _checked(archive)
        except DAMAGE as error:
            raise Refused(
                f"{path} is damaged, cut short or not a backup of the tutor ({error})."
            ) from error
        yield archive, manifest


def _checked(archive: ZipFile) -> Manifest:
    written = json.loads(archive.read(MANIFEST))
    if written.get("format") != FORMAT:
        raise ValueError("it has another format")
    if written.get("format_version") != FORMAT_VERSION:
        raise Refused(NEWER)
    manifest = Manifest.model_validate(written)
    for name, member in (manifest.tables | {"sign-ins": manifest.sign_ins}).items():
        with archive.open(f"{name}.jsonl") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != member.sha256:  # type: ignore[call-overload]
                raise ValueError(f"the checksum of {name} is wrong")
    return manifest
