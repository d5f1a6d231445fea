"""Stretches that copy the task, or an earlier part of the same text, even with some words changed."""

from collections.abc import Callable
from itertools import product

from tutor.language.screening.words import Words

SEED = 3  # words that must be the same for a copy to start
SKIPS = sorted(product(range(4), repeat=2), key=sum)[1:]  # words changed, added or dropped at one place
LONG_REPEAT = 45  # words; a conclusion may say the thesis again, but is rarely as long as this
MANY_REPEATS = 0.2  # the share of a text at which even its repeated sentences count
LONG_COPY = 30
OWN_VOICE = frozenset({"i", "i'm", "my", "because", "yes", "no"})


def without_repeats(words: Words) -> Words:
    def is_long(run: range, source: int) -> bool:
        period = run.start - source
        in_a_row = len(run) >= max(2 * period, 6) or (len(run) >= period >= 5 and len(run) >= len(words) / 3)
        return len(run) >= LONG_REPEAT or in_a_row

    words = words.without([_to_sentences(run, words) for run in _copies(words.keys, 0, is_long)])
    repeated = _repeated_sentences(words)
    return words.without(repeated) if sum(map(len, repeated)) >= MANY_REPEATS * len(words) else words


def without_task(words: Words, task: Words) -> Words:
    enough = max(min(LONG_COPY, 0.9 * len(task)), 12)
    return words.without([_to_sentences(run, words) for run in _from_task(words, task, enough)])


def is_copy(words: Words, task: Words) -> bool:
    """A first sentence that answers in the task's words, "I agree that …", is not a copy."""
    if len(words) < 25 and OWN_VOICE & set(words.keys) - set(task.keys):
        return False
    copied = sum(len(_to_sentences(run, words)) for run in _from_task(words, task, SEED))
    return copied >= 0.8 * len(words) and len(words) - copied < 25 and copied >= min(0.5 * len(task), 12)


def _from_task(words: Words, task: Words, enough: float) -> list[range]:
    shift = len(task)
    runs = _copies(task.keys + words.keys, shift, lambda run, _: len(run) >= enough) if shift else []
    return [range(run.start - shift, run.stop - shift) for run in runs]


def _copies(keys: list[str], start: int, counts: Callable[[range, int], bool]) -> list[range]:
    """Runs from `start` on that copy the words before `start`; or, if it is 0, any earlier words."""
    seeds = list(zip(*(keys[at:] for at in range(SEED)), strict=False))
    first: dict[tuple[str, ...], int] = {}
    last: dict[tuple[str, ...], int] = {}
    runs = [range(start, start)]
    for at, seed in enumerate(seeds):
        if at >= runs[-1].stop and seed in first:
            for source in sorted({first[seed], last[seed]}):
                run = range(at, _end_of_copy(keys, at, source, start or len(keys)))
                if counts(run, source):
                    runs.append(run)
                    break
        if not start or at + SEED <= start:
            first.setdefault(seed, at)
            last[seed] = at
    return runs[1:]


def _end_of_copy(keys: list[str], at: int, source: int, source_end: int) -> int:
    while at < len(keys) and source < source_end:
        step: tuple[int, int] | None = (1, 1)
        if keys[at] != keys[source]:
            skips = (skip for skip in SKIPS if source + skip[1] < min(at + skip[0], source_end - 1))
            step = next(
                ((a, b) for a, b in skips if keys[at + a : at + a + 2] == keys[source + b : source + b + 2]), None
            )
        if step is None:
            break
        at, source = at + step[0], source + step[1]
    return at


def _to_sentences(run: range, words: Words) -> range:
    """A changed word near either end hides the copy's real edge, which is usually a sentence's."""
    starts = (at for at in range(run.start, run.start - 4, -1) if words.opens_sentence(at))
    stops = (at for at in range(run.stop, run.stop + 4) if words.opens_sentence(at))
    return range(next(starts, run.start), next(stops, run.stop))


def _repeated_sentences(words: Words) -> list[range]:
    """Sentences that have nearly all their word pairs in common with one earlier sentence."""
    first_in: dict[tuple[str, ...], int] = {}
    pairs_of: list[set[tuple[str, ...]]] = []
    repeated = []
    for number, sentence in enumerate(words.sentences()):
        pairs = {tuple(words.keys[at : at + 2]) for at in sentence[:-1]}
        earlier = {first_in[pair] for pair in pairs if pair in first_in}
        if len(pairs) >= 3 and any(len(pairs & pairs_of[other]) >= 0.8 * len(pairs) for other in earlier):
            repeated.append(sentence)
        pairs_of.append(pairs)
        for pair in pairs:
            first_in.setdefault(pair, number)
    return repeated
