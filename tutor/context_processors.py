"""What every page knows."""

from typing import Any

from django.http import HttpRequest

from tutor.turns.model import current_endpoint


def site(request: HttpRequest) -> dict[str, Any]:
    return {"endpoint": current_endpoint()}
