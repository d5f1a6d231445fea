"""Where a text's sentences start and end. The detector, the agents and the notes all ask here."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from tutor.language.spans import Span
from tutor.language.words import CLOSING, Word, words_of

QUOTES = frozenset("\"'")
# These may end a sentence, so only the next word tells.
SHORT_FORMS = frozenset(
    {"etc", "al", "ltd", "inc", "co", "corp", "dept", "ave", "rd", "min", "max", "am", "pm", "ft"}
)
WRAPPED_CHARS = range(45, 101)  # the length of a line that a program broke, and not its writer
LIST_MARK = re.compile(r"^[^\S\n]*(?:[-*•–]|\(?(?:\d{1,2}|[a-z])[.)])[^\S\n]+", re.MULTILINE)


def sentences_of(text: str) -> list[str]:
    return [span.of(text) for span in sentence_spans(text)]


@lru_cache(maxsize=16)  # each note of a text asks
def sentence_spans(text: str) -> tuple[Span, ...]:
    return tuple(Span(words[0].start, words[-1].end) for words in sentence_words(text))


def sentence_around(span: Span, text: str) -> Span:
    """The span, widened to the whole of each sentence that it touches."""
    sentences = sentence_spans(text)
    first = bisect_right(sentences, span.start, key=lambda each: each.end)
    stop = bisect_left(sentences, max(span.end, span.start + 1), key=lambda each: each.start)
    if first >= stop:
        return span
    return Span(min(span.start, sentences[first].start), max(span.end, sentences[stop - 1].end))


def sentence_words(text: str) -> Iterator[list[Word]]:
    """Each sentence's words. A greeting is a sentence, and so is an item without its list mark."""
    marks = [mark.span() for mark in LIST_MARK.finditer(text)]
    in_marks = {at for mark in marks for at in range(*mark)}
    items = {end for _, end in marks}
    for stretch in between_plain_ends(text):
        words = [word for word in stretch if word.start not in in_marks]
        cuts = [
            at
            for at in range(1, len(words))
            if words[at].start in items or _starts_with_no_capital(words, at, text)
        ]
        for start, end in pairwise([0, *cuts, len(words)]):
            if has_words(words[start:end]):
                yield [words[start]._replace(spaced=True), *words[start + 1 : end]]


def has_words(words: Sequence[Word]) -> bool:
    return any(word.text[-1].isalnum() for word in words)


def between_plain_ends(text: str) -> Iterator[list[Word]]:
    """The first pass, which cuts where stops, capitals and empty lines leave no doubt.

    Stored scorers were fitted on these stretches, so a new rule belongs in the second pass.
    """
    stretch: list[Word] = []
    for word in words_of(text):
        if stretch and _starts_plainly(
            word, stretch, text.count("\n", stretch[-1].end, word.start)
        ):
            yield stretch
            stretch = []
        stretch.append(word if stretch else word._replace(spaced=True))
    if stretch:
        yield stretch


def _starts_plainly(word: Word, before: Sequence[Word], line_breaks: int) -> bool:
    small, last = word.text[0].islower(), before[-1].text
    if line_breaks > 1 or (line_breaks and not small and not _runs_on(before)):
        return True
    if word.text[0] in CLOSING or (word.text in QUOTES and not word.spaced):
        return False
    if last in ('"', "'", ")") and len(before) > 1:  # "Why?" she asked.
        return before[-2].text[0] in ".!?" and not small
    if last[0] not in ".!?":
        return False
    if not small:
        return True
    return not (last.startswith("..") or len(before) < 2 or _is_shortened(before[-2].text, last))


def _runs_on(line: Sequence[Word]) -> bool:
    """A long line with no end was wrapped. A short one is a title or a greeting."""
    return len(line) > 10 and line[-1].text[0] not in ".!?:\"')"


def _is_shortened(word: str, mark: str) -> bool:
    if word[0].isupper() and (len(word) <= 4 or mark == "!"):  # "Sept. and", "Yahoo! is"
        return True
    return mark == "." and (word.lower() in SHORT_FORMS or len(word) == 1 or word.isdigit())


def _starts_with_no_capital(words: Sequence[Word], at: int, text: str) -> bool:
    """Many learners use none: a new line must show it, or a stop after a number."""
    last = words[at - 1]
    if "\n" in text[last.end : words[at].start]:
        return last.end - text.rfind("\n", 0, last.end) - 1 not in WRAPPED_CHARS
    after_a_number = last.text == "." and at > 2 and words[at - 2].text.isdigit()
    return words[at].text[0].isalpha() and (after_a_number or last.text == "。")
