"""A draft as numbered sentences, so that a model can point at one without retyping it."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tutor.language.sentences import has_words, sentence_words
from tutor.language.spans import Span
from tutor.language.words import Word
from tutor.llm.quoting import exact_words

# With marks of punctuation. A longer run-on is cut, or a doubt would underline a whole paragraph.
MAX_WORDS = 60
# A citation, which a model would take for a sentence's number.
OWN_NUMBER = re.compile(r"\[(\d+)\]")
# In a model's own words.
MENTION = re.compile(r"(?:\b[Ss]entence )?\[(\d{1,4})\]|\b[Ss]entence (\d{1,4})\b")
OPENING_WORDS = 6
JOINING = frozenset({"and", "but", "so", "because", "also", "then", "however"})


class Sentence(NamedTuple):
    number: int  # from 1
    span: Span
    text: str

    @property
    def quote(self) -> str:
        """Its words as a doubt quotes them."""
        return self.text.rstrip(".…,; ")

    @property
    def name(self) -> str:
        """Its opening words in quotation marks, since the learner never sees the numbers."""
        words = self.quote.split()
        opening = " ".join(words[:OPENING_WORDS])
        return f"“{opening}…”" if len(words) > OPENING_WORDS else f"“{opening}”"


@lru_cache(maxsize=16)  # each agent of a turn asks
def split(text: str) -> tuple[Sentence, ...]:
    """Each part of a long run-on gets a number of its own."""
    parts = (part for words in sentence_words(text) for part in _parts(words) if has_words(part))
    spans = [Span(part[0].start, part[-1].end) for part in parts]
    return tuple(Sentence(number, span, span.of(text)) for number, span in enumerate(spans, 1))


def numbered(text: str) -> str:
    """The text as "[1] … [2] …", with its paragraphs and lines."""
    edges = [0, *(sentence.span.start for sentence in split(text)), len(text)]
    shown, *pieces = (OWN_NUMBER.sub(r"(\1)", text[start:end]) for start, end in pairwise(edges))
    for number, piece in enumerate(pieces, 1):
        shown += f"{' ' if shown[-1:].strip() else ''}[{number}] {piece}"
    return shown.strip()


def by_number(number: int, text: str) -> Sentence | None:
    sentences = split(text)
    return sentences[number - 1] if 1 <= number <= len(sentences) else None


def without_numbers(comment: str, text: str) -> str:
    """A comment with each sentence's name in the place of its number."""

    def named(mention: re.Match[str]) -> str:
        sentence = by_number(int(mention[1] or mention[2]), text)
        return sentence.name if sentence else mention[0]

    return MENTION.sub(named, comment)


def holding(quote: str, text: str, about: str = "") -> Sentence | None:
    """The sentence that has most of a quote. None if the words are not the writer's.

    Of several, it is one that the quote fills, or else the one that shares the most words with
    `about`.
    """
    if not (words := exact_words(quote, text)):
        return None
    sentences, told = split(text), long_words(about)
    if within := [
        each
        for each in sentences
        if words.lower() in each.text.lower() and exact_words(words, each.text)
    ]:
        return max(
            within,
            key=lambda each: (len(each.text) <= len(words) + 1, len(told & long_words(each.text))),
        )
    across = Span(start := text.find(words), start + len(words))
    touched = [each for each in sentences if across.shared_with(each.span)]
    return max(touched, key=lambda each: across.shared_with(each.span), default=None)


def long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def _parts(words: list[Word]) -> list[list[Word]]:
    """A run-on is cut near its middle, after a comma or before a joining word if there is one."""
    if len(words) <= MAX_WORDS:
        return [words]

    def fitness(at: int) -> tuple[bool, bool, bool, int]:
        word = words[at].text.lower()
        return (
            word[0].isalnum(),
            words[at - 1].text in (",", ";", ":"),
            word in JOINING,
            -abs(2 * at - len(words)),
        )

    cut = max(range(len(words) // 4, len(words) * 3 // 4), key=fitness)
    return [*_parts(words[:cut]), *_parts(words[cut:])]
