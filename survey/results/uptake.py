"""Whether feedback was taken up: what became of each note in a finished trial."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from survey.design import Arm
from survey.models import Trial
from survey.results.written import TrialKey, key_columns
from tutor.language.alignment import Alignment, unix_lines
from tutor.language.spans import Span
from tutor.models import DraftVersion, LanguageCheck, Note, NoteAction

KINDS = ("opened", "disputed", "changed")
# So many words put in beside a note's own are a change to them, as when an article was missing.
MOST_ADDED_WORDS = 3


class Uptake(NamedTuple):
    trial: TrialKey
    draft_version: int | None  # None for a note from Check my English alone
    note: int  # its position among that draft's notes, from 1
    slip: str
    opened: bool
    disputed: bool
    changed: bool | None  # None if it cannot be told


class _Note(NamedTuple):
    id: str
    title: str
    status: str
    quote: str
    span: Span
    actions: set[str]


def uptake_of(trials: QuerySet[Trial]) -> Iterator[Uptake]:
    """In a fixed number of queries."""
    rows = trials.exclude(conversation=None).values_list(
        "conversation", "final_draft", *key_columns()
    )
    ends = {conversation: (TrialKey(*key), final) for conversation, final, *key in rows}
    versions = DraftVersion.objects.filter(conversation__trial__in=trials)
    checks = LanguageCheck.objects.filter(conversation__trial__in=trials)
    notes = _notes_by_owner(
        Note.objects.filter(Q(version__in=versions) | Q(language_check__in=checks))
    )
    in_order = versions.order_by("conversation", "number").values_list(
        "conversation", "id", "number", "text"
    )
    for conversation, own in groupby(in_order.iterator(), key=lambda row: row[0]):
        if conversation in ends:  # or its trial ended a moment ago
            yield from _of_versions(*ends[conversation], list(own), notes)
    for check in checks.iterator():
        if check.conversation_id in ends:
            yield from _of_check(*ends[check.conversation_id], check, notes[None, check.pk])


def _notes_by_owner(notes: QuerySet[Note]) -> dict[tuple[Any, Any], list[_Note]]:
    """By version and check, one of which is None."""
    actions, owned = defaultdict(set), defaultdict(list)
    for note_id, action in NoteAction.objects.filter(note__in=notes).values_list("note", "action"):
        actions[note_id].add(action)
    columns = ("version", "language_check", "id", "title", "status", "quote", "start", "end")
    for version, check, note_id, title, status, quote, *span in notes.values_list(*columns):
        note = _Note(str(note_id), title, status, quote, Span(*span), actions.get(note_id, set()))
        owned[version, check].append(note)
    return owned


def _of_versions(
    trial: TrialKey, final: str, versions: list[Any], notes: dict[tuple[Any, Any], list[_Note]]
) -> Iterator[Uptake]:
    following = [text for *_, text in versions[1:]] + [unix_lines(final)]
    for (_, version_id, number, text), later in zip(versions, following, strict=True):
        if own := notes.get((version_id, None)):
            revision = _Revision(text, later)
            for position, note in _shown(own):
                yield _uptake(trial, number, position, note, revision.changed(note.span))


def _of_check(
    trial: TrialKey, final: str, check: LanguageCheck, notes: list[_Note]
) -> Iterator[Uptake]:
    """Only the last text that was checked is kept, so an earlier note is known by its words."""
    spans = {note_id: Span(start, end) for note_id, start, end in check.places}
    revision = _Revision(check.text, unix_lines(final)) if notes else None
    for position, note in _shown(notes):
        if revision and note.id in spans:
            changed: bool | None = revision.changed(spans[note.id])
        else:
            changed = None if note.quote in final else True
        yield _uptake(trial, None, position, note, changed)


def _shown(notes: list[_Note]) -> Iterator[tuple[int, _Note]]:
    """A note that was disputed on an earlier draft is carried on, but is not marked again."""
    for position, note in enumerate(notes, 1):
        if note.actions or note.status != Note.Status.DISAGREED:
            yield position, note


def _uptake(
    trial: TrialKey, version: int | None, position: int, note: _Note, changed: bool | None
) -> Uptake:
    opened = bool(note.actions)  # every button is on the open note
    disputed = NoteAction.Action.DISAGREED in note.actions
    return Uptake(trial, version, position, note.title, opened, disputed, changed)


class _Revision:
    def __init__(self, old: str, new: str) -> None:
        self._alignment = None if old == new else Alignment(old, new)

    def changed(self, span: Span) -> bool:
        if (alignment := self._alignment) is None:
            return False
        return alignment.place(span) is None or any(
            _touches(change.old, span, alignment.old)
            and 0 < len(change.new.of(alignment.new).split()) <= MOST_ADDED_WORDS
            for change in alignment.changes
            if change.old.start == change.old.end
        )


def _touches(gap: Span, span: Span, text: str) -> bool:
    """A gap lies at the start of the word that follows it, so a space can come between."""
    is_just_after = 0 <= gap.start - span.end <= 1 and text[span.end : gap.start] in ("", " ")
    return gap.start == span.start or is_just_after


def shares(notes: Iterable[Uptake]) -> dict[str, Any]:
    """`{notes, participants, opened, disputed, changed: {count, of, percent}}`."""
    notes = list(notes)
    summary: dict[str, Any] = {
        "notes": len(notes),
        "participants": len({note.trial.participant for note in notes}),
    }
    for kind in KINDS:
        known = [value for note in notes if (value := getattr(note, kind)) is not None]
        percent = 100 * sum(known) / len(known) if known else None
        summary[kind] = {"count": sum(known), "of": len(known), "percent": percent}
    return summary


def by_arm(trials: QuerySet[Trial], people: set[str], arms: list[Arm]) -> dict[str, Any]:
    """A row of shares for each arm, under `feedback` and `checks` if they have any note."""
    sources: dict[str, dict[str, list[Uptake]]] = defaultdict(lambda: defaultdict(list))
    for note in uptake_of(trials):
        if note.trial.participant in people:
            source = "checks" if note.draft_version is None else "feedback"
            sources[source][note.trial.condition].append(note)
    return {
        source: [{"arm": arm.name, **shares(notes[arm.name])} for arm in arms]
        for source, notes in sources.items()
    }
