"""An alert's e-mail is stored with the alert, and tried until a mail server takes it.

Any process may deliver. A crash between sending and deleting sends a mail twice, which is better
than never.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import connection, transaction
from django.utils import timezone

from accounts.models import User
from tutor.models import QueuedMail

# A try that a crash broke off is made again after this.
LEASE = timedelta(seconds=3 * settings.EMAIL_TIMEOUT)
FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 60
PATIENCE = timedelta(days=7)

log = logging.getLogger(__name__)

_postman = ThreadPoolExecutor(1, thread_name_prefix="outbox")


def queue_alert(recipient: User, who: str, body: str) -> None:
    """Call it in the transaction that stores the alert."""
    if settings.EMAIL_HOST and recipient.email:
        recipient.queued_mail.create(subject=f"MetaCrit Tutor: {who} may be in danger", body=body)
        transaction.on_commit(deliver_soon)


def deliver_soon() -> None:
    """On a thread of its own, so that nobody waits for a mail server."""
    if settings.EMAIL_HOST:
        _postman.submit(_deliver_and_close)


def deliver() -> None:
    due = QueuedMail.objects.filter(due_at__lte=timezone.now())
    for mail in due.select_related("recipient").order_by("due_at"):
        unclaimed = QueuedMail.objects.filter(id=mail.id, tries=mail.tries)
        if unclaimed.update(tries=mail.tries + 1, due_at=timezone.now() + LEASE):
            _try(mail)


def _deliver_and_close() -> None:
    try:
        deliver()
    except Exception as error:
        log.warning("The outbox failed, and will be tried again: %s", error)
    finally:
        connection.close()


def _try(mail: QueuedMail) -> None:
    try:
        send_mail(mail.subject, mail.body, None, [mail.recipient.email])
    except (OSError, ValueError) as error:  # its text can name the address
        cause = type(error).__name__
        if mail.created_at > timezone.now() - PATIENCE:
            log.error("Alert mail %s was not sent, and will be tried again: %s", mail.id, cause)
            seconds = min(FIRST_PAUSE_SECONDS * (mail.tries + 1), LONGEST_PAUSE_SECONDS)
            due_at = timezone.now() + timedelta(seconds=seconds)
            QueuedMail.objects.filter(id=mail.id).update(due_at=due_at)
            return
        log.error("Alert mail %s is given up after %s days: %s", mail.id, PATIENCE.days, cause)
    mail.delete()
