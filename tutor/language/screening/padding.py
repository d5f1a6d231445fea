"""Rare words that are there to impress: in lists, in thin sentences, or dropped between a text's own words."""

from functools import lru_cache

import numpy as np

from tutor.language.levels import level_of
from tutor.language.screening.frequency import UNKNOWN, pair_fits, ranks
from tutor.language.screening.words import Words

RARE = 1.0
ENOUGH = 4.5  # the weight of a list; an honest one of jobs or school subjects stays under it


def without_padding(words: Words) -> Words:
    return words.without(_lists(words, _weights(words)))


def _weights(words: Words) -> list[float]:
    return list(map(_weight, words.keys, ranks(words.keys).tolist()))


def _weight(word: str, rank: float) -> float:
    if rank < 300:
        return -2.0
    if rank < 3000 or len(word) < 5:
        return -0.7
    level = _level(word)
    if rank == UNKNOWN and not level:
        return 0.3 if len(word) >= 9 else -0.3  # most often a misspelling
    if rank > 9000 and level not in ("A1", "A2", "B1"):
        return RARE
    return 0.3 if level >= "B2" else 0.01


@lru_cache(maxsize=4096)
def _level(word: str) -> str:
    return level_of(word) if len(word) < 30 else ""


def _lists(words: Words, weights: list[float]) -> list[range]:
    runs, start, stop, total, best = [], 0, 0, 0.0, 0.0
    for at, weight in enumerate([*weights, -np.inf]):
        total += weight
        if total > best:
            best, stop = total, at + 1
        if total <= 0 or total < best - 3:
            if best >= ENOUGH:
                runs.append(range(start, stop))
            start, total, best = at + 1, 0.0, 0.0
    return runs
