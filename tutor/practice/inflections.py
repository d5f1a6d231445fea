"""Finding a word or phrase in a sentence, in any of its forms."""

import re
from collections import defaultdict
from functools import cache

from tutor.language import corpus
from tutor.language.lemmas import FUNCTION_WORDS

TAGS = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}  # lemminflect's
SLOTS = frozenset(
    {"something", "someone", "somebody", "sth", "sb", "one's", "someone's", "somebody's", "oneself"}
)
PARTICLES = frozenset({"up", "down", "out", "off", "away", "back", "over", "into"})
SPACE = r"[\s-]+"
SOME_WORDS = rf"(?:[\w']+{SPACE}){{0,3}}"
DETERMINER = "(?:the|a|an|my|your|his|her|our|their)"
# Before "here" or "there" the particle tells a place: "gave a speech up there".
OBJECT = rf"(?:(?:it|them|him|her|me|us|you|this|that|{DETERMINER} \w+){SPACE}(?!\w+ t?here\b))?"


def plain(text: str) -> str:
    return text.casefold().replace("’", "'")


def pattern_of(phrase: str, part_of_speech: str) -> re.Pattern[str] | None:
    """For `plain` text.

    A word that WordNet lacks has no part of speech, and may be a noun or a verb.
    """
    words = re.findall(r"\w+(?:'\w+)?", plain(phrase))
    if (
        len(words) > 1
        and words[0] == "to"
        and part_of_speech in ("verb", "")
        and words[1] not in FUNCTION_WORDS
    ):
        del words[0]
    while len(words) > 1 and words[-1] in SLOTS:
        del words[-1]
    if not words:
        return None
    *leading, last = (
        "|".join(map(re.escape, sorted(forms)))
        for forms in _forms_by_position(words, part_of_speech)
    )
    parts = [
        SOME_WORDS if position and words[position] in SLOTS else f"(?:{forms}){SPACE}"
        for position, forms in enumerate(leading)
    ]
    if part_of_speech in ("verb", "") and len(words) > 1 and words[1] in PARTICLES:
        parts[0] += OBJECT  # "gave it up", "took the cost into account"
    return re.compile(rf"(?<!\w)(?<!\w['-]){''.join(parts)}(?:{last})(?!\w|-\w|'t\b)")


def _forms_by_position(words: list[str], part_of_speech: str) -> list[set[str]]:
    forms = [{word} for word in words]
    for position, word in enumerate(words):
        if word in FUNCTION_WORDS:
            continue
        if part_of_speech in ("noun", ""):
            forms[position] |= _forms(word, "noun")
        if part_of_speech in ("verb", "") and position == 0:
            forms[position] |= _forms(word, "verb")
        if part_of_speech in ("adjective", "adverb") and len(words) == 1:
            forms[position] |= _forms(word, part_of_speech)
    return forms


def _forms(word: str, part_of_speech: str) -> set[str]:
    from lemminflect import getAllInflections, getAllInflectionsOOV

    tag = TAGS[part_of_speech]
    # Its dictionary has "worse" for "wrong", and lacks many plurals.
    tables = [getAllInflections(word, tag) if tag in ("NOUN", "VERB") else {}]
    if not tables[0] or tag == "NOUN":
        tables.append(getAllInflectionsOOV(word, tag))
    inflected = {form for table in tables for forms in table.values() for form in forms}
    return inflected | _irregular(tag).get(word, set())


@cache
def _irregular(tag: str) -> dict[str, set[str]]:
    """WordNet's exceptions, such as "better" and "programmed", by their base."""
    forms = defaultdict(set)
    for line in (corpus.folder() / f"{tag.lower()}.exc").read_text(encoding="utf-8").splitlines():
        form, *bases = line.split()
        for base in bases:
            forms[base].add(form)
    return dict(forms)
