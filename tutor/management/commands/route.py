import asyncio
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tutor.llm.calls import Message
from tutor.llm.client import Client
from tutor.llm.endpoint import Endpoint, configured
from tutor.management import base
from tutor.management.files import read_text
from tutor.pipeline import router
from tutor.pipeline.ghostwriting import asks_for_the_text
from tutor.pipeline.run import route_message
from tutor.pipeline.terms import Request, Stage

TUTOR_ROLES = ("assistant", "tutor")


class Command(base.Command):
    help = "Find the stage of each message in a JSON Lines file of {message, history?, draft?}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        lines = enumerate(read_text(options["file"]).split("\n"), 1)
        requests = [_request(number, line) for number, line in lines if line.strip()]
        if endpoint := configured():
            routes = asyncio.run(_by_model(endpoint, requests))
        else:  # the embedded model has no part in routing, so it need not start
            routes = [_by_examples(request) for request in requests]
        for stage, asks in routes:
            self.emit({"stage": stage, "asks_for_the_text": asks}, stage)


def _by_examples(request: Request) -> tuple[Stage, bool]:
    stage = router.route(request.message, request.history, request.draft)
    return stage, stage != "support" and asks_for_the_text(request.message, request.history)


async def _by_model(endpoint: Endpoint, requests: list[Request]) -> list[tuple[Stage, bool]]:
    async with Client(endpoint) as model:
        return await asyncio.gather(*(route_message(request, model) for request in requests))


def _request(number: int, line: str) -> Request:
    try:
        row = json.loads(line)
    except ValueError as error:
        raise CommandError(f"Line {number} is not JSON: {error}.") from error
    if (
        not isinstance(row, dict)
        or not isinstance(row.get("message"), str)
        or not row["message"].strip()
    ):
        raise CommandError(f'Line {number} needs a "message" with some text.')
    draft, history = row.get("draft") or "", row.get("history") or []
    if not isinstance(draft, str) or not isinstance(history, list):
        raise CommandError(f'Line {number}: "draft" must be text, and "history" a list.')
    said = [
        _message(number, item, len(history) - position) for position, item in enumerate(history)
    ]
    return Request(row["message"], draft=draft, history=said)


def _message(number: int, item: Any, from_end: int) -> Message:
    """`{role, content}`, or plain texts that take turns and end with the tutor's."""
    if isinstance(item, str):
        return {"role": "assistant" if from_end % 2 else "user", "content": item}
    content = item.get("content", item.get("text")) if isinstance(item, dict) else None
    if not isinstance(content, str):
        raise CommandError(
            f'Line {number}: each item of "history" must be text or have a "role" and a "content".'
        )
    return {
        "role": "assistant" if str(item.get("role")).lower() in TUTOR_ROLES else "user",
        "content": content,
    }
