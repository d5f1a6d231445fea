"""Errors made by rule in correct sentences.

FCE says only which words are wrong, so these teach the edits.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from tutor.language import corpus
from tutor.language.proofreading import dictionary, edits, forms

# From the tagger's tags, which are those of the British National Corpus, to the Penn Treebank's.
VERB_ENDINGS = {"I": "VB", "B": "VBP", "Z": "VBZ", "D": "VBD", "N": "VBN", "G": "VBG"}
OPEN_CLASSES = {"NN": "noun", "VV": "verb", "AJ": "adjective", "AV": "adverb"}
LIGHT_VERBS = (
    "make",
    "do",
    "get",
    "take",
    "have",
    "give",
    "put",
    "go",
    "know",
    "see",
    "stay",
    "pass",
)
# These would crowd out the rarer confusions.
EVERYWHERE = ("to", "of", "that", "it", "you", "they", "we", "not")
PREPOSITION_WEIGHTS = (9, 5, 5, 7, 6, 6, 3, 2, 2, 1.5, 0.5, 0.5, 0.5, 0.7, 0.5)


@dataclass(frozen=True)
class Site:
    """A word of a correct sentence."""

    word: str
    tag: str
    next: str
    next_tag: str
    before_tag: str

    @property
    def form(self) -> str | None:
        if self.tag[:2] in ("VV", "VH", "VD"):
            return VERB_ENDINGS.get(self.tag[2:])
        return {"NN1": "NN", "NN2": "NNS"}.get(self.tag)


class Mistake(NamedTuple):
    words: list[str]  # the first is the wrong one
    edit: str
    covers: int = 1  # correct words that these take the place of


Maker = Callable[[Site, Random], Mistake | None]


def _dropping(words: Sequence[str], tags: str = "") -> Maker:
    def make(site: Site, random: Random) -> Mistake | None:
        word = "a" if site.word == "an" else site.word
        if word not in words or not site.next or not site.tag.startswith(tags):
            return None
        return Mistake(
            [site.next], "insert infinitive" if site.tag == "TO0" else f"insert {word}", 2
        )

    return make


def _adding(words: Sequence[str], before: str, after: str, edit: str = "delete") -> Maker:
    def make(site: Site, random: Random) -> Mistake | None:
        if not (re.match(before, site.before_tag) and re.match(after, site.tag)):
            return None
        word = random.choice(words)
        return Mistake([forms.article_for(site.word) if word == "a" else word, site.word], edit)

    return make


def _confusing(kind: str) -> Maker:
    def make(site: Site, random: Random) -> Mistake | None:
        others = [
            word
            for group in edits.CONFUSED[kind]
            if site.word in group
            for word in group
            if word != site.word
        ]
        if not others or (kind == "preposition" and not site.tag.startswith("PR")):
            return None
        if kind != "preposition" and site.word in EVERYWHERE and random.random() < 0.9:
            return None
        if kind == "article":
            wrong = forms.article_for(site.next) if site.word == "the" else "the"
            return Mistake([wrong], "replace the" if site.word == "the" else "replace a")
        weights = (
            dict(zip(edits.PREPOSITIONS, PREPOSITION_WEIGHTS, strict=True))
            if kind == "preposition"
            else {}
        )
        return Mistake(
            random.choices(others, [weights.get(word, 1) for word in others]),
            f"replace {site.word}",
        )

    return make


def _inflecting(**wrong_forms: str) -> Maker:
    def make(site: Site, random: Random) -> Mistake | None:
        if site.form not in wrong_forms:
            return None
        wrong = forms.inflected(site.word, random.choice(wrong_forms[site.form].split()))
        return Mistake([wrong], f"inflect {site.form}") if wrong and wrong != site.word else None

    return make


def _deriving(site: Site, random: Random) -> Mistake | None:
    part = OPEN_CLASSES.get(site.tag[:2])
    if part is None or not site.word.islower():
        return None
    others = (
        ["adjective"]
        if part == "adverb"
        else ["adverb", "noun"]
        if part == "adjective"
        else ["adjective", "verb"]
    )
    wrong = forms.relative(site.word, "noun" if part == "verb" else random.choice(others))
    return Mistake([wrong], f"derive {part}") if wrong else None


def _choosing_badly(site: Site, random: Random) -> Mistake | None:
    part = OPEN_CLASSES.get(site.tag[:2])
    if part is None:
        return None
    with corpus.LOCK:
        senses = corpus.reader().synsets(site.word, forms.PARTS_OF_SPEECH[part][0])
        near = {
            name
            for sense in senses
            for each in (sense, *sense.hypernyms())
            for name in each.lemma_names()
        }
    near = {
        name
        for name in near
        if name.isalpha() and name[:3] != site.word[:3] and dictionary.zipf(name) > 4
    }
    if part == "verb" and random.random() < 0.3:
        near = set(LIGHT_VERBS)
    wrong: str | None = random.choice(sorted(near)) if near else None
    if wrong and site.form:
        wrong = forms.inflected(wrong, site.form)
    return Mistake([wrong], "other") if wrong and wrong != site.word else None


def _dropping_any(site: Site, random: Random) -> Mistake | None:
    return Mistake([site.next], "other", 2) if site.tag[:2] in OPEN_CLASSES and site.next else None


def _misspelling(site: Site, random: Random) -> Mistake | None:
    if len(site.word) < 4 or not site.word.isalpha():
        return None
    near = sorted(each for each in dictionary.one_edit_from(site.word) if each[0] == site.word[0])
    real = [each for each in near if each in dictionary.listed() and dictionary.zipf(each) > 3]
    real = [each for each in real if each[-1] == site.word[-1]]  # another ending is an inflection
    return Mistake([random.choice(real if real and random.random() < 0.7 else near)], "respell")


def _swapping(site: Site, random: Random) -> Mistake | None:
    pair = f"{site.tag} {site.next_tag}"
    moves = re.match(r"AJ0 NN|AV0 V|V[BM]. AV0|PNP V[BM]|V[BM]. PNP|XX0 TO0|NN1 NN|AT0 AJ", pair)
    return Mistake([site.next, site.word], "swap", 2) if moves else None


def _splitting(site: Site, random: Random) -> Mistake | None:
    halves = [[site.word[:at], site.word[at:]] for at in range(2, len(site.word) - 2)]
    common = [
        pair for pair in halves if site.word.isalpha() and min(map(dictionary.zipf, pair)) > 4.6
    ]
    return Mistake(common[0], "join") if common else None


def _recasing(site: Site, random: Random) -> Mistake | None:
    if site.word.istitle():
        return Mistake([site.word.lower()], "capitalise")
    if site.word.islower() and random.random() < 0.06:
        return Mistake([site.word.capitalize()], "lower")
    return None


class Kind(NamedTuple):
    share: float  # of the tries. A kind that few sentences have room for needs more
    make: Maker
    certain: bool  # or the sentence may still be correct, and then it teaches only the edit


KINDS = [
    Kind(9, _dropping(("a", "the")), False),
    Kind(4, _adding(("the", "the", "the", "a"), "PR|V|CJ|PUN", "NN|AJ|NP"), False),
    Kind(2, _confusing("article"), False),
    Kind(8, _confusing("preposition"), False),
    Kind(4, _dropping(edits.PREPOSITIONS, "PR"), True),
    Kind(
        3,
        _adding(
            ("to", "to", "of", "for", "in", "about", "with", "on", "at"), "VV", "AT|DP|DT|PN|NN|AV"
        ),
        False,
    ),
    Kind(3, _dropping(("to",), "TO0"), True),
    Kind(2.5, _adding(("to",), "VM0|XX0|PNP", "V.I", "delete infinitive"), True),
    Kind(6, _dropping(edits.MISSING_WORDS), False),
    Kind(1.5, _adding(("is", "are", "was", "be", "have"), "PNP|NN|VM0", "VV[BZDI]"), False),
    Kind(
        1.5,
        _adding(("it", "they", "that", "and", "so", "more"), "NN|PUN|VV", "V[BM]|PR|AJC|PNP"),
        False,
    ),
    Kind(6, _dropping((",",)), False),
    Kind(2, _adding((",",), "NN|VV|CJ|VB", "V|CJT|PR|PNP|TO0"), False),
    Kind(4, _inflecting(NN="NNS"), False),
    Kind(7, _inflecting(NNS="NN"), False),
    Kind(7, _inflecting(VBZ="VBP", VBP="VBZ"), True),
    Kind(6, _confusing("agreement"), True),
    Kind(6, _inflecting(VBD="VBP VBP VBZ VBN", VBP="VBD", VBZ="VBD"), False),
    Kind(5, _confusing("tense"), False),
    Kind(
        8, _inflecting(VB="VBG VBD VBZ", VBG="VB", VBN="VB VB VBG VBD", VBP="VBG", VBZ="VBG"), True
    ),
    Kind(2, _confusing("verb form"), True),
    Kind(4, _confusing("noun number"), False),
    Kind(5, _confusing("word form"), True),
    Kind(5, _confusing("word choice"), False),
    Kind(12, _confusing("spelling"), True),
    Kind(4, _deriving, False),
    Kind(7, _choosing_badly, False),
    Kind(1.5, _dropping_any, False),
    Kind(2, _misspelling, False),
    Kind(2, _swapping, False),
    Kind(1, _splitting, False),
    Kind(2, _recasing, False),
]


def mistakes_in(
    words: Sequence[str], tags: Sequence[str], count: int, random: Random
) -> dict[int, tuple[Mistake, bool]]:
    """By the place of the first word that each covers, with whether it is certainly an error.

    None touch.
    """
    padded, padded_tags = [*words, ""], ["", *tags, ""]
    sites = [
        Site(word, tags[at], padded[at + 1], padded_tags[at + 2], padded_tags[at])
        for at, word in enumerate(words)
    ]
    made: dict[int, tuple[Mistake, bool]] = {}
    for kind in random.choices(KINDS, [kind.share for kind in KINDS], k=4 * count):
        free = [at for at in range(1, len(words)) if all(abs(at - other) > 2 for other in made)]
        for at in random.sample(free, len(free)):
            if mistake := kind.make(sites[at], random):
                made[at] = mistake, kind.certain
                break
        if len(made) == count:
            break
    return made
