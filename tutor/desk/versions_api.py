"""What the desk needs to know of versions, and estimates that come while a draft
is being scored.
"""

from uuid import UUID

from django.http import HttpRequest

from tutor.desk.access import conversation_with, turn_with
from tutor.drafts import estimates
from tutor.drafts.features import features_of
from tutor.web.json_routes import Json, Refusal, body_of, route


@route("GET")
def versions(request: HttpRequest, id: UUID) -> Json:
    """`scored` is the latest text whose score the learner has seen, so that there is nothing to
    estimate.
    """
    conversation = conversation_with("versions", request, id)
    scored = None
    if "estimates" in features_of(conversation):
        scored = conversation.turns.exclude(assessed="").values("draft", "task", "rubric").last()
    return {"count": conversation.versions.count(), "scored": scored}


@route("POST")
def estimate(request: HttpRequest, id: UUID) -> Json:
    turn = turn_with("estimates", request, id)
    standing = estimates.add(turn, estimate_in(body_of(request), turn.rubric))
    if standing is None:
        raise Refusal(
            "The score has come already, so it is too late to estimate it. You can try with your "
            "next draft.",
            409,
        )
    return {"estimate": standing}


def estimate_in(body: Json, rubric: str) -> int:
    value, highest = body.get("estimate"), estimates.highest_on(rubric)
    if type(value) is not int or not 0 <= value <= highest:
        raise Refusal(f"The estimate must be a whole number from 0 to {highest}.")
    return value
