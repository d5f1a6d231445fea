"""Which strings are English words: those of a spelling list, and those that many people write
today.
"""

import re
from functools import cache, lru_cache
from itertools import islice
from string import ascii_lowercase

from tutor.language import corpus
from tutor.language.screening import frequency

# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
IN_USE, COMMON = 1.9, 4.2
TYPO_GAP = 1.5  # a common misspelling is still this much rarer than its word
LONGEST = 30
ENDINGS = re.compile(r"(?:'s|'m|'re|'ve|'ll|'d|n't)$")
PREFIX = re.compile(
    r"^(?:anti|bio|co|cyber|eco|micro|mis|multi|non|over|post|pre|re|semi|sub|super|under)(?=\w{5})"
)


@lru_cache(maxsize=50_000)
def is_word(word: str) -> bool:
    """For a word in small letters."""
    if len(word) > LONGEST:
        return False
    if "-" in word:
        return all(len(part) < 4 or is_word(part) for part in word.split("-"))
    if "'" in word:
        return (
            word in ("can't", "won't", "shan't")
            or ENDINGS.sub("", word) in listed()
            or zipf(word) > 3
        )
    return word in listed() or PREFIX.sub("", word) in listed() or _is_in_use(word)


def _is_in_use(word: str) -> bool:
    own = zipf(word)
    if own < IN_USE or not word.isascii():
        return own > 0 and not word.isascii()
    if word.endswith("s") and zipf(word[:-1]) > own + 2:  # "childs", but not "selfies"
        return False
    rivals = [
        each
        for each in one_edit_from(word)
        if each[:1] == word[0] and word not in (f"{each}s", f"{each}r")
    ]
    rivals = [each for each in rivals if each in listed()] + by_undoubled().get(undoubled(word), [])
    return own > COMMON or max(map(zipf, rivals), default=0) < own + TYPO_GAP


@lru_cache(maxsize=20_000)
def is_rare_word(word: str) -> bool:
    """Is it in a larger lexicon, which has the words of the sciences and both spellings?"""
    from lemminflect import getAllLemmas

    stem = word.removesuffix("s") if zipf(word[:-1]) < COMMON else word  # "childs" is no plural
    with corpus.LOCK:
        in_wordnet = any(lemma.name() in (word, stem) for lemma in corpus.reader().lemmas(stem))
    return in_wordnet or bool(getAllLemmas(word))


def is_common(word: str) -> bool:
    return word.partition("'")[0] in _commonest()


@cache
def _commonest() -> frozenset[str]:
    """Nearly any two letters spell a word of some rank, and many are the small words of other
    languages.
    """
    ranked = enumerate(islice(frequency.words(), 6000))
    return frozenset(word for rank, word in ranked if len(word) > 2 or rank < 150) | {
        "i",
        "a",
        "am",
        "go",
    }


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
