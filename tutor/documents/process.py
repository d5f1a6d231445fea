"""Each .docx or .pdf is read in a process of its own, since a small file can ask for any amount of time and memory."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from tutor.documents import refusals, word
from tutor.documents.refusals import Opened, Unreadable

COMMAND = [sys.executable, "-P", "-m", "tutor.documents.process"]
SECONDS = 30
MEMORY_BYTES = 2**30
_places = threading.BoundedSemaphore(2)


def read(kind: str, data: bytes, limit: int) -> Opened:
    if not _places.acquire(timeout=SECONDS):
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
        _places.release()
    answer = json.loads(child.stdout)
    if "error" in answer:
        raise Unreadable(answer["error"])
    return Opened(**answer)


def read_here(kind: str, data: bytes, limit: int) -> Opened:
    try:
        return _pdf(data, limit) if kind == "pdf" else Opened(word.text_of(data, limit))
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable(refusals.TOO_HARD) from None
    except Exception as error:  # a broken file can make a parser raise anything
        raise Unreadable(refusals.DAMAGED) from error


def _pdf(data: bytes, limit: int) -> Opened:
    from tutor.documents.pdf import text_of

    scans: list[int] = []
    text = text_of(data, limit, scans)
    return Opened(text, refusals.SOME_SCANS.format(pages=", ".join(map(str, scans))) if scans else "")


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
        print(json.dumps(read_here(sys.argv[1], sys.stdin.buffer.read(), int(sys.argv[2]))._asdict()))
    except Unreadable as refusal:
        print(json.dumps({"error": str(refusal)}))
