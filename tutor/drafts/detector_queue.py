"""The detector's queue, which is also its cache.

It is in the database, since the detector may be in a worker.
"""

import hashlib
from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from tutor.backends.database import claim_oldest
from tutor.language.alignment import unix_lines
from tutor.language.proofreading import Proofreading
from tutor.models import DraftVersion, ProofreadDraft, Turn
from tutor.models.setup import detector_in_use
from tutor.models.turn import ACTIVE

LEASE = timedelta(seconds=30)  # at worst, two processes read one very long draft
# How long a basic check serves before the detector is asked again.
STAND_IN_FOR = timedelta(seconds=20)
KEPT = 3  # results, for one conversation


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read(row: ProofreadDraft) -> Proofreading | None:
    return None if row.result is None else Proofreading.model_validate(row.result)


def ask_for(conversation_id: UUID, text: str) -> ProofreadDraft:
    """The row has its result if this wording has been read. Otherwise it is now in the queue."""
    key: dict[str, Any] = {"conversation_id": conversation_id, "digest": digest_of(text)}
    row = ProofreadDraft.objects.filter(**key).first()
    if row and not _is_stale(row):
        return row
    with transaction.atomic():
        row, _ = ProofreadDraft.objects.update_or_create(
            **key, defaults={"text": text, "result": None, "free_at": timezone.now()}
        )
        _forget_older(row)
    return row


def _is_stale(row: ProofreadDraft) -> bool:
    by_another = row.result is not None and row.result["detector"] != detector_in_use()
    return by_another and row.free_at < timezone.now() - STAND_IN_FOR


def _forget_older(row: ProofreadDraft) -> None:
    """A learner who types on holds one position in the queue, besides what awaits feedback."""
    own = {"conversation": row.conversation_id}
    sent = [
        *Turn.objects.filter(**own, status__in=ACTIVE).values_list("draft", flat=True),
        *DraftVersion.objects.filter(**own, notes_due=True).values_list("text", flat=True),
    ]
    wanted = [row.digest, *(digest_of(unix_lines(text)) for text in sent)]
    others = ProofreadDraft.objects.filter(**own).exclude(digest__in=wanted)
    results = others.filter(result__isnull=False).order_by("-free_at")
    newest = list(results.values_list("id", flat=True)[:KEPT])
    others.exclude(id__in=newest).delete()


def claim() -> ProofreadDraft | None:
    return claim_oldest(ProofreadDraft.objects.filter(result__isnull=True), LEASE)


def save(row: ProofreadDraft, result: Proofreading) -> None:
    ProofreadDraft.objects.filter(id=row.id).update(
        result=result.model_dump(), text="", free_at=timezone.now()
    )


def finished(row_ids: Collection[int]) -> dict[int, Proofreading | None]:
    rows = ProofreadDraft.objects.filter(id__in=row_ids, result__isnull=False)
    return {row.id: read(row) for row in rows}
