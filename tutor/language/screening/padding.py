"""Rare words that are there to impress: in lists, in thin sentences, or dropped between a text's
own words.
"""

from functools import lru_cache

import numpy as np

from tutor.language.levels import level_of
from tutor.language.screening.frequency import UNKNOWN, pair_fits
from tutor.language.screening.words import Words

RARE = 1.0
ENOUGH = 4.5  # the weight of a list; an honest one of jobs or school subjects stays under it
MANY = 6  # fewer rare words than this may be chance, or a learner trying out a lesson

_level = lru_cache(maxsize=4096)(level_of)


def without_padding(words: Words) -> Words:
    for find in (_lists, _thin_sentences, _sprinkled):
        words = words.without(find(words, list(map(_weight, words.keys, words.ranks))))
    return words


def _weight(word: str, rank: float) -> float:
    if rank < 300:
        return -2.0
    if rank < 3000 or len(word) < 5:
        return -0.7
    level = _level(word)
    if rank == UNKNOWN and not level:
        return 0.3 if len(word) >= 9 else -0.3  # most often a misspelling
    if rank > 25000 or (rank > 9000 and level not in ("A1", "A2", "B1")):
        return RARE
    return 0.3 if level >= "B2" else 0.01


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
    return [_trimmed(run, words, weights) for run in runs if not _is_in_a_sentence(run, words)]


def _is_in_a_sentence(run: range, words: Words) -> bool:
    """As in "We saw zebras, giraffes, hyenas, gazelles, baboons and lions."."""
    joined = {"and", "or"} & set(words.keys[run.stop - 2 : run.stop + 2])
    return len(run) <= 8 and bool(joined) and not any(map(words.opens_sentence, run))


def _trimmed(run: range, words: Words, weights: list[float]) -> range:
    """Without the end of the sentence before the list, or the start of the one after it."""
    start, stop = run.start, run.stop
    inner = [at for at in run[1:] if words.opens_sentence(at)]
    if inner and not words.opens_sentence(start) and sum(weights[start : inner[0]]) < 2:
        start = inner[0]
    if inner and not words.opens_sentence(stop) and sum(weights[inner[-1] : stop]) < 2:
        stop = inner[-1]
    return range(start, stop)


def _thin_sentences(words: Words, weights: list[float]) -> list[range]:
    """Sentences made of rare words.

    A strong writer has some too, but then uses rare words everywhere.
    """
    rare = {
        sentence: weights[sentence.start : sentence.stop].count(RARE)
        for sentence in words.sentences
    }
    thin = [sentence for sentence, count in rare.items() if count >= max(2, 0.25 * len(sentence))]
    in_thin, in_all = sum(rare[sentence] for sentence in thin), sum(rare.values())
    size = sum(map(len, thin))
    # Nine times as dense as the rest.
    stands_out = 9 * (in_all - in_thin) * size <= in_thin * (len(words) - size)
    if len(thin) > 1 and in_thin >= MANY and (stands_out or in_thin >= 0.3 * len(words)):
        return thin
    return []


def _sprinkled(words: Words, weights: list[float]) -> list[range]:
    """A word that does a job leaves a hole when it goes.

    If the holes close ("one … of"), the words did none.
    """
    rare = [at for at in range(1, len(words) - 1) if weights[at] == RARE]
    once = {words.keys[at]: at for at in rare}.values()
    if len(once) < MANY:
        return []
    closes = pair_fits([words.keys[at - 1] for at in once], [words.keys[at + 1] for at in once])
    return [range(at, at + 1) for at in rare] if (closes - 0.3).sum() >= 5 else []
