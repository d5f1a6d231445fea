"""What a revision did about the tutor's points, and which sentences are not to be doubted again.

It calls no model.

It quotes only words that are in the draft now, so that the learner can find them.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tutor.language.alignment import Alignment, unix_lines
from tutor.language.proofreading import Error
from tutor.language.reworking import stands_at, successor_of, unchanged_at
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.llm.quoting import exact_words, in_marks, paragraphs
from tutor.metacrit.answers import Concern
from tutor.pipeline.teacher import has_the_last_word
from tutor.pipeline.terms import Point, Request
from tutor.pipeline.turn import ABOUT_A_DRAFT, TurnState

if TYPE_CHECKING:
    from tutor.pipeline.material import Material

C = TypeVar("C", bound=Concern)
QUOTED_WORDS = 12
MAX_NAMED = 2  # points in one sentence


class Progress(NamedTuple):
    """Sentences of the draft as it is now."""

    rewritten: list[str]
    added_to: list[str]
    removed: int
    standing: list[str]


def is_settled(request: Request, words: str) -> bool:
    """Whether these words of the draft are in a sentence whose doubt the tutor took back or the
    learner dismissed, or their teacher has spoken on them.
    """
    if has_the_last_word(request, words):
        return True
    draft = draft_of(request)
    settled = settled_sentences(request, ("reasoning",))
    span = _span_of(words, draft) if settled else None
    return span is not None and any(span.shared_with(each) for each in settled)


def unsettled(request: Request, doubts: Sequence[C]) -> list[C]:
    return [doubt for doubt in doubts if not is_settled(request, doubt.quote)]


def progress(
    request: Request,
    doubts: Sequence[Concern] = (),
    faults: Sequence[str] = (),
    errors: Sequence[Error] | None = None,
) -> str:
    """One or two sentences for the learner, or nothing.

    The rest is what this turn found: the doubts that are shown, the assessor's quotes of faults,
    and the language errors, which are None if they did not come.
    """
    old, new = request.last_version, draft_of(request)
    if not (old.strip() and new.strip()) or old.strip() == new.strip():
        return ""
    made = _progress(
        request, {"reasoning": [doubt.quote for doubt in doubts], "evidence": list(faults)}
    )
    gone = 0 if errors is None else _errors_gone(request, errors)
    sentences = _dealt_with(made), _still_open(made.standing), _about_errors(gone)
    return " ".join([sentence for sentence in sentences if sentence][:2])


def progress_in(turn: TurnState, doubts: Sequence[Concern], material: "Material") -> str:
    """The same, from what a turn has at hand. Only feedback on a finished draft looks back."""
    if turn.stage != "reflection":
        return ""
    assessment = material.assessment or material.unscored
    evidence = assessment.evidence if assessment else []
    faults = [each.quote for each in evidence if each.verdict == "fault"]
    return progress(
        turn.request, doubts, faults, material.findings.errors if material.findings else None
    )


def for_reply(turn: TurnState, doubts: Sequence[Concern], material: "Material") -> str:
    """The same facts, for a model that writes its own reply."""
    if turn.stage not in ABOUT_A_DRAFT:
        return ""
    facts, draft = progress_in(turn, doubts, material), draft_of(turn.request)
    settled = [
        in_marks(each.of(draft))
        for each in settled_sentences(turn.request, ("reasoning", "evidence"))
    ]
    return paragraphs(
        turn.prompts.fill("revision/progress", facts=in_marks(facts)) if facts else "",
        (
            turn.prompts.fill("revision/settled", sentences=", ".join(dict.fromkeys(settled)))
            if settled
            else ""
        ),
    )


def draft_of(request: Request) -> str:
    return unix_lines(request.draft if request.draft.strip() else request.earlier_draft)


def settled_sentences(request: Request, kinds: Sequence[str]) -> list[Span]:
    draft = draft_of(request)
    spans = (
        current_span(each, request)
        for each in request.points
        if each.status == "disagreed" and each.kind in kinds
    )
    return [sentence_around(span, draft) for span in spans if span]


def current_span(point: Point, request: Request) -> Span | None:
    """In the draft as it is now. None if the learner has worked on it."""
    errors = request.last_errors if point.text == request.last_version else []
    return stands_at(
        point.span,
        aligned(point.text, draft_of(request)),
        errors,
        settled=point.status == "disagreed",
    )


@lru_cache(maxsize=8)  # each point of a text asks
def aligned(old: str, new: str) -> Alignment:
    return Alignment(old, new)


def _progress(request: Request, raised_now: dict[str, list[str]]) -> Progress:
    """The text decides, whatever the learner marked as done.

    A sentence counts once, however many notes it had.
    """
    old, draft = request.last_version, draft_of(request)
    alignment = aligned(old, draft)
    standing: dict[Span, str] = {}
    worked_on: dict[Span, Span | None] = {}
    for point in request.points:
        if point.kind == "language" or point.status == "disagreed" or not point.note_id:
            continue
        was, now = sentence_around(point.span, old), successor_of(point.span, alignment)
        raised = (_span_of(quote, draft) for quote in raised_now.get(point.kind, []))
        again = next((span for span in raised if span and now and span.shared_with(now)), None)
        if still := again or current_span(point, request):
            is_open = again or point.status == "open"
            standing[was] = standing.get(was) or (
                sentence_around(still, draft).of(draft) if is_open else ""
            )
        else:
            worked_on[was] = now
    rewritten, added_to, removed = [], [], 0
    doubted = [span for quote in raised_now["reasoning"] if (span := _span_of(quote, draft))]
    for was, now in worked_on.items():
        if was in standing or (now and any(map(now.shared_with, doubted))):
            continue
        if now is None:
            removed += 1
        elif unchanged_at(was, alignment, request.last_errors):
            added_to.append(now.of(draft))
        else:
            rewritten.append(now.of(draft))
    return Progress(rewritten, added_to, removed, [each for each in standing.values() if each])


def _errors_gone(request: Request, errors: Sequence[Error]) -> int:
    """The marked words have changed, and no error is found in what took their place."""
    alignment = aligned(request.last_version, draft_of(request))
    changed = [alignment.follow(span) for span in request.last_errors if not alignment.place(span)]
    return sum(
        not any(now.shared_with(Span(each.start, each.end)) for each in errors)
        for now in changed
        if now
    )


def _dealt_with(made: Progress) -> str:
    """More words after a sentence may not answer its note, so nothing more is claimed for them."""
    count = len(made.rewritten) + made.removed
    if not count:
        if not made.added_to:
            return ""
        return f"You worked on my note and wrote more after {_named(made.added_to[:1])}."
    how = [f"you now write {_named(made.rewritten)}"] if made.rewritten else []
    if made.removed:
        how.append(f"you took out {_counted(made.removed, 'sentence')}")
    notes = "one" if count == 1 else count
    return f"You dealt with {notes} of my notes: {', and '.join(how)}.".replace("….", "…")


def _still_open(sentences: list[str]) -> str:
    if not sentences:
        return ""
    if len(sentences) == 1:
        return f"My note on {_named(sentences)} is still open."
    return f"My notes on {_named(sentences)} are still open."


def _about_errors(gone: int) -> str:
    if not gone:
        return ""
    return (
        f"{'One' if gone == 1 else gone} of the language errors that I marked "
        f"{'is' if gone == 1 else 'are'} gone."
    )


def _counted(count: int, noun: str) -> str:
    return f"a {noun}" if count == 1 else f"{count} {noun}s"


def _named(sentences: list[str]) -> str:
    return " and ".join(opening_of(each) for each in list(dict.fromkeys(sentences))[:MAX_NAMED])


def opening_of(sentence: str) -> str:
    """In quotation marks, so it stops before any of the learner's own."""
    words = sentence.strip('"“” ').replace("“", '"').replace("”", '"').partition('"')[0].split()
    is_cut = len(words) > QUOTED_WORDS
    return f"“{' '.join(words[:QUOTED_WORDS]).rstrip('.,;:')}”{'…' if is_cut else ''}"


def _span_of(quote: str, draft: str) -> Span | None:
    words = exact_words(quote, draft)
    return Span(draft.index(words), draft.index(words) + len(words)) if words else None
