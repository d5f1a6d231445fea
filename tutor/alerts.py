"""What alerts to researchers and to teachers have in common. No alert holds a learner's words."""

import logging

from django.core.mail import send_mail

log = logging.getLogger(__name__)


def mail_alert(who: str, body: str, address: str, about: str) -> None:
    """A failure is only logged, under `about`, since others must still get theirs."""
    try:
        send_mail(f"MetaCrit Tutor: {who} may be in danger", body, None, [address])
    except OSError as error:
        log.error("An alert for %s could not be mailed: %s", about, type(error).__name__)
