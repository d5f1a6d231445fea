"""A text classifier that learns from a file of examples: kernel ridge regression on embeddings and n-grams."""

import hashlib
import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock

from tutor.folders import cache_dir
from tutor.llm import embeddings

EXAMPLES = Path(__file__).parent / "examples"
BUCKETS = 2**14


@dataclass(frozen=True)
class Kernel:
    powers: tuple[int, ...] = (1, 2)  # of the cosine; with higher ones, only near examples count
    embedding_share: float = 0.55  # the rest is the n-grams'
    ridge: float = 0.3


def read_examples(path: Path) -> list[tuple[str, str]]:
    """(label, text) pairs. `[label]` starts a section; examples are parted by line ends or " | "."""
    label, examples = "", []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            examples += [(label, text) for text in line.split(" | ")]
    return examples


class Classifier:
    """Fits itself on first use. Without the encoder it goes by n-grams alone."""

    def __init__(self, name: str, kernel: Kernel) -> None:
        self.name, self.kernel = name, kernel
        self.lock = threading.Lock()
        self.fits: dict[bool, _Fit] = {}

    def scores(self, text: str) -> dict[str, float]:
        """Near 1 for a label that surely fits, near 0 for one that does not."""
        try:
            vector = embeddings.embed([text])[0]
        except embeddings.EmbeddingsUnavailable:
            vector = None
        return self._fit(embedded=vector is not None).scores(text, vector)

    def rough_scores(self, text: str) -> dict[str, float]:
        """By n-grams alone, which is many times quicker."""
        return self._fit(embedded=False).scores(text, None)

    def _fit(self, embedded: bool) -> "_Fit":
        with self.lock:
            if embedded not in self.fits:
                self.fits[embedded] = _Fit(read_examples(EXAMPLES / f"{self.name}.txt"), self.kernel, embedded)
        return self.fits[embedded]


class _Fit:
    def __init__(self, examples: list[tuple[str, str]], kernel: Kernel, embedded: bool) -> None:
        self.kernel = kernel
        texts = [text for _, text in examples]
        self.labels = sorted({label for label, _ in examples})
        self.vectors = _cached_embeddings(texts) if embedded else None
        grams = [_ngrams(text) for text in texts]
        self.rows = np.repeat(np.arange(len(texts)), [len(row) for row in grams])  # a sparse matrix
        self.columns = np.concatenate(grams)
        self.rarity = np.log((1 + len(texts)) / (1 + np.bincount(self.columns, minlength=BUCKETS))) + 1
        self.values = np.concatenate([self._weigh(row) for row in grams])
        likeness = np.array(
            [self._likeness(row, None if self.vectors is None else self.vectors[n]) for n, row in enumerate(grams)]
        )
        targets = np.array([[label == other for other in self.labels] for label, _ in examples], float)
        self.weights = np.linalg.solve(likeness + kernel.ridge * np.eye(len(texts)), targets)
        self.gram_weights = np.zeros((BUCKETS, len(self.labels)))  # by n-grams alone the kernel is linear
        np.add.at(self.gram_weights, self.columns, self.values[:, None] * self.weights[self.rows])

    def scores(self, text: str, vector: np.ndarray | None) -> dict[str, float]:
        grams = _ngrams(text)
        if vector is None:
            scores = self._weigh(grams) @ self.gram_weights[grams]
        else:
            scores = self._likeness(grams, vector) @ self.weights
        return dict(zip(self.labels, scores.tolist(), strict=True))

    def _weigh(self, grams: np.ndarray) -> np.ndarray:
        return self.rarity[grams] / np.linalg.norm(self.rarity[grams])

    def _likeness(self, grams: np.ndarray, vector: np.ndarray | None) -> np.ndarray:
        """To each example."""
        dense = np.zeros(BUCKETS)
        dense[grams] = self._weigh(grams)
        by_ngrams = np.bincount(self.rows, dense[self.columns] * self.values)
        if vector is None or self.vectors is None:
            return by_ngrams
        cosine, share = self.vectors @ vector, self.kernel.embedding_share
        return share * np.mean([cosine**power for power in self.kernel.powers], axis=0) + (1 - share) * by_ngrams


def _ngrams(text: str) -> np.ndarray:
    """Words and word pairs, and pieces of words so that a misspelling still counts."""
    words = re.findall(r"\w+|\?", re.sub("['’]", "", text[:1000].lower()))
    pieces = [f" {word} "[start : start + 4] for word in words for start in range(len(word) - 1)]
    grams = [*(f"={word}" for word in words), *map("+".join, pairwise(["^", *words, "$"])), *pieces]
    return np.unique([zlib.crc32(gram.encode(errors="ignore")) % BUCKETS for gram in grams])


def _cached_embeddings(texts: list[str]) -> np.ndarray:
    """The only slow part of a fit."""
    digest = hashlib.sha256("\n".join([embeddings.REPOSITORY, embeddings.WEIGHTS, *texts]).encode()).hexdigest()
    place = cache_dir() / f"examples-{digest[:16]}.npy"
    with FileLock(place.with_suffix(".lock")):
        with suppress(OSError, ValueError, EOFError):  # not made yet, or cut short
            return np.load(place)
        vectors = embeddings.embed(texts)
        with suppress(OSError):
            np.save(place, vectors)
        return vectors
