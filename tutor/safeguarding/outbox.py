"""An alert's e-mail is stored with the alert, and tried until a mail server takes it. So is a
study's reminder.

Any process may deliver. A crash between sending and deleting sends a mail twice, which is better
than never.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from tutor.models import QueuedMail

# A try that a crash broke off is made again after this.
LEASE = timedelta(seconds=3 * settings.EMAIL_TIMEOUT)
FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 60
REMINDER_PAUSES = 15  # times as long, since there can be thousands and none is urgent
PATIENCE = timedelta(days=7)

log = logging.getLogger(__name__)

_postman = ThreadPoolExecutor(1, thread_name_prefix="outbox")


def queue_alert(recipient: User, who: str, body: str) -> None:
    """Call it in the transaction that stores the alert."""
    if settings.EMAIL_HOST and recipient.email:
        recipient.queued_mail.create(subject=f"MetaCrit Tutor: {who} may be in danger", body=body)
        transaction.on_commit(deliver_soon)


def queue_reminder(recipient: User, address: str, subject: str, body: str) -> None:
    """It goes with the next round of chores, unless the recipient's account is deleted first."""
    if settings.EMAIL_HOST:
        recipient.queued_mail.create(address=address, subject=subject, body=body)


def deliver_soon() -> None:
    """On a thread of its own, so that nobody waits for a mail server."""
    if settings.EMAIL_HOST:
        _postman.submit(_deliver_and_close)


def deliver() -> None:
    _deliver_alerts()
    for reminder in _due().exclude(address=""):
        _claim_and_try(reminder)
        _deliver_alerts()  # none waits behind a study's reminders


def _deliver_alerts() -> None:
    for alert in _due().filter(address=""):
        _claim_and_try(alert)


def _due() -> QuerySet[QueuedMail]:
    due = QueuedMail.objects.filter(due_at__lte=timezone.now())
    return due.select_related("recipient").order_by("due_at")


def _claim_and_try(mail: QueuedMail) -> None:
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
        send_mail(mail.subject, mail.body, None, [mail.address or mail.recipient.email])
    except (OSError, ValueError) as error:  # its text can name the address
        cause, kind = type(error).__name__, "Reminder" if mail.address else "Alert"
        if mail.created_at > timezone.now() - PATIENCE:
            log.error("%s mail %s was not sent, and will be tried again: %s", kind, mail.id, cause)
            seconds = min(FIRST_PAUSE_SECONDS * (mail.tries + 1), LONGEST_PAUSE_SECONDS)
            seconds *= REMINDER_PAUSES if mail.address else 1
            due_at = timezone.now() + timedelta(seconds=seconds)
            QueuedMail.objects.filter(id=mail.id).update(due_at=due_at)
            return
        log.error("%s mail %s is given up after %s days: %s", kind, mail.id, PATIENCE.days, cause)
    mail.delete()
