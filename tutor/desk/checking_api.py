from uuid import UUID

from django.http import HttpRequest
from django.template.loader import render_to_string

from tutor.drafts.checking import checking_of, was_checked
from tutor.drafts.features import features_of
from tutor.web.access import turn_for
from tutor.web.json_routes import Refusal, route


@route("GET")
def checking(request: HttpRequest, id: UUID) -> dict[str, str]:
    turn = turn_for(request.user, id)
    if "checking" not in features_of(turn.conversation):
        raise Refusal("This is not a part of the study.", 403)
    if not was_checked(turn):
        raise Refusal("This reply has no checks to show.", 409)
    return {"html": render_to_string("tutor/desk/checking.html", {"checking": checking_of(turn)})}
