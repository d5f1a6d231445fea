"""A cheap way through Django for the saves and checks that typing makes, which are most of a
class's requests.

Under ASGI each request opens the database on a new thread, and changes threads twice for each
middleware. That costs as much as a save does. These pass the same middleware and view, in one go,
on a thread that stays.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from asgiref.sync import sync_to_async
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.base import BaseHandler
from django.db import connection
from django.http.response import HttpResponseBase

from tutor.backends.database import release_connection

PATHS = re.compile(
    r"(?P<saves>/api/conversations/[^/]+/draft/|/study/save/)|(?P<checks>/api/conversations/[^/]+/check/)"
)
THREADS = 4  # for each kind, so that no check holds up a save


class WithQuickWay(ASGIHandler):
    def __init__(self) -> None:
        super().__init__()
        self._plain = BaseHandler()
        self._plain.load_middleware()
        self._threads = {
            kind: ThreadPoolExecutor(THREADS, thread_name_prefix=kind) for kind in PATHS.groupindex
        }

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """A save that has arrived is finished, even if its page has closed."""
        if not (match := PATHS.fullmatch(scope["path"])):
            return await super().__call__(scope, receive, send)
        answer = sync_to_async(
            self._in_one_go, thread_sensitive=False, executor=self._threads[str(match.lastgroup)]
        )
        with suppress(RequestAborted), closing(await self.read_body(receive)) as body:
            request, refusal = self.create_request(scope, body)
            await self.send_response(refusal or await answer(request), send)

    def _in_one_go(self, request: Any) -> HttpResponseBase:
        response = self._plain.get_response(request)
        if response.status_code >= 500:
            connection.close()  # it may be broken; the next query opens a new one
        release_connection()
        return response
