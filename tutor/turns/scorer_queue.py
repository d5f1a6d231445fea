"""Language profiles in the database: asked for, claimed, stored, and added to the turns that ended
without them.
"""

import hashlib
import json
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from tutor.backends.database import claim_oldest
from tutor.language.scorer.terms import LanguageProfile
from tutor.models import ScoredDraft, Turn
from tutor.models.scored_draft import MAX_FAILURES, WAITING

# Renewed while the scorer works, so a killed process holds a draft no longer.
LEASE = timedelta(seconds=20)
AFTER_FAILURE = timedelta(seconds=5)


def profile_of(turn: Turn) -> LanguageProfile | None:
    """Of the draft that this turn assessed.

    None if it assessed none, or the profile has not come yet.
    """
    return read(turn.scored) if turn.scored else None


def read(row: ScoredDraft) -> LanguageProfile | None:
    return LanguageProfile.model_validate(row.profile) if row.profile else None


def ask_for(turn: Turn, draft: str, task: str, scorer: str) -> ScoredDraft:
    """What the learner's other conversations know is copied, so that each can be deleted alone."""
    key = {
        "digest": hashlib.sha256(json.dumps([task, draft]).encode()).hexdigest(),
        "scorer": scorer,
    }
    same = ScoredDraft.objects.filter(**key)
    with transaction.atomic():
        row = same.filter(conversation=turn.conversation_id, failures__lt=MAX_FAILURES).first()
        if row is None:
            known = same.filter(
                conversation__owner__conversations=turn.conversation_id, profile__isnull=False
            ).first()
            content = {"profile": known.profile} if known else {"draft": draft, "task": task}
            row = ScoredDraft.objects.create(conversation_id=turn.conversation_id, **key, **content)
        Turn.objects.filter(id=turn.id).update(scored=row)
    turn.scored = row
    return row


def claim(scorer: str) -> ScoredDraft | None:
    """A draft from before a change of scorer gets the new one, but not in a study."""
    allowed = Q(scorer=scorer) | Q(conversation__setup=None)
    return claim_oldest(ScoredDraft.objects.filter(WAITING, allowed), LEASE)


def renew(row: ScoredDraft) -> None:
    ScoredDraft.objects.filter(id=row.id).update(free_at=timezone.now() + LEASE)


def release(row_id: int | None = None) -> None:
    """With no ID, every claim: for a server that knows that it is the only process."""
    rows = ScoredDraft.objects.filter(WAITING, free_at__gt=timezone.now())
    (rows if row_id is None else rows.filter(id=row_id)).update(free_at=timezone.now())


def save(row: ScoredDraft, profile: LanguageProfile) -> None:
    ScoredDraft.objects.filter(id=row.id).update(
        profile=profile.model_dump(), scorer=profile.scorer, draft="", task=""
    )


def note_failure(row: ScoredDraft) -> None:
    ScoredDraft.objects.filter(id=row.id).update(
        failures=F("failures") + 1, free_at=timezone.now() + AFTER_FAILURE
    )


def finished(scorer: str, row_ids: Collection[int]) -> dict[int, LanguageProfile | None]:
    """The weights may be replaced under a running server. No study's reply may draw on those."""
    rows = ScoredDraft.objects.filter(id__in=row_ids).exclude(WAITING)
    return {row.id: read(row) if row.scorer == scorer else None for row in rows}


def add_late_profiles(**which: object) -> list[Turn]:
    """Returns the turns that changed.

    A study's keep their `seq`, whose rise would tell the conditions apart.
    """
    over = Q(scored__profile__isnull=False) | Q(scored__failures__gte=MAX_FAILURES)
    due = Turn.objects.filter(language_due=True, **which)
    changed = []
    for turn in list(due.filter(over).select_related("scored")):
        turn.outcome["assessment"]["language"] = turn.scored.profile if turn.scored else None
        turn.language_due, turn.seq = False, turn.seq + (turn.setup_id is None)
        if due.filter(id=turn.id).update(outcome=turn.outcome, language_due=False, seq=turn.seq):
            changed.append(turn)
    return changed
