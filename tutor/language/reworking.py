"""Whether a learner has worked on what a passage says, or has only mended its
spelling and grammar.
"""

import re
from collections.abc import Sequence

from tutor.language.alignment import LONG_SENTENCE_CHARS, Alignment, Change
from tutor.language.sentences import sentence_around, sentence_spans
from tutor.language.spans import Span

GRAMMAR_WORDS = re.compile(
    r"\b(an?|the|am|is|are|was|were|be|has|have|had|do|does|did|to|of|in|on|at|for)\b|\W"
)
NEGATION = re.compile(
    r"\b(?:no|not|never|cannot|(?:ca|wo|do|does|did|is|are|was|were|has|have|\w+ould)nt)\b"
)
OPPOSITES = ("un", "in", "im", "il", "ir", "dis", "non")
SAME_WORD = 65  # per cent alike, as "go" and "goes" are
SAME_WORD_CHARS = 30
SAME_SENTENCE = 70  # per cent alike
ADDED_CHARS = 20  # enough for a reason or an example


def stands_at(
    span: Span, alignment: Alignment, errors: Sequence[Span] = (), *, settled: bool = False
) -> Span | None:
    """Where a remark on a passage still applies.

    One that is settled stays so, whatever is added around its words.
    """
    if settled:
        return alignment.place(span) or unchanged_at(span, alignment, errors)
    return None if is_reworked(span, alignment, errors) else now_at(span, alignment)


def successor_of(span: Span, alignment: Alignment) -> Span | None:
    """The sentences that now stand in the place of a passage's own.

    None if it was only taken out.
    """
    was = sentence_around(span, alignment.old)
    written = [
        new for old, new in alignment.changes if old.shared_with(was) and new.start < new.end
    ]
    now = now_at(span, alignment) or (Span(written[0].start, written[-1].end) if written else None)
    return sentence_around(now, alignment.new) if now else None


def is_reworked(span: Span, alignment: Alignment, errors: Sequence[Span] = ()) -> bool:
    """Its sentence is gone, says something else, or has a new sentence after it."""
    now = unchanged_at(span, alignment, errors)
    return now is None or _has_a_new_next(sentence_around(now, alignment.new), alignment)


def unchanged_at(span: Span, alignment: Alignment, errors: Sequence[Span] = ()) -> Span | None:
    """Where a passage is now, if its sentence says what it said.

    `errors` are those marked in the old text.
    """
    followed = now_at(span, alignment)
    if followed is None:
        return None
    was, now = sentence_around(span, alignment.old), sentence_around(followed, alignment.new)
    inside = Alignment(was.of(alignment.old), now.of(alignment.new))
    marked = [Span(error.start - was.start, error.end - was.start) for error in errors]
    changes = (change for change in inside.changes if not _mends_one_of(marked, change, inside))
    return None if any(_changes_meaning(change, inside) for change in changes) else followed


def now_at(span: Span, alignment: Alignment) -> Span | None:
    """The words that took its place, or else a new sentence that is much like its own: it was moved
    and edited.
    """
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    if followed := alignment.follow(span):
        return followed
    was, text = sentence_around(span, alignment.old).of(alignment.old), alignment.new
    if len(was) > LONG_SENTENCE_CHARS:
        return None
    sentences = {sentence: sentence.of(text) for sentence in sentence_spans(text)}
    best = extractOne(was, sentences, scorer=ratio, processor=str.lower, score_cutoff=SAME_SENTENCE)
    return best[2] if best and best[0] not in alignment.old else None


def _mends_one_of(errors: list[Span], change: Change, alignment: Alignment) -> bool:
    """As "went" for "goed", which look nothing alike."""
    is_as_short = len(change.new.of(alignment.new).split()) <= len(
        change.old.of(alignment.old).split()
    )
    return is_as_short and any(
        error.start <= change.old.start and change.old.end <= error.end for error in errors
    )


def _changes_meaning(change: Change, alignment: Alignment) -> bool:
    from rapidfuzz.fuzz import ratio

    both = [
        re.sub("['’]", "", words.lower())
        for words in (change.old.of(alignment.old), change.new.of(alignment.new))
    ]
    old, new = (GRAMMAR_WORDS.sub("", words) for words in both)
    # One letter can turn a claim round, and one digit can make it true.
    if len({(re.sub(r"\D", "", words), bool(NEGATION.search(words))) for words in both}) > 1:
        return True
    if any(prefix + old == new or prefix + new == old for prefix in OPPOSITES):
        return True
    return old != new and (max(len(old), len(new)) > SAME_WORD_CHARS or ratio(old, new) < SAME_WORD)


def _has_a_new_next(sentence: Span, alignment: Alignment) -> bool:
    text = alignment.new
    after = next((each for each in sentence_spans(text) if each.start >= sentence.end), None)
    if after is None:
        return False
    added = sum(change.new.shared_with(after) for change in alignment.changes)
    return (
        added >= max(ADDED_CHARS, len(after.of(text)) / 2) and after.of(text) not in alignment.old
    )
