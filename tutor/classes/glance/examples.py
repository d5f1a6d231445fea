"""Pupils' sentences that a teacher can show to the whole class."""

import hashlib
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from tutor.classes.glance.faults import Case, Fault
from tutor.classes.glance.names import Names
from tutor.language.alignment import words_around
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.language.words import Word, words_of
from tutor.models import Note
from tutor.pipeline.danger import tells_of_danger

EXAMPLES = 3  # of each fault
MOST_TRIED = 30
WORDS_BESIDE = 12
COVER = "•••"


class Example(NamedTuple):
    before: str
    words: str  # that the note is on
    after: str
    fix: str | None

    @property
    def key(self) -> str:
        return wall_key(self.before, self.words, self.after)


def wall_key(*parts: str) -> str:
    """Names what a teacher has ticked. So the wall shows nothing that they have not read."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]


def examples_of(fault: Fault, names: Names) -> list[Example]:
    examples = (_example(case, names) for case in _candidates(fault)[:MOST_TRIED])
    return list(islice(filter(None, examples), EXAMPLES))


def _candidates(fault: Fault) -> list[Case]:
    """One for each wording, and first those that the most pupils got wrong.

    A disputed note may be false. A text that told of danger gives no example from any sentence.
    """
    alike: defaultdict[str, dict[int, Case]] = defaultdict(dict)
    for text, note in fault.cases:
        if not (note.disputed or text.told_of_danger):
            alike[note.span.of(text.wording)].setdefault(text.pupil_id, (text, note))
    commonest = sorted(alike, key=lambda words: (-len(alike[words]), words))
    return [next(iter(alike[words].values())) for words in commonest]


def _example(case: Case, names: Names) -> Example | None:
    text, note = case
    around = sentence_around(note.span, text.wording)
    sentence = around.of(text.wording)
    span = Span(note.start - around.start, note.end - around.start)
    is_error = note.kind == Note.Kind.LANGUAGE
    covered = names.in_sentence(sentence, misspelt=range(*span) if is_error else range(0))
    if is_error and _is_about_a_name(span, note.fix, sentence, covered, names):
        return None
    # The door read it as part of an essay, where it takes more to raise an alert.
    if tells_of_danger(sentence):
        return None
    shown = words_around(span, sentence, WORDS_BESIDE)
    before = _covering(covered, sentence, Span(shown.start, span.start))
    after = _covering(covered, sentence, Span(span.end, shown.end))
    return Example(
        f"… {before}" if shown.start else before,
        _covering(covered, sentence, span),
        f"{after} …" if shown.end < len(sentence) else after,
        None if note.fix and note.fix != note.fix.strip() else note.fix,  # a space cannot be seen
    )


def _is_about_a_name(
    span: Span, fix: str | None, sentence: str, covered: list[Word], names: Names
) -> bool:
    """The correction can show it too, as when "maria" should be "Maria"."""
    is_first = not any(letter.isalpha() for letter in sentence[: span.start])
    return any(span.shared_with(Span(word.start, word.end)) for word in covered) or any(
        names.is_name(word.text, is_first and word.start == 0) for word in words_of(fix or "")
    )


def _covering(covered: list[Word], sentence: str, part: Span) -> str:
    """That part of the sentence."""
    pieces, position = [], part.start
    for word in covered:
        if part.shared_with(Span(word.start, word.end)):
            pieces += [sentence[position : word.start], COVER]
            position = word.end
    return "".join([*pieces, sentence[position : part.end]])
