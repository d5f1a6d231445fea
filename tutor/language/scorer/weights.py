"""A fitted scorer, and its file: NumPy's `.npz`, with arrays and one JSON text. Loading it runs no code."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from tutor.language.scorer import encoder
from tutor.language.scorer.features import Features
from tutor.language.scorer.terms import ScorerError

FORMAT = 1


class Header(BaseModel):
    format: int = FORMAT
    encoder: str = encoder.NAME


class About(Header):
    note: str = ""  # where the essays came from, and on what terms the weights may be used
    essays: int
    traits: list[str]
    counts: list[str]
    lowest: float
    highest: float
    centre: float  # `score` is the traits' mean, moved away from here by `stretch`
    stretch: float
    margins: list[tuple[float, float]]  # from a prediction to the ends of its range: `score`, then each trait
    fewest_words: int  # as few as in the shortest hundredth of the essays
    usual_strangeness: float  # no more than this in all but a few of the essays


@dataclass(frozen=True)
class Linear:
    """The regression. Weights have a column for each trait."""

    count_limits: np.ndarray  # counts are held between these, since a line is no guide beyond its data
    count_weights: np.ndarray
    vector_means: np.ndarray
    vector_spreads: np.ndarray
    vector_weights: np.ndarray
    intercepts: np.ndarray

    def predict(self, features: Features, names: list[str]) -> np.ndarray:
        counts = np.clip([features.counts[name] for name in names], *self.count_limits)
        return self.intercepts + counts @ self.count_weights + direction(self.standard(features)) @ self.vector_weights

    def standard(self, features: Features) -> np.ndarray:
        return (features.vector - self.vector_means) / self.vector_spreads

    def strangeness(self, features: Features) -> float:
        """About 1 for a usual essay."""
        return float(np.mean(self.standard(features) ** 2))


def direction(standard: np.ndarray) -> np.ndarray:
    """How an essay differs from the usual one, without how far: an odd topic must not make a score extreme."""
    return standard / np.sqrt(np.mean(standard**2, axis=-1, keepdims=True)).clip(min=1e-6)


@dataclass(frozen=True)
class Weights:
    about: About
    linear: Linear

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, about=np.array(self.about.model_dump_json()), **vars(self.linear))
        return file.getvalue()

    def version(self) -> str:
        parts = [self.about.model_dump_json().encode(), *(array.tobytes() for array in vars(self.linear).values())]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


def read(path: Path) -> Weights:
    try:
        with np.load(path) as file:
            text = str(file["about"])
            if Header.model_validate_json(text) != Header():
                raise ScorerError(f"The scorer {path} was fitted by a newer release. Upgrade, or fit it again.")
            linear = Linear(**{field.name: file[field.name] for field in fields(Linear)})
            return Weights(About.model_validate_json(text), linear)
    except OSError as error:
        raise ScorerError(f"The scorer {path} cannot be read: {error.strerror or error}.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ScorerError(f"{path} is damaged, or is not a scorer that `calibrate` made.") from error
