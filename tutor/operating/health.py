"""`/health/`, for a container's check or a load balancer."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from tutor.project.redis import client

PATHS = ("/health/", "/health")
PATIENCE_SECONDS = 3

log = logging.getLogger(__name__)

_thread = ThreadPoolExecutor(1, thread_name_prefix="health")
_lock = threading.Lock()
_look: Future[None] | None = None


class Health(MiddlewareMixin):
    """First of all middleware, so that neither the host's name nor the redirect to HTTPS can fail the check."""

    def __call__(self, request: HttpRequest) -> Any:
        return super().__call__(request) if request.path_info in PATHS else self.get_response(request)

    def process_request(self, request: HttpRequest) -> HttpResponse:
        well = is_well()
        response: Any = JsonResponse({"ok": well}, status=200 if well else 503, headers={"Cache-Control": "no-store"})
        response._has_been_logged = True  # with its cause, which Django's own line would lack
        return response


def is_well() -> bool:
    """Callers share the look that is under way, so any number of them hold one connection at most."""
    global _look
    with _lock:
        if _look is None or _look.done():
            _look = _thread.submit(_reach_services)
        look = _look
    try:
        look.result(PATIENCE_SECONDS)
    except Exception as error:
        log.error("The health check failed: %s", error)
        return False
    return True


def _reach_services() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    finally:
        connection.close()
    if redis := client():
        redis.ping()
