"""Stretches that copy the task, or an earlier part of the same text, even with
some words changed.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from tutor.language.screening.words import Words

SEED = 3  # words that must be the same for a copy to start
# A conclusion may say the thesis again, so a repeat counts only when it is long, or one of many.
LONG_REPEAT = 45  # words, nearly all the same; or twice as many, with changes
MANY_SENTENCES = 0.3  # of the text
MANY_PHRASES = 0.45
LONG_COPY = 30
OWN_VOICE = frozenset({"i", "i'm", "my", "because", "yes", "no"})


class Copy(NamedTuple):
    run: range
    source: int
    changes: int


def without_repeats(words: Words) -> Words:
    long, size = _copies(words.keys, 0, partial(_is_long, words)), len(words)
    words = words.without([_to_sentences(copy, words, words) for copy in long])
    if len(set(pairwise(words.keys))) > (1 - MANY_SENTENCES * 0.7) * size:
        return words  # too few word pairs come twice for the rules below to hold
    sentences = _repeated_sentences(words)
    # The long repeats count too.
    if size - len(words) + sum(map(len, sentences)) >= MANY_SENTENCES * size:
        words = words.without(sentences)
    phrases = [
        copy.run
        for copy in _copies(words.keys, 0, lambda copy: len(copy.run) >= 8 + 8 * copy.changes)
    ]
    return words.without(phrases) if sum(map(len, phrases)) >= MANY_PHRASES * len(words) else words


def _is_long(words: Words, copy: Copy) -> bool:
    run, size, period = copy.run, len(copy.run), copy.run.start - copy.source
    if size >= 2 * LONG_REPEAT or (size >= 12 and size >= 0.4 * len(words)):
        return True
    if copy.changes:
        return size >= LONG_REPEAT and copy.changes <= size / 25
    in_a_row = size >= max(2 * period, 10) or size >= 0.5 * len(words)
    paragraph = size >= 25 and all(
        at == len(words) or "\n" in words.gap_before(at) for at in (run.start, run.stop)
    )
    return size >= LONG_REPEAT or in_a_row or paragraph


def without_task(words: Words, task: Words) -> Words:
    enough = max(min(LONG_COPY, 0.9 * len(task)), 12)
    return words.without(_from_task(words, task, enough))


def is_copy(words: Words, task: Words) -> bool:
    """A first sentence that answers in the task's words, "I agree that …", is not a copy."""
    if len(words) < 25 and OWN_VOICE & set(words.keys) - set(task.keys):
        return False
    copied = len(set().union(*_from_task(words, task, SEED)))
    return (
        copied >= 0.8 * len(words)
        and len(words) - copied < 25
        and copied >= min(0.5 * len(task), 12)
    )


def _from_task(words: Words, task: Words, enough: float) -> list[range]:
    shift = len(task)
    copies = (
        _copies(task.keys + words.keys, shift, lambda copy: len(copy.run) >= enough)
        if shift
        else []
    )
    moved = (
        copy._replace(run=range(copy.run.start - shift, copy.run.stop - shift)) for copy in copies
    )
    return [_to_sentences(copy, words, task) for copy in moved]


def _copies(keys: list[str], start: int, counts: Callable[[Copy], bool]) -> list[Copy]:
    """Runs from `start` on that copy the words before `start`; or, if it is 0,
    any earlier words.
    """
    seeds = list(zip(*(keys[at:] for at in range(SEED)), strict=False))
    first: dict[tuple[str, ...], int] = {}
    last: dict[tuple[str, ...], int] = {}
    copies: list[Copy] = []
    done = start
    for at, seed in enumerate(seeds):
        if at >= done and seed in first:
            for source in sorted({first[seed], last[seed]}):
                copy = _follow(keys, at, source, start or len(keys))
                if counts(copy):
                    copies.append(copy)
                    done = copy.run.stop
                    break
        if not start or at + SEED <= start:
            first.setdefault(seed, at)
            last[seed] = at
    return copies


def _follow(keys: list[str], start: int, origin: int, source_end: int) -> Copy:
    at, source, changes = start, origin, 0
    while at < len(keys) and source < source_end:
        if keys[at] == keys[source]:
            at, source = at + 1, source + 1
            continue
        skip = _next_match(
            keys[at : at + 5], keys[source : min(source + 5, source_end)], at - source
        )
        if skip is None or changes + max(skip) > 3 + (at - start) / 3:
            break
        at, source, changes = at + skip[0], source + skip[1], changes + max(skip)
    return Copy(range(start, at), origin, changes)


def _next_match(ahead: list[str], source: list[str], apart: int) -> tuple[int, int] | None:
    """The fewest words to skip in each, until two words are the same again."""
    pairs, source_pairs = list(pairwise(ahead)), list(pairwise(source))
    skips = [(a, source_pairs.index(pair)) for a, pair in enumerate(pairs) if pair in source_pairs]
    return min(((a, b) for a, b in skips if b - a < apart), key=sum, default=None)


def _to_sentences(copy: Copy, words: Words, source: Words) -> range:
    """A changed word near either end hides the copy's real edge, which is usually a sentence's."""
    run, back = copy.run, 1 if source.opens_sentence(copy.source) else 4
    starts = (at for at in range(run.start, run.start - back, -1) if words.opens_sentence(at))
    stops = (at for at in range(run.stop, run.stop + 4) if words.opens_sentence(at))
    return range(next(starts, run.start), next(stops, run.stop))


def _repeated_sentences(words: Words) -> list[range]:
    """Sentences that have nearly all their word pairs in common with one earlier sentence."""
    first_in: dict[tuple[str, str], int] = {}
    pairs_of: list[set[tuple[str, str]]] = []
    repeated = []
    for number, sentence in enumerate(words.sentences):
        pairs = set(pairwise(["", *words.keys[sentence.start : sentence.stop], ""]))
        earlier = {first_in[pair] for pair in pairs if pair in first_in}
        if any(len(pairs & pairs_of[other]) >= 0.8 * len(pairs) for other in earlier):
            repeated.append(sentence)
        pairs_of.append(pairs)
        for pair in pairs:
            first_in.setdefault(pair, number)
    return repeated
