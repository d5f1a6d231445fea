"""A text's sentences and words, as the detector reads them.

A mark of punctuation counts as a word.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tutor.language.scorer.encoder import plain

MAX_WORDS = 100  # read at once; a longer sentence is cut
# In a text; the longest draft of prose has about 500 and 11,000.
MOST_SENTENCES, MOST_WORDS = 1000, 13_000
LETTERS = r"[\w\u0300-\u036f\u00ad\u200b-\u200d]+"  # with loose accents, and marks that do not show
TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|cf|approx|pp|[Ff]ig|[Vv]ol|[Nn]o(?=\\. ?\\d)|[A-HJ-Z]"
WORD = re.compile(
    r"(?:https?://|www\.)\S{0,2000}[\w/]"
    r"|\b[\w.+-]{1,64}@[\w.-]{1,200}\w"
    rf"|(?:[A-Za-z]\.){{2,6}}|(?:{TITLES})\.(?= )"
    r"|\d{1,20}(?:[.,:/]\d{1,20}){1,5}\w{0,4}"
    rf"|[#@]?{LETTERS}(?:['’´`&-]{LETTERS}|\.(?:com|org|net|edu|gov|io|co|uk|js|pdf|docx?|txt)\b)*"
    r"|[.!?]+|\S"
)
CLOSING = frozenset(",.!?;:)]%")
QUOTES = frozenset("\"'")
# These may end a sentence, so only the next word tells.
SHORT_FORMS = frozenset(
    {"etc", "al", "ltd", "inc", "co", "corp", "dept", "ave", "rd", "min", "max", "am", "pm", "ft"}
)


class Word(NamedTuple):
    text: str  # with plain quotation marks and letters
    start: int
    end: int
    spaced: bool  # would a tidy writer put a space before it?

    @property
    def typed(self) -> str:
        return f" {self.text}" if self.spaced else self.text


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    for match in WORD.finditer(text):
        word = (
            match.group()
            if match.group().isascii()
            else plain(re.sub("´", "'", match.group())).strip()
        )
        if word:
            spaced = not words or _is_spaced(
                word, words[-1].text, text[match.start() - 1].isspace()
            )
            words.append(Word(word.replace("`", "'"), *match.span(), spaced))
    return words


def _is_spaced(word: str, before: str, as_typed: bool) -> bool:
    if word[0] in CLOSING or before in "([":
        return False
    return as_typed or (before[0] in CLOSING and word[0].isalpha())


def sentences_of(text: str) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    for word in words_of(text):
        if sentence and _starts_a_sentence(
            word, sentence, text[sentence[-1].end : word.start].count("\n")
        ):
            yield sentence
            sentence = []
        sentence.append(word if sentence else word._replace(spaced=True))
    if sentence:
        yield sentence


def _starts_a_sentence(word: Word, before: Sequence[Word], line_breaks: int) -> bool:
    small, last = word.text[0].islower(), before[-1].text
    if line_breaks > 1 or (line_breaks and not small and not _runs_on(before)):
        return True
    if word.text[0] in CLOSING or (word.text in QUOTES and not word.spaced):
        return False
    if last in ('"', "'", ")") and len(before) > 1:  # "Why?" she asked.
        return before[-2].text[0] in ".!?" and not small
    if last[0] not in ".!?":
        return False
    return not small or not (
        last.startswith("..") or len(before) < 2 or _is_shortened(before[-2].text, last)
    )


def _runs_on(line: Sequence[Word]) -> bool:
    """A long line with no end was wrapped. A short one is a title or a greeting."""
    return len(line) > 10 and line[-1].text[0] not in ".!?:\"')"


def _is_shortened(word: str, mark: str) -> bool:
    name = word[0].isupper() and (len(word) <= 4 or mark == "!")  # "Sept. and", "Yahoo! is"
    return name or (
        mark == "." and (word.lower() in SHORT_FORMS or len(word) == 1 or word.isdigit())
    )


def parts_in(text: str) -> Iterator[tuple[list[Word], bool]]:
    """Each sentence, a long one in parts, and whether it lies within what the detector reads."""
    words = 0
    for number, part in enumerate(
        part for sentence in sentences_of(text) for part in _parts_of(sentence)
    ):
        words += len(part)
        yield part, number < MOST_SENTENCES and words <= MOST_WORDS


def _parts_of(sentence: list[Word]) -> list[list[Word]]:
    count = -(-len(sentence) // MAX_WORDS)
    size = -(-len(sentence) // count)
    return [sentence[at : at + size] for at in range(0, len(sentence), size)]
