"""The word that a misspelling stands for, where one is clearly likelier than the others."""

import re
from functools import cache, lru_cache
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tutor.language import lemmas
from tutor.language.proofreading import dictionary, forms
from tutor.language.proofreading.dictionary import zipf
from tutor.language.screening import frequency

KNOWN_WORDS = 30_000  # a learner who aims at a rarer word has copied it
# A candidate's score is its Zipf frequency, less these for each difference.
LETTER, SOUND, FIRST_LETTER, LAST_LETTER = 1.5, 0.9, 1.2, 0.4
NEIGHBOURS = 0.3  # for how well it goes with the words on each side
NONE_OF_THEM, MARGIN = 0, 0.6
SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in [
        ("ph", "f"),
        ("[cst]s?(?=i[aou])|sh", "x"),
        ("s?c(?=[eiy])|z", "s"),
        ("ck|c(?!h)|q", "k"),
        ("(?<=\\w\\w)e$|(?<=w)h", ""),
        ("[aeiouy]+", "a"),
    ]
]


def respelt(word: str, before: str = "", after: str = "") -> str | None:
    """All in small letters."""
    scores = (
        dict(_candidates(word)) if word.isascii() and 3 <= len(word) <= dictionary.LONGEST else {}
    )
    if not scores:
        return None
    firsts, lasts = [each.split()[0] for each in scores], [each.split()[-1] for each in scores]
    fits = frequency.pair_fits([before] * len(firsts), firsts) + frequency.pair_fits(
        lasts, [after] * len(lasts)
    )
    in_context = [
        (score + NEIGHBOURS * fit, each)
        for (each, score), fit in zip(scores.items(), fits, strict=True)
    ]
    (best, fix), (second, _), *_ = sorted([*in_context, (NONE_OF_THEM, "")], reverse=True)
    return fix if fix and best - second >= MARGIN else None


@lru_cache(maxsize=5_000)
def _candidates(word: str) -> list[tuple[str, float]]:
    reach = 2 if len(word) < 8 else 3
    near = {each for each, *_ in _within(reach, word, _by_first_letter().get(word[0], []))}
    near |= dictionary.one_edit_from(word) & dictionary.listed()
    scores = {
        each: zipf(each) - _distance(word, each)
        for each in near - {word}
        if not lemmas.RUDE_WORD.search(each)
    }
    best = sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:5]
    return best + _two_words(word)


def _within(reach: int, word: str, words: list[str]) -> list[tuple[str, int, int]]:
    return process.extract(word, words, scorer=OSA.distance, score_cutoff=reach, limit=30)


def _distance(word: str, other: str) -> float:
    letters = OSA.distance(word, other) + OSA.distance(
        dictionary.undoubled(word), dictionary.undoubled(other)
    )
    sounds = 0 if sorted(word) == sorted(other) else OSA.distance(_sound(word), _sound(other))
    ends = FIRST_LETTER * (word[0] != other[0]) + LAST_LETTER * (word[-1] != other[-1])
    return LETTER * letters / 2 + SOUND * sounds + ends


@lru_cache(maxsize=50_000)
def _sound(word: str) -> str:
    for spelling, sound in SOUNDS:
        word = spelling.sub(sound, word)
    return dictionary.undoubled(word)


def _two_words(word: str) -> list[tuple[str, float]]:
    """Common words that often stand together, as in "eventhough"."""
    halves = [(word[:at], word[at:]) for at in range(1, len(word) - 1) if at > 1 or word[0] == "a"]
    listed = [
        pair for pair in halves if set(pair) <= dictionary.listed() and min(map(zipf, pair)) > 4.6
    ]
    fitting = [pair for pair in listed if frequency.pair_fits([pair[0]], [pair[1]])[0] > 0.5]
    return [(" ".join(pair), min(map(zipf, pair)) - 1.5 * LETTER) for pair in fitting]


@cache
def _by_first_letter() -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for word in islice(frequency.words(), KNOWN_WORDS):
        words.setdefault(word[0], []).append(word)
    return words


def irregular(word: str) -> str | None:
    """The past of "teached", or the plural of "childs"."""
    tag, stems = (
        ("VBD", (word[:-2], word[:-1], word[:-3])) if word.endswith("ed") else ("NNS", (word[:-1],))
    )
    for stem in stems if word.endswith(("ed", "s")) else ():
        doubled = len(stem) > len(word) - 3 or word[-3] == word[-4:-3]
        form = (
            forms.inflected(stem, tag)
            if doubled and zipf(stem) > 4 and forms.is_lemma(stem, tag)
            else None
        )
        if form and not form.endswith(("ed", "s")):
            return form
    return None
