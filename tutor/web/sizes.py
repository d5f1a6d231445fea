"""Django writes a request's whole body to disk before any view sees it.

This refuses a large one first.
"""

import json
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import Resolver404, resolve

from tutor.documents import refusals
from tutor.lib.sheets import MAX_BYTES
from tutor.web.security import POLICY

STUDY_FILE_MEGABYTES = 20
UPLOADS = {
    "classes:class_list": 2**20,
    "rubrics:upload": refusals.MAX_BYTES,
    "upload_essays": MAX_BYTES,
    "survey:questionnaire_table": 2**20,
    "survey:upload": MAX_BYTES,
    "survey:load_study": STUDY_FILE_MEGABYTES * 2**20,
}
FORM_BYTES = 2**16  # what a form adds around its file
LONG_TEXT = "This text is much too long. Please send a shorter part."
LARGE_FILE = "This file is too large. The limit is {megabytes} MB."


class SmallBodies:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        declared, read = dict(scope["headers"]).get(b"content-length", b""), 0

        async def counted() -> Any:
            """A body sent in chunks declares no length."""
            nonlocal read
            event = await receive()
            read += len(event.get("body", b""))
            if "body" in event and (problem := _problem(scope["path"], read)):
                await _refuse(scope["path"], problem, send)
                return {"type": "http.disconnect"}  # Django then drops what it has
            return event

        if declared.isdigit() and (problem := _problem(scope["path"], int(declared))):
            await _refuse(scope["path"], problem, send)
        else:
            await self.application(scope, counted, send)


def _problem(path: str, size: int) -> str:
    if size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return ""
    try:
        name = resolve(path).view_name
    except Resolver404:
        return LONG_TEXT
    if name == "api:open_file":
        return refusals.TOO_LARGE if size > refusals.MAX_BYTES else ""
    if name not in UPLOADS:
        return LONG_TEXT
    return (
        LARGE_FILE.format(megabytes=UPLOADS[name] >> 20)
        if size > UPLOADS[name] + FORM_BYTES
        else ""
    )


async def _refuse(path: str, problem: str, send: Any) -> None:
    if path.startswith("/api/"):
        kind, body = b"application/json", json.dumps({"error": problem})
    else:
        kind, body = b"text/html; charset=utf-8", render_to_string("413.html", {"problem": problem})
    headers = [(b"content-type", kind), (b"content-security-policy", POLICY.encode())]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body.encode()})
