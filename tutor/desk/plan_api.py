"""Reading, correcting and clearing the plan beside a draft."""

from uuid import UUID

from django.http import HttpRequest

from tutor.desk.access import conversation_with
from tutor.drafts import plans
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_PLAN_PART_CHARS, PLAN_PARTS, Plan
from tutor.safeguarding import contacts, door
from tutor.turns import actions
from tutor.web.json_routes import Json, Refusal, body_of, route, text_in

NO_PLAN = "There is no plan on this desk."


@route("GET")
def plan(request: HttpRequest, id: UUID) -> Json:
    return {"plan": plans.plan_of(conversation_with("plan", request, id, NO_PLAN).id).model_dump()}


@route("POST")
def save(request: HttpRequest, id: UUID) -> Json:
    conversation, body = conversation_with("plan", request, id, NO_PLAN), body_of(request)
    typed, seen = _plan_in(body, "plan"), _plan_in(body, "seen")
    new = "\n".join(line.words for line in typed.beyond(seen))
    told = door.check(conversation.owner_id, conversation, plan=new)  # before any refusal
    shown = {"contacts": contacts.panel_for(conversation.owner_id)} if told else {}
    for part, label in plans.LABELS.items():
        size = len(getattr(typed, part))
        if size > MAX_PLAN_PART_CHARS and typed.lines(part) != seen.lines(part):
            limit = f"It has {size:,} characters, and the limit is {MAX_PLAN_PART_CHARS:,}."
            raise Refusal(f"The part “{label}” is too long. {limit}", 400, **shown)
    actions.check_open(id)
    return {"plan": plans.change(id, typed, seen).model_dump(), **shown}


def _plan_in(body: Json, name: str) -> Plan:
    if not isinstance(parts := body.get(name), dict):
        raise Refusal(f"The request needs “{name}”, with a text for each part.")
    return Plan(**{part: text_in(parts, part, MAX_DRAFT_CHARS) for part in PLAN_PARTS})
