"""Keeping a draft as a version, after Get feedback.

The slow work is done first, so that the transaction that ends the turn only writes.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from tutor.backends.database import CONNECTION_ERRORS, retry_while_down, storable
from tutor.drafts.features import features_of
from tutor.drafts.gathering import carried_over, gathered
from tutor.drafts.language_notes import keep_with
from tutor.drafts.notes import kinds_for
from tutor.drafts.standing import digest
from tutor.language.alignment import Alignment, unix_lines
from tutor.language.proofreading import Proofreading
from tutor.models import Conversation, DraftVersion, Note, Turn
from tutor.pipeline.steps import off_loop
from tutor.pipeline.terms import GET_FEEDBACK, Outcome
from tutor.pipeline.turn import ABOUT_A_DRAFT

# The detector may be writing the others.
SET_BY_FEEDBACK = ["handed_in", "score", "out_of", "language_only", "turn", "estimate"]
# Takes a conversation's ID and its text.
FindErrors = Callable[[UUID, str], Awaitable[Proofreading | None]]

log = logging.getLogger(__name__)


@dataclass
class NotedVersion:
    version: DraftVersion  # the latest if the draft is the same, or else an unsaved one
    latest: DraftVersion | None
    earlier_notes: list[Note]  # of the latest
    features: frozenset[str]
    errors: Proofreading | None = None  # of a new version, if they have come
    notes: list[Note] = field(default_factory=list)

    @property
    def is_new(self) -> bool:
        return self.version is not self.latest

    def save(self) -> None:
        """In the transaction that ends the turn. A fault here must not lose the reply."""
        try:
            with transaction.atomic():
                if self.is_new:
                    # A try that was rolled back leaves one, which may be another's by now.
                    self.version.pk = None
                self.version.save(
                    force_insert=self.is_new, update_fields=None if self.is_new else SET_BY_FEEDBACK
                )
                for note in self.notes:
                    note.version = self.version
                # Only the rank of an old note changes, since the learner may be changing its status
                # now.
                Note.objects.bulk_create(
                    self.notes, update_conflicts=True, unique_fields=["id"], update_fields=["rank"]
                )
                if self.errors:
                    keep_with(self.version, self.errors, as_notes="language_notes" in self.features)
        except CONNECTION_ERRORS:
            raise
        except Exception:
            log.exception(
                "%s of conversation %s was not saved", self.version, self.version.conversation_id
            )


def listed(conversation: Conversation) -> QuerySet[DraftVersion]:
    """Oldest first. A list asks each whether it is provisional, which needs its turn."""
    return conversation.versions.prefetch_related(
        Prefetch("turn", Turn.objects.only("stage", "scored"))
    )


async def noted_version(
    turn: Turn, outcome: Outcome, find_errors: FindErrors
) -> NotedVersion | None:
    """None unless the learner chose Get feedback: a question in the chat makes no version.

    It never raises.
    """
    text = unix_lines(turn.draft)
    if turn.message != GET_FEEDBACK or outcome.stage not in ABOUT_A_DRAFT or not text.strip():
        return None
    noted = None
    try:
        noted = await retry_while_down(_begin, turn, text, outcome)
        await off_loop(_add_notes, noted, outcome)
        if noted.is_new:
            noted.errors = await find_errors(turn.conversation_id, text)
    except Exception:
        log.exception("Turn %s: the draft gets no notes", turn.id)
    return noted


def _begin(turn: Turn, text: str, outcome: Outcome) -> NotedVersion:
    conversation = Conversation.objects.select_related("setup").get(id=turn.conversation_id)
    latest = conversation.versions.last()
    wording = digest(text, turn.task, turn.rubric)
    if latest and digest(latest.text, latest.task, latest.rubric) == wording:
        version = latest
    else:
        number = latest.number + 1 if latest else 1
        writing = {"text": text, "task": turn.task, "rubric": turn.rubric}
        version = DraftVersion(
            conversation=conversation, number=number, turn_id=turn.id, notes_due=True, **writing
        )
    version.handed_in = True
    if outcome.assessment and (version.score is None or version.provisional):
        version.score, version.turn_id = outcome.assessment.score, turn.id
        version.out_of = outcome.assessment.out_of
        version.language_only = outcome.assessment.language_only
        if version.estimate is None:
            version.estimate = outcome.estimate
        if version.estimate is None:
            version.estimate = _estimate_in_chat(turn, wording)
    notes = list(latest.notes.all()) if latest else []
    return NotedVersion(version, latest, notes, features_of(conversation))


def _estimate_in_chat(turn: Turn, wording: str) -> int | None:
    """The learner may have made it when a question first got this text scored.

    It counts for one version.
    """
    earlier = Turn.objects.filter(
        conversation=turn.conversation_id, assessed=wording, status="done"
    )
    if earlier.filter(message=GET_FEEDBACK).exists():
        return None
    first = earlier.values_list("outcome", flat=True).first()
    return first.get("estimate") if first else None


def _add_notes(noted: NotedVersion, outcome: Outcome) -> None:
    version, latest, standing = noted.version, noted.latest, noted.earlier_notes
    if latest and standing and noted.is_new:
        standing = carried_over(standing, Alignment(latest.text, version.text))
    notes = gathered(version.text, outcome, kinds_for(noted.features), standing)
    for note in notes:  # a model can write what a database refuses
        note.hint, note.help = storable(note.hint), [storable(step) for step in note.help]
    noted.notes = notes
