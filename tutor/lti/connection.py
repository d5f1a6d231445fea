"""How the tutor calls a platform. Left to itself, pylti1p3 would wait for ever."""

from typing import Any
from urllib.parse import urlsplit

import requests
from lti_tool.models import LtiRegistration

TIMEOUT_SECONDS = 10


class NotAllowed(requests.RequestException):
    """Its text is for a teacher or an operator."""


class PlatformSession(requests.Session):
    """Only HTTPS, except to a platform that was registered on this computer. No redirects."""

    def __init__(self, registration: LtiRegistration) -> None:
        super().__init__()
        self.headers["User-Agent"] = "MetaCrit Tutor"
        self._registered = {_origin(registration.keyset_url), _origin(registration.token_url)}

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        if not url.startswith("https://") and _origin(url) not in self._registered:
            raise NotAllowed("The platform gave an address that does not use HTTPS.")
        options |= {"timeout": TIMEOUT_SECONDS, "allow_redirects": False}
        response = super().request(method, url, *args, **options)
        if 300 <= response.status_code < 400:  # which pylti1p3 would take for a success
            raise NotAllowed("The platform answered with a redirect. Its address may have changed.")
        return response


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url)[:2]
