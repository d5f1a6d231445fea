"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Gives a path to write to. The old file stays until the block has ended without an error.

    A durable file also survives a power cut. A cache need not wait for the disk.
    """
    path = path.resolve()
    part = path.with_name(f".tutor-{uuid4().hex}.part")
    try:
        yield part
        if durable:
            with part.open("r+b") as file:
                os.fsync(file.fileno())
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
