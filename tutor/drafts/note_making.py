"""Making notes from language errors, the assessor's evidence and MetaCrit's concerns.

This uses no database.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from tutor.drafts.flaw_help import help_on
from tutor.language.proofreading import RELEASED_KINDS, TYPES, Error
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.llm.quoting import exact_words
from tutor.models import Note
from tutor.pipeline.sentences import holding, long_words
from tutor.pipeline.terms import Outcome

MAX_LANGUAGE_NOTES = 200
MAX_QUOTE_CHARS = 300
MAX_SPANS = 20  # looked at, for a quote that is everywhere
# Such a last word shows a cut.
UNFINISHED = {"a", "an", "the", "and", "or", "of", "to", "in", "for", "with", "my"}
REST_OF_PHRASE = re.compile(r"(?: +[\w'’-]+){1,8}")

QUESTION = "A question about your idea"
TO_IMPROVE = "This affects your score"
STRENGTH = "This works well"
COMMENT = "The tutor’s comment"  # when the assessor did not say whether it praises
NO_FAULT = (STRENGTH, COMMENT)
# These are not the model's words, and each says so.
FOR_EVIDENCE = [
    (
        "General tip: say aloud what you mean here, as if to a friend. Then read your sentence. "
        "What did you say that is not on the page?"
    ),
    (
        "General example, on another topic: “The food was bad” tells a reader little. “The soup "
        "was cold and too salty” lets them see it."
    ),
]
FOR_A_STRENGTH = ["General tip: find one more place in your text where you can do the same."]
BY_VERDICT: dict[str | None, tuple[str, list[str]]] = {
    "praise": (STRENGTH, FOR_A_STRENGTH),
    "fault": (TO_IMPROVE, FOR_EVIDENCE),
}


def span_of(note: Note) -> Span:
    return Span(note.start, note.end)


def note_on(span: Span, text: str, **what: object) -> Note:
    return Note(start=span.start, end=span.end, quote=span.of(text), **what)


def type_named(name: str) -> str:
    """A key of TYPES. What an older release stored has the names of its rules instead."""
    return RELEASED_KINDS.get(name, name)


def counts_of(stored: dict[str, int]) -> Counter[str]:
    """A version's errors by type."""
    return sum((Counter({type_named(name): count}) for name, count in stored.items()), Counter())


def type_of(note: Note) -> str:
    return note.error_type or type_named(note.title)


def best_errors(errors: list[Error]) -> list[Error]:
    """Surer and more harmful ones first.

    Among equals, one of each type comes before the second of any.
    """
    seen: Counter[str] = Counter()
    turns = {}
    for error in errors:
        turns[error.start] = seen[error.type]
        seen[error.type] += 1
    best_first = sorted(errors, key=lambda error: (-error.priority, turns[error.start]))
    return best_first[:MAX_LANGUAGE_NOTES]


def language_note(text: str, error: Error) -> Note:
    said = {"hint": error.hint, "help": [error.rule] if error.rule else [], "fix": error.fix}
    what = {"kind": Note.Kind.LANGUAGE, "title": TYPES[error.type], "error_type": error.type}
    return note_on(Span(error.start, error.end), text, **what, **said, rank=0)


def reasoning_notes(text: str, outcome: Outcome) -> Iterator[Note]:
    for doubt in outcome.concerns:
        if sentence := holding(doubt.quote, text):
            span = Span(sentence.span.start, sentence.span.start + len(sentence.quote))
            said = {"hint": doubt.problem, "help": help_on(doubt.kind), "flaw": doubt.kind}
            yield note_on(span, text, title=QUESTION, **said)


def evidence_notes(text: str, outcome: Outcome) -> Iterator[Note]:
    evidence = outcome.assessment.evidence if outcome.assessment else outcome.evidence
    faults_first = sorted(evidence, key=lambda each: each.verdict != "fault")
    verdicts = {each.comment: each.verdict for each in evidence}
    comments = [(each.quote, each.comment) for each in faults_first]
    for span, (first, *others) in _by_span(text, comments).items():
        title, tips = BY_VERDICT.get(verdicts[first], (COMMENT, []))
        yield note_on(span, text, title=title, hint=first, help=[*others, *tips])


def _by_span(text: str, comments: Iterable[tuple[str, str]]) -> dict[Span, list[str]]:
    """Two comments on the same words make one note."""
    spans: dict[Span, list[str]] = {}
    for quote, comment in comments:
        if comment.strip() and (span := _best_span(quote, comment, text)):
            said = spans.setdefault(next(filter(span.shared_with, spans), span), [])
            if comment not in said:
                said.append(comment)
    return spans


def _best_span(quote: str, comment: str, text: str) -> Span | None:
    """Of several spans, the one whose sentence the comment is most about, and else the first."""
    words = exact_words(quote, text)
    if not words:
        return None
    matches = re.finditer(rf"(?<![A-Za-z]){re.escape(words)}(?![A-Za-z])", text, re.IGNORECASE)
    spans = [Span(*each.span()) for each in islice(matches, MAX_SPANS)]
    best = max(
        spans,
        key=lambda span: len(
            long_words(comment) & long_words(sentence_around(span, text).of(text))
        ),
    )
    if len(words) <= MAX_QUOTE_CHARS:
        rest = (
            REST_OF_PHRASE.match(text, best.end)
            if words.split()[-1].lower() in UNFINISHED
            else None
        )
        return Span(best.start, rest.end()) if rest else best
    return Span(
        best.start, min(best.end, sentence_around(Span(best.start, best.start + 1), text).end)
    )
