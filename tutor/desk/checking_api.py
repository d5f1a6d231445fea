from uuid import UUID

from django.http import HttpRequest
from django.template.loader import render_to_string

from tutor.desk.access import turn_with
from tutor.drafts.checking import checking_of, was_checked
from tutor.web.json_routes import Refusal, route


@route("GET")
def checking(request: HttpRequest, id: UUID) -> dict[str, str]:
    turn = turn_with("checking", request, id, "This is not a part of the study.")
    if not was_checked(turn):
        raise Refusal("This reply has no checks to show.", 409)
    return {"html": render_to_string("tutor/desk/checking.html", {"checking": checking_of(turn)})}
