"""A text classifier that learns from a file of examples: kernel ridge regression on embeddings and
n-grams.
"""

import hashlib
import re
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock

from tutor.lib.folders import cache_dir
from tutor.llm import embeddings

EXAMPLES = Path(__file__).parent / "examples"
EAST_ASIAN = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")  # two such characters are about a word


@dataclass(frozen=True)
class Kernel:
    powers: tuple[int, ...] = (1, 2)  # of the cosine; with higher ones, only near examples count
    embedding_share: float = 0.55  # the rest is the n-grams'
    ridge: float = 0.3
    reach: int = 0  # words up to this far apart also count as a pair, as in "write … me"
    buckets: int = 2**14  # that the n-grams are hashed into


def read_examples(path: Path) -> list[tuple[str, str]]:
    """(label, text) pairs.

    `[label]` starts a section; examples are parted by line ends or " | ".
    """
    label, examples = "", []
    for line in path.read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[[\w-]+\]", line):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            examples += [(label, text) for text in line.split(" | ")]
    return examples


class Classifier:
    """Fits itself on first use. Without the encoder it goes by n-grams alone.

    `extra` labels can occur only in some contexts. Their examples have no effect unless they are
    asked for.
    """

    def __init__(self, name: str, kernel: Kernel, extra: tuple[str, ...] = ()) -> None:
        self.name, self.kernel, self.extra = name, kernel, extra
        self.lock = threading.Lock()
        self.fits: dict[bool, _Fit] = {}

    def scores(self, text: str, with_extra: bool = False) -> dict[str, float]:
        """Near 1 for a label that surely fits, near 0 for one that does not."""
        try:
            vector = embeddings.embed([text])[0]
        except embeddings.EmbeddingsUnavailable:
            vector = None
        return self._fit(embedded=vector is not None).scores(text, vector, with_extra)

    def rough_scores(self, text: str) -> dict[str, float]:
        """By n-grams alone, which is many times quicker."""
        return self._fit(embedded=False).scores(text, None)

    def examples(self) -> list[tuple[str, str]]:
        return read_examples(EXAMPLES / f"{self.name}.txt")

    def _fit(self, embedded: bool) -> "_Fit":
        with self.lock:
            if embedded not in self.fits:
                self.fits[embedded] = _Fit(self.examples(), self.kernel, embedded, self.extra)
        return self.fits[embedded]


@dataclass(frozen=True)
class _Solution:
    labels: list[str]
    weights: np.ndarray  # of each example
    gram_weights: np.ndarray


class _Fit:
    def __init__(
        self,
        examples: list[tuple[str, str]],
        kernel: Kernel,
        embedded: bool,
        extra: tuple[str, ...] = (),
    ) -> None:
        self.kernel = kernel
        texts = [text for _, text in examples]
        is_usual = np.array([label not in extra for label, _ in examples])
        self.vectors = (
            _cached("examples", texts, lambda: embeddings.embed(texts)) if embedded else None
        )
        grams = [_ngrams(text, kernel) for text in texts]
        columns = np.concatenate(grams)
        # A sparse matrix, in which an n-gram's examples lie together.
        order = np.argsort(columns, kind="stable")
        self.size, self.columns = len(texts), columns[order]
        self.rows = np.repeat(np.arange(self.size), [len(row) for row in grams])[order]
        counts = np.bincount(self.columns[is_usual[self.rows]], minlength=kernel.buckets)
        self.idf = np.log((1 + is_usual.sum()) / (1 + counts)) + 1
        self.values = np.concatenate([self._weigh(row) for row in grams])[order]
        labels = np.array([label for label, _ in examples])

        @cache
        def similarity() -> np.ndarray:
            vectors = [None] * self.size if self.vectors is None else self.vectors
            return np.array(
                [self._likeness(row, vector) for row, vector in zip(grams, vectors, strict=True)]
            )

        # All that the weights depend on, this file included.
        key = [Path(__file__).read_text(encoding="utf-8"), repr((kernel, embedded, examples))]
        self.usual = self._solve(similarity, labels, is_usual, key)
        self.whole = (
            self._solve(similarity, labels, np.ones_like(is_usual), key) if extra else self.usual
        )

    def _solve(
        self,
        similarity: Callable[[], np.ndarray],
        labels: np.ndarray,
        used: np.ndarray,
        key: list[str],
    ) -> _Solution:
        names = np.unique(labels[used])

        def solved() -> np.ndarray:
            matrix = similarity()[np.ix_(used, used)] + self.kernel.ridge * np.eye(used.sum())
            return np.linalg.solve(matrix, (labels[used, None] == names).astype(float))

        weights = np.zeros((len(labels), len(names)))
        weights[used] = _cached("weights", [*key, *names], solved)
        # By n-grams alone the kernel is linear.
        gram_weights = np.zeros((self.kernel.buckets, len(names)))
        np.add.at(gram_weights, self.columns, self.values[:, None] * weights[self.rows])
        return _Solution(names.tolist(), weights, gram_weights)

    def scores(
        self, text: str, vector: np.ndarray | None, with_extra: bool = False
    ) -> dict[str, float]:
        grams, solution = _ngrams(text, self.kernel), self.whole if with_extra else self.usual
        if vector is None:
            scores = self._weigh(grams) @ solution.gram_weights[grams]
        else:
            scores = self._likeness(grams, vector) @ solution.weights
        return dict(zip(solution.labels, scores.tolist(), strict=True))

    def _weigh(self, grams: np.ndarray) -> np.ndarray:
        return self.idf[grams] / np.linalg.norm(self.idf[grams])

    def _likeness(self, grams: np.ndarray, vector: np.ndarray | None) -> np.ndarray:
        """To each example."""
        starts, ends = np.searchsorted(self.columns, [grams, grams + 1])
        shared = np.concatenate(
            [np.arange(start, end) for start, end in zip(starts, ends, strict=True)]
        )
        products = np.repeat(self._weigh(grams), ends - starts) * self.values[shared]
        by_ngrams = np.bincount(self.rows[shared], products, minlength=self.size)
        if vector is None or self.vectors is None:
            return by_ngrams
        cosine, share = self.vectors @ vector, self.kernel.embedding_share
        return (
            share * np.mean([cosine**power for power in self.kernel.powers], axis=0)
            + (1 - share) * by_ngrams
        )


def _ngrams(text: str, kernel: Kernel) -> np.ndarray:
    """Words and word pairs, and pieces of words so that a misspelling still counts."""
    words = re.findall(r"\w+|\?", re.sub("['’]", "", text[:1000].lower()))
    pieces = [f" {word} "[start : start + 4] for word in words for start in range(len(word) - 1)]
    pieces += map("".join, pairwise(EAST_ASIAN.findall(text[:1000])))
    marked = ["^", *words, "$"]
    grams = [*(f"={word}" for word in words), *map("+".join, pairwise(marked)), *pieces]
    grams += [
        f"{word}~{later}"
        for at, word in enumerate(marked, 1)
        for later in marked[at : at + kernel.reach]
    ]
    return np.unique([zlib.crc32(gram.encode(errors="ignore")) % kernel.buckets for gram in grams])


def _cached(name: str, key: list[str], make: Callable[[], np.ndarray]) -> np.ndarray:
    """The slow parts of a fit, which every process of a site would otherwise do again
    at its start.
    """
    digest = hashlib.sha256(
        "\n".join([embeddings.REPOSITORY, embeddings.WEIGHTS, *key]).encode()
    ).hexdigest()
    path = cache_dir() / f"{name}-{digest[:16]}.npy"
    with FileLock(path.with_suffix(".lock")):
        with suppress(OSError, ValueError, EOFError):  # not made yet, or cut short
            return np.load(path)
        made = make()
        with suppress(OSError):
            np.save(path, made)
        return made
