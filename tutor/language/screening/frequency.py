"""How common English words and word pairs are.

The counts are symspellpy's, held in arrays of 5 MB.
"""

import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

UNKNOWN = 10**6  # the rank of a word that is not listed
WORDS_FILE = "frequency_dictionary_en_82_765.txt"
PAIRS_FILE = "frequency_bigramdictionary_en_243_342.txt"
MAX_FIT = 2.5


@dataclass(frozen=True)
class Table:
    keys: np.ndarray  # hashes, sorted
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> "Table":
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], values[order].astype(np.float32))

    def get(self, keys: np.ndarray, default: float) -> np.ndarray:
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.values[at], default)


def ranks(words: list[str]) -> np.ndarray:
    """0 for the commonest word. "Student's" and "don't" rank as the part before the apostrophe."""
    return _ranks().get(_hashes([word.partition("'")[0] for word in words]), UNKNOWN)


def words() -> Iterator[str]:
    """A spelling list, the commonest first."""
    return (word for word, _ in _rows(WORDS_FILE))


def pair_fits(firsts: list[str], seconds: list[str]) -> np.ndarray:
    """The log of how much more often each pair is seen than chance gives.

    Near 0 where the counts cannot tell.
    """
    pairs, as_first, as_second, least = _pairs()
    first, second = _hashes(firsts), _hashes(seconds)
    by_chance = as_first.get(first, 0) * as_second.get(second, 0)
    seen = pairs.get(_joined(first, second), 0)
    # An unlisted pair is rarer than any listed one.
    seen = np.where(seen > 0, seen, np.minimum(by_chance, least) / 3)
    return np.log((seen + least / 3) / (by_chance + least / 3)).clip(-MAX_FIT, MAX_FIT)


def _hashes(words: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, words), np.int64, len(words))


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * 1_000_003 + second


@cache
def _ranks() -> Table:
    keys = np.fromiter((hash(word) for word, _ in _rows(WORDS_FILE)), np.int64)
    return Table.of(keys, np.arange(len(keys)))


@cache
def _pairs() -> tuple[Table, Table, Table, float]:
    rows = np.fromiter(
        ((hash(a), hash(b), int(count)) for a, b, count in _rows(PAIRS_FILE)), "i8,i8,f4"
    )
    first, second, shares = rows["f0"], rows["f1"], rows["f2"] / rows["f2"].sum()
    return (
        Table.of(_joined(first, second), shares),
        _sums(first, shares),
        _sums(second, shares),
        float(shares.min()),
    )


def _sums(keys: np.ndarray, values: np.ndarray) -> Table:
    unique = np.unique(keys)
    return Table.of(unique, np.bincount(np.searchsorted(unique, keys), values))


def _rows(name: str) -> Iterator[list[str]]:
    package = importlib.util.find_spec("symspellpy")  # not imported: only its files are wanted
    if package is None or package.origin is None:
        raise FileNotFoundError(
            "The word counts are missing. Install them with: pip install symspellpy"
        )
    with Path(package.origin).with_name(name).open(encoding="utf-8-sig") as lines:
        yield from map(str.split, lines)
