"""A fitted scorer, and its file: NumPy's `.npz`, with arrays and one JSON text.

Loading it runs no code.
"""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from tutor.language.scorer import encoder
from tutor.language.scorer.features import Features, detectors_name
from tutor.language.scorer.terms import ScorerError

# The same arrays; in the second, the features are the error detector's.
FORMAT, WITH_DETECTOR = 1, 2
SHARPNESS = 2  # part of the format


class Header(BaseModel):
    format: int = FORMAT
    encoder: str = encoder.NAME

    @property
    def with_detector(self) -> bool:
        return self.format == WITH_DETECTOR


class About(Header):
    note: str = ""  # where the essays came from, and on what terms the weights may be used
    essays: int
    traits: list[str]
    counts: list[str]
    lowest: float
    highest: float
    centre: float  # `score` is the traits' mean, moved away from here by `stretch`
    stretch: float
    # From a prediction to the ends of its range: `score`, then each trait.
    margins: list[tuple[float, float]]
    fewest_words: int  # as few as in the shortest hundredth of the essays
    # The outlier distance that all but a few essays keep under. Stored scorers have this name.
    usual_strangeness: float


@dataclass(frozen=True)
class Predictor:
    """A line through the counts, plus a pull from each fitted essay that is like this one.

    A column for each trait.
    """

    # Counts are held between these, since a line is no guide beyond its data.
    count_limits: np.ndarray
    count_weights: np.ndarray
    vector_means: np.ndarray
    vector_spreads: np.ndarray
    references: np.ndarray  # the fitted essays' vectors, standardised and coarse
    reference_weights: np.ndarray
    intercepts: np.ndarray

    def predict(self, features: Features, names: list[str]) -> np.ndarray:
        counts = np.clip([features.counts[name] for name in names], *self.count_limits)
        alike = similarity(direction(self.standard(features)), self.directions)
        return self.intercepts + counts @ self.count_weights + alike @ self.reference_weights

    @cached_property
    def directions(self) -> np.ndarray:
        return direction(self.references)

    def standard(self, features: Features) -> np.ndarray:
        return (features.vector - self.vector_means) / self.vector_spreads

    def outlier_distance(self, features: Features) -> float:
        """About 1 for a usual essay."""
        return float(np.mean(self.standard(features) ** 2))


def direction(vectors: np.ndarray) -> np.ndarray:
    """How an essay differs from the usual one, without how far: an odd topic must not make a score
    extreme.
    """
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def similarity(directions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """1 for the same direction, and less for others."""
    return np.exp(SHARPNESS * (directions @ others.T - 1), dtype=float)


@dataclass(frozen=True)
class Weights:
    about: About
    predictor: Predictor

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, about=np.array(self.about.model_dump_json()), **self._arrays())
        return file.getvalue()

    def version(self) -> str:
        digest = hashlib.sha256(self.about.model_dump_json().encode())
        for array in self._arrays().values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:12]

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self.predictor, field.name) for field in fields(Predictor)}


def read(path: Path) -> Weights:
    try:
        with np.load(path) as file:
            text = str(file["about"])
            _check(Header.model_validate_json(text), path)
            predictor = Predictor(**{field.name: file[field.name] for field in fields(Predictor)})
            return Weights(About.model_validate_json(text), predictor)
    except OSError as error:
        raise ScorerError(
            f"The scorer {path} cannot be read: {error.strerror or error}."
        ) from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ScorerError(
            f"{path} is damaged, or is not a scorer that `calibrate` made."
        ) from error


def _check(header: Header, path: Path) -> None:
    if header.with_detector and header.encoder != detectors_name():
        raise ScorerError(
            f"The scorer {path} was fitted with another error detector. Fit it again with "
            "`calibrate`."
        )
    if not header.with_detector and header != Header():
        raise ScorerError(
            f"The scorer {path} was fitted by a newer release. Upgrade, or fit it again."
        )
