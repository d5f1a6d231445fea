"""Handing a draft in. The slow work is done first, so that the transaction that ends the turn only writes."""

import logging
from collections import Counter
from dataclasses import dataclass, field, replace

from django.db import transaction

from tutor.desk import estimates
from tutor.desk.features import features_of
from tutor.desk.gathering import carried_over, gathered
from tutor.desk.notes import kinds_for
from tutor.language import slips
from tutor.language.alignment import Alignment, unix_lines
from tutor.models import Conversation, DraftVersion, Note, Turn
from tutor.pipeline.steps import off_loop
from tutor.pipeline.terms import Outcome, Request
from tutor.pipeline.turn import ABOUT_A_DRAFT
from tutor.turns.database import AWAY, insist, storable

log = logging.getLogger(__name__)


@dataclass
class HandIn:
    version: DraftVersion  # the latest if the draft is the same, or else an unsaved one
    latest: DraftVersion | None
    earlier_notes: list[Note]  # of the latest
    kinds: list[str]  # of the notes that the learner may see
    estimate: int | None  # made for this turn
    notes: list[Note] = field(default_factory=list)
    saved: bool = False

    @property
    def is_new(self) -> bool:
        return self.version is not self.latest

    def save(self) -> None:
        """In the transaction that ends the turn. A fault here must not lose the reply."""
        try:
            with transaction.atomic():
                if self.is_new:
                    self.version.pk = None  # a try that was rolled back leaves one, which may be another's by now
                self.version.save(force_insert=self.is_new)
                for note in self.notes:
                    note.version = self.version
                # Only the rank of an old note changes, since the learner may be changing its status now.
                Note.objects.bulk_create(
                    self.notes, update_conflicts=True, unique_fields=["id"], update_fields=["rank"]
                )
            self.saved = True
        except AWAY:
            raise
        except Exception:
            log.exception("%s of conversation %s was not saved", self.version, self.version.conversation_id)


def with_last_version(request: Request, turn: Turn) -> Request:
    """So that the reply knows what changed."""
    conversation = Conversation.objects.select_related("setup").filter(id=turn.conversation_id).first()
    if (
        conversation is None
        or "versions" not in features_of(conversation)
        or (turn.setup_id and not turn.draft.strip())
    ):
        return request
    return replace(request, last_version=conversation.versions.values_list("text", flat=True).last() or "")


async def hand_in(turn: Turn, request: Request, outcome: Outcome) -> HandIn | None:
    """None if the turn was not about a draft. It never raises."""
    # In a study only the editor counts: `zero-shot` finds no writing in a message, so a version would tell the arm.
    elsewhere = "" if turn.setup_id else outcome.extracted_draft or request.earlier_draft
    text = unix_lines(turn.draft if turn.draft.strip() else elsewhere)
    if outcome.stage not in ABOUT_A_DRAFT or not text.strip():
        return None
    handed_in = None
    try:
        handed_in = await insist(_begin, turn, text, outcome)
        await off_loop(_add_notes, handed_in, outcome)
    except Exception:
        log.exception("Turn %s: the draft gets no notes", turn.id)
    return handed_in


def _begin(turn: Turn, text: str, outcome: Outcome) -> HandIn:
    conversation = Conversation.objects.select_related("setup").get(id=turn.conversation_id)
    latest = conversation.versions.last()
    if latest and _wording(latest.text, latest.task, latest.rubric) == _wording(text, turn.task, turn.rubric):
        version = latest
    else:
        number, writing = latest.number + 1 if latest else 1, {"text": text, "task": turn.task, "rubric": turn.rubric}
        version = DraftVersion(conversation=conversation, number=number, turn_id=turn.id, **writing)
    estimate = None
    # The first score of a finished draft stands, with the estimate that came before it.
    if version.score is None or (version.provisional and outcome.stage != "drafting"):
        estimate = estimates.that_counts(turn, version.text)
        version.estimate = version.estimate if estimate is None else estimate
        if outcome.assessment:
            version.score, version.turn_id = outcome.assessment.score, turn.id
    notes = list(latest.notes.all()) if latest else []
    return HandIn(version, latest, notes, kinds_for(features_of(conversation)), estimate)


def _wording(*texts: str) -> list[str]:
    return [unix_lines(text).strip() for text in texts]


def _add_notes(handed_in: HandIn, outcome: Outcome) -> None:
    version, latest, standing = handed_in.version, handed_in.latest, handed_in.earlier_notes
    found = slips.find(version.text)
    version.slips = dict(Counter(slip.kind for slip in found))
    if latest and standing and handed_in.is_new:
        standing = carried_over(standing, Alignment(latest.text, version.text), found)
    notes = gathered(version.text, found, outcome, handed_in.kinds, standing)
    for note in notes:  # a model can write what a database refuses
        note.hint, note.help = storable(note.hint), [storable(step) for step in note.help]
    handed_in.notes = notes
