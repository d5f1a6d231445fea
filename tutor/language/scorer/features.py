"""All that the scorer sees of an essay."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tutor.language.scorer import counts, encoder


@dataclass(frozen=True)
class Features:
    words: int
    counts: dict[str, float]
    vector: np.ndarray


def features_of(text: str, vectors: Path | None = None) -> Features:
    """`vectors` is a folder that keeps the slow part, so that a fit can be interrupted or repeated."""
    text = encoder.plain(text)
    vector = _kept(text, vectors / encoder.NAME) if vectors else encoder.shared().vector(text)
    return Features(len(counts.words_of(text)), counts.count(text), vector)


def _kept(text: str, folder: Path) -> np.ndarray:
    place = folder / f"{hashlib.sha256(' '.join(text.split()).encode()).hexdigest()}.npy"
    try:
        return np.load(place)
    except (OSError, ValueError, EOFError):  # not there, or damaged
        vector = encoder.shared().vector(text)
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"partial-{os.getpid()}.npy"
    np.save(partial, vector)
    partial.replace(place)
    return vector
