"""Each document is read in a process of its own, since a small file can ask for any amount of time
and memory.
"""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress

from tutor.documents import refusals, rich_text, word
from tutor.documents.parts import Part, notice_of
from tutor.documents.refusals import Opened, Unreadable

COMMAND = [sys.executable, "-P", "-m", "tutor.documents.process"]
PRIVATE = re.compile("[\ue000-\uf8ff]")  # only the file's own font knows what these look like
SECONDS = 30
MEMORY_BYTES = 2**30
_slots = threading.BoundedSemaphore(2)


def read(kind: str, data: bytes, limit: int) -> Opened:
    if not _slots.acquire(timeout=SECONDS):
        raise Unreadable(refusals.BUSY)
    env = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each thread would count against the memory
    try:
        child = subprocess.run(
            [*COMMAND, kind, str(limit)],
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's warnings quote the file, which no log may hold
            timeout=SECONDS,
            env=env,
            check=True,
        )
    except subprocess.SubprocessError:
        raise Unreadable(refusals.TOO_HARD) from None
    finally:
        _slots.release()
    answer = json.loads(child.stdout)
    if "error" in answer:
        raise Unreadable(answer["error"])
    return Opened(**answer)


def read_here(kind: str, data: bytes, limit: int) -> Opened:
    try:
        return _opened(kind, data, limit)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable(refusals.TOO_HARD) from None
    except Exception as error:  # a broken file can make a parser raise anything
        raise Unreadable(refusals.DAMAGED) from error


def _opened(kind: str, data: bytes, limit: int) -> Opened:
    scans: list[int] = []
    parts: set[Part] = set()
    if kind == "tables":  # of a .docx, as JSON
        return Opened(json.dumps(word.tables_of(data, limit, parts)), notice_of(parts))
    if kind == "pdf":
        from tutor.documents import pdf

        text = pdf.text_of(data, limit, scans, parts)
    else:
        text = rich_text.text_of(data, parts) if kind == "rtf" else word.text_of(data, limit, parts)
    if not text and Part.PICTURES in parts:
        raise Unreadable(refusals.PICTURE)
    text = PRIVATE.sub("\ufffd", text)
    if "\ufffd" in text:
        parts.add(Part.CHECK_SIGNS)
    pages = refusals.SOME_SCANS.format(pages=", ".join(map(str, scans))) if scans else ""
    return Opened(text, f"{pages} {notice_of(parts)}".strip())


def _hold_back() -> None:
    """As far as the system allows. The limit on time holds even if the parent is killed."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


if __name__ == "__main__":
    _hold_back()
    try:
        print(
            json.dumps(read_here(sys.argv[1], sys.stdin.buffer.read(), int(sys.argv[2]))._asdict())
        )
    except Unreadable as refusal:
        print(json.dumps({"error": str(refusal)}))
