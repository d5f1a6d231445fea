"""What every page knows."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from tutor.safeguarding.contacts import panel_for
from tutor.turns.model import current_endpoint


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "endpoint": current_endpoint(),
        "operator": settings.TUTOR_OPERATOR,
        "sign_up": settings.TUTOR_SIGN_UP,
        "retention_days": settings.TUTOR_RETENTION_DAYS,
        "contacts_panel": lambda: panel_for(request.user.pk) if request.user.pk else "",
        "can_send_mail": bool(settings.EMAIL_HOST),
    }
