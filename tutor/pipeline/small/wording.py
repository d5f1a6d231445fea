"""The learner's, the model's and the detector's words, as parts of a reply in Markdown."""

import re

from tutor.language.alignment import words_around
from tutor.language.proofreading import TYPES, UNKNOWN, Error
from tutor.language.sentences import sentences_of
from tutor.language.spans import Span
from tutor.llm.quoting import in_markdown
from tutor.metacrit import Concern
from tutor.pipeline.revision import opening_of

WHOLE_WORDS = 35  # a longer sentence is named by its opening
WORDS_BESIDE = 3
FLOURISH = re.compile(
    r", (?:(?:mak|show|help|highlight|suggest|emphasiz|illustrat|provid)ing|which) .*"
)


def cited(words: str) -> str:
    """A sentence of the learner's, as a sentence of the reply."""
    if len(words.split()) > WHOLE_WORDS or any(mark in words for mark in '"“”'):
        return in_markdown(opening_of(words).removesuffix("…") + "…")
    return in_markdown(f"“{' '.join(words.split())}”{'' if words.endswith(('?', '!')) else '.'}")


def doubt_line(doubt: Concern) -> str:
    return f"{cited(doubt.quote)} {sentence_of(doubt.problem)}"


def sentence_of(words: str, mark: str = ".") -> str:
    """The model's words as plain text that ends."""
    words = " ".join(words.split())
    return in_markdown(words + (mark if words[-1:].isalnum() else ""))


def is_cut_short(words: str) -> bool:
    """The model is stopped at its first full stop, which may be that of "Dr." or "e.g."."""
    return len(sentences_of(f"{words.rstrip('.')}. Then more came.")) == 1


def without_flourish(praise: str) -> str:
    """The model likes to end on a clause such as ", making it relatable", which would fit any
    essay.
    """
    return FLOURISH.sub("", praise)


def rule_in_words(rule: str) -> str:
    """Its examples are in italics, as only the learner's own words stand in quotation marks."""
    return re.sub(r"“(\w[^“”]*\w|\w)([.,!?]?)”", r"*\1*\2", in_markdown(rule))


def pattern_line(text: str, error: Error, count: int = 1) -> str:
    span = Span(error.start, error.end)
    marked, around = (
        " ".join(each.of(text).split()) for each in (span, words_around(span, text, WORDS_BESIDE))
    )
    where = (
        f"“{around}”"
        if marked == around or not any(map(str.isalnum, marked))
        else f"“{marked}” in “{around}”"
    )
    places = f", marked in {count} places" if count > 1 else ""
    rule = "" if error.type == UNKNOWN else error.rule or error.hint
    heading = f"**{TYPES[error.type]}**{places}"
    return f"{heading}. Look at {in_markdown(where)}. {rule_in_words(rule)}".strip()
