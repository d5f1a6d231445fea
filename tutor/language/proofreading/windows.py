"""How much of a text the detector reads at once, and in all."""

from collections.abc import Iterable, Iterator
from math import ceil

from tutor.language.words import Word

MAX_WORDS = 100  # read at once; a longer sentence is cut
# In a text; the longest draft of prose has about 500 and 11,000.
MOST_SENTENCES, MOST_WORDS = 1000, 13_000


def windows_of(sentences: Iterable[list[Word]]) -> Iterator[tuple[list[Word], bool]]:
    """Each sentence, a long one in parts, and whether it lies within what the detector reads."""
    words = 0
    for number, part in enumerate(part for each in sentences for part in _parts_of(each)):
        words += len(part)
        yield part, number < MOST_SENTENCES and words <= MOST_WORDS


def _parts_of(sentence: list[Word]) -> list[list[Word]]:
    size = ceil(len(sentence) / ceil(len(sentence) / MAX_WORDS))
    return [sentence[at : at + size] for at in range(0, len(sentence), size)]
