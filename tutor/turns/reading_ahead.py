"""While a learner pauses, the embedded model reads their draft into its cache, so that their turn
starts sooner.
"""

import asyncio
from contextlib import suppress
from uuid import UUID

from tutor.llm.calls import Call, ModelError
from tutor.models import Conversation
from tutor.pipeline.journal import Journal
from tutor.pipeline.prompts import shipped
from tutor.pipeline.steps import Steps
from tutor.pipeline.terms import GET_FEEDBACK, Request
from tutor.pipeline.turn import TurnState
from tutor.turns.dispatch import call_here
from tutor.turns.model import current_endpoint, current_model, current_slots

PAUSE_SECONDS = 1  # a turn that is sent with the save comes within this time

_readings: dict[UUID, asyncio.Task[None]] = {}


def read_ahead(conversation: Conversation, draft: str, task: str) -> None:
    """From any thread. It neither waits nor fails.

    Any other endpoint may charge for it. In a study it would shorten some arms' waits more than
    others'.
    """
    endpoint = current_endpoint()
    if (
        endpoint
        and endpoint.embedded
        and draft.strip()
        and not (conversation.setup_id or conversation.closed_at)
    ):
        request = Request(GET_FEEDBACK, condition=conversation.condition, draft=draft, task=task)
        call_here(_begin, conversation.id, request)


def _begin(conversation_id: UUID, request: Request) -> None:
    if earlier := _readings.get(conversation_id):
        earlier.cancel()  # the server keeps what it has read
    reading = _readings[conversation_id] = current_slots().in_spare_time(_read(request))
    reading.add_done_callback(
        lambda _: _readings.get(conversation_id) is reading and _readings.pop(conversation_id)
    )


async def _read(request: Request) -> None:
    await asyncio.sleep(PAUSE_SECONDS)
    if current_slots().held:
        return
    with suppress(ModelError):  # the turn will say so
        model = current_model()
        context = TurnState(request, Steps(model, Journal()), shipped()).context
        await model.complete(Call("read_ahead", context.opening(), max_tokens=1))
