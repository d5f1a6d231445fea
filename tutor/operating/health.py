"""`/health/`, for a container's check or a load balancer."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from tutor.backends.redis import client
from tutor.operating import disk

PATHS = ("/health/", "/health")
PATIENCE_SECONDS = 3

log = logging.getLogger(__name__)

_thread = ThreadPoolExecutor(1, thread_name_prefix="health")
_lock = threading.Lock()
_look: Future[list[str]] | None = None


class Health(MiddlewareMixin):
    """First of all middleware, so that neither the host's name nor the redirect to HTTPS can fail
    the check.
    """

    def __call__(self, request: HttpRequest) -> Any:
        return (
            super().__call__(request) if request.path_info in PATHS else self.get_response(request)
        )

    def process_request(self, request: HttpRequest) -> HttpResponse:
        causes = problems()
        said = {"ok": False, "problems": causes} if causes else {"ok": True}
        response: Any = JsonResponse(
            said, status=503 if causes else 200, headers={"Cache-Control": "no-store"}
        )
        response._has_been_logged = True  # with its cause, which Django's own line would lack
        return response


def problems() -> list[str]:
    """Callers share the look that is under way, so any number of them hold one
    connection at most.
    """
    global _look
    with _lock:
        if _look is None or _look.done():
            _look = _thread.submit(_look_round)
        look = _look
    try:
        causes = look.result(PATIENCE_SECONDS)
    except TimeoutError:
        causes = [f"The disk, the database or Redis gave no answer in {PATIENCE_SECONDS} s."]
    if causes:
        log.error("The health check failed: %s", " ".join(causes))
    return causes


def _look_round() -> list[str]:
    causes = [
        disk.problem(),
        _problem_with("The database", _reach_database),
        _problem_with("Redis", _reach_redis),
    ]
    return [problem for problem in causes if problem]


def _problem_with(name: str, reach: Callable[[], None]) -> str:
    try:
        reach()
    except Exception as error:
        # It may name a host, so it is for the log only.
        log.error("%s failed the health check: %s", name, error)
        return f"{name} does not answer."
    return ""


def _reach_database() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    finally:
        connection.close()


def _reach_redis() -> None:
    if redis := client():
        redis.ping()
