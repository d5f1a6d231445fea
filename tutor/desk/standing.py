"""One text has one score. A model marks differently each time, so the first assessment of a wording stands."""

import hashlib
import json

from django.db.models import Q

from tutor.language.alignment import unix_lines
from tutor.models import Turn
from tutor.pipeline.terms import Outcome


def digest(draft: str, task: str, rubric: str) -> str:
    """A finished turn keeps that of the wording it assessed, in `Turn.assessed`."""
    wording = [unix_lines(text).strip() for text in (draft, task, rubric)]
    return hashlib.sha256(json.dumps(wording).encode()).hexdigest()


def first_outcome(turn: Turn, assessed: str) -> Outcome | None:
    """Of this conversation, or else of the learner's others on the same model. Nothing enters or leaves a study."""
    places = [Q(conversation=turn.conversation_id)]
    if turn.setup_id is None:
        places.append(Q(conversation__owner__conversations=turn.conversation_id, setup=None, model=turn.model))
    for place in places:
        if outcome := Turn.objects.filter(place, assessed=assessed).values_list("outcome", flat=True).first():
            return Outcome.model_validate(outcome)
    return None
