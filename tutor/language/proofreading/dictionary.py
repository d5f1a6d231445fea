"""Which strings are English words: those of a spelling list, and those that many people write today."""

import re
from functools import cache, lru_cache
from itertools import islice
from string import ascii_lowercase

from tutor.language.screening import frequency

# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
IN_USE, COMMON = 1.9, 4.2
TYPO_GAP = 1.5  # a common misspelling is still this much rarer than its word
LONGEST = 30
ENDINGS = re.compile(r"(?:'s|'m|'re|'ve|'ll|'d|n't)$")
PREFIX = re.compile(r"^(?:anti|bio|co|cyber|eco|micro|mis|multi|non|over|post|pre|re|semi|sub|super|under)(?=\w{5})")


@lru_cache(maxsize=50_000)
def is_word(word: str) -> bool:
    """For a word in small letters."""
    if len(word) > LONGEST:
        return False
    if "-" in word:
        return all(len(part) < 4 or is_word(part) for part in word.split("-"))
    if "'" in word:
        return word in ("can't", "won't", "shan't") or ENDINGS.sub("", word) in listed() or zipf(word) > 3
    return word in listed() or PREFIX.sub("", word) in listed() or _is_in_use(word)


def _is_in_use(word: str) -> bool:
    own = zipf(word)
    if own < IN_USE or not word.isascii():
        return own > 0 and not word.isascii()
    if word.endswith("s") and zipf(word[:-1]) > own + 2:  # "childs", but not "selfies"
        return False
    rivals = [each for each in one_edit_from(word) if each[:1] == word[0] and word not in (f"{each}s", f"{each}r")]
    rivals = [each for each in rivals if each in listed()] + by_undoubled().get(undoubled(word), [])
    return own > COMMON or max(map(zipf, rivals), default=0) < own + TYPO_GAP


def undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


@cache
def by_undoubled() -> dict[str, list[str]]:
    """Common words, found however their letters are doubled."""
    words: dict[str, list[str]] = {}
    for word in islice(frequency.words(), 20_000):
        words.setdefault(undoubled(word), []).append(word)
    return words


def zipf(word: str) -> float:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


@cache
def listed() -> frozenset[str]:
    return frozenset(frequency.words())


def one_edit_from(word: str) -> set[str]:
    edits = set()
    for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return edits - {word}
