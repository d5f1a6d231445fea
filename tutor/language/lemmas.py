"""From a word as it was typed to the WordNet lemmas that a learner may be shown.

Hold `corpus.LOCK`.
"""

import difflib
import re
from itertools import product
from typing import Any

from tutor.language import corpus
from tutor.language.levels import LEVELS, level_of

Lemma = Any  # NLTK's: one word in one sense

# WordNet has only nouns, verbs, adjectives and adverbs. What it lists under these spellings is
# another word.
FUNCTION_WORDS = frozenset(
    """a an the this that these those my your his her its our their i me you he him she it we us
    they them mine yours hers ours theirs myself yourself himself herself itself ourselves
    yourselves themselves who whom whose which what whoever whichever when where why how whenever
    wherever whereby someone somebody something anyone anybody anything everyone everybody
    everything nobody and or but nor if unless because although though whereas while whilst whether
    since than as until till of in at to for from with without into onto upon among amongst amid
    against between despite during toward towards via per versus beside except can cannot could may
    might must shall should will would ought albeit lest according_to because_of due_to in_spite_of
    instead_of as_well_as even_though even_if so_that in_order_to such_as as_if rather_than owing_to
    """.split()  # noqa: SIM905
)
ALSO_NOUNS = frozenset({"can", "will", "might", "must", "mine", "while", "may"})
ONLY_VERBS = frozenset({"am", "is", "are", "was", "were", "has", "does", "did", "been", "had"})
PLACEHOLDERS = frozenset(
    {"something", "someone", "somebody", "sth", "sb", "it", "them", "him", "her", "me"}
)

RUDE_DOMAINS = frozenset({"obscenity.n.02", "ethnic_slur.n.01", "disparagement.n.01"})
RUDE_DEFINITION = re.compile(
    r"\b(obscene|offensive|vulgar|derogatory|disparaging|insulting|pejorative|contemptuous|slang"
    r"|street) "
    r"(terms?|names?|slang|words?|references?)\b|\(ethnic slur\)|^slang for"
    r"|term of (abuse|disparagement)|considered (offensive|obscene)"
    r"|\((\w+ )?(offensive|vulgar|obscene|derogatory)\)"
)
# WordNet leaves these unmarked in many of their senses.
RUDE_WORD = re.compile(
    r"fuck|shit|nigg(er|a\b)|\b(cunt|ass|arse|asshole|piss\w*|crap(py)?|bitch\w*|slut\w*|whore|fag"
    r"|fagg\w+|dick|pussy|tit|titty|boob|wank\w*|bollocks?|retard|negro\w*|bastard|twat|farts?"
    r"|turd|jack off|jerk off)\b"
)


def key_of(word: str) -> str:
    """Lower case, without the punctuation around it, and with WordNet's underscore for a space."""
    bare = re.sub(r"^[\W_]+|(?<![\W_])[\W_]+$", "", word.replace("’", "'").lower())
    return "_".join(bare.split())


def is_function_word(key: str) -> bool:
    stem = re.sub(r"'(s|m|re|ve|ll|d)$", "", key)
    return stem in FUNCTION_WORDS or key.endswith("n't")


def lemmas_of(key: str) -> list[Lemma]:
    """Those of the first spelling that WordNet knows, in every part of speech."""
    for spelling in _spellings(key):
        if lemmas := [
            lemma
            for pos in ("v" if spelling in ONLY_VERBS else "nvar")
            for lemma in _in(spelling, pos)
        ]:
            return lemmas
    return []


def is_rude(lemma: Lemma) -> bool:
    synset = lemma.synset()
    if any(domain.name() in RUDE_DOMAINS for domain in synset.usage_domains()):
        return True
    if RUDE_DEFINITION.search(synset.definition()) or RUDE_WORD.search(text_of(lemma).lower()):
        return True
    # A rare sense that is shared with a swear word is a euphemism, as with "know" and "can".
    names = [name.lower() for name in synset.lemma_names()]
    return (
        lemma.name().lower() != names[0]
        and any(map(RUDE_WORD.fullmatch, names))
        and lemma.count() < 2
    )


def text_of(lemma: Lemma) -> str:
    return lemma.name().replace("_", " ")


def spelled_like(key: str) -> list[str]:
    """Close spellings. Of two that are about as close, the easier word is the likelier."""
    known = corpus.index().lemmas_starting_with(key[0]) | FUNCTION_WORDS
    close = difflib.get_close_matches(
        key, [word for word in known if abs(len(word) - len(key)) <= 3], 30, 0.66
    )
    polite = [
        word for word in close if word in FUNCTION_WORDS or not all(map(is_rude, lemmas_of(word)))
    ]
    return [
        word.replace("_", " ")
        for word in sorted(polite, key=lambda word: -_similarity(key, word))[:3]
    ]


def _similarity(typed: str, word: str) -> float:
    swapped_letters = 0.15 * (sorted(typed) == sorted(word))
    hardness = 0.025 * LEVELS.index(level_of(word) or "C2")
    return difflib.SequenceMatcher(None, typed, word).ratio() + swapped_letters - hardness


def _spellings(key: str) -> list[str]:
    words = key.split("_")
    bare = [
        word for word in words[words[0] in ("to", "a", "an", "the") :] if word not in PLACEHOLDERS
    ]
    plain = [
        key,
        key.replace("-", "_"),
        key.replace("_", "-"),
        key.replace("-", ""),
        key.removesuffix("'s"),
        f"{key}.",
    ]
    # "look forward to", "rely upon".
    without_preposition = bare[:-1] if bare and bare[-1] in FUNCTION_WORDS else []
    shortened = ["_".join(kept) for kept in (bare, without_preposition) if kept]
    return plain + [spelling for spelling in shortened if spelling not in FUNCTION_WORDS]


def _in(spelling: str, pos: str) -> list[Lemma]:
    lemmas = []
    for base in _bases(spelling, pos):
        for offset in corpus.index()[base].get(pos, []):
            synset = corpus.reader().synset_from_pos_and_offset(pos, offset)
            lemma = next(lemma for lemma in synset.lemmas() if lemma.name().lower() == base)
            # Gas is not GAs.
            if base == spelling or not (pos == "n" and (len(base) < 3 or lemma.name().isupper())):
                lemmas.append(lemma)
    return lemmas


def _bases(spelling: str, pos: str) -> list[str]:
    """In a phrase any word may be inflected: "gave up", "points of view"."""
    # The public `morphy` gives only one base.
    morphy, words = corpus.reader()._morphy, spelling.split("_")
    by_word = (
        product(*([word, *morphy(word, pos)] for word in words)) if 1 < len(words) <= 5 else ()
    )
    return list(dict.fromkeys([*morphy(spelling, pos), *map("_".join, by_word)]))
