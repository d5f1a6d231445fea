"""Where a word stands in a sentence, and which part of speech it has there."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from tutor.language import corpus
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span

WORD = re.compile(r"\w+(?:-\w+)*")
TOKEN = re.compile(r"\w+(?=n't)|n't|'\w+|\w+(?:-\w+)*|[^\w\s]")
REACH = 200  # characters read on each side of the word
# CLAWS5.
TAGS = {
    "NN": "n",
    "NP": "n",
    "VV": "v",
    "VB": "v",
    "VH": "v",
    "VD": "v",
    "AJ": "a",
    "OR": "a",
    "AV": "r",
}

DETERMINERS = {"a", "an", "the", "my", "your", "his", "its", "our", "their", "every"}
OBJECTS = DETERMINERS - {"every"} | {"me", "him", "her", "us", "them", "it"}
AFTER_NOUN = {"of", "for", "in", "on", "at", "from", "with", "is", "was", ".", "?", "!"}
BEFORE_VERB = {
    "i",
    "we",
    "they",
    "he",
    "she",
    "please",
    "n't",
    "'ll",
    "can",
    "could",
    "will",
    "would",
    "should",
    "must",
}


@dataclass(frozen=True)
class Usage:
    before: str
    word: str
    after: str


def find(key: str, text: str) -> Usage | None:
    """The first use of the word as typed, or else of another form of it.

    A phrase is found by its first word.
    """
    head = key.split("_")[0]
    match = re.search(rf"\b{re.escape(key).replace('_', '[ -]')}\b", text, re.IGNORECASE)
    if match is None:
        forms = _forms(head)
        match = next(
            (word for word in WORD.finditer(text) if forms & _forms(word[0].lower())), None
        )
    if match is None:
        return None
    sentence = sentence_around(Span(*match.span()), text)
    before = text[sentence.start : match.start()][-REACH:]
    after = text[match.end() : sentence.end][:REACH]
    return Usage(before, match[0], after)


def tagged_as(usage: Usage) -> str:
    """The tagger's part of speech, as WordNet's letter; empty for a function word."""
    before, after = _tokens(usage.before), _tokens(usage.after)
    tags = _tagger().tag_sent([*before, *_tokens(usage.word), *after], taglevel=0)
    return TAGS.get(tags[len(before)][:2], "")


def hinted_as(usage: Usage) -> str:
    """The parts of speech that the words on each side point to.

    The tagger misses rare uses, such as "to book".
    """
    earlier, before = ["", "", *_tokens(usage.before.lower())][-2:]
    after = [*_tokens(usage.after.lower()), "."][0]
    if before in DETERMINERS:
        return "n" if after in AFTER_NOUN else "na"
    if before in BEFORE_VERB or (after in OBJECTS and before in ("", "to")):
        return "vr"
    if (
        earlier in ("a", "an")
        and after in AFTER_NOUN
        and not usage.word.endswith(("s", "ed", "ing"))
    ):
        return "n"
    return "ar" if before in ("very", "too", "quite") else ""


def _forms(word: str) -> set[str]:
    return {word, *(base for pos in "nva" for base in corpus.reader()._morphy(word, pos))}


def _tokens(text: str) -> list[str]:
    return [token[:30] for token in TOKEN.findall(text.replace("’", "'"))]


def tags_of(words: list[str]) -> list[str]:
    """Each word's part of speech, as the British National Corpus names it."""
    return _tagger().tag_sent(words, taglevel=0)


@cache
def _tagger() -> Any:
    from importlib.resources import files

    from HanTa.HanoverTagger import HanoverTagger

    # The whole path: given a bare name, it would unpickle a file of that name in the working
    # folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
