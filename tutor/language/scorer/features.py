"""All that the scorer sees of an essay."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tutor.language.proofreading import detector, shipped
from tutor.language.proofreading.impression import RATES, impression
from tutor.language.scorer import counts, encoder
from tutor.language.words import plain
from tutor.lib.atomic import replacing


@dataclass(frozen=True)
class Features:
    words: int
    counts: dict[str, float]
    vector: np.ndarray
    source: str = encoder.NAME  # of the vector


def detectors_name() -> str:
    return f"{encoder.NAME}-detector-{shipped.version()}"


def features_of(text: str, vectors: Path | None = None, with_detector: bool = False) -> Features:
    """`vectors` is a folder that keeps the slow part, so that a fit can be
    interrupted or repeated.
    """
    text = plain(text)
    source, read = (
        (detectors_name(), _by_detector) if with_detector else (encoder.NAME, _by_encoder)
    )
    # The encoder alone sees no line break, but to the detector one can end a sentence.
    key = text if with_detector else " ".join(text.split())
    numbers = _kept(key, vectors / source, read) if vectors else read(text)
    rates = dict(zip(RATES, numbers.tolist(), strict=False)) if with_detector else {}
    return Features(
        len(counts.words_of(text)), counts.count(text) | rates, numbers[len(rates) :], source
    )


def _by_encoder(text: str) -> np.ndarray:
    return encoder.shared().vector(text)


def _by_detector(text: str) -> np.ndarray:
    return np.concatenate(impression(text, detector.shared())).astype(np.float32)


def _kept(text: str, folder: Path, read: Callable[[str], np.ndarray]) -> np.ndarray:
    path = folder / f"{hashlib.sha256(text.encode()).hexdigest()}.npy"
    try:
        return np.load(path)
    except (OSError, ValueError, EOFError):  # not there, or damaged
        vector = read(text)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path, durable=False) as part, part.open("wb") as file:
        np.save(file, vector)
    return vector
