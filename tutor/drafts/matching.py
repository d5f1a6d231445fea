"""Which of the errors in an edited draft already have a note.

Its time grows with the length alone.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

TELLING_CHARS = 4  # shorter words, such as "a" and "the", are known only by their neighbours
NEIGHBOUR_CHARS = 30


class Mark(NamedTuple):
    start: int
    end: int
    type: str


Key = Callable[[str, Mark], Hashable | None]  # of a mark in its text; None if it does not tell


def match(old_text: str, old: list[Mark], new_text: str, new: list[Mark]) -> dict[Mark, Mark]:
    """For each new mark that has one, the old mark of the same type on the same words."""
    pairs: dict[Mark, Mark] = {}
    for key in (_in_same_ends(old_text, new_text), _between, _after, _before, _alone):
        taken = set(pairs.values())
        waiting: defaultdict[Hashable, deque[Mark]] = defaultdict(deque)
        for mark in sorted(set(old) - taken):
            if (known_by := key(old_text, mark)) is not None:
                waiting[_words(old_text, mark), known_by].append(mark)
        for mark in sorted(set(new) - pairs.keys()):
            if twins := waiting.get((_words(new_text, mark), key(new_text, mark))):
                pairs[mark] = twins.popleft()
    return pairs


def _words(text: str, mark: Mark) -> tuple[str, str]:
    return mark.type, text[mark.start : mark.end]


def _in_same_ends(old: str, new: str) -> Key:
    """What stands before the first change, or after the last, has kept its distance
    from that end.
    """
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])

    def key(text: str, mark: Mark) -> int | None:
        if mark.end <= head:
            return mark.start
        return mark.start - len(text) if len(text) - mark.start <= tail else None

    return key


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _after(text: str, mark: Mark) -> tuple[str, ...]:
    return tuple(text[max(0, mark.start - NEIGHBOUR_CHARS) : mark.start].split()[-1:])


def _before(text: str, mark: Mark) -> tuple[str, ...]:
    return tuple(text[mark.end : mark.end + NEIGHBOUR_CHARS].split()[:1])


def _between(text: str, mark: Mark) -> Hashable:
    return _after(text, mark), _before(text, mark)


def _alone(text: str, mark: Mark) -> bool | None:
    return True if mark.end - mark.start >= TELLING_CHARS else None
