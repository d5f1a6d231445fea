from uuid import UUID

from django.http import HttpRequest
from django.template.loader import render_to_string

from tutor.access import turn_for
from tutor.api_kit import Refusal, route
from tutor.desk.checking import checking_of, was_checked
from tutor.desk.features import features_of


@route("GET")
def checking(request: HttpRequest, id: UUID) -> dict[str, str]:
    turn = turn_for(request.user, id)
    if "checking" not in features_of(turn.conversation):
        raise Refusal("This is not a part of the study.", 403)
    if not was_checked(turn):
        raise Refusal("This reply has no checks to show.", 409)
    return {"html": render_to_string("tutor/desk/checking.html", {"checking": checking_of(turn)})}
