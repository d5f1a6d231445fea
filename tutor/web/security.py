"""What a page may load, and which pages may talk to the server."""

from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.utils.deprecation import MiddlewareMixin
from django.views import csrf

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response


def signed_out() -> HttpResponse:
    return JsonResponse({"error": "You are signed out. Please sign in again."}, status=401)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if not request.path.startswith("/api/"):
        return csrf.csrf_failure(request, reason)
    if not request.user.is_authenticated:
        return signed_out()
    return JsonResponse(
        {"error": "This page is too old. Copy your text, then reload the page."}, status=403
    )


class SameOriginSockets:
    """Only the site's own pages may open a socket.

    Channels' own validator lets in every origin when ALLOWED_HOSTS holds `*`, and other ports of an
    allowed host.
    """

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
        allowed = _is_own_origin(headers.get(b"origin", ""), headers.get(b"host", ""))
        await (self.application if allowed else WebsocketDenier.as_asgi())(scope, receive, send)


def _is_own_origin(origin: str, host: str) -> bool:
    if origin and origin == settings.TUTOR_SITE_URL:
        return True
    domain, _ = split_domain_port(host)
    return (
        bool(domain)
        and validate_host(domain, settings.ALLOWED_HOSTS)
        and origin in (f"http://{host}", f"https://{host}")
    )
