"""One text has one score.

A model marks differently each time, so the first assessment of a wording stands.
"""

import hashlib
import json

from django.db.models import Q

from tutor.language.alignment import unix_lines
from tutor.models import Turn
from tutor.pipeline.terms import Assessment


def digest(draft: str, task: str, rubric: str) -> str:
    """A turn keeps that of the wording it scored, in `Turn.assessed`."""
    wording = [unix_lines(text).strip() for text in (draft, task, rubric)]
    return hashlib.sha256(json.dumps(wording).encode()).hexdigest()


def first_assessment(turn: Turn, assessed: str) -> Assessment | None:
    """Of this conversation, or else of the learner's others on the same model.

    Nothing enters or leaves a study.

    A score that was shown stands even if its reply was then stopped, or failed.
    """
    scopes = [Q(conversation=turn.conversation_id)]
    if turn.setup_id is None:
        scopes.append(
            Q(conversation__owner__conversations=turn.conversation_id, setup=None, model=turn.model)
        )
    others = Turn.objects.filter(assessed=assessed).exclude(id=turn.id)
    for scope in scopes:
        if parts := others.filter(scope).values_list("outcome", "early").first():
            return Assessment.model_validate((parts[0] or parts[1])["assessment"])
    return None
