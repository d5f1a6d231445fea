"""The language errors that a class makes, from the notes on its pupils' drafts."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, QuerySet

from tutor.drafts.advice import ADVICE
from tutor.drafts.note_making import counts_of, span_of, type_of
from tutor.language.alignment import words_around
from tutor.language.proofreading import TYPES, UNKNOWN
from tutor.models import Conversation, DraftVersion, Note

EXAMPLES = 3
WORDS_BESIDE = 2


@dataclass(frozen=True)
class CommonError:
    kind: str
    hint: str
    pupils: int
    times: int
    examples: list[str]


def common_errors(conversations: QuerySet[Conversation]) -> list[CommonError]:
    """From each text's latest version. Those that the most pupils make come first."""
    later = DraftVersion.objects.filter(
        conversation=OuterRef("conversation"), number__gt=OuterRef("number")
    )
    latest = DraftVersion.objects.filter(~Exists(later), conversation__in=conversations)
    pupils: defaultdict[str, set[int]] = defaultdict(set)
    times: Counter[str] = Counter()
    for owner, stored in latest.values_list("conversation__owner", "slips"):
        times += (counts := counts_of(stored))
        for key in counts:
            pupils[key].add(owner)
    examples = _examples(latest)
    found = [
        CommonError(
            TYPES.get(key, key),
            ADVICE.get(key, ""),
            len(pupils[key]),
            times[key],
            examples.get(key, []),
        )
        for key in times.keys() - {UNKNOWN}
    ]
    return sorted(found, key=lambda error: (-error.pupils, -error.times, error.kind))


def _examples(versions: QuerySet[DraftVersion]) -> dict[str, list[str]]:
    """For each type, the words that the most pupils got wrong.

    A note that a pupil disagreed with may be false.
    """
    notes = Note.objects.filter(version__in=versions, kind=Note.Kind.LANGUAGE).exclude(
        status=Note.Status.DISAGREED
    )
    alike: defaultdict[tuple[str, str], dict[int, Note]] = defaultdict(dict)
    for note in notes.defer("hint", "help").annotate(pupil=F("version__conversation__owner")):
        alike[type_of(note), note.quote].setdefault(note.pupil, note)
    chosen: defaultdict[str, list[Note]] = defaultdict(list)
    for (key, _), by_pupil in sorted(alike.items(), key=lambda each: (-len(each[1]), each[0])):
        if len(chosen[key]) < EXAMPLES:
            chosen[key].append(next(iter(by_pupil.values())))
    used = DraftVersion.objects.filter(
        id__in=[note.version_id for each in chosen.values() for note in each]
    )
    texts: dict[int | None, str] = dict(used.values_list("id", "text"))
    return {
        key: [_example(note, texts[note.version_id]) for note in each]
        for key, each in chosen.items()
    }


def _example(note: Note, text: str) -> str:
    """A word such as "the" shows no error alone.

    An older release's notes hold their own neighbours.
    """
    return (
        note.quote
        if note.error_type in ("", "spelling")
        else words_around(span_of(note), text, WORDS_BESIDE).of(text)
    )
