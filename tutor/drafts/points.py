"""The tutor's points as a turn is told them: the notes on the desk, and doubts that were raised
only in the chat.
"""

from dataclasses import replace

from django.db.models import QuerySet

from tutor.drafts.features import SHOW_FIXES
from tutor.drafts.note_making import NO_FAULT, span_of
from tutor.drafts.notes import check_of, checked_notes, without_fixes
from tutor.language.alignment import unix_lines
from tutor.language.spans import Span
from tutor.models import Conversation, Note, Turn
from tutor.pipeline.terms import Discussed, Point

MAX_WITHDRAWN = 20


def points_of(
    turn: Turn, conversation: Conversation, notes: list[Note], features: frozenset[str]
) -> list[Point]:
    """`notes` are the latest version's. Those of a check take the place of its language notes."""
    check = check_of(conversation, features)
    kept = [
        note
        for note in notes
        if note.title not in NO_FAULT and not (check and note.kind == Note.Kind.LANGUAGE)
    ]
    points = [
        _point(note, note.version.text, span_of(note), features) for note in kept if note.version
    ]
    if check:
        points += [
            _point(note, check.text, Span(start, end), features)
            for note, start, end in checked_notes(check)
        ]
    earlier = turn.answered_before()
    if turn.setup_id:  # `zero-shot` closes no note, and the desk must be the same in every arm
        points = [replace(each, note_id="") for each in points]
    else:
        points += _from_the_chat(earlier, known={each.quote for each in points})
    last = earlier.values_list("outcome__discussed", flat=True).first() or {}
    named = last.get("note_id"), last.get("quote")
    return [replace(each, is_discussed=(each.note_id, each.quote) == named) for each in points]


def close_if_withdrawn(discussed: Discussed) -> None:
    if discussed.result == "withdrawn" and discussed.note_id:
        Note.objects.filter(id=discussed.note_id).update(
            status=Note.Status.DISAGREED, withdrawn=True
        )


def _point(note: Note, text: str, span: Span, features: frozenset[str]) -> Point:
    rule = " ".join(without_fixes(note.help)) if note.kind == Note.Kind.LANGUAGE else ""
    fix = note.fix if SHOW_FIXES in features else None
    return Point(note.kind, text, span, note.hint, note.status, str(note.id), rule, fix)


def _from_the_chat(newest_first: QuerySet[Turn], known: set[str]) -> list[Point]:
    withdrawn = newest_first.filter(
        outcome__discussed__result="withdrawn", outcome__discussed__note_id=""
    )
    quotes = withdrawn.values_list("draft", "outcome__discussed__quote")[:MAX_WITHDRAWN]
    settled = [_doubt(draft, str(quote), "", Note.Status.DISAGREED) for draft, quote in quotes]
    feedback = newest_first.filter(stage__in=("drafting", "reflection"))
    draft, doubts = feedback.values_list("draft", "outcome__concerns").first() or ("", None)
    raised = [
        _doubt(draft, each["quote"], each["problem"], Note.Status.OPEN) for each in doubts or []
    ]
    return [
        *settled,
        *(each for each in raised if each.quote not in known | {point.quote for point in settled}),
    ]


def _doubt(draft: str, quote: str, problem: str, status: str) -> Point:
    draft, quote = unix_lines(draft), unix_lines(quote)
    # A draft that was sent in the chat is not the turn's own.
    text = draft if quote in draft else quote
    start = text.index(quote)
    return Point(Note.Kind.REASONING, text, Span(start, start + len(quote)), problem, status)
