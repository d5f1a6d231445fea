"""Other forms of a word: its inflections, and its relatives in other parts of speech."""

import re
from functools import lru_cache

from tutor.language import corpus
from tutor.language.lemmas import FUNCTION_WORDS
from tutor.language.proofreading.dictionary import listed, zipf

# Penn Treebank's tags, which lemminflect uses.
NOUN_TAGS = ("NN", "NNS")
PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adjective": "as", "adverb": "r"}
SHARED_LETTERS = 3
SILENT_H = re.compile(r"hour|honest|honou?r|heir")
SOUNDS_LIKE_YOU = re.compile(r"eu|ewe|one\b|once|u[bcdfgklmprstv][aeiou]|ukr|uni(?![mn]|de)|unanim")


@lru_cache(maxsize=20_000)
def inflected(word: str, tag: str) -> str | None:
    """None if the word has no such form."""
    from lemminflect import getAllInflections, getAllLemmas

    part = "NOUN" if tag in NOUN_TAGS else "VERB"
    for lemma in getAllLemmas(word, part).get(part, ()):
        forms = getAllInflections(lemma, part)
        options = forms.get(tag) or forms.get({"VBN": "VBD", "VBP": "VB"}.get(tag, ""), ())
        options = [form for form in options if form in listed() and (tag != "NNS" or form != lemma)]
        if options:
            return options[0] if part == "VERB" else max(options, key=zipf)
    return None


def is_lemma(word: str, tag: str) -> bool:
    from lemminflect import getAllLemmas

    part = "NOUN" if tag in NOUN_TAGS else "VERB"
    return word in getAllLemmas(word, part).get(part, ())


@lru_cache(maxsize=20_000)
def relative(word: str, part_of_speech: str) -> str | None:
    """The commonest word of this one's family that is a noun, verb, adjective or adverb."""
    if part_of_speech == "adverb":
        options = {
            f"{word}ly",
            f"{word[:-1]}ily",
            f"{word}ally",
            re.sub("le$", "ly", word),
        } & listed()
    else:
        with corpus.LOCK:
            options = {
                name for name, pos in _family(word) if pos in PARTS_OF_SPEECH[part_of_speech]
            }
    alike = [
        each
        for each in options - {word}
        if each[:SHARED_LETTERS] == word[:SHARED_LETTERS] and each in listed()
    ]
    return max(sorted(alike), key=zipf, default=None)


def _family(word: str) -> set[tuple[str, str]]:
    family = set(corpus.reader().lemmas(word))
    for _ in range(2):  # an adjective and a verb are often linked only through their noun
        family |= {
            other
            for each in family
            for other in (*each.derivationally_related_forms(), *each.pertainyms())
        }
    return {(lemma.name(), lemma.synset().pos()) for lemma in family}


def is_compound(first: str, second: str) -> bool:
    with corpus.LOCK:
        return bool(corpus.reader().lemmas(f"{first}_{second}", "n"))


def is_only_a_verb(word: str) -> bool:
    with corpus.LOCK:
        return {lemma.synset().pos() for lemma in corpus.reader().lemmas(word)} == {"v"}


def article_for(word: str) -> str:
    word = word.lower()
    vowel = SILENT_H.match(word) or (word[:1] in "aeiou8" and not SOUNDS_LIKE_YOU.match(word))
    return "an" if vowel else "a"


@lru_cache(maxsize=20_000)
def is_name(word: str) -> bool:
    """Is it written with a capital wherever it stands, as "Monday" and "I" are?"""
    small = word.lower()
    if small.partition("'")[0] == "i":
        return True
    with corpus.LOCK:
        names = [lemma.name() for lemma in corpus.reader().lemmas(small)]
    return bool(names) and small not in names and zipf(small) < 5.5


def may_own(word: str, following: str) -> bool:
    """As in "students minds": a plural for people, then a noun."""
    if (
        not word.endswith("s")
        or inflected(word, "NN") != word[:-1]
        or not is_mostly_a_noun(following)
    ):
        return False
    with corpus.LOCK:
        return any(
            sense.lexname() == "noun.person"
            for sense in corpus.reader().synsets(word[:-1], "n")[:1]
        )


@lru_cache(maxsize=20_000)
def is_mostly_a_noun(word: str) -> bool:
    with corpus.LOCK:
        lemmas = {
            pos: corpus.reader().lemmas(corpus.reader().morphy(word, pos) or word, pos)
            for pos in "nvar"
        }
        uses = {pos: sum(1 + lemma.count() for lemma in each) for pos, each in lemmas.items()}
    return word not in FUNCTION_WORDS and uses["n"] > uses["v"] + uses["a"] + uses["r"]
