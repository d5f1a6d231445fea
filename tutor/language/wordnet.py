"""A learner's dictionary, on WordNet 3.0."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from tutor.language import corpus, lemmas, usage
from tutor.language.difficulty import word_level
from tutor.language.lemmas import Lemma, text_of
from tutor.language.senses import best_first, pos_of

MAX_WORD_CHARS = 100  # WordNet's longest entry has 71
MAX_LISTED = 8
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}

FUNCTION_WORD = (
    "This is a grammar word. WordNet has only nouns, verbs, adjectives and adverbs, so it has no "
    "entry."
)
UNKNOWN = "WordNet has no entry for this. Please check the spelling."
RUDE = "This word can be rude or hurt people, so the tutor does not teach it."
# NLTK takes the examples out of a gloss, and leaves their separators and authors behind.
LEFTOVERS = re.compile(r"[;:]\s*(;|--?\s*[A-Z]).*")


class Sense(BaseModel):
    synset: str
    part_of_speech: str
    definition: str
    examples: list[str] = []
    synonyms: list[str] = []
    antonyms: list[str] = []
    related: list[str] = []  # the same word's family: decide, decision, decisive


class Entry(BaseModel):
    word: str  # as it was asked, in lower case and without punctuation around it
    base: str = ""  # the dictionary form of the first sense: "go" for "went"
    level: str = ""  # CEFR; empty when it is not a known word
    note: str = ""  # why there are no senses
    suggestions: list[str] = []  # for a misspelling
    senses: list[Sense] = []  # the best fit first


def define(word: str, context: str = "") -> Entry:
    """With a context, the first sense is the one that fits it best; without, the commonest."""
    key = lemmas.key_of(word)
    shown = key.replace("_", " ")
    if not key or len(key) > MAX_WORD_CHARS:
        return Entry(word=shown, note=UNKNOWN)
    with corpus.LOCK:
        if _is_function_word(key, context):
            return Entry(word=shown, level=word_level(shown), note=FUNCTION_WORD)
        meant = lemmas.lemmas_of(key)
        if not meant:
            return Entry(word=shown, note=UNKNOWN, suggestions=lemmas.spelled_like(key))
        polite = best_first([lemma for lemma in meant if not lemmas.is_rude(lemma)], key, context)
        return _entry(shown, polite) if polite else Entry(word=shown, note=RUDE)


def _is_function_word(key: str, context: str) -> bool:
    if key in lemmas.ALSO_NOUNS and (used := usage.find(key, context)):
        return usage.tagged_as(used) != "n" and "n" not in usage.hinted_as(used)
    return lemmas.is_function_word(key)


def _entry(word: str, ranked: list[Lemma]) -> Entry:
    base = text_of(ranked[0])
    senses: dict[str, Sense] = {}
    for lemma in ranked:  # two base forms can share a sense
        senses.setdefault(lemma.synset().name(), _sense(lemma))
    return Entry(word=word, base=base, level=word_level(base) or "C2", senses=list(senses.values()))


def _sense(lemma: Lemma) -> Sense:
    synset, word = lemma.synset(), text_of(lemma)
    examples = [
        example for example in synset.examples() if not lemmas.RUDE_WORD.search(example.lower())
    ]
    return Sense(
        synset=synset.name(),
        part_of_speech=PARTS_OF_SPEECH[pos_of(lemma)],
        definition=LEFTOVERS.sub("", synset.definition()).strip(" ;:"),
        examples=sorted(
            examples, key=lambda example: usage.find(lemma.name().lower(), example) is None
        ),
        synonyms=_words(synset.lemmas(), but=word),
        antonyms=_words(sorted(lemma.antonyms()), but=word),
        related=_words(sorted(lemma.derivationally_related_forms() + lemma.pertainyms()), but=word),
    )


def _words(related: Iterable[Lemma], but: str) -> list[str]:
    words = dict.fromkeys(text_of(lemma) for lemma in related if not lemmas.is_rude(lemma))
    return [word for word in words if word.lower() != but.lower()][:MAX_LISTED]
