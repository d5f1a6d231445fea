"""What the desk needs to know of versions, and estimates that come while a draft
is being scored.
"""

from uuid import UUID

from django.http import Http404, HttpRequest

from tutor.drafts import estimates
from tutor.drafts.features import features_of
from tutor.web.access import conversation_for, turn_for
from tutor.web.json_routes import Json, Refusal, body_of, route


@route("GET")
def versions(request: HttpRequest, id: UUID) -> Json:
    """`scored` is the latest text whose score the learner has seen, so that there is nothing to
    estimate.
    """
    conversation = conversation_for(request.user, id)
    features = features_of(conversation)
    if "versions" not in features:
        raise Http404
    scored = None
    if "estimates" in features:
        scored = conversation.turns.exclude(assessed="").values("draft", "task", "rubric").last()
    return {"count": conversation.versions.count(), "scored": scored}


@route("POST")
def estimate(request: HttpRequest, id: UUID) -> Json:
    turn = turn_for(request.user, id)
    if "estimates" not in features_of(turn.conversation):
        raise Http404
    standing = estimates.add(turn, estimate_in(body_of(request)))
    if standing is None:
        raise Refusal(
            "The score has come already, so it is too late to estimate it. You can try with your "
            "next draft.",
            409,
        )
    return {"estimate": standing}


def estimate_in(body: Json) -> int:
    value = body.get("estimate")
    if type(value) is not int or value not in estimates.SCORES:
        raise Refusal("The estimate must be a whole number from 0 to 5.")
    return value
