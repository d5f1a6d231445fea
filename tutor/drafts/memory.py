"""What the tutor remembers of a learner.

It is read from their conversations each time, so it goes with them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Left
from django.utils import timezone
from rapidfuzz import fuzz

from tutor.drafts.features import features_of
from tutor.drafts.note_making import counts_of, type_of
from tutor.language.proofreading import TYPES, UNKNOWN
from tutor.llm.quoting import exact_words
from tutor.models import Conversation, DraftVersion, MemoryErasure, Note, Turn
from tutor.pipeline.memory import ENOUGH_ERRORS, FLAW_NAMES, next_step_in
from tutor.pipeline.terms import Memory, Request
from tutor.pipeline.turn import PRE_PHASE
from tutor.web.sharing import shared_through, shared_with

DAYS = 90
MAX_WORDS = 100  # that a turn is given
SAME_TEXT = 75  # per cent alike
COMPARED_CHARS = 1000
PLAIN_WORD = re.compile(r"[A-Za-z][A-Za-z' -]{1,40}")


class NextStep(NamedTuple):
    conversation: UUID
    title: str
    words: str


@dataclass(frozen=True)
class Sources:
    """The conversations that one tutor may draw on, and from when."""

    conversations: QuerySet[Conversation]
    condition: str
    since: datetime

    @property
    def versions(self) -> QuerySet[DraftVersion]:
        recent = DraftVersion.objects.filter(
            conversation__in=self.conversations, created_at__gt=self.since
        )
        tutored = recent.alias(tutor=Coalesce("turn__condition", "conversation__condition"))
        return tutored.filter(tutor=self.condition)

    @property
    def turns(self) -> QuerySet[Turn]:
        """Newest first."""
        done = Turn.objects.filter(
            conversation__in=self.conversations, status="done", condition=self.condition
        )
        return done.filter(created_at__gt=self.since).order_by("-created_at")

    def errors(self) -> dict[str, int]:
        """The types that came more than once, each with the number of texts that had it."""
        worst: dict[UUID, Counter[str]] = defaultdict(Counter)
        for conversation, slips in self.versions.values_list("conversation", "slips"):
            worst[conversation] |= counts_of(slips)
        notes = (
            self._notes(Note.Kind.LANGUAGE)
            .filter(status=Note.Status.DISAGREED)
            .annotate(text=F("version__conversation"))
        )
        refused = Counter((note.text, note.version_id, type_of(note)) for note in notes)
        most_refused: dict[UUID, Counter[str]] = defaultdict(Counter)
        for (conversation, _, kind), count in refused.items():
            most_refused[conversation] |= Counter({kind: count})
        texts = [errors - most_refused[conversation] for conversation, errors in worst.items()]
        totals = sum(texts, Counter()).most_common()
        kinds = [
            kind
            for kind, count in totals
            if count >= ENOUGH_ERRORS and kind in TYPES.keys() - {UNKNOWN}
        ]
        return {kind: sum(kind in errors for errors in texts) for kind in kinds}

    def flaws(self) -> dict[str, int]:
        """Each kind with the number of texts that had it.

        A doubt that the learner refused or refuted is none.
        """
        notes = self._notes(Note.Kind.REASONING).filter(flaw__in=FLAW_NAMES)
        raised = set(notes.values_list("version__conversation", "flaw"))
        refused = notes.exclude(status__in=[Note.Status.OPEN, Note.Status.DONE])
        standing = raised - set(refused.values_list("version__conversation", "flaw"))
        return dict(Counter(sorted(flaw for _, flaw in standing)).most_common())

    def words(self) -> list[str]:
        """Newest first.

        A study shows no cards, so there a word was taught only if the reply had it.
        """
        lessons = self.turns.filter(stage__in=PRE_PHASE).values_list(
            "outcome__lesson", "setup", "reply"
        )
        taught = (
            card["word"].lower()
            for cards, setup, reply in lessons
            for card in cards or []
            if card.get("definition") and (setup is None or exact_words(card["word"], reply))
        )
        return list(dict.fromkeys(filter(PLAIN_WORD.fullmatch, taught)))

    def next_steps(self, most: int | None = None) -> Iterator[NextStep]:
        """Each text's last, newest first.

        None of a text that told of danger, since a step can quote it.
        """
        feedback = self.turns.filter(stage="reflection", conversation__disclosures=None)
        seen = set()
        rows = feedback.values_list(
            "conversation", "conversation__title", "outcome__next_step", "reply"
        )
        for conversation, title, step, reply in rows[:most]:
            if conversation not in seen and (words := step or next_step_in(reply)):
                yield NextStep(conversation, title, words)
            seen.add(conversation)

    def _notes(self, kind: str) -> QuerySet[Note]:
        return Note.objects.filter(version__in=self.versions, kind=kind)


def with_memory(request: Request, turn: Turn) -> Request:
    sources = _sources_for(turn, request.draft.strip() or request.earlier_draft)
    if sources is None:
        return request
    step = next((each.words for each in sources.next_steps(most=1)), "")
    words = sources.words()[:MAX_WORDS]
    memory = Memory(errors=sources.errors(), flaws=sources.flaws(), words=words, next_step=step)
    return replace(request, memory=memory)


def _sources_for(turn: Turn, draft: str) -> Sources | None:
    """Those of the same study or of none, which every teacher who can read this conversation can
    read too.
    """
    here = turn.conversation
    own = Conversation.objects.filter(owner=here.owner_id, setup=here.setup_id)
    others = own.exclude(id=here.id)
    if not others.exists():
        return None
    for membership in shared_through(here):
        others = others.filter(id__in=shared_with(membership.school_class))
    sources = Sources(others, turn.condition, _since(here.owner_id))
    openings = (
        sources.versions.values_list("conversation", Left("text", COMPARED_CHARS)) if draft else []
    )
    copies = {
        id for id, opening in openings if fuzz.ratio(opening, draft[:COMPARED_CHARS]) >= SAME_TEXT
    }
    # This very text is no earlier one.
    return replace(sources, conversations=others.exclude(id__in=copies))


def _since(user_id: int) -> datetime:
    oldest = timezone.now() - timedelta(days=DAYS)
    return max(oldest, erased_at(user_id) or oldest)


def erased_at(user_id: int) -> datetime | None:
    return MemoryErasure.objects.filter(user=user_id).values_list("erased_at", flat=True).first()


def erase(user_id: int) -> None:
    MemoryErasure.objects.update_or_create(user_id=user_id, defaults={"erased_at": timezone.now()})


def memories_of(user_id: int) -> list[dict[str, Any]]:
    """All that any turn of theirs could be given, for each tutor.

    In a study a tutor goes by its neutral name.
    """
    own, since, memories = Conversation.objects.filter(owner=user_id), _since(user_id), []
    conditions = set(
        Turn.objects.filter(conversation__in=own)
        .order_by()
        .values_list("setup", "condition")
        .distinct()
    )
    conditions |= set(own.order_by().values_list("setup", "condition").distinct())
    for setup, condition in conditions:
        theirs = own.filter(setup=setup)
        trial = theirs.filter(condition=condition).first() if setup else None
        # A participant's `zero-shot` tutor is listed like the others, or its absence would give it
        # away.
        outside_studies = setup is None and condition != "zero-shot"
        if outside_studies or (trial and "memory" in features_of(trial)):
            tutor = trial.title if trial else condition
            memories.append({"tutor": tutor, **_in_words(Sources(theirs, condition, since))})
    return sorted(memories, key=lambda each: each["tutor"])


def _in_words(sources: Sources) -> dict[str, Any]:
    flaws = sources.flaws()
    return {
        "errors": [
            {"kind": TYPES[kind], "texts": texts} for kind, texts in sources.errors().items()
        ],
        "flaws": [
            {"kind": name, "texts": flaws[flaw]}
            for flaw, name in FLAW_NAMES.items()
            if flaw in flaws
        ],
        "words": sources.words(),
        "next_steps": [step._asdict() for step in sources.next_steps()],
    }
