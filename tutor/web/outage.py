"""What a page is told while the database or Redis is away."""

import logging
import sys
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from redis import RedisError

from tutor.backends.database import CONNECTION_ERRORS

MESSAGE = "The site cannot save or load now. Your text is still here. Please try again in a moment."
HEADERS = {"Retry-After": "3", "Cache-Control": "no-store"}
TRY_AGAIN_LATER = 1013

log = logging.getLogger(__name__)


def server_error(request: HttpRequest) -> HttpResponse:
    if not isinstance(error := sys.exception(), CONNECTION_ERRORS):
        return defaults.server_error(request)
    log.error("A request could not use the database: %s", error)
    response: Any
    if request.path.startswith("/api/"):
        response = JsonResponse({"error": MESSAGE}, status=503, headers=HEADERS)
    else:
        response = HttpResponse(render_to_string("503.html"), status=503, headers=HEADERS)
    # Or Django adds a traceback for each request of each open page.
    response._has_been_logged = True
    return response


class CloseSocketsInOutage:
    """The page then asks over HTTP, and opens another socket later."""

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await self.application(scope, receive, send)
        except (*CONNECTION_ERRORS, RedisError) as error:
            log.warning("A socket was closed: %s", error)
            await send({"type": "websocket.close", "code": TRY_AGAIN_LATER})
