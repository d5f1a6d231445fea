"""Knowing somebody who has left, without keeping who they are.

Else they could join again, in another arm.
"""

import hmac
import secrets

from survey.models import Departure, Participant, Study


def record(participant: Participant, reason: str) -> None:
    """Call it before their data is erased."""
    # Nobody else has seen their code.
    digests = [participant.private_code_hash] if reason == "withdrawn" else []
    if participant.prolific_id:
        Study.objects.filter(pk=participant.study_id, hash_key="").update(
            hash_key=secrets.token_hex(32)
        )
        study = Study.objects.get(pk=participant.study_id)
        digests.append(_digest(study, participant.prolific_id, participant.pilot))
    rows = [
        Departure(study_id=participant.study_id, digest=digest, reason=reason)
        for digest in digests
        if digest
    ]
    Departure.objects.bulk_create(rows, ignore_conflicts=True)


def reason_of(study: Study, prolific_id: str) -> str:
    """Empty if they may join. Leaving the pilot does not bar anybody from the study."""
    if not prolific_id:
        return ""
    departure = study.departures.filter(
        digest=_digest(study, prolific_id, study.status == Study.Status.PILOT)
    ).first()
    return departure.reason if departure else ""


def _digest(study: Study, prolific_id: str, pilot: bool) -> str:
    return hmac.new(
        study.hash_key.encode(), f"{pilot} {prolific_id.lower()}".encode(), "sha256"
    ).hexdigest()
