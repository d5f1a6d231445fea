"""The detector's weights, and the name under which their notes are stored."""

import hashlib
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).parent / "fce" / "detector.npz"


@cache
def version(weights: Path = WEIGHTS) -> str:
    return hashlib.sha256(weights.read_bytes()).hexdigest()[:12]
