"""Whether a learner has worked on what a passage says, or has only mended its spelling and grammar."""

import re

from tutor.language.alignment import Alignment, Change, Span, sentence_around

GRAMMAR_WORDS = re.compile(r"\b(an?|the|am|is|are|was|were|be|has|have|had|do|does|did|to|of|in|on|at|for)\b|\W")
SAME_WORD = 65  # per cent alike, as "go" and "goes" are
SAME_WORD_CHARS = 30
ADDED_CHARS = 20  # enough for a reason or an example


def is_reworked(span: Span, alignment: Alignment) -> bool:
    """Its sentence is gone, says something else, or has a new sentence after it."""
    was = sentence_around(span, alignment.old)
    found = alignment.follow(span)
    if found is None:
        return True
    now = sentence_around(found, alignment.new)
    inside = Alignment(was.of(alignment.old), now.of(alignment.new))
    return any(_changes_meaning(change, inside) for change in inside.changes) or _has_a_new_next(now, alignment)


def _changes_meaning(change: Change, alignment: Alignment) -> bool:
    from rapidfuzz.fuzz import ratio

    old, new = (
        GRAMMAR_WORDS.sub("", re.sub("['’]", "", words.lower()))
        for words in (change.old.of(alignment.old), change.new.of(alignment.new))
    )
    return old != new and (max(len(old), len(new)) > SAME_WORD_CHARS or ratio(old, new) < SAME_WORD)


def _has_a_new_next(sentence: Span, alignment: Alignment) -> bool:
    text = alignment.new
    start = len(text) - len(text[sentence.end :].lstrip())
    after = sentence_around(Span(start, min(start + 1, len(text))), text)
    added = sum(change.new.shared_with(after) for change in alignment.changes)
    return added >= max(ADDED_CHARS, len(after.of(text)) / 2) and after.of(text) not in alignment.old
