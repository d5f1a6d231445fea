"""What proofreading gives."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

BASIC = "rules"  # in place of a detector's version
UNKNOWN = "unknown"
TYPES = {
    "run-on": "Where a sentence ends",
    "agreement": "Subject and verb",
    "verb form": "Verb form",
    "tense": "Tense",
    "word order": "Word order",
    "missing word": "A missing word",
    "word form": "Word form",
    "word choice": "Word choice",
    "noun number": "One or more than one",
    "preposition": "Prepositions",
    "article": "A, an and the",
    "extra word": "An extra word",
    "spelling": "Spelling",
    "punctuation": "Punctuation",
    "capital letter": "Capital letters",
    UNKNOWN: "Words to check",
}
# How much each costs a reader, where that is less than the others.
HARM = {
    "preposition": 0.95,
    "article": 0.9,
    "extra word": 0.9,
    "punctuation": 0.8,
    "capital letter": 0.8,
    UNKNOWN: 0.7,
}
# Stored versions and notes may name these.
RELEASED_KINDS = {
    "Subject and verb": "agreement",
    "Verb form": "verb form",
    "Agree is a verb": "verb form",
    "Words that sound alike": "spelling",
    "Comparing": "word form",
    "A or an": "article",
    "Words with no plural": "noun number",
    "Apostrophes": "punctuation",
    "Chat language": "word choice",
    "Capital letters": "capital letter",
    "Spaces": "punctuation",
    "Spelling": "spelling",
    "Very long sentences": "run-on",
}
QUOTES = 3
ENOUGH = 4  # more errors of one type make it no more urgent


class Error(BaseModel):
    start: int  # in code points
    end: int
    type: str  # a key of TYPES
    hint: str  # about these very words
    rule: str = ""  # with an example on other words
    fix: str | None = None  # takes the place of the marked text; an empty one deletes it
    confidence: float = 1

    @property
    def priority(self) -> float:
        return self.confidence * HARM.get(self.type, 1)


class Proofreading(BaseModel):
    errors: list[Error]  # in the text's order; none overlap
    detector: str


class Pattern(BaseModel):
    """The errors of one type in a draft."""

    kind: str
    hint: str
    count: int
    quotes: list[str]


def patterns(text: str, errors: Iterable[Error], limit: int = 3) -> list[Pattern]:
    """The types that matter most.

    Errors of no known type make no pattern, as they have nothing in common.
    """
    by_type = defaultdict(list)
    for error in sorted(errors, key=lambda error: -error.priority):
        if error.type != UNKNOWN:
            by_type[error.type].append(error)
    ranked = sorted(
        by_type.values(), key=lambda alike: -sum(error.priority for error in alike[:ENOUGH])
    )
    return [_pattern(text, alike) for alike in ranked[:limit]]


def _pattern(text: str, alike: list[Error]) -> Pattern:
    quotes = list(dict.fromkeys(text[error.start : error.end] for error in alike))[:QUOTES]
    return Pattern(kind=TYPES[alike[0].type], hint=alike[0].hint, count=len(alike), quotes=quotes)
